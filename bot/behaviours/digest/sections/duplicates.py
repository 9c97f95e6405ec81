"""Likely duplicates, too weak to comment on."""

from bot.behaviours.backlog.judge import WORTH_A_LOOK
from bot.behaviours.digest.model import Line, Section, section_of
from bot.behaviours.digest.survey import Survey
from bot.behaviours.digest.words import one_line
from bot.diagnosis.conclusion import ConcludedMatch, Conclusion
from index.threads.model import Thread
from index.threads.references import find_references


def likely_duplicates(survey: Survey, _listed: set[int]) -> Section:
    """The week's issues whose best match was too weak for a comment, surest first."""
    pairs = []
    survey.read_endings(thread.number for thread in survey.new_issues)
    for thread in survey.new_issues:
        diagnosis = survey.diagnoses.get((thread.number, 0))
        is_candidate = thread.state == "open" and thread.author not in survey.maintainers
        is_candidate &= thread.number not in survey.snoozed
        if is_candidate and diagnosis and (match := _weak_match(survey, thread, diagnosis)):
            pairs.append((thread, match))
    pairs.sort(key=lambda pair: -pair[1].confidence)
    return section_of("duplicates", "Likely duplicates", (_duplicate(survey, *pair) for pair in pairs))


def _weak_match(survey: Survey, thread: Thread, diagnosis: Conclusion) -> ConcludedMatch | None:
    resolution, is_told = survey.resolution(thread.number), diagnosis.verdict != "none" and diagnosis.basis
    if is_told or (resolution and (resolution.duplicates or resolution.fixes)):
        return None
    earlier = (match for match in diagnosis.issues if match.number < thread.number and _is_worth_a_look(match))
    match = next((match for match in earlier if survey.thread(match.number)), None)
    if match is None:
        return None
    # Whoever has linked the two has compared them already.
    texts = "\n".join([thread.body, *(comment.body for comment in thread.comments)])
    linked = {reference.number for reference in find_references(texts, survey.knowledge.repository.name)}
    return None if match.number in linked else match


def _is_worth_a_look(match: ConcludedMatch) -> bool:
    """Reports that are worded alike and show different errors are about two models, or two bugs."""
    signals = match.signals.keys()
    errors_differ = "similar_error" in signals and signals.isdisjoint({"same_error", "generic_error"})
    return match.confidence >= WORTH_A_LOOK and not errors_differ and "other_error" not in signals


def _duplicate(survey: Survey, thread: Thread, match: ConcludedMatch) -> Line:
    (original,) = survey.threads([match.number])
    likeness = "Same error as" if "same_error" in match.signals else "Reads like"
    whose = ", by the same person" if "same_author" in match.signals else ""
    facts = f"{likeness} #{match.number} `{one_line(original.title, 70).replace('`', '')}` ({original.state}{whose})."
    return Line(thread.number, thread.title, facts, f"If so, say `/fixtrail duplicate #{match.number}` there.")
