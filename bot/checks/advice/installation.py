"""How a reporter has one package, and so how they can get another version of it."""

import re
from dataclasses import dataclass
from typing import Literal, Self

from bot.checks.inquiry import Inquiry
from bot.checks.installed import Installed
from index.code.codebase import Codebase
from index.code.layout import is_installed
from index.code.versions import release_order
from index.requirements.binding import installed_extras
from index.requirements.machine import Machine, machine_of
from index.requirements.origins import comes_from_index
from index.requirements.platforms import is_device_bound
from index.requirements.read import is_compiled, requirements_of
from index.wheels.published import PublishedWheels
from signatures import Report
from signatures.environment.names import WELL_KNOWN_NAMES, without_flavour

Method = Literal["pip", "checkout", "image", "vendor", "device", "other"]
"""`device` is a wheel for other hardware than the index's wheels serve. `other` is anything that pip cannot fetch."""

_OTHER_LANGUAGE = re.compile(
    r"^(?:System|Microsoft|java)\.|\.(?:cs|java|kt|[jt]s)$|\b(?:C#|(?i:nuget|maven|gradle|npm)\b)"
    r"|(?i:\b(?:javascript|wasm|webgl|android|c(?:\+\+)? api)\b)"
)
_VARIANT = re.compile(r"\+(cpu|cu\d{2,3})")


@dataclass(frozen=True, slots=True)
class InstalledCopy:
    inquiry: Inquiry
    codebase: Codebase
    machine: Machine
    name: str
    """What pip calls their copy: a build for one kind of device has a name of its own."""
    stated: str | None
    published: PublishedWheels | None
    """What an index lists under that name, unless that is a namesake."""
    is_on_index: bool
    """False where pip would find nothing under that name, or somebody else's package."""

    @classmethod
    def of(cls, inquiry: Inquiry, package: str | None) -> Self:
        packages, report = inquiry.knowledge.packages, inquiry.report
        codebase = packages.named(package, inquiry.moment)
        name = _installed_name(report, codebase.package or "")
        listed = report.environment.packages.get(name)
        may_be_listed = name == codebase.package and codebase.is_python_package
        published = packages.published(codebase, inquiry.moment) if may_be_listed else None
        is_on_index = packages.is_on_index(name) and not (published and _is_not_ours(published, codebase))
        if codebase.is_dependency:
            # A name that was only guessed from a module's folder may be a stranger's on the index.
            is_on_index &= bool(listed) or name in WELL_KNOWN_NAMES or name in packages.required(inquiry.moment)
            builds = inquiry.crashed.trees.of_build(inquiry.crashed.build)
            is_on_index &= all(comes_from_index(name, tree) for tree in builds[-1:])
        stated = listed.version if listed else None
        return cls(inquiry, codebase, machine_of(report), name, stated, published if is_on_index else None, is_on_index)

    @property
    def own(self) -> Installed | None:
        """None for a dependency."""
        return None if self.codebase.is_dependency else self.inquiry.installed(self.codebase)

    @property
    def extras(self) -> str:
        """As `[serve]`, or empty. Without them pip would leave the packages that they pin at their old versions."""
        own = self.own
        trees = [*own.trees.of_build(own.build)[-1:], own.trees.default_branch()] if own else []
        tree = next(filter(None, trees), None)
        extras = installed_extras(tree, self.codebase.package or "", self.machine) if tree else []
        return f"[{','.join(extras)}]" if extras else ""

    @property
    def method(self) -> Method:
        method = self._as_reported()
        if method == "pip" and self.device:
            return "device"
        return "other" if method == "pip" and not self.is_on_index else method

    @property
    def device(self) -> str | None:
        """The hardware or variant that their build is for, where the index's wheel would replace it with a CUDA one."""
        found = _VARIANT.search(self.stated or "")
        # A dependency's CUDA suffix is no sign: the index's own builds of torch print one.
        variant = found[1] if found and (self.own or found[1] == "cpu") else None
        device = self.machine.hardware or variant
        return device if device and (variant or self._depends_on_device()) else None

    @property
    def is_compiled(self) -> bool:
        """Whether building it takes more than pip."""
        offers = list(self.published.offers.values()) if self.published else []
        tip = self.codebase.trees(self.inquiry.moment).default_branch()
        return any(offer.is_compiled for offer in offers[-1:]) or (tip is not None and is_compiled(tip))

    @property
    def is_python(self) -> bool:
        """Whether they use it as a Python package. An engine may also ship for C++, C# and Java."""
        report = self.inquiry.report
        if self.codebase.is_dependency or _has_python_frames(report):
            return self.codebase.is_python_package
        if not self.codebase.is_python_package or _is_another_language(report):
            return False
        is_python_error = report.failure is not None and (report.failure.type or "").endswith("Error")
        environment = report.environment
        return is_python_error or environment.install == "pip" or bool(environment.python) or not self.is_compiled

    def _as_reported(self) -> Method:
        report, own = self.inquiry.report, self.own
        if own is None:
            return "pip" if self.is_python else "other"
        method, folder = report.environment.install, own.build.folder
        if method == "image" or (method == "vendor" and self._is_vendors_own()):
            return method
        if self.codebase is not self.inquiry.knowledge.codebase or method == "vendor":
            # The method was read for the main package, or from the torch beside it.
            method = "checkout" if folder and not is_installed(folder) else "pip" if folder else None
        return "checkout" if method == "checkout" else "pip" if self.is_python else "other"

    def _is_vendors_own(self) -> bool:
        return bool(self.inquiry.report.environment.image) or "+" in (self.stated or "") or self._depends_on_device()

    def _depends_on_device(self) -> bool:
        """Whether it is built for a device, or pins something that is."""
        if self.codebase.is_dependency:
            return is_device_bound(self.name)
        tip = self.codebase.trees(self.inquiry.moment).default_branch()
        needs = requirements_of(tip).needs if tip else ()
        bounds = ((need, clause.operator) for need in needs for clause in need.specifier)
        pins = (need.name for need, operator in bounds if operator == "==" or not (need.extra or operator == ">="))
        return self.is_compiled or is_device_bound(self.name) or any(map(is_device_bound, pins))


def _is_not_ours(published: PublishedWheels, codebase: Codebase) -> bool:
    """Whether the index has nothing under this name, or a package whose versions are mostly not the repository's."""
    if not published.is_complete:
        return False
    known, offered = {release_order(release.version) for release in codebase.releases()}, set(published.offers)
    return not offered or 2 * len(known & offered) < min(len(known), len(offered))


def _installed_name(report: Report, own: str) -> str:
    """The name of their copy: a flavour such as `acme-gpu` at the same version, or else the package's own."""
    packages = report.environment.packages
    stated = packages.get(own)
    builds = [name for name, each in packages.items() if stated and each.version == stated.version]
    return next((name for name in builds if name != own and without_flavour(name) == own), own)


def _has_python_frames(report: Report) -> bool:
    frames = report.failure.frames if report.failure else ()
    return any(frame.language == "python" and frame.file.endswith(".py") for frame in frames)


def _is_another_language(report: Report) -> bool:
    failure = report.failure
    shown = [failure.type or "", *(frame.file for frame in failure.frames)] if failure else []
    return any(map(_OTHER_LANGUAGE.search, [report.title, report.prose, *shown]))
