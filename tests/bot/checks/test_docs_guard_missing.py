"""The docs that quote an error, the comment behind a bare check, and what a report leaves out."""

import pytest

from bot.checks.question import Question
from bot.diagnosis.diagnose import diagnose
from bot.settings.repository import RepositorySettings
from tests.support.acme import ask, claim, crash, frame, project, register
from tests.support.threads import MAINTAINER, issue

SPLIT = """\
def split(batch, world):
    # The batch must be divisible by the world size.
    assert batch % world == 0
    # This should never happen.
    assert batch > 0
    assert world < 9, "use at most 8 workers"
"""
FAQ = """\
# FAQ

## Can I serve several models on one port?

No.

## The tokenizer is rejected

`ValueError: The tokenizer_mode of this checkpoint cannot be inspected` means that files are missing.

A device is lost
----------------

```sh
# Not a heading
RuntimeError: Device queue submit_batch failed. The driver returns: -6 (no memory)
```
"""


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    return project(tmp_path_factory.mktemp("acme"), {"acme/split.py": SPLIT, "docs/faq.md": FAQ})


@pytest.fixture
def acme(workspace, history):
    return register(workspace, history)


def test_a_bare_assert_is_explained_by_its_comment(acme, history):
    found = ask(acme, crash("AssertionError", frame(history, "acme/split.py", "% world", "split")))
    assert claim(found) == {"check": "guard", "subject": "acme/split.py"}
    assert f"/blob/{history.sha()}/acme/split.py#L2-L3) requires `batch % world == 0`" in found.comment
    assert "The batch must be divisible by the world size." in found.comment


@pytest.mark.parametrize(
    ("line", "error"), [("> 0", "AssertionError"), ("< 9", "AssertionError: use at most 8 workers")]
)
def test_an_invariant_or_a_message_needs_no_explanation(acme, history, line, error):
    assert ask(acme, crash(error, frame(history, "acme/split.py", line, "split"))).verdict == "none"


def test_the_section_that_quotes_the_error(acme, history):
    found = ask(acme, crash("ValueError: The tokenizer_mode of this checkpoint cannot be inspected"))
    assert claim(found) == {"check": "docs", "subject": "docs/faq.md"}
    assert (
        f"[The tokenizer is rejected](https://github.com/example/acme/blob/{history.sha()}/docs/faq.md?"
        in found.comment
    )
    assert ask(acme, crash("ValueError: The tokenizer_mode of this checkpoint is unknown")).verdict == "none"


def test_the_quoted_error_must_have_the_same_code(acme):
    error = "RuntimeError: Device queue submit_batch failed. The driver returns: {} (see the log)"
    assert "[A device is lost](" in ask(acme, crash(error.format(-6))).comment
    assert ask(acme, crash(error.format(-999))).verdict == "none"


def test_a_narrower_question_is_not_answered_by_a_heading_with_its_words(acme):
    assert ask(acme, "Thanks.", "Can I serve several models with different keys on one port?").verdict == "none"


def test_the_section_that_asks_the_question_unless_they_link_it(acme):
    title = "Can acme serve several models on one port?"
    assert claim(ask(acme, "Thanks.", title))["check"] == "docs"
    assert ask(acme, "I read faq.md#can-i-serve-several-models-on-one-port.", title).verdict == "none"


@pytest.mark.parametrize(
    ("title", "body", "piece"),
    [
        ("It crashes on start", "It just stops.", "error"),
        ("It crashes on start", "![image](https://example.org/a.png)", "screenshot"),
        ("It crashes on start", "The log is in [run.log](https://example.org/run.log).", None),
        ("It is slow", "It takes a minute.", None),
        ("It stops", crash("KeyError: 'size'", stated=""), "version"),
        ("It stops", crash("KeyError: 'size'", stated="I use the image acme:v1.0.0post1"), None),
        ("It stops", crash("KeyError: 'size'", stated="Seen with b4514."), None),
        ("It hangs", crash("KeyboardInterrupt"), None),
    ],
)
def test_what_is_missing_is_listed_and_is_no_comment(acme, title, body, piece):
    found = ask(acme, body, title)
    assert ([finding.subject for finding in found.findings], found.comment) == ([piece] if piece else [], None)


def test_a_maintainer_is_not_asked_for_a_version(workspace, history):
    acme = register(workspace, history, [issue(1, author=MAINTAINER)])
    question = Question("It stops", crash("KeyError: 'size'", stated=""), author=MAINTAINER.login)
    assert diagnose(acme, question, RepositorySettings()).findings == ()
