"""The git command, held to reading local objects."""

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

from index.git.reader import ObjectReader
from signatures.errors import FixtrailError

TIMEOUT_SECONDS = 600

# No setting of the user's or the repository's may change the output, run a program or fetch.
_SETTINGS: tuple[str, ...] = (
    "log.showSignature=false",
    "log.follow=false",
    "core.fsmonitor=false",
    "protocol.allow=never",
    # Run in `.git`, git would not find the work tree's copy.
    "mailmap.blob=HEAD:.mailmap",
)
# The folder was named on purpose, which is all that `safe.bareRepository=explicit` asks for.
_SETTINGS += ("safe.bareRepository=all",)
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "LC_ALL": "C",
}
# Set while a git hook runs, these would point every command at another repository.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE")
# No colon, brace or space: those would let a name search messages, name a path or start another request.
_PLAIN_NAME = re.compile(r"\w[\w./+~^-]{0,200}", re.ASCII)
_LACKS_OBJECTS = re.compile(r"promisor|lazy fetching|unable to read tree|bad tree object")


class GitError(FixtrailError):
    """A repository cannot be read."""


class NotARepository(GitError):
    """A folder is in no repository."""


class Git:
    """One repository, bare or with a work tree."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise GitError(f"{folder} is not a git repository: there is no such folder")
        self.folder = folder.absolute()
        self._environment = {name: value for name, value in os.environ.items() if name not in _REDIRECTS}
        self._environment |= _ENVIRONMENT
        self._reader = ObjectReader(self._start_reader)
        self._location = ["-C", str(self.folder)]
        answers = self.run("rev-parse", "--is-bare-repository", "--absolute-git-dir", "--git-path", "shallow")
        is_bare, git_folder, shallow_file = os.fsdecode(answers).splitlines()
        self.is_bare = is_bare == "true"
        self._shallow_file = self.folder / shallow_file
        self._git_folder = Path(git_folder)
        # From here on, paths count from the repository's top, whichever of its folders was given.
        self._location = ["-C", git_folder, "--git-dir=."]

    def run(self, *arguments: str, stdin: bytes = b"", may_find_none: bool = False) -> bytes:
        """`may_find_none` is for `git grep` and `git config`, which exit with 1 when nothing matches."""
        try:
            done = subprocess.run(
                self._command(*arguments),
                input=stdin,
                capture_output=True,
                env=self._environment,
                timeout=TIMEOUT_SECONDS,
            )
        except FileNotFoundError:
            raise GitError("git is not installed, or is not on PATH") from None
        except subprocess.TimeoutExpired:
            raise GitError(f"git {arguments[0]} took over {TIMEOUT_SECONDS} seconds in {self.folder}") from None
        if done.returncode and not (may_find_none and done.returncode == 1 and not done.stderr):
            cause = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
            if cause.startswith("not a git repository"):
                raise NotARepository(f"{self.folder} is not a git repository")
            if _LACKS_OBJECTS.search(cause):
                raise self._incomplete()
            raise GitError(f"cannot read {self.folder}: {cause or f'git {arguments[0]} failed'}")
        return done.stdout

    def text(self, *arguments: str, stdin: str = "") -> str:
        return self.run(*arguments, stdin=stdin.encode()).decode(errors="replace")

    def path_of(self, name: str) -> Path:
        """Return the path of one of git's own files. A linked work tree shares most with the main one."""
        own = self._git_folder / name
        return own if own.exists() else self._shallow_file.with_name(name)

    def shallow_commits(self) -> frozenset[str]:
        """The commits at which a shallow clone was cut off."""
        try:
            return frozenset(self._shallow_file.read_text().split())
        except FileNotFoundError:
            return frozenset()

    def find_commit(self, name: str) -> str | None:
        """The full hash for an abbreviation or a ref; None where it is missing or ambiguous."""
        if not _PLAIN_NAME.fullmatch(name):
            return None
        try:
            found = self._reader.read(f"{name}^{{commit}}")
        except EOFError:
            return None
        return found.sha if found else None

    def blob(self, sha: str) -> bytes:
        """A file's content. A file past the size limit reads as empty."""
        with suppress(EOFError):
            if found := self._reader.read(sha):
                return found.content or b""
        raise self._incomplete()

    def find_blob(self, sha: str) -> bytes | None:
        """Return a file's content, or None if the clone lacks it or it is past the size limit."""
        try:
            found = self._reader.read(sha)
        except EOFError:
            return None
        return found.content if found else None

    def close(self) -> None:
        self._reader.close()

    def _incomplete(self) -> GitError:
        return GitError(
            f"{self.folder} lacks some files of its history: it is a partial clone (--filter), or is damaged"
        )

    def _start_reader(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            self._command("-c", "core.deltaBaseCacheLimit=32m", "cat-file", "--batch"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=self._environment,
        )

    def _command(self, *arguments: str) -> list[str]:
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        return ["git", *self._location, *settings, *arguments]
