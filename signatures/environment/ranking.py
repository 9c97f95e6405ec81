"""Decide what is installed when a report names several versions of one package."""

from collections.abc import Iterable, Sequence
from typing import get_args

from signatures.environment.claims import PLANNED, Origin, VersionClaim
from signatures.environment.names import without_flavour
from signatures.facts import Package

_RANKS = {origin: rank for rank, origin in enumerate(get_args(Origin))}
_MAX_PASSED_OVER = 50


def without_echoes(claims: Sequence[VersionClaim]) -> list[VersionClaim]:
    """Drop a version with no package name if another sentence gives the same number to another package."""
    owners: dict[str | None, set[str]] = {}
    for claim in claims:
        if not claim.is_implied and claim.origin in ("prose", "title", "command", "form"):
            owners.setdefault(claim.version, set()).add(without_flavour(claim.name))
    return [claim for claim in claims if not claim.is_implied or claim.name in owners.get(claim.version, {claim.name})]


def without_foreign_builds(claims: Sequence[VersionClaim]) -> list[VersionClaim]:
    """Drop a build number with no name if the project has a dotted version: it is that of an engine inside."""
    versioned = {claim.name for claim in claims if not claim.is_implied and "." in (claim.version or "")}
    return [c for c in claims if not (c.is_implied and c.name in versioned and c.is_build)]


def without_planned(claims: Sequence[VersionClaim]) -> list[VersionClaim]:
    """Drop the mentions, in sentences, of a release that the title plans."""
    planned = {claim.version for claim in claims if claim.status == PLANNED}
    return [claim for claim in claims if claim.origin != "prose" or claim.version not in planned]


def choose_installed(claims: Iterable[VersionClaim], own: str | None) -> dict[str, Package]:
    """Choose each package's version: by origin, then those said to be running, then the first."""
    by_name: dict[str, list[VersionClaim]] = {}
    for claim in sorted(claims, key=lambda claim: (_RANKS[claim.origin], claim.status != "running")):
        if claim.is_installed and claim.name:
            by_name.setdefault(claim.name, []).append(claim)
            if claim.name != own and without_flavour(claim.name) == own:
                by_name.setdefault(own, []).append(claim)
    return {name: _settle(ranked) for name, ranked in by_name.items()}


def _settle(ranked: list[VersionClaim]) -> Package:
    best = next((claim for claim in ranked if claim.version), ranked[0])
    release = (best.version or "").partition("+")[0]
    agreeing = (claim for claim in ranked if not claim.version or claim.version.partition("+")[0] == release)
    commit = best.commit or next((claim.commit for claim in agreeing if claim.commit), None)
    return Package(best.version, best.origin, commit)


def choose_last_good(claims: Sequence[VersionClaim], installed: dict[str, Package]) -> dict[str, str]:
    last_good: dict[str, str] = {}
    for claim in claims:
        running = installed.get(claim.name)
        if claim.status == "good" and claim.version and not (running and running.version == claim.version):
            last_good.setdefault(claim.name, claim.version)
    return last_good


def explain_passed_over(claims: Sequence[VersionClaim], installed: dict[str, Package]) -> tuple[str, ...]:
    reasons: dict[str, None] = {}
    for claim in claims:
        chosen = installed.get(claim.name)
        if not claim.version or claim.status == "good" or (chosen and (chosen.version or "").startswith(claim.version)):
            continue
        if not claim.is_installed:
            reason = claim.status
        else:
            reason = f"from {claim.origin}, outranked by {chosen.origin}" if chosen else "no package is named"
        reasons[f"{claim.name} {claim.version}: {reason}".strip()] = None
    return tuple(reasons)[:_MAX_PASSED_OVER]
