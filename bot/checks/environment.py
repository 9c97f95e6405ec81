"""`environment`: causes that every ML repository sees. They are listed in `environment.toml`, and in the settings."""

import re
from collections.abc import Iterator

from bot.checks.finding import Finding
from bot.checks.inquiry import Inquiry
from bot.checks.stock_reply import stock_reply
from bot.render.wording import Message, Wording
from bot.settings.failure_kinds import failure_matches
from index.code.layout import is_installed
from index.crash.blame import distributions_of, error_text, installed_module
from index.crash.optional_imports import failed_import
from index.threads.rule_files import read_rule_file
from signatures.facts import Failure

CAUSES = {name: rule for name, rule in read_rule_file(__package__, "environment").items() if "pattern" in rule}

_PATTERNS = {name: re.compile(rule["pattern"], re.ASCII) for name, rule in CAUSES.items()}
_BINARY = re.compile(r"\S+\.(?:so|pyd|dylib)\b")
_MISSING_EXTENSION = re.compile(r"No module named '(?P<module>(?P<root>\w+)\.(?:\w+\.)*_\w+)'")
_PACKAGE_NAME = re.compile(r"[a-z0-9][a-z0-9-]*")
_say = Wording(__name__)


def environment(inquiry: Inquiry) -> Iterator[Finding]:
    failure = inquiry.report.failure
    if failure is None or any(stock_reply(inquiry)):
        return
    found = _from_settings(inquiry, failure) or _listed(inquiry, failure)
    yield from filter(None, [found or _unbuilt_checkout(inquiry, failure) or _swallowed_import(inquiry, failure)])


def _from_settings(inquiry: Inquiry, failure: Failure) -> Finding | None:
    for name, cause in inquiry.settings.causes.items():
        if failure_matches(failure, cause.match):
            return _finding(name, cause.package, _say("own-words", text=cause.text), cause.command)
    return None


def _listed(inquiry: Inquiry, failure: Failure) -> Finding | None:
    error, stated = error_text(failure), inquiry.report.environment
    for name, pattern in _PATTERNS.items():
        rule, found = CAUSES[name], pattern.search(error)
        if found is None or (rule.get("unless_regression") and stated.last_good):
            continue
        groups = {key: value or "" for key, value in found.groupdict().items()}
        module = groups.pop("module", "")
        library = (rule["package"] or None) if "package" in rule else _library(inquiry, failure, module)
        if (library is None and rule.get("needs_library")) or library in rule.get("unless_library", ()):
            continue
        listed = [(each, stated.packages.get(each)) for each in (library or "", *rule.get("quotes", ()))]
        theirs = [f"{each} {package.version}" for each, package in dict(listed).items() if package and package.version]
        theirs += [stated.gpu] if stated.gpu and "gpu" in rule.get("quotes", ()) else []
        text = _say(
            "text", cause=_say(name, library=library, **groups), theirs=_say("you-have", all=theirs) if theirs else None
        )
        return _finding(name, library, text, _command(inquiry, rule["command"], library, groups))
    return None


def _library(inquiry: Inquiry, failure: Failure, module: str) -> str | None:
    """The package whose binary the error names, or else the one whose import failed."""
    binaries = [path for path in _BINARY.findall(failure.message[:2000]) if "/" in path.replace("\\", "/")]
    python = [frame for frame in failure.frames if frame.language == "python" and not frame.file.startswith("<")]
    python = [frame for frame in python if frame.function != "__getattr__"]
    paths = binaries[:1] or [frame.path for frame in python[-1:]]
    module = module or next(filter(None, map(installed_module, paths)), "")
    for codebase in inquiry.knowledge.packages.own:
        roots = codebase.trees(inquiry.moment).layout.roots or [(codebase.package or "").replace("-", "_")]
        if module in roots or (not module and any(f"/{root}/" in path for root in roots for path in paths)):
            return codebase.package
    name = distributions_of(module)[0] if module else ""
    return name if _PACKAGE_NAME.fullmatch(name) else None


def _command(inquiry: Inquiry, command: str, library: str | None, groups: dict[str, str]) -> str | None:
    """Installing a checkout's package from an index would replace the reporter's own code."""
    if "{requirement}" in command and library == inquiry.knowledge.package and _runs_checkout(inquiry):
        return "pip install --force-reinstall --no-cache-dir -e ."
    stated = inquiry.report.environment.packages.get(library or "")
    version = (stated.version or "").partition("+")[0] if stated else ""
    requirement = f"{library}=={version}" if re.fullmatch(r"[\d.]+(?:post\d+)?", version) else library
    for key, value in {"library": library or "", "requirement": requirement or "", **groups}.items():
        command = command.replace(f"{{{key}}}", value)
    return command


def _runs_checkout(inquiry: Inquiry) -> bool:
    return inquiry.report.environment.install == "checkout"


def _unbuilt_checkout(inquiry: Inquiry, failure: Failure) -> Finding | None:
    """Python imported a folder of sources, in which the compiled module was never built."""
    missing, site = _MISSING_EXTENSION.search(failure.message), inquiry.site
    folder = inquiry.crashed.build.folder
    if not (missing and site and folder) or is_installed(folder) or missing["root"] not in site.tree.layout.roots:
        return None
    start = missing["module"].replace(".", "/")
    if site.tree.path_of(f"{start}.py") or site.tree.path_of(f"{start}/__init__.py"):
        return None
    text = _say("unbuilt-checkout", package=inquiry.crashed.package, folder=folder, module=missing["module"])
    return _finding("unbuilt-checkout", inquiry.crashed.package, text, "pip install -e .")


def _swallowed_import(inquiry: Inquiry, failure: Failure) -> Finding | None:
    found = failed_import(failure, inquiry.site) if inquiry.site else None
    if found is None or inquiry.site is None:
        return None
    root, site = found.module.partition(".")[0], inquiry.site
    library = inquiry.crashed.package if root in site.tree.layout.roots else distributions_of(root)[0]
    text = _say("swallowed-import", name=found.name, module=found.module, where=f"{site.path}:{found.line}")
    return _finding("swallowed-import", library, text, f'python -c "{found.statement}"')


def _finding(name: str, package: str | None, text: Message, command: str | None) -> Finding:
    return Finding(
        check="environment",
        verdict="explained",
        text=_say("with-command", text=text, command=command) if command else text,
        paragraphs=[_say("bold", text=text), _say("command", command=command) if command else None],
        reason=str(text),
        subject=name,
        package=package,
    )
