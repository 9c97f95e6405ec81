"""The opt-in reply that asks for the one piece without which a failure cannot be looked up."""

import re

from bot.diagnosis.result import Diagnosis, Question
from bot.render.templating import render

_IMAGE = re.compile(r"!\[[^\]\n]{0,200}\]\(|<img\s")
_SPEAKS_OF_ERROR = re.compile(
    r"\b(?:error|exception|traceback|crash\w*|fail\w*)\b|报错|错误|异常|崩溃|失败", re.I | re.ASCII
)


def ask_for_missing(question: Question, diagnosis: Diagnosis) -> str | None:
    piece = _missing_piece(question, diagnosis) if diagnosis.verdict == "none" else None
    if piece is None:
        return None
    language = diagnosis.report.language
    return render("diagnosis/templates/missing.md.j2", piece=piece, language=language)


def _missing_piece(question: Question, diagnosis: Diagnosis) -> str | None:
    report = diagnosis.report
    if report.failure is not None:
        return "cause" if report.failure.is_wrapper else None
    shows_image = any(_IMAGE.search(text) for text in (question.body, *question.additions))
    # The title, since issue forms have a heading such as "Error traceback" in every report.
    return "text" if shows_image and _SPEAKS_OF_ERROR.search(question.title) else None
