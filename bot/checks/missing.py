"""`missing`: the one piece without which a failure cannot be looked up."""

import re
from collections.abc import Iterator

from bot.checks.finding import Finding
from bot.checks.inquiry import Inquiry
from bot.render.wording import Wording

_IMAGE = re.compile(r"!\[[^\]\n]{0,200}\]\(|<img\s")
_SPEAKS_OF_ERROR = re.compile(
    r"\b(?:error|exception|traceback|crash\w*|fail\w*)\b|报错|错误|异常|崩溃|失败", re.I | re.ASCII
)
_say = Wording(__name__)


def missing(inquiry: Inquiry) -> Iterator[Finding]:
    if piece := _missing_piece(inquiry):
        yield Finding(check="missing", verdict=None, subject=piece, text=_say(piece), request=_say(f"ask-{piece}"))


def _missing_piece(inquiry: Inquiry) -> str | None:
    question, failure = inquiry.question, inquiry.report.failure
    if failure is not None:
        return "wrapper" if failure.is_wrapper else None
    shows_image = any(_IMAGE.search(text) for text in (question.body, *question.additions))
    # The title, since issue forms have a heading such as "Error traceback" in every report.
    return "screenshot" if shows_image and _SPEAKS_OF_ERROR.search(question.title) else None
