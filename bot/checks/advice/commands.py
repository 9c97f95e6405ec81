"""Spells the shell commands. Names and versions come from the repository or an index, and are quoted all the same."""

import re
import shlex
from urllib.parse import quote

from bot.checks.advice.installation import InstalledCopy
from index.code.trees import Tree
from index.requirements.read import requirements_of

# PowerShell and cmd.exe take double quotes too, and nothing in these characters is special inside them.
_PLAIN_IN_QUOTES = re.compile(r"[\w.,<>=~*+@:/#%\[\] -]+", re.ASCII)


def pip_install(*requirements: str, options: str = "") -> str:
    return " ".join(filter(None, ["pip install", options, *map(_quoted, requirements)]))


def pip_install_commit(installation: InstalledCopy, tree: Tree) -> str | None:
    """The command that installs a commit.

    pip keeps an installed package of the same version unless it is forced, and forcing must spare the others.
    """
    url, folder = installation.inquiry.knowledge.repository.clone_url, installation.codebase.folder
    if url is None or tree.commit is None or installation.own is None:
        return None
    subdirectory = f"#subdirectory={quote(folder.rstrip('/'))}" if folder else ""
    command = pip_install(f"git+{url}@{tree.commit[:12]}{subdirectory}", options="--force-reinstall --no-deps")
    builds = installation.own.trees.of_build(installation.own.build)
    needs = _needs(tree, with_extras=bool(installation.extras))
    if all(needs <= _needs(build, with_extras=True) for build in builds) and (builds or not needs):
        return command
    return f"{command} && {pip_install(installation.name + installation.extras)}"  # This adds what the commit requires.


def check_out(installation: InstalledCopy, tree: Tree | None, tag: str | None, commit: str) -> str:
    """The command that checks out a tag or commit.

    `git pull` fails on a checked-out tag, and a fork's `origin` may lack the change.
    """
    remote = shlex.quote(installation.inquiry.knowledge.repository.clone_url or "origin")
    wanted = shlex.quote(tag or commit[:12])
    steps = [f"git fetch {remote} tag {wanted}" if tag else f"git fetch {remote}", f"git checkout {wanted}"]
    if tree and tree.key(".gitmodules"):
        # A build needs every submodule. Python code may need none, and they can be huge.
        is_built = installation.is_compiled or not installation.codebase.is_python_package
        steps.append(f"git submodule update {'--init ' if is_built else ''}--recursive")
    return " && ".join(steps)


def install_checkout(installation: InstalledCopy) -> str:
    return pip_install(f"./{installation.codebase.folder}".rstrip("/") + installation.extras, options="-e")


def _needs(tree: Tree, *, with_extras: bool) -> set[tuple[str, ...]]:
    needs = (need for need in requirements_of(tree).needs if with_extras or not need.extra)
    return {(need.name, str(need.specifier), str(need.marker), need.extra or "") for need in needs}


def _quoted(text: str) -> str:
    return f'"{text}"' if _PLAIN_IN_QUOTES.fullmatch(text.replace("!=", "=")) else shlex.quote(text)
