"""`name`: the error asks for an import, a keyword, a flag or a model that the running code does not have."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from bot.checks.finding import Finding, Skipped
from bot.checks.inquiry import Inquiry
from bot.checks.name_reasons import Lookup, failing_tree, newest_tree, source_of_owner, why_not_ours, why_not_told
from bot.checks.name_text import listed, told
from index.code.codebase import Codebase
from index.code.trees import Tree
from index.crash.blame import distributions_of, suspects
from index.names.model_requests import listed_model, requested_architectures
from index.names.probe import Probe
from index.names.python import python_probe
from index.names.reading import MEMBERS, VALUES, Name, names_in, refusal_in
from index.names.story import is_switched, story_of
from index.names.tables.programs import is_native
from index.names.tables.refusals import PinnedProbe, library_probe, printers_of, probes_behind
from index.wheels.archive import WheelError

_MOST_DEPENDENCIES = 2


def name(inquiry: Inquiry) -> Iterator[Finding | Skipped]:
    for lookup in _lookups(inquiry):
        reason = why_not_ours(lookup)
        story = None if reason else story_of(lookup.probe, lookup.installed.build, lookup.installed.trees)
        reason = why_not_told(lookup, story) if story else reason
        if reason:
            yield Skipped(reason)
        elif story:
            yield told(lookup, story)
            return
    tip = inquiry.main.trees.default_branch()
    if tip and (model := listed_model(inquiry.report, tip)):
        yield from listed(inquiry, model)


def needs_more_than_a_version(inquiry: Inquiry, *, is_gone: bool = False) -> bool:
    """Whether the error asks for a name that no version is sure to bring, since it stands behind a condition."""
    try:
        owners = ((each.probe, each.installed) for each in _lookups(inquiry))
        return any(is_switched(probe, owner.build, owner.trees, is_gone=is_gone) for probe, owner in owners)
    except WheelError:  # The `name` check reports the outage.
        return False


def _lookups(inquiry: Inquiry) -> Iterator[Lookup]:
    """Each name that the error may mean, with a package that may own it, the likeliest first."""
    report, crashed = inquiry.report, inquiry.crashed
    names = names_in(report) or requested_architectures(report)
    refusal = refusal_in(report) if all(each.kind in VALUES or each.is_native for each in names) else None
    tree = failing_tree(crashed) if refusal or names else None
    printers = printers_of(refusal.context, tree) if refusal and tree else []
    # What native code refused is never looked up in Python, where a converter or a wrapper may know it long before.
    if any(is_native(each.path) for each in printers):
        names = []
    for wanted in (_with_its_import(inquiry, each) for each in names):
        if not wanted.is_native:
            for installed in map(inquiry.installed, _possible_owners(inquiry, wanted)):
                if newest := newest_tree(installed):
                    yield Lookup(inquiry, installed, python_probe(wanted, newest), is_printed_here=bool(printers))
        elif probe := library_probe(wanted, tree) if tree else None:
            yield Lookup(inquiry, crashed, probe)
    if refusal and tree and not (names and printers):
        for probe in probes_behind(refusal, printers, tree) if printers else _in_carried(inquiry, refusal, tree):
            yield Lookup(inquiry, crashed, probe, is_printed_here=True)


def _with_its_import(inquiry: Inquiry, wanted: Name) -> Name:
    module, _, owner = source_of_owner(inquiry, wanted).rpartition(".")
    return replace(wanted, imported_from=module) if owner == (wanted.owner or "").partition(".")[0] else wanted


def _in_carried(inquiry: Inquiry, refusal: Name, tree: Tree) -> Iterator[Probe]:
    """Probes for a refusal that a submodule printed. They need the inner repository."""
    for carried in inquiry.knowledge.packages.carried():
        pinned = partial(carried.tree, moment=inquiry.moment)
        if inner := pinned(tree):
            printers = [each for each in printers_of(refusal.context, inner) if is_native(each.path)]
            probes = probes_behind(refusal, printers, inner)
            # The outer project has a command line of its own.
            yield from (PinnedProbe(probe, pinned) for probe in probes if probe.name.kind != "flag")


def _possible_owners(inquiry: Inquiry, wanted: Name) -> Iterator[Codebase]:
    """The repository's own packages, then the dependencies that the error points to."""
    packages, failure, root = inquiry.knowledge.packages, inquiry.report.failure, wanted.dotted.partition(".")[0]
    if not wanted.package:
        yield from (own for own in packages.own if not wanted.module or root in own.trees(inquiry.moment).layout.roots)
    if wanted.package:
        names = [wanted.package]
    elif wanted.module:
        names = distributions_of(root)
    else:
        source = source_of_owner(inquiry, wanted).partition(".")[0]
        names = suspects(failure, inquiry.site) if failure and wanted.kind in MEMBERS else []
        names = list(dict.fromkeys([*(distributions_of(source) if source else ()), *names]))
    for each in names[:_MOST_DEPENDENCIES]:
        if dependency := packages.dependency(each, inquiry.moment):
            yield dependency
    if wanted.package:  # A project can bring models of its own that the library does not know.
        yield packages.main
