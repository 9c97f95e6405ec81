"""A file reads the same however it was saved."""

import pytest

from index.encoding import decode_text

TEXT = "运行时报错：\nKeyError: 'gate'\n"


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_unicode(encoding, mark):
    assert decode_text((mark + TEXT).encode(encoding)) == TEXT


@pytest.mark.parametrize(
    ("text", "encoding"), [(TEXT, "gbk"), ("Traceback\n" * 500 + TEXT, "gbk"), ("Größe für “café” zu groß\n", "cp1252")]
)
def test_legacy_encodings(text, encoding):
    assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize("padding", ["", " "])
@pytest.mark.parametrize(
    "start",
    [
        "",
        "╭──────────────── Traceback (most recent call last) ────────────────╮\n",
        "100%|██████████| 4/4 [00:03<00:00,  1.10it/s]\r",
        "\x1b[36m(Worker pid=7)\x1b[0m \x1b[1;31mERROR\x1b[0m ",
        "-" * 75 + "\n",
        "=" * 30 + " FAILURES " + "=" * 30 + "\n",
        "    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\n",
        '[{"assignees":[],"author":{"id":"","is_bot":false},"body":"',
        '[{"a":[],"b":{},"c":"","d":[{}],"e":"',
        "# coding: gbk\n",
        "log line\n" * 20 + "\0",
    ],
)
def test_utf_8_that_does_not_look_like_prose(start, padding):
    text = start + "KeyError: 'gate' 运行时报错\n" + padding
    assert decode_text(text.encode()) == text


def test_a_log_cut_inside_a_character_keeps_its_traceback():
    assert decode_text(TEXT.encode()[1:]).endswith("\nKeyError: 'gate'\n")
