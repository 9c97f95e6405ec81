import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.render.markdown import code_block, code_span, plain, quotation, redacted

PIECES = ["`", "```", "~~~", "@team", "#12", "![x](http://a.test/x)", "<img src=x>", "<!-- fixtrail", "-->", "\n", " "]
PIECES += ["*", "_", "|", "\\", "# ", "1. ", "- ", "> ", "[a]", "&amp;", "word"]
hostile = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map(lambda parts: "".join(parts) + "z")
MARKDOWN = MarkdownIt("commonmark")


def inline_kinds(markdown):
    opening, inline, _ = MARKDOWN.parse(markdown)
    assert opening.type == "paragraph_open"
    return {child.type for child in inline.children}


@given(hostile)
def test_plain_text_stays_text(text):
    written = plain(text)
    assert inline_kinds(written) == {"text"}
    assert not re.search(r"@\w|#\d|<!--|://", written)


@given(hostile)
def test_a_quotation_holds_only_text_and_code(text):
    tokens = MARKDOWN.parse(quotation(text))
    assert all(token.level or token.type.startswith("blockquote") for token in tokens)
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} <= {"text", "code_inline"}
    assert not any(re.search(r"@\w|#\d|://", child.content) for child in inline if child.type == "text")
    assert "<!--" not in quotation(text)


@given(hostile)
def test_a_code_span_cannot_be_left(text):
    assert inline_kinds(code_span(text)) == {"code_inline"}
    assert "<!--" not in code_span(text)


@given(hostile)
def test_a_code_block_cannot_be_left(text):
    assert [token.type for token in MARKDOWN.parse(code_block(text))] == ["fence"]


@pytest.mark.parametrize(
    "line", ["ghp_{}", "Authorization: Bearer {}", "https://me:{}@example.test/simple", "HF_TOKEN={}", "api_key='{}'"]
)
def test_secrets_are_redacted(line):
    secret = "Zx81" * 6
    assert secret not in redacted(line.format(secret))


@pytest.mark.parametrize(
    "line", ["no attribute 'hf_text_config.num_attention_heads'", "Fix basic configuration loading"]
)
def test_ordinary_words_are_not_taken_for_secrets(line):
    assert redacted(line) == line
