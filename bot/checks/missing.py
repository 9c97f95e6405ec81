"""`missing`: the one piece without which a failure cannot be looked up."""

import re
from collections.abc import Iterator

from bot.checks.advice import version_command
from bot.checks.finding import Finding
from bot.checks.inquiry import Inquiry
from bot.render.wording import Wording
from index.threads.model import Actor

_IMAGE = re.compile(r"!\[[^\]\n]{0,200}\]\(|<img\s")
_SPEAKS_OF_ERROR = re.compile(
    r"\b(?:error|exception|traceback|crash\w*|fail\w*|shut ?down|abort\w*)\b|报错|错误|异常|崩溃|失败", re.I | re.ASCII
)
_SAYS_IT_CRASHES = re.compile(
    r"\b(?:crash(?:es|ed|ing)?|(?:an|throws|gives|got|get) error)\b|报错|崩溃", re.I | re.ASCII
)
_SAYS_IT_FAILS = re.compile(r"(?:not|n't|nt) work|\bbroken\b|\bfail(?:s|ed)?\b|不能用|用不了|无法(?:运行|使用)", re.I)
_LONGEST_BARE_REPORT = 200
_OUTPUT = re.compile(
    r"(?:error|exception|fault|fatal|abort\w*|killed|failed)\b[:\]( ]+\S+ \S+.*[`'\"=/_]|\w(?:Error|Exception)\b", re.I
)
_LINKED_LOG = re.compile(r"\.(?:log|txt|zip)\b|gist\.|pastebin")
_MAY_BE_VERSION = re.compile(
    r"\d\.\d+\.\d|\bv\d|\bb\d{3}|\dpost\d|\b(?=[a-f]*\d)[0-9a-f]{7,40}\b|(?i:latest|nightly|master|main branch)|最新"
)
_say = Wording(__name__)


def missing(inquiry: Inquiry) -> Iterator[Finding]:
    if piece := _missing_piece(inquiry):
        command = version_command(inquiry, None) if piece == "version" else None
        key = f"ask-{piece}-with-command" if command else f"ask-{piece}"
        yield Finding(
            check="missing",
            verdict=None,
            subject=piece,
            text=_say(piece),
            request=_say(key, package=inquiry.knowledge.codebase.title, command=command),
        )


def _missing_piece(inquiry: Inquiry) -> str | None:
    question, failure, build = inquiry.question, inquiry.report.failure, inquiry.build
    text = question.text
    if failure is not None and failure.is_wrapper:
        return None if failure.type == "KeyboardInterrupt" else "wrapper"
    # The title, since issue forms have a heading such as "Error traceback" in every report.
    if _IMAGE.search(text) and not (failure and failure.frames):
        return "screenshot" if failure or _SPEAKS_OF_ERROR.search(question.title) else None
    if failure is not None:
        is_placed = build.stated or build.releases or build.commits or inquiry.report.environment.image
        is_named = _MAY_BE_VERSION.search(f"{question.title}\n{inquiry.report.prose}")
        # A maintainer's note is about the default branch.
        is_maintainers = Actor(question.author) in inquiry.knowledge.maintainers(inquiry.moment)
        return None if is_placed or is_named or is_maintainers else "version"
    shows_output = _OUTPUT.search(inquiry.report.prose) or _LINKED_LOG.search(text)
    is_bare = len(text) <= _LONGEST_BARE_REPORT and _SAYS_IT_FAILS.search(text) and "://" not in text
    return "error" if (is_bare or _SAYS_IT_CRASHES.search(question.title)) and not shows_output else None
