"""Reading `.github/fixtrail.yml`, as people write and save it."""

import re

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from bot.settings.file import MAX_BYTES, InvalidSettings, decode_settings, parse_settings
from bot.settings.repository import RepositorySettings


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "---\n", "diagnosis:\n  # confidence: 0.9\n"])
def test_a_file_that_says_nothing_gives_the_defaults(text):
    assert parse_settings(text) == RepositorySettings()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_utf_8_with_windows_line_ends_is_read(encoding):
    text = "mode: shadow\r\npackage: My_Engine\r\ndiagnosis:\r\n  verdicts: {known: off}\r\n"
    text += "replies:\r\n  timeout: 请重试\r\n"
    settings = parse_settings(decode_settings(text.encode(encoding)))
    assert (settings.mode, settings.package, settings.diagnosis.verdicts) == ("shadow", "my-engine", {"known": False})
    assert settings.replies["timeout"].text == "请重试"


@pytest.mark.parametrize(("encoding", "line"), [("utf-16", 1), ("gbk", 2)])
def test_another_encoding_is_refused_with_its_line(encoding, line):
    with pytest.raises(InvalidSettings, match=f"line {line}: this is not UTF-8"):
        decode_settings("replies:\n  timeout: 请重试\n".encode(encoding))


@pytest.mark.parametrize(
    ("text", "mistake"),
    [
        (
            "mode: live\ndiagnosis:\n  confidense: 0.9\n",
            "line 3: diagnosis.confidense: unknown key; did you mean confidence?",
        ),
        (
            "replies:\n  a:\n    text: b\n    matches: [abc]\n",
            "line 4: replies.a.matches: unknown key; did you mean match?",
        ),
        ("\nmode: quiet\n", "line 2: mode: should be 'live' or 'shadow'"),
        ("diagnosis:\n  confidence: 85\n", "line 2: diagnosis.confidence: should be less than or equal to 1"),
        (
            "diagnosis:\n  labels:\n    upgrade: a\n    fixed: b\n",
            "line 4: diagnosis.labels.fixed: should be 'upgrade'",
        ),
        ("diagnosis:\n  generic_errors:\n    - long enough\n    - x\n", "line 4: diagnosis.generic_errors.1: "),
        ("diagnosis:\n  generic_errors: one\n", "line 2: diagnosis.generic_errors: should be a list"),
        ("mode: live\nmode: shadow\n", "line 2: mode: this key is given twice"),
        ("diagnosis:\n\tenabled: false\n", "line 2: this is not valid YAML"),
        ("- mode\n", "line 1: the file: should hold lines of the form"),
        ("wheels: /etc\n", "line 1: wheels: should be the URL"),
        ("wheels: https://user:secret@example.org/\n", "line 1: wheels: should be the URL"),
        ("a: &a [1]\nb: [*a, *a]\n", "line 2: aliases are not supported"),
        ("a: " + "[" * 5000, "line 1: nested more than"),
        ("mode: !!python/name:os.getcwd\n", "line 1: this is not valid YAML"),
        ("mode: 2024-13-45\n", "not valid YAML"),
        ("mode: !!bool maybe\n", "not valid YAML"),
        ("mode: \0", "not valid YAML"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named_with_its_key_and_line(text, mistake):
    with pytest.raises(InvalidSettings, match=re.escape(mistake)):
        parse_settings(text)


def test_an_oversized_file_is_refused():
    with pytest.raises(InvalidSettings, match="64 KiB"):
        decode_settings(b"#" * (MAX_BYTES + 1))


def test_the_command_checks_a_file(tmp_path):
    file = tmp_path / "fixtrail.yml"
    file.write_text("mod: shadow\npackage: a b\n")
    mistakes = str(CliRunner().invoke(app, ["settings", str(file)]).exception).splitlines()[1:]
    assert [mistake[:12] for mistake in mistakes] == ["line 1: mod:", "line 2: pack"]
