"""The parser as a whole: prose, language, limits, and bad input."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from signatures import failures, parse_report, parser

CASE_LINES = sorted(
    {line for case in (Path(__file__).parent / "cases").glob("*.md") for line in case.read_text("utf-8").split("\n")}
)

REPORT = """\
<!-- Please describe the bug. -->
### What happened

Long prompts fail.

```python
def main():
    chat(prompt * 100)
```

```
INFO 03-09 10:15:01 [api.py:7] Started
(router) 2025-03-09 10:15:01 - DEBUG - connected
Loading shards: 100%|██████| 2/2
ERROR 03-09 10:15:02 [api.py:9] Traceback (most recent call last):
ERROR 03-09 10:15:02 [api.py:9]   File "/env/site-packages/quill/api.py", line 7, in chat
ERROR 03-09 10:15:02 [api.py:9]     check(prompt)
ERROR 03-09 10:15:02 [api.py:9] ValueError: too long
```

PyTorch version: 2.6.0
Is debug build: False
Model name: Some CPU

Note: this also happens when I send the same prompt twice in a row.
"""


def test_prose_keeps_words_code_and_the_error():
    assert [line for line in parse_report(REPORT).prose.split("\n") if line] == [
        "### What happened",
        "Long prompts fail.",
        "def main():",
        "    chat(prompt * 100)",
        "ValueError: too long",
        "Note: this also happens when I send the same prompt twice in a row.",
    ]


def test_prose_drops_the_rest_of_a_log_but_keeps_its_command_and_complaints():
    build = [f"[ {percent}%] Building CXX object part{percent}.o" for percent in range(10, 30)]
    retries = [f"Unable to register memory at 0x7f{number}: bad address" for number in range(3)]
    log = ["$ ./build.sh", "Use re2 from submodule", *build, *retries, "make[1]: *** [all] Error 2"]
    prose = parse_report("\n".join(["```", *log, "```", f"The image is data:{'QUJD' * 200}"])).prose
    assert prose.split("\n") == ["$ ./build.sh", retries[0], "The image is data:…"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ERROR: No matching distribution found for quill==9", "No matching distribution found for quill==9"),
        ("quill serve: error: unrecognized arguments: --fast", "unrecognized arguments: --fast"),
        ("[ERROR] /src/Pool.java:[16,39] cannot find symbol", "cannot find symbol"),
        ("Error\tLNK2001\tunresolved external symbol Run\tdemo", "LNK2001\tunresolved external symbol Run"),
        ("/usr/bin/ld: cannot find -lquill", "cannot find -lquill"),
        ("terminate called after throwing an instance of 'std::bad_cast' what(): no Aborted (core dumped)", "no"),
    ],
)
def test_lone_errors_of_tools(line, message):
    assert parse_report(line).failure.message == message


@pytest.mark.parametrize(
    ("title", "body", "language"),
    [
        ("Crash", "It fails.", "en"),
        ("量化失败", REPORT, "zh"),
        ("Crash", "### Describe the bug\n运行的时候报错了", "zh"),
        ("Wrong tokens", "The output is cut when the prompt is this one:\n```\n你好，请介绍一下你自己\n```", "en"),
        ("起動できません", "モデルを読み込むと失敗します", "en"),
    ],
)
def test_language(title, body, language):
    assert parse_report(body, title).language == language


def test_an_error_in_the_title_counts_when_the_body_has_none():
    title = "[Bug]: KeyError: 'gate'"
    assert parse_report("See the title.", title).failure.message == "'gate'"
    assert parse_report(REPORT, title).failure.message == "too long"


def test_an_empty_report_is_a_result():
    report = parse_report("")
    assert (report.failure, report.prose, report.notes) == (None, "", ())


def test_a_failing_reader_leaves_a_note_and_the_others_run(monkeypatch):
    def broken_reader(lines):
        raise ValueError("text of the report")

    monkeypatch.setattr(failures, "STACK_READERS", (broken_reader, *failures.STACK_READERS))
    report = parse_report(REPORT)
    assert report.notes == ("broken_reader failed with ValueError",)
    assert report.failure.frames[0].function == "chat"


def test_both_ends_of_an_oversized_body_are_read(monkeypatch):
    monkeypatch.setattr(parser, "MAX_REPORT_SIZE", 100)
    report = parse_report("torch==2.6.0\n" + "filler\n" * 100 + "KeyError: 'gate'")
    assert (report.environment.packages["torch"].version, report.failure.message) == ("2.6.0", "'gate'")
    assert report.notes == ("629 characters in the middle were not read",)


@given(st.lists(st.sampled_from(CASE_LINES) | st.text(), max_size=30), st.sampled_from(["\n", " ", "\\n"]))
def test_no_reader_fails_on_shuffled_lines(lines, separator):
    assert parse_report(separator.join(lines), title="".join(lines[:1]), package="quill").notes == ()


@pytest.mark.parametrize(
    ("pasted", "message"),
    [
        ("ValueError: no <b> inside <p>x</p> at 3", "no <b> inside <p>x</p> at 3"),
        ("ValueError: no such key</code></p>", "no such key"),
        ("<b>ValueError</b>: no <b>such</b> key", "no such key"),
    ],
)
def test_tags_in_an_errors_message_are_kept_and_those_around_it_are_not(pasted, message):
    text = f'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n    f()\n{pasted}'
    assert parse_report(text).failure.message == message
