"""Weigh the stated version against the traceback."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from index.code.dating.claim import StatedCode, resolve
from index.code.dating.field import CandidateMask, Candidates
from index.code.dating.fit import Fit, are_strays, find_fit
from index.code.dating.frames import Clue, find_clues
from index.code.dating.message import candidates_printing
from index.code.dating.native import PlaceClue, find_native_clues
from index.code.evidence import Evidence, evidence, name_of_code
from index.code.facts import Agreement, Build
from index.code.layout import is_installed
from index.code.package_code import PackageCode
from index.code.versions import VersionLabel, read_label, release_order
from index.git.command import GitError
from signatures.facts import Failure, Report

_FRAMES_TO_SEE_A_FORK = 4


def build_of(version: str, catalog: PackageCode, moment: datetime | None) -> Build:
    label = read_label(version)
    if label is None:
        return Build(evidence=(evidence("not-a-version"),))
    claim = resolve(label, catalog, moment)
    if not claim.commits:  # A field takes time for every tag, and callers ask about each.
        releases = tuple(release.version for release in claim.releases)
        return Build(label.text, releases, agreement="stated-only", evidence=(claim.evidence,))
    field = Candidates(catalog, moment, claim.commits, label.version)
    return _as_stated(claim, field, field.mask(claim.releases, claim.commits))


def identify(report: Report, package: str | None, catalog: PackageCode, moment: datetime | None) -> Build:
    label = _stated_label(report, package)
    claim = resolve(label, catalog, moment) if label else None
    namesakes = _namesakes(claim, catalog, moment)
    field = Candidates(
        catalog, moment, [*namesakes, *(claim.commits if claim else ())], label.version if label else None
    )

    root_cause = [report.failure] if report.failure else []
    clues = _clues(report.failures or root_cause, catalog, field)
    folder = _folder(clues)
    stated = field.mask(claim.releases, claim.commits) if claim else 0
    if report.environment.install == "checkout" or (folder is not None and not is_installed(folder)):
        stated |= field.mask(commits=namesakes)
    fit = find_fit(field, clues, _clues(root_cause, catalog, field)) if clues else None
    fit = _with_native_clues(report.failure, fit, stated, catalog, field)
    if fit is None:
        return _as_stated(claim, field, stated) if claim else _from_message(report.failure, catalog, field, moment)

    if claim and stated & ~field.unreadable:
        build = _weigh(claim, stated, field.mask(commits=namesakes), fit, field)
    elif claim and _may_be_unseen_code(claim, fit, field, catalog, moment):
        build = _as_stated(claim, field, stated)
    else:
        build = _from_traceback(claim, fit, field)
    return replace(
        build,
        folder=folder,
        frames_checked=len(fit.clues),
        traceback_releases=field.releases(fit.candidates),
        traceback_commits=field.span(fit.candidates),
    )


def _with_native_clues(
    failure: Failure | None, fit: Fit | None, stated: CandidateMask, catalog: PackageCode, field: Candidates
) -> Fit | None:
    """Narrows the fit of the Python frames, if there are any. A place that fits nothing may be another project's."""
    has_native = failure and (failure.sites or any(frame.language == "native" for frame in failure.frames))
    if not (failure and has_native and catalog.history):
        return fit
    sets = find_native_clues(failure, catalog.history.paths, catalog.package)
    sets = [clues for clues in sets if all(catalog.owns(clue.module) for clue in clues)]
    possible = fit.candidates if fit else field.everything
    # Native files are huge and have hundreds of versions, so the others are read only if the stated one does not fit.
    attempts = [(clues, possible & stated) for clues in sets]
    if not (fit and fit.candidates & stated):
        attempts += [(clues, possible) for clues in sets if not stated or _is_quoted(clues[0])]
    with suppress(GitError):  # Clones often leave out the largest files.
        for clues, among in attempts:
            if fitting := field.fitting(clues, among):
                return replace(fit, candidates=fitting) if fit else Fit(fitting, list(clues))
    return fit


def _is_quoted(clue: Clue) -> bool:
    return isinstance(clue, PlaceClue) and clue.is_quoted


def _from_message(failure: Failure | None, catalog: PackageCode, field: Candidates, moment: datetime | None) -> Build:
    """The build that the message's format string points to, where there is no version or line to go by."""
    is_bare = failure and not failure.frames and not failure.is_wrapper and not field.is_shallow
    fitting = candidates_printing(failure.message, catalog, field, moment) if failure and is_bare else 0
    if not fitting:
        return Build(evidence=_why_no_clues(catalog, field))
    sentence = evidence("message-fits", where=_describe(field, fitting))
    build = _covering(Build(agreement="traceback-only", evidence=(sentence,)), field, fitting)
    return replace(build, traceback_releases=build.releases, traceback_commits=build.commits)


def _weigh(claim: StatedCode, stated: CandidateMask, namesakes: CandidateMask, fit: Fit, field: Candidates) -> Build:
    """The build, from weighing the frames against a stated version whose code is known."""
    if agreed := (stated & fit.candidates) or _built_from_source(fit, field, namesakes):
        return _from_fit("agrees", claim, replace(fit, candidates=agreed), field)
    closest, missed = field.closest(fit.clues, stated)
    if fit.on_disk:
        return _from_fit("contradicts", claim, fit, field)
    if not fit.candidates and _is_long(fit):
        return _patched(claim, fit, field)
    if not closest or not missed:  # Its wheel turned out to be unreadable.
        return _as_stated(claim, field, stated)

    kind, last = "frame-differs" if len(missed) == 1 else "frames-differ", missed[-1]
    differences = evidence(kind, count=len(missed), version=claim.label.text, module=last.module, line=last.line)
    if not fit.candidates:
        build = _as_stated(claim, field, stated)
    elif _is_contradiction(missed, fit, field):
        build = _from_fit("contradicts", claim, fit, field)
    elif fit.misses and are_strays(missed, fit.clues):
        return _from_fit("agrees", claim, Fit(closest, fit.clues, len(missed)), field)
    else:
        build = _covering(_from_fit("unknown", claim, fit, field), field, stated | fit.candidates)
    return replace(build, evidence=(*build.evidence, differences))


def _built_from_source(fit: Fit, field: Candidates, namesakes: CandidateMask) -> CandidateMask:
    """The fitting commits that print the stated version. None of them if a release fits, which is likelier."""
    return 0 if fit.candidates & field.all_releases else namesakes & fit.candidates


def _is_contradiction(missed: list[Clue], fit: Fit, field: Candidates) -> bool:
    """Whether the frames outweigh the stated version.

    A local edit can shift one frame onto a line of some commit, but hardly onto that of a release.
    """
    margin = len(missed) - fit.misses
    # Where no code fits every frame, the install may be a mix of both versions.
    if fit.misses or not any(clue.text for clue in missed):
        return margin >= 3 and fit.misses <= 1
    return margin >= 2 or (margin == 1 and len(fit.clues) >= 2 and bool(fit.candidates & field.all_releases))


def _may_be_unseen_code(
    claim: StatedCode, fit: Fit, field: Candidates, catalog: PackageCode, moment: datetime | None
) -> bool:
    """Whether a stated version that cannot be read may fit the frames as well as what was found."""
    if claim.releases or catalog.history is None:
        return True
    if claim.label.is_development or claim.label.version is None:
        return False
    trunk = catalog.history.commits(moment)
    is_newest = all(release_order(release.version) < claim.label.version for release in catalog.releases(moment))
    fits_tip = fit.candidates & field.mask(commits=[commit.sha for commit in trunk[-1:]])
    return is_newest and bool(fits_tip or not fit.candidates)


def _from_traceback(claim: StatedCode | None, fit: Fit, field: Candidates) -> Build:
    if fit.candidates:
        return _from_fit("traceback-only", claim, fit, field)
    if _is_long(fit) and not field.unreadable and not field.edge:
        return _patched(claim, fit, field)
    return _as_stated(claim, field, 0) if claim else Build(evidence=_gaps(field, field.everything))


def _from_fit(agreement: Agreement, claim: StatedCode | None, fit: Fit, field: Candidates) -> Build:
    matched = len(fit.clues) - fit.misses
    where = _describe(field, fit.candidates)
    if fit.on_disk:
        sentence = evidence("started-before-upgrade", running=where, on_disk=_describe(field, fit.on_disk))
    else:
        whole = {1: "one-frame-fits", 2: "both-frames-fit"}.get(matched, "all-frames-fit")
        whole = "place-fits" if isinstance(fit.clues[0], PlaceClue) else whole
        kind = whole if matched == len(fit.clues) else "some-frames-fit"
        sentence = evidence(kind, matched=matched, checked=len(fit.clues), where=where)
    gaps = () if agreement == "agrees" else _gaps(field, fit.candidates)
    build = Build(
        stated=claim.label.text if claim else None,
        agreement=agreement,
        frames_matched=matched,
        evidence=(*([claim.evidence] if claim else []), sentence, *gaps),
        needs_restart=bool(fit.on_disk),
        incomplete=bool(gaps),
    )
    return _covering(build, field, fit.candidates)


def _as_stated(claim: StatedCode, field: Candidates, stated: CandidateMask) -> Build:
    gaps = _gaps(field, 0) if stated & field.unreadable else ()
    build = Build(claim.label.text, agreement="stated-only", evidence=(claim.evidence, *gaps), incomplete=bool(gaps))
    return _covering(build, field, stated)


def _is_long(fit: Fit) -> bool:
    return len(fit.clues) >= _FRAMES_TO_SEE_A_FORK


def _patched(claim: StatedCode | None, fit: Fit, field: Candidates) -> Build:
    stated, said = (claim.label.text, (claim.evidence,)) if claim else (None, ())
    if field.is_shallow:
        return Build(stated, evidence=(*said, evidence("shallow-clone")), incomplete=True)
    matched = len(fit.clues) - fit.misses
    sentence = evidence("frames-fit-nothing", matched=matched, checked=len(fit.clues))
    return Build(stated, agreement="patched", frames_matched=matched, evidence=(*said, sentence))


def _covering(build: Build, field: Candidates, mask: CandidateMask) -> Build:
    return replace(build, releases=field.releases(mask), commits=field.span(mask), stretches=field.stretches(mask))


def _describe(field: Candidates, mask: CandidateMask) -> Evidence:
    return name_of_code(field.releases(mask), field.span(mask) or next(iter(field.stretches(mask)), None))


def _gaps(field: Candidates, fitting: CandidateMask) -> tuple[Evidence, ...]:
    """Why code that was not compared may fit too."""
    gaps = []
    if field.unreadable:
        gaps.append(evidence("wheels-unread", which=name_of_code(field.releases(field.unreadable))))
    if fitting & field.edge:
        gaps.append(evidence("wheels-uncompared"))
    if fitting and field.is_shallow:
        gaps.append(evidence("shallow-clone"))
    return tuple(gaps)


def _why_no_clues(catalog: PackageCode, field: Candidates) -> tuple[Evidence, ...]:
    if catalog.history is None and catalog.wheels and not catalog.wheels.by_version:
        return (evidence("wheels-unlisted"),)
    return _gaps(field, 0)


def _stated_label(report: Report, package: str | None) -> VersionLabel | None:
    stated = report.environment.packages.get(package or "")
    if stated is None:
        return None
    label = read_label(stated.version or "")
    commit = read_label(stated.commit or "")
    if label and commit and commit.commit and not label.commit:
        return replace(label, commit=commit.commit)
    return label or commit


def _namesakes(claim: StatedCode | None, catalog: PackageCode, moment: datetime | None) -> set[str]:
    """The commits that print the stated release's version without being that release."""
    if claim is None or claim.commits or not claim.releases or claim.label.version is None:
        return set()
    return catalog.commits_declaring(claim.label.version, moment)


def _clues(failures: Iterable[Failure], catalog: PackageCode, field: Candidates) -> list[Clue]:
    """The clues in modules that some candidate has."""
    return [clue for clue in find_clues(failures, catalog.layout) if field.has_file(clue)]


def _folder(clues: list[Clue]) -> str | None:
    folders = Counter(clue.folder for clue in clues if "/" in clue.folder)
    return folders.most_common(1)[0][0] if folders else None
