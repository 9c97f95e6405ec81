"""A report reads the same however it was saved."""

import pytest

from signatures.encoding import decode_text

TEXT = "运行时报错：\nKeyError: 'gate'\n"
UNICODE_FORMS = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", UNICODE_FORMS)
def test_unicode(encoding, mark, line_end):
    assert decode_text((mark + TEXT.replace("\n", line_end)).encode(encoding)) == TEXT


@pytest.mark.parametrize(("text", "encoding"), [(TEXT, "gbk"), ("Größe für “café” zu groß\n", "cp1252")])
def test_legacy_encodings(text, encoding):
    assert decode_text(text.encode(encoding)) == text


def test_a_character_cut_in_half_spoils_only_itself():
    assert decode_text(TEXT.encode()[1:]).endswith(TEXT[1:])


def test_a_stray_zero_byte_is_not_utf_16():
    assert decode_text(b"log line\n" * 20 + b"\0end").startswith("log line\n")
