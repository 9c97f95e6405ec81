"""A file reads the same however it was saved."""

import pytest

from index.encoding import decode_text

TEXT = "运行时报错：\nKeyError: 'gate'\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gbk"])
@pytest.mark.parametrize("text", [TEXT, "Traceback\n" * 500 + TEXT], ids=["short", "long"])
def test_a_log_as_editors_and_shells_save_it(text, encoding):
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


@pytest.mark.parametrize("cut", [slice(1, None), slice(2, None), slice(None, -1), slice(1, -2)])
@pytest.mark.parametrize("message", ["ValueError: 找不到模型文件", "╭─ Traceback ─╮\n│ ValueError: größer │"])
def test_a_log_cut_inside_a_character_keeps_the_rest(message, cut):
    log = f"正在加载权重\nINFO reading shard 1\n{message}\n进程退出"
    assert message in decode_text(log.encode()[cut])
