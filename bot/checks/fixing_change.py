"""`fixing-change`: a pull request that nobody named as the fix, found in git or by the error that it quotes."""

from collections.abc import Iterator

from bot.checks.finding import Finding, Skipped
from bot.checks.fix_advice import how_to_get, names_of, news_of_fix, steps_behind
from bot.checks.fix_check import check_commit, check_fix
from bot.checks.inquiry import Inquiry
from bot.checks.resemblance import what_is_shared
from bot.render.wording import Wording
from bot.verdicts import VERDICTS
from index.code.facts import Fix
from index.crash.crash_names import only_use
from index.crash.proofs import prove_fix
from index.ranking.commit_terms import subject_of

_CHECK = "fixing-change"
_say = Wording(__name__)


def fixing_change(inquiry: Inquiry) -> Iterator[Finding | Skipped]:
    yield from list(_proved(inquiry)) or _best_match(inquiry)


def _proved(inquiry: Inquiry) -> Iterator[Finding]:
    """What a change did to the crashing statement is proof, whatever its subject says."""
    failure, crashed = inquiry.report.failure, inquiry.crashed
    history, builds = crashed.trees.history, crashed.trees.of_build(crashed.build)
    if failure is None or failure.is_wrapper or history is None or not builds:
        return
    site = inquiry.site if failure.frames else only_use(failure, builds[0])
    generic = inquiry.similar.generic
    proof = site and prove_fix(inquiry.report, site, history, crashed.lacked(), inquiry.moment, generic=generic)
    if not site or not proof or proof.commit.pull in inquiry.excluded:
        return
    check = check_commit(inquiry, proof.commit)
    if check.fix is None or check.verdict == "none" or not VERDICTS[check.verdict].lacks_fix:
        return
    news = news_of_fix(inquiry, check.verdict, check.fix, is_sure=proof.kind != "line-changed")
    link = inquiry.knowledge.repository.permalink(site.tree.commit or "", site.path, site.line)
    place = _say("crash-line" if failure.frames else "only-line", link=link)
    did = _say(proof.kind, by=names_of(check.fix), name=proof.name, place=place, title=subject_of(proof.commit))
    yield Finding(
        check=_CHECK,
        verdict=check.verdict,
        text=did,
        paragraphs=[news, how_to_get(inquiry, check.verdict, check.fix), did],
        steps=steps_behind(inquiry, check.fix),
        reason=f"{did} {check.reason.capitalize()}.",
        subject=proof.name,
        fix=check.fix,
    )


def _best_match(inquiry: Inquiry) -> Iterator[Finding | Skipped]:
    match = next(iter(inquiry.pulls), None)
    # A traceback in a pull request's comments is most often its failing CI.
    if match is None or match.confidence < inquiry.settings.diagnosis.confidence or match.comment_id is not None:
        return
    knowledge, matches = inquiry.knowledge, f"#{match.number} matches"
    pull = knowledge.threads.get(match.number, inquiry.moment)
    merges = ((match.number, pull.merge_commit),) if pull and pull.merge_commit else ()
    check = check_fix(inquiry, Fix((match.number,), merge_commits=merges))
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
