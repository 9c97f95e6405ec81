"""`fixing-change`: a pull request that nobody named as the fix, found in git or by the error that it quotes."""

from collections.abc import Iterator

from bot.checks.finding import Finding, Skipped
from bot.checks.fix_advice import how_to_get, names_of, news_of_fix, steps_behind
from bot.checks.fix_check import check_fix
from bot.checks.inquiry import Inquiry
from bot.checks.resemblance import what_is_shared
from bot.render.wording import Wording
from index.code.facts import Fix

_CHECK = "fixing-change"
_say = Wording(__name__)


def fixing_change(inquiry: Inquiry) -> Iterator[Finding | Skipped]:
    match = next(iter(inquiry.pulls), None)
    # A traceback in a pull request's comments is most often its failing CI.
    if match is None or match.confidence < inquiry.settings.diagnosis.confidence or match.comment_id is not None:
        return
    knowledge, matches = inquiry.knowledge, f"#{match.number} matches"
    pull = knowledge.threads.get(match.number, inquiry.moment)
    merges = ((match.number, pull.merge_commit),) if pull and pull.merge_commit else ()
    check = check_fix(knowledge, Fix((match.number,), merge_commits=merges), None, inquiry.build, inquiry.moment)
    fix = check.fix
    if check.open_pulls:
        text = _say("open-pull", number=match.number)
        yield Finding(
            check=_CHECK,
            verdict="known",
            text=text,
            paragraphs=[text],
            steps=[what_is_shared(match, "")],
            reason=f"{matches}; an open pull request quotes this failure.",
            open_pulls=check.open_pulls,
            basis=match,
        )
    elif fix and fix.containment and fix.containment.answer != "lacks":
        yield Skipped(f"{matches}; the running code is not known to lack this change.")
    elif fix is None or check.verdict == "none":
        yield Skipped(f"{matches}; {check.reason}.")
    else:
        news, by = news_of_fix(inquiry, check.verdict, fix, is_sure=False), names_of(fix)
        link = _say("quotes-error" if match.shared_error else "changes-code", by=by)
        yield Finding(
            check=_CHECK,
            verdict=check.verdict,
            text=news,
            paragraphs=[news, how_to_get(inquiry, check.verdict, fix), link],
            steps=[what_is_shared(match, by), *steps_behind(inquiry, fix)],
            reason=f"{matches}; {check.reason}.",
            fix=fix,
            basis=match,
        )
