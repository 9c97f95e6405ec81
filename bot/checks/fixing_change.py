"""`fixing-change`: a change that nobody named as the fix, proved by what it did to the code that failed."""

from collections.abc import Iterator
from dataclasses import replace

from bot.checks.finding import Finding, Skipped
from bot.checks.fix_advice import how_to_get, names_of, news_of_fix, steps_behind
from bot.checks.fix_check import FixCheck, check_commit, check_fix
from bot.checks.inquiry import Inquiry
from bot.checks.installed import Installed
from bot.checks.name import needs_more_than_a_version
from bot.checks.resemblance import what_is_shared
from bot.render.wording import Message, Wording
from bot.verdicts import VERDICTS
from index.code.facts import Fix
from index.code.subjects import subject_of
from index.crash.crash_names import only_use
from index.crash.proofs import Proof, prove_fix
from index.crash.site import CrashSite
from index.git.commits import Commit
from index.search.generic import error_behind
from index.search.match import Match

_CHECK = "fixing-change"
_QUOTED_SHARE = 0.6
_say = Wording(__name__)


def fixing_change(inquiry: Inquiry) -> Iterator[Finding | Skipped]:
    leads = []
    for installed, site in _sites(inquiry):
        for finding in _at_the_crash(inquiry, installed, site):
            if finding.verdict:
                yield finding
                return
            leads.append(finding)
    declared = list(_declared(inquiry))
    yield from declared
    if not any(isinstance(each, Finding) and each.fix for each in declared):
        yield from leads


def _sites(inquiry: Inquiry) -> Iterator[tuple[Installed, CrashSite]]:
    """Where the failure happened: in a dependency with a git history, in the repository, or in a project it pins."""
    failure, crashed = inquiry.report.failure, inquiry.crashed
    if failure is None or failure.is_wrapper or error_behind(failure, inquiry.question.text):
        return
    if (dependency := inquiry.crashed_dependency) and (site := dependency.python_site(failure)):
        yield dependency, site
    builds = crashed.trees.of_build(crashed.build) if crashed.trees.history else []
    site = (inquiry.failed_at or (None if failure.frames else only_use(failure, builds[0]))) if builds else None
    if site:
        yield crashed, site
    for carried in inquiry.knowledge.packages.carried() if builds and not (site and site.is_quoted) else ():
        inner = Installed(carried.inner, carried.build(builds), carried.inner.trees(inquiry.moment))
        if inner.build.commits and (pinned := inner.failed_at(failure, None)):
            yield inner, pinned


def _at_the_crash(inquiry: Inquiry, installed: Installed, site: CrashSite) -> Iterator[Finding]:
    history, generic = installed.trees.history, inquiry.similar.generic
    proof = history and prove_fix(inquiry.report, site, history, installed.lacked(), inquiry.moment, generic=generic)
    is_own = not installed.codebase.is_dependency
    if not proof or (is_own and proof.commit.pull in inquiry.excluded):
        return
    # A change that follows a renaming does not lift the condition under which the old name stood.
    follows_renaming = proof.kind == "name-removed" and needs_more_than_a_version(inquiry, is_gone=True)
    if follows_renaming or not proof.is_conclusive:
        if is_own and (pull := proof.commit.pull):
            text = _what_it_did(inquiry, proof, site, f"#{pull}", is_own=True)
            basis = Match("pull", pull, subject_of(proof.commit), 0.0, {"line": 1.0})
            yield Finding(check=_CHECK, verdict=None, text=text, basis=basis)
        return
    check = check_commit(inquiry, proof.commit) if is_own else _check_upstream(inquiry, installed, proof.commit)
    if check.fix is None or check.verdict == "none" or not VERDICTS[check.verdict].lacks_fix:
        return
    did = _what_it_did(inquiry, proof, site, names_of(check.fix), is_own=is_own)
    scope = _say("only-this-error") if proof.kind in ("check-removed", "check-loosened") else None
    whose = None if is_own else _say("in-dependency", package=installed.trees.title)
    news = news_of_fix(inquiry, check.verdict, check.fix)
    yield Finding(
        check=_CHECK,
        verdict=check.verdict,
        text=did,
        paragraphs=[news, how_to_get(inquiry, check.verdict, check.fix), _say("both", first=whose, second=did), scope],
        steps=steps_behind(inquiry, check.fix),
        reason=f"{did} {check.reason.capitalize()}.",
        subject=proof.name,
        fix=check.fix,
    )


def _check_upstream(inquiry: Inquiry, dependency: Installed, commit: Commit) -> FixCheck:
    """Check a dependency's commit.

    A bare `#12` would link to this repository's thread, so a dependency with no address is cited by commit.
    """
    repository = inquiry.knowledge.packages.repository_of(dependency.package)
    pulls = (commit.pull,) if commit.pull and repository else ()
    fix = Fix(pulls, () if pulls else (commit.sha,), tuple((pull, commit.sha) for pull in pulls))
    check = check_fix(inquiry, replace(fix, repository=repository or f"/{dependency.package}"))
    if check.fix is None or repository:
        return check
    return replace(check, fix=replace(check.fix, upstream=(f"{dependency.trees.title} {commit.sha[:9]}",)))


def _what_it_did(inquiry: Inquiry, proof: Proof, site: CrashSite, by: Message | str, *, is_own: bool) -> Message:
    failure, commit = inquiry.report.failure, site.tree.commit
    is_placed = site.is_check or bool(failure and (failure.frames or failure.sites))
    place = _say("check" if site.is_check else "crash-line" if is_placed else "only-line")
    if is_own and commit:
        place = _say("linked", place=place, link=inquiry.knowledge.repository.permalink(commit, site.path, site.line))
    else:
        place = _say("unlinked", place=place, where=f"{site.path}:{site.line}")
    return _say(proof.kind, by=by, name=proof.name, place=place, title=subject_of(proof.commit))


def _declared(inquiry: Inquiry) -> Iterator[Finding | Skipped]:
    """A pull request that says itself that it is about this failure. Resemblance alone is a lead for the card."""
    # A traceback in a pull request's comments is most often its failing CI.
    quoting = [m for m in inquiry.similar.pulls if m.confidence >= inquiry.settings.diagnosis.confidence]
    quoting = [match for match in quoting if match.comment_id is None]
    is_worth_ranking = inquiry.knowledge.changes.may_declare_fix(inquiry.change_query, _QUOTED_SHARE, inquiry.moment)
    ranked = inquiry.ranked_changes if is_worth_ranking else []
    match = next(filter(_says_it_fixes, ranked), None) or next(iter(quoting), None)
    if match is None:
        return
    knowledge, matches = inquiry.knowledge, f"#{match.number} matches"
    pull = knowledge.threads.get(match.number, inquiry.moment)
    merges = ((match.number, pull.merge_commit),) if pull and pull.merge_commit else ()
    named = Fix((match.number,), merge_commits=merges)
    check = check_fix(inquiry, named)
    fix, closes = check.fix, "closes_issue" in match.signals
    if check.open_pulls:
        text = _say("open-pull", number=match.number)
        yield Finding(
            check=_CHECK,
            verdict="known",
            text=text,
            paragraphs=[text],
            steps=[what_is_shared(match, "")],
            reason=f"{matches}; an open pull request quotes this failure.",
            next_step="follow",
            open_pulls=check.open_pulls,
            basis=match,
        )
    elif fix and fix.containment and fix.containment.answer != "lacks":
        yield Skipped(f"{matches}; the running code is not known to lack this change.")
    elif fix is None or check.verdict == "none":
        yield Skipped(f"{matches}; {check.reason}.")
    elif not closes and not _changes_failing_file(inquiry, named):
        yield Skipped(f"{matches}; it quotes the error, but does not change the file that failed.")
    else:
        news, by = news_of_fix(inquiry, check.verdict, fix), names_of(fix)
        yield Finding(
            check=_CHECK,
            verdict=check.verdict,
            text=news,
            paragraphs=[news, how_to_get(inquiry, check.verdict, fix), _say("closes" if closes else "quotes", by=by)],
            steps=steps_behind(inquiry, fix),
            reason=f"{matches}; {check.reason}.",
            fix=fix,
            basis=match,
        )


def _says_it_fixes(match: Match) -> bool:
    signals = match.signals
    quotes = signals.get("quotes_error", 0) >= _QUOTED_SHARE and signals.keys().isdisjoint(("other_setup", "chore"))
    return "closes_issue" in signals or (quotes and "function" in signals)


def _changes_failing_file(inquiry: Inquiry, fix: Fix) -> bool:
    site = None if inquiry.similar.generic else inquiry.failed_at
    return site is not None and site.path in (inquiry.knowledge.changes.paths(fix, inquiry.moment) or ())
