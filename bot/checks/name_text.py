"""Words the findings of `name`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from packaging.specifiers import SpecifierSet

from bot.checks.finding import Finding, FoundFix
from bot.checks.fix_advice import PROMISE, how_to_get, their_build
from bot.checks.inquiry import Inquiry
from bot.checks.installed import Installed
from bot.render.evidence import each_told
from bot.render.wording import Message, Wording
from bot.verdicts import SpokenVerdict
from index.code.facts import Containment, Fix
from index.code.trees import Tree
from index.crash.blame import distributions_of, installed_module
from index.names.model_requests import ListedModel
from index.names.reading import Name
from index.names.story import Story
from index.requirements.unmet import excluding
from signatures.facts import Frame

_CHECK = "name"
# With the build unknown, only a name this new is likely to be missing from it.
_RECENT = timedelta(days=120)
_ADDS = re.compile(r"\b(?:add|support|implement|enabl)|\[(?:new )?model\]|支持|添加", re.IGNORECASE)
_say = Wording(__name__)


def added(inquiry: Inquiry, name: Name, installed: Installed, story: Story) -> Finding | None:
    release, is_known = story.release, bool(installed.trees.of_build(installed.build))
    since = (
        story.commit.date
        if story.commit
        else story.turn.after.release.date
        if story.turn and story.turn.after.release
        else None
    )
    if not story.is_proved and (since is None or inquiry.now - since > _RECENT):
        return None
    verdict: SpokenVerdict = "need-version"
    if story.is_proved or (release is None and installed.trees.releases):
        verdict = "upgrade" if release else "unreleased"
    fix = _fix(inquiry, installed, story, Containment("lacks", release, release, latest_has_fix=story.is_in_latest))
    key = "added-in" if release else "added-unreleased" if installed.trees.releases else "added"
    text = _say(key, what=_what(name), package=installed.package, release=release, by=_by(installed, story))
    if is_known:
        theirs: Message | None = _say("stop", sentence=their_build(inquiry, fix.package))
    else:
        theirs = _say("error-shows" if story.is_proved else "cannot-tell") if release else None
    pinned = _required_by_build(inquiry, installed, release) if release else None
    promise = PROMISE if verdict == "unreleased" and installed.trees.releases else None
    step = pinned or how_to_get(inquiry, verdict, fix)
    return replace(
        _finding(name, installed, story, verdict, text),
        paragraphs=[_say("headline", text=text, more=[theirs, promise]), step],
        fix=fix,
    )


def removed(inquiry: Inquiry, name: Name, installed: Installed, story: Story, caller: Frame | None) -> Finding:
    release, package = story.release, installed.package
    key = "removed-in" if release else "removed"
    text = _say(key, what=_what(name), package=package, release=release, by=_by(installed, story))
    instead = _say("use-instead", name=story.instead) if story.instead else None
    is_known = bool(installed.trees.of_build(installed.build))
    theirs = _say("stop", sentence=their_build(inquiry, _package_of(inquiry, installed))) if is_known else None
    user = _user_of(inquiry, caller)
    uses = _say("still-used", user=user) if user else None
    last = story.turn.before.release if story.turn else None
    can_go_back = release and last and (not installed.codebase.is_dependency or _allows(inquiry, package, last.version))
    back = _say("go-back", requirement=f"{package}<{release}") if can_go_back and (user or not instead) else None
    return replace(
        _finding(name, installed, story, "explained", _say("sentences", all=[text, instead, uses, back])),
        paragraphs=[_say("headline", text=text, more=[theirs, instead, uses]), back],
    )


def absent(inquiry: Inquiry, name: Name, installed: Installed, story: Story) -> Finding:
    text = _say("absent", what=_what(name))
    hint = _say("did-you-mean", name=story.instead) if story.instead and name.kind != "architecture" else None
    naming = [] if hint else inquiry.knowledge.threads.open_pulls_naming(name.subject, inquiry.moment)
    pulls = tuple(pull.number for pull in naming if _ADDS.search(pull.title) and _is_distinctive(name))[:1]
    proposed = _say("proposed", number=pulls[0]) if pulls else None
    main = installed.trees.default_branch()
    return replace(
        _finding(name, installed, story, "explained", text),
        paragraphs=[_say("headline", text=text, more=[hint, proposed])],
        steps=[_say("searched-main", what=_what(name), commit=main.commit[:9] if main else None)],
        open_pulls=pulls,
    )


def present(inquiry: Inquiry, name: Name, installed: Installed, story: Story) -> Finding:
    text = _say("present", what=_what(name), package=installed.package, stated=installed.build.stated)
    fix = _fix(inquiry, installed, story, None)
    since = _say("came-in", release=story.release, by=_by(installed, story)) if story.release else None
    return replace(
        _finding(name, installed, story, "wrong-install", text),
        change=None,
        paragraphs=[_say("headline", text=text, more=[since]), how_to_get(inquiry, "wrong-install", fix)],
        fix=fix,
    )


def listed(inquiry: Inquiry, model: ListedModel) -> Iterator[Finding]:
    commit, main = model.commit, inquiry.main
    change = Fix(pulls=(commit.pull,)) if commit.pull else Fix(commits=(commit.sha,))
    status = main.codebase.status(change, inquiry.moment)
    containment = main.codebase.contains(change, main.build, inquiry.moment, check_latest=True)
    is_news = containment.answer == "lacks" or (containment.answer == "unknown" and inquiry.now - commit.date < _RECENT)
    release = status.first_release
    if not (is_news and status.merged and (release or status.is_unreleased)):
        return
    verdict: SpokenVerdict = "upgrade" if release else "unreleased"
    fix = FoundFix(change.pulls, commit.sha, release, containment, merged_at=commit.date)
    by = _say("by", change=fix.names[0])
    what = _say("model", name=model.model)
    text = _say("added-in" if release else "added-unreleased", what=what, package=main.package, release=release, by=by)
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


def _finding(name: Name, installed: Installed, story: Story, verdict: SpokenVerdict, text: Message) -> Finding:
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
        package=installed.package,
        change=story.change,
        release=story.release,
        pull=_pull(installed, story),
    )


def _fix(inquiry: Inquiry, installed: Installed, story: Story, containment: Containment | None) -> FoundFix:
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


def _pull(installed: Installed, story: Story) -> int | None:
    """A dependency's number would link to an unrelated thread of this repository."""
    return story.commit.pull if story.commit and not installed.codebase.is_dependency else None


def _by(installed: Installed, story: Story) -> Message | None:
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
    )


def _name_of(tree: Tree) -> Message | str:
    return tree.release.version if tree.release else _say("at-commit", commit=(tree.commit or "")[:9])


def _is_distinctive(name: Name) -> bool:
    """Whether a pull request that has this word is likely to be about it."""
    return name.kind in ("architecture", "flag") or "_" in name.subject.strip("_")


def _user_of(inquiry: Inquiry, caller: Frame | None) -> str | None:
    """The installed package whose code asked for the name."""
    if caller is None:
        return None
    for codebase in inquiry.knowledge.packages.own:
        if codebase.trees(inquiry.moment).layout.find_module(caller):
            return codebase.package
    module = installed_module(caller.path)
    return distributions_of(module)[0] if module else None


def _allows(inquiry: Inquiry, package: str, version: str) -> bool:
    return _excluded_by(inquiry, package, version) is None


def _excluded_by(inquiry: Inquiry, package: str, version: str) -> SpecifierSet | None:
    crashed = inquiry.crashed
    return excluding(inquiry.report, crashed.build, crashed.trees, package, version)


def _required_by_build(inquiry: Inquiry, installed: Installed, release: str) -> Message | None:
    """Says so where the reporter's build does not allow the dependency's release that has the name."""
    bound = _excluded_by(inquiry, installed.package, release) if installed.codebase.is_dependency else None
    return _say("pinned", package=inquiry.crashed.package, requirement=f"{installed.package}{bound}") if bound else None
