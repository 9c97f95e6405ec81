import tomllib
from pathlib import Path

import pytest

import bot
from bot.render.evidence import told
from bot.render.templating import environment
from index.code.evidence import evidence, name_of_code

FILES = {path: tomllib.loads(path.read_text("utf-8")) for path in sorted(Path(bot.__file__).parent.rglob("*.toml"))}
WORDINGS = {
    str(path.relative_to(Path(bot.__file__).parent)): messages
    for path, messages in FILES.items()
    if any(isinstance(message, dict) and "en" in message for message in messages.values())
}


@pytest.mark.parametrize("file", WORDINGS)
def test_every_message_compiles_in_both_languages(file):
    for key, message in WORDINGS[file].items():
        assert message.keys() == {"en", "zh"} or "pattern" in message, key
        for language in ("en", "zh"):
            environment().from_string(message[language])


def test_a_message_inside_another_takes_its_language():
    message = told(evidence("all-frames-fit", checked=4, where=name_of_code(["1.0.0", "1.0.1"])))
    assert str(message) == "All 4 frames in the package fit 1.0.0 and 1.0.1."
    assert message.text("zh") == "包内全部 4 个栈帧与 1.0.0、1.0.1 的代码吻合。"
