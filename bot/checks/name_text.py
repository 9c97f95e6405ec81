"""Words the findings of `name`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.checks.advice import InstallAdvice, get_commit, get_latest, get_release, go_back
from bot.checks.finding import Finding, FoundFix, NextStep
from bot.checks.fix_advice import PROMISE, how_to_get, their_build
from bot.checks.inquiry import Inquiry
from bot.checks.installed import Installed
from bot.checks.name_reasons import RECENT, Lookup
from bot.render.evidence import each_told
from bot.render.wording import Message, Wording
from bot.verdicts import SpokenVerdict
from index.code.facts import Containment, Fix
from index.code.trees import Tree
from index.crash.blame import distributions_of, installed_module
from index.names.callers import end_of_use
from index.names.model_requests import ListedModel
from index.names.reading import VALUES, Name
from index.names.story import NameStory

_CHECK = "name"
_ADDS = re.compile(r"\b(?:add|support|implement|enabl)|\[(?:new )?model\]|支持|添加", re.IGNORECASE)
# The program runs without these.
_OPTIONAL = ("keyword", "flag", "request-field")
_say = Wording(__name__)


def told(lookup: Lookup, story: NameStory) -> Finding:
    return {"added": _added, "removed": _removed, "absent": _absent, "present": _present}[story.change](lookup, story)


def _added(lookup: Lookup, story: NameStory) -> Finding:
    inquiry, installed, release = lookup.inquiry, lookup.installed, story.release
    verdict: SpokenVerdict = "need-version"
    if story.is_proved or (release is None and installed.trees.releases):
        verdict = "upgrade" if release else "unreleased"
    fix = _fix(lookup, story, Containment("lacks", release, release, latest_has_fix=story.is_in_latest))
    key = "added-in" if release else "added-unreleased" if installed.trees.releases else "added"
    text = _say(key, what=_what(lookup.name), package=installed.trees.title, release=release, by=_by(installed, story))
    theirs = _theirs(lookup) or (_say("error-shows" if story.is_proved else "cannot-tell") if release else None)
    promise = PROMISE if verdict == "unreleased" and installed.trees.releases else None
    # With no releases, whatever asks for the name follows the default branch, and may need later names too.
    tip = installed.trees.default_branch() if fix.commit and not installed.trees.releases else None
    step = how_to_get(inquiry, verdict, replace(fix, commit=tip.commit) if tip else fix)
    paragraphs = [_say("headline", text=text, more=[theirs, promise]), step]
    return replace(_finding(lookup, story, verdict, text), paragraphs=paragraphs, fix=fix)


def _removed(lookup: Lookup, story: NameStory) -> Finding:
    installed, release = lookup.installed, story.release
    key = "removed-in" if release else "removed"
    text = _say(key, what=_what(lookup.name), package=installed.trees.title, release=release, by=_by(installed, story))
    user = _user_of(lookup)
    change: Message | None = None
    if user:
        said = [_say("still-used", user=user), _say("replaced-by", name=story.instead) if story.instead else None]
        advice = _advice_for_user(lookup, story, user)
    else:
        if story.instead or lookup.name.kind in _OPTIONAL:
            change = _say("use-instead", name=story.instead) if story.instead else _say("do-without")
        said, advice = [change], None if story.instead else _way_back(lookup, story)
    step: NextStep | None = "install" if advice and advice.is_step else "change" if change else None
    in_short = _say("sentences", all=[text, *said, advice.inline if advice else None])
    return replace(
        _finding(lookup, story, "explained", in_short),
        paragraphs=[_say("headline", text=text, more=[_theirs(lookup), *said]), advice.block if advice else None],
        next_step=step,
    )


def _advice_for_user(lookup: Lookup, story: NameStory, user: str) -> InstallAdvice | None:
    """Upgrade the package that uses a removed name. Go back only where that is shown not to help."""
    inquiry, caller = lookup.inquiry, lookup.caller
    installed = inquiry.having(user)
    module = installed.trees.layout.find_module(caller) if caller else None
    end = end_of_use(lookup.name, module, installed.build, installed.trees) if module else None
    package = _package_of(inquiry, installed)
    if end and end.release:
        upgrade = get_release(inquiry, package, end.release, is_in_latest=end.is_in_latest)
        if upgrade.is_step:
            return upgrade.after(_say("stopped-using", user=user, release=end.release))
    if end is None and (latest := get_latest(inquiry, user)):
        last = story.turn.before.release if story.turn else None
        otherwise = _say("if-it-stays", package=lookup.installed.trees.title, last=last.version) if last else None
        first = latest.sentences or (_say("try-upgrading", user=user),)
        return replace(latest, sentences=(*first, *filter(None, [otherwise])))
    back = _way_back(lookup, story)
    if end and end.commit and not (end.release or back):
        return get_commit(inquiry, package, end.commit.sha, end.commit.sha[:9])
    return back


def _way_back(lookup: Lookup, story: NameStory) -> InstallAdvice | None:
    last, trees = story.turn.before.release if story.turn else None, lookup.installed.trees

    def has_it(version: str) -> bool:
        tree = trees.release(version)
        return tree is not None and lookup.probe.look(tree).has

    return (
        go_back(lookup.inquiry, _package_of(lookup.inquiry, lookup.installed), last.version, has_it) if last else None
    )


def _absent(lookup: Lookup, story: NameStory) -> Finding:
    inquiry, name, tree = lookup.inquiry, lookup.name, lookup.tree
    if story.instead:
        text = _say("did-you-mean", what=_what(name), name=story.instead)
        found = _say("found-in", name=story.instead, has=_name_of(tree) if tree else None)
        return replace(_finding(lookup, story, "explained", text), steps=[found])
    text = _say("absent", what=_what(name))
    naming = inquiry.knowledge.threads.open_pulls_naming(name.subject, inquiry.moment)
    pulls = tuple(pull.number for pull in naming if _ADDS.search(pull.title) and _is_distinctive(name))[:1]
    more = _say("proposed", number=pulls[0]) if pulls else _say("leave-out") if name.kind in _OPTIONAL else None
    # Whoever asks for a model knows that it is missing. Whoever met the error learns that no release supports it.
    is_news = bool(pulls) or (name.kind in VALUES and inquiry.report.failure is not None)
    main = lookup.installed.trees.default_branch()
    return replace(
        _finding(lookup, story, "explained", text),
        paragraphs=[_say("headline", text=text, more=[more])],
        steps=[_say("searched-main", what=_what(name), commit=main.commit[:9] if main else None)],
        open_pulls=pulls,
        next_step="follow" if is_news else "change" if more else None,
    )


def _present(lookup: Lookup, story: NameStory) -> Finding:
    installed = lookup.installed
    text = _say("present", what=_what(lookup.name), package=installed.trees.title, stated=installed.build.stated)
    fix = _fix(lookup, story, None)
    since = _say("came-in", release=story.release, by=_by(installed, story)) if story.release else None
    return replace(
        _finding(lookup, story, "wrong-install", text),
        change=None,
        paragraphs=[_say("headline", text=text, more=[since]), how_to_get(lookup.inquiry, "wrong-install", fix)],
        fix=fix,
    )


def listed(inquiry: Inquiry, model: ListedModel) -> Iterator[Finding]:
    commit, main = model.commit, inquiry.main
    change = Fix(pulls=(commit.pull,)) if commit.pull else Fix(commits=(commit.sha,))
    status = main.codebase.status(change, inquiry.moment)
    containment = main.codebase.contains(change, main.build, inquiry.moment, check_latest=True)
    is_news = containment.answer == "lacks" or (containment.answer == "unknown" and inquiry.now - commit.date < RECENT)
    release = status.first_release
    if not (is_news and status.merged and (release or status.is_unreleased)):
        return
    verdict: SpokenVerdict = "upgrade" if release else "unreleased"
    fix = FoundFix(change.pulls, commit.sha, release, containment, merged_at=commit.date)
    by = _say("by", change=fix.names[0])
    what = _say("model", name=model.model)
    text = _say(
        "added-in" if release else "added-unreleased", what=what, package=main.trees.title, release=release, by=by
    )
    promise = None if release else PROMISE
    yield Finding(
        check=_CHECK,
        verdict=verdict,
        text=text,
        paragraphs=[_say("headline", text=text, more=[promise]), how_to_get(inquiry, verdict, fix)],
        steps=[_say("listed-by", change=fix.names[0], name=model.model, path=model.path)],
        subject=model.model,
        package=main.package,
        change="added",
        fix=fix,
    )


def _finding(lookup: Lookup, story: NameStory, verdict: SpokenVerdict, text: Message) -> Finding:
    name, installed = lookup.name, lookup.installed
    steps = each_told(installed.build.evidence)
    if installed.codebase.is_dependency:
        steps = [_say("of-package", package=installed.package, step=step) for step in steps]
    if turn := story.turn:
        lacks, has = (turn.after, turn.before) if story.change == "removed" else (turn.before, turn.after)
        steps.append(_say("compared", what=_what(name), has=_name_of(has), lacks=_name_of(lacks)))
    return Finding(
        check=_CHECK,
        verdict=verdict,
        text=text,
        steps=steps,
        subject=name.subject,
        replacement=story.instead,
        package=installed.package,
        change=story.change,
        release=story.release,
        pull=_pull(installed, story),
    )


def _fix(lookup: Lookup, story: NameStory, containment: Containment | None) -> FoundFix:
    inquiry, installed = lookup.inquiry, lookup.installed
    commit, pull = None if installed.codebase.is_dependency else story.commit, _pull(installed, story)
    return FoundFix(
        pulls=(pull,) if pull else (),
        commit=commit.sha if commit else None,
        first_release=story.release,
        containment=containment,
        merged_at=commit.date if commit else None,
        package=_package_of(inquiry, installed),
    )


def _package_of(inquiry: Inquiry, installed: Installed) -> str | None:
    return None if installed.codebase is inquiry.knowledge.codebase else installed.package


def _pull(installed: Installed, story: NameStory) -> int | None:
    """The change's pull request. None for a dependency, whose number would link to a thread of this repository."""
    return story.commit.pull if story.commit and not installed.codebase.is_dependency else None


def _by(installed: Installed, story: NameStory) -> Message | None:
    if story.commit is None or installed.codebase.is_dependency:
        return None
    return _say("by", change=f"#{story.commit.pull}" if story.commit.pull else story.commit.sha[:9])


def _what(name: Name) -> Message:
    owner = (name.owner or "").removesuffix(".__init__")
    return _say(
        name.kind,
        name=name.subject,
        dotted=name.dotted,
        owner=owner,
        given=name.given,
        feature=name.feature,
        module=name.module,
        program=name.program if name.is_native else None,
    )


def _name_of(tree: Tree) -> Message | str:
    return tree.release.version if tree.release else _say("at-commit", commit=(tree.commit or "")[:9])


def _is_distinctive(name: Name) -> bool:
    """Whether a pull request that has this word is likely to be about it."""
    return name.kind in ("architecture", "flag") or "_" in name.subject.strip("_")


def _user_of(lookup: Lookup) -> str | None:
    """The installed package whose code asked for the name."""
    caller, inquiry = lookup.caller, lookup.inquiry
    if caller is None:
        return None
    for codebase in inquiry.knowledge.packages.own:
        if codebase.trees(inquiry.moment).layout.find_module(caller):
            return codebase.package
    module = installed_module(caller.path)
    return distributions_of(module)[0] if module else None


def _theirs(lookup: Lookup) -> Message | None:
    installed = lookup.installed
    if not installed.trees.of_build(installed.build):
        return None
    return _say("stop", sentence=their_build(lookup.inquiry, _package_of(lookup.inquiry, installed)))
