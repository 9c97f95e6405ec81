"""`environment`: causes that every ML repository sees. They are listed in `environment.toml`, and in the settings."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from packaging.specifiers import SpecifierSet

from bot.checks.advice import InstallAdvice, fresh_clone, get_latest, match_binary, meet_requirement
from bot.checks.finding import Finding, NextStep
from bot.checks.inquiry import Inquiry
from bot.checks.stock_reply import stock_reply
from bot.render.wording import Message, Wording
from bot.settings.failure_kinds import failure_matches
from index.code.layout import is_installed
from index.crash.blame import distributions_of, error_text, installed_module
from index.crash.optional_imports import failed_import
from index.names.python.built import builds_module
from index.requirements.machine import machine_of
from index.search.generic import error_behind
from index.threads.rule_files import read_rule_file
from index.wheels.offer import admits_python
from signatures.facts import Failure, Frame

_RULES = read_rule_file(__package__, "environment")
CAUSES = {name: rule for name, rule in _RULES.items() if "pattern" in rule}

_PATTERNS = {name: re.compile(rule["pattern"], re.ASCII) for name, rule in CAUSES.items()}
# Frames that only pass a call on to somebody else's binary.
_RELAY = re.compile(
    r"/torch/(?:_ops|_library/\w+|library|nn/modules/module|autograd/function|utils/_(?:contextlib|device))\.py$"
)
_BINARY = re.compile(r"(?<!\S)\S+\.(?:so|pyd|dylib)\b")
_STANDARD_LIBRARY = re.compile(r"/(?:python3[\d.]*|lib)/(\w+)(?:\.py$|/)", re.IGNORECASE)
_MISSING_MODULE = re.compile(r"No module named '(?P<module>(?P<root>\w+)\.[\w.]+)")
_NO_PROJECT = re.compile(r"source directory\s{1,40}(\S{1,400})\s{1,40}_?does not contain a CMakeLists\.txt")
_PACKAGE_NAME = re.compile(r"[a-z0-9][a-z0-9-]*")
_say = Wording(__name__)


@dataclass(frozen=True, slots=True)
class _Blame:
    """Whose code or binary failed."""

    library: str | None = None
    module: str = ""
    """The library's top-level module."""
    is_own_script: bool = False


def environment(inquiry: Inquiry) -> Iterator[Finding]:
    failure = inquiry.report.failure
    if failure is None or any(stock_reply(inquiry)):
        return
    found = _from_settings(inquiry, failure) or _listed(inquiry, failure) or _empty_submodule(inquiry)
    yield from filter(None, [found or _unbuilt_checkout(inquiry, failure) or _swallowed_import(inquiry, failure)])


def _from_settings(inquiry: Inquiry, failure: Failure) -> Finding | None:
    for name, cause in inquiry.settings.causes.items():
        if failure_matches(failure, cause.match):
            return _finding(
                name, cause.package, _say("own-words", text=cause.text), InstallAdvice(command=cause.command)
            )
    return None


def _listed(inquiry: Inquiry, failure: Failure) -> Finding | None:
    error = error_behind(failure, inquiry.question.text) or error_text(failure)
    for name, pattern in _PATTERNS.items():
        rule, found = CAUSES[name], pattern.search(error)
        if found is None:
            continue
        groups = {key: value or "" for key, value in found.groupdict().items()}
        blame = _blame(inquiry, failure, groups.pop("module", ""), rule.get("not_at_fault"))
        if not _applies(inquiry, failure, rule, blame) or _is_own_library(inquiry, groups.get("foreign")):
            continue
        library = (rule["package"] or None) if "package" in rule else blame.library
        theirs = _quoted(inquiry, failure, [library or "", *rule.get("quotes", ())])
        cause = _say(name, library=library, **groups)
        text = _say("text", cause=cause, theirs=_say("you-have", all=theirs) if theirs else None)
        advice = _advice(inquiry, rule, library, {"module": blame.module, **groups})
        return _finding(rule.get("subject", name), library, text, advice, rule.get("step", "install"))
    return None


def _is_own_library(inquiry: Inquiry, name: str | None) -> bool:
    """Whether a shared library is named after the project. One that its download lacks is the project's bug."""
    own = re.match(r"[a-z]+", (inquiry.knowledge.codebase.title or "").lower())
    return bool(name and own and name.lower().startswith(f"lib{own[0]}"))


def _applies(inquiry: Inquiry, failure: Failure, rule: dict[str, Any], blame: _Blame) -> bool:
    report = inquiry.report
    words = f"{report.title}\n{report.prose}".lower()
    reasons_not_to = (
        rule.get("unless_regression") and report.environment.last_good,
        rule.get("needs_library") and blame.library is None,
        blame.library in rule.get("unless_library", ()),
        rule.get("unless_own_script") and blame.is_own_script,
        rule.get("nvidia_pc_only") and machine_of(report).hardware,
        rule.get("unless_image") and report.environment.install == "image",
        "through" in rule and not any(re.search(rule["through"], frame.path) for frame in failure.frames[-2:]),
        "unless_said" in rule and re.search(rule["unless_said"], words, re.IGNORECASE),
        rule.get("unless_blamed") and _is_dependency(inquiry, blame.library) and blame.module.lower() in words,
    )
    return not any(reasons_not_to)


def _is_dependency(inquiry: Inquiry, library: str | None) -> bool:
    return all(library not in (own.package, own.title) for own in inquiry.knowledge.packages.own)


def _blame(inquiry: Inquiry, failure: Failure, module: str, not_at_fault: str | None) -> _Blame:
    """The package whose binary the error names, or else the innermost one that does more than pass the call on."""
    binaries = [path for path in _BINARY.findall(failure.message[:2000]) if "/" in path.replace("\\", "/")]
    frames = [frame for frame in failure.frames if frame.language == "python" and not _only_relays(frame)]
    callers = [frame.path for frame in frames if not not_at_fault or installed_module(frame.path) != not_at_fault]
    for path in [""] if module else binaries[:1] or callers[-1:]:
        if blame := _owner_of(inquiry, module or installed_module(path) or "", path):
            return blame
    if not (frames or binaries or inquiry.main.codebase.is_python_package):
        return _Blame(inquiry.main.codebase.title)
    return _Blame(is_own_script=bool(callers) and not binaries)


def _owner_of(inquiry: Inquiry, module: str, path: str) -> _Blame | None:
    for codebase in inquiry.knowledge.packages.own:
        for root in codebase.trees(inquiry.moment).layout.roots or [(codebase.package or "").replace("-", "_")]:
            if module == root or (not module and f"/{root}/" in path):
                return _Blame(codebase.package, root.replace("/", "."))
    name = distributions_of(module)[0] if module else ""
    return _Blame(name, module) if _PACKAGE_NAME.fullmatch(name) else None


def _only_relays(frame: Frame) -> bool:
    standard = None if installed_module(frame.path) else _STANDARD_LIBRARY.search(frame.path)
    is_standard = frame.file.startswith("<") or (standard is not None and standard[1] in sys.stdlib_module_names)
    return is_standard or frame.function == "__getattr__" or _RELAY.search(frame.path) is not None


def _quoted(inquiry: Inquiry, failure: Failure, names: list[str]) -> list[str]:
    """What the report says of these packages, of `gpu` and of `cuda`."""
    stated = inquiry.report.environment
    machine = {"gpu": stated.gpu, "cuda": stated.cuda and stated.cuda not in failure.message and f"CUDA {stated.cuda}"}
    versions = {name: f"{name} {each.version}" for name, each in stated.packages.items() if each.version}
    return [str(said) for name in dict.fromkeys(names) if (said := machine.get(name) or versions.get(name))]


def _advice(
    inquiry: Inquiry, rule: dict[str, Any], library: str | None, values: dict[str, str]
) -> InstallAdvice | None:
    """None where the cause has no cure that fits this reporter."""
    if library and "built_against" in rule:
        return match_binary(inquiry, library, rule["built_against"])
    if older := rule.get("go_back"):
        can_run = admits_python(older["python"], machine_of(inquiry.report).python)
        back = meet_requirement(inquiry, older["package"], SpecifierSet(older["to"])) if can_run else None
        return back or (get_latest(inquiry, library) if library and _is_dependency(inquiry, library) else None)
    command = rule.get("command", "")
    for key, value in values.items():
        command = command.replace(f"{{{key}}}", value)
    return InstallAdvice(command=command or None)


def _unbuilt_checkout(inquiry: Inquiry, failure: Failure) -> Finding | None:
    """Python imported a folder of sources, in which the compiled module was never built."""
    missing, site = _MISSING_MODULE.search(failure.message), inquiry.site
    folder = inquiry.crashed.build.folder
    if not (missing and site and folder) or is_installed(folder) or missing["root"] not in site.tree.layout.roots:
        return None
    start = missing["module"].replace(".", "/")
    if site.tree.path_of(f"{start}.py") or site.tree.path_of(f"{start}/__init__.py"):
        return None
    if not (start.rpartition("/")[2].startswith("_") or builds_module(site.tree, missing["module"])):
        return None
    text = _say("unbuilt-checkout", package=inquiry.crashed.package, folder=folder, module=missing["module"])
    return _finding("unbuilt-checkout", inquiry.crashed.package, text, InstallAdvice())


def _empty_submodule(inquiry: Inquiry) -> Finding | None:
    """CMake found no project in a folder that the repository fills from a submodule."""
    found, main = _NO_PROJECT.search(inquiry.question.text), inquiry.main
    if found is None or (command := fresh_clone(inquiry)) is None:
        return None
    folder = found[1].replace("\\", "/")
    trees = filter(None, [*main.trees.of_build(main.build)[-1:], main.trees.default_branch()])
    paths = (each.path for tree in trees for each in tree.submodules())
    path = next((path for path in paths if f"/{path}/" in f"{folder}/"), None)
    return _finding("empty-submodule", None, _say("empty-submodule", path=path), command) if path else None


def _swallowed_import(inquiry: Inquiry, failure: Failure) -> Finding | None:
    found = failed_import(failure, inquiry.site) if inquiry.site else None
    if found is None or inquiry.site is None:
        return None
    root, site = found.module.partition(".")[0], inquiry.site
    library = inquiry.crashed.package if root in site.tree.layout.roots else distributions_of(root)[0]
    text = _say("swallowed-import", name=found.name, module=found.module, where=f"{site.path}:{found.line}")
    return _finding(
        "swallowed-import", library, text, InstallAdvice(command=f'python -c "{found.statement}"'), "inspect"
    )


def _finding(
    name: str, package: str | None, text: Message, advice: InstallAdvice | None, step: NextStep = "change"
) -> Finding:
    return Finding(
        check="environment",
        verdict="explained",
        text=_say("with-step", text=text, step=advice.inline if advice else None),
        paragraphs=[_say("bold", text=text), advice.block if advice else None],
        reason=str(text),
        next_step=step if advice else None,
        subject=name,
        package=package,
    )
