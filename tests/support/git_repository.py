"""Real git repositories with chosen contents and dates.

repository = GitRepository(tmp_path / "acme")
repository.commit("Start", {"acme/__init__.py": "", "acme/engine.py": BROKEN}, date="2024-05-01")
repository.tag("v1.0.0")
repository.branch("release-1.0")
fix = repository.commit("Fix the engine (#12)", {"acme/engine.py": FIXED})
repository.cherry_pick(fix, branch="release-1.0")
"""

import os
import subprocess
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

_MAIL = "<maintainer@example.com>"
_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_COMMITTER_NAME": "maintainer",
    "GIT_COMMITTER_EMAIL": "maintainer@example.com",
}


class Pin(NamedTuple):
    """In place of a file's content: a submodule at this commit."""

    commit: str


def moment(value):
    """A datetime, or ISO text such as `2024-05-01`, in UTC unless it says otherwise."""
    value = datetime.fromisoformat(value) if isinstance(value, str) else value
    return value if value.tzinfo else value.replace(tzinfo=UTC)


class GitRepository:
    """Commits are written straight into the object store, so the work tree stays empty.

    Without a `date`, each commit comes an hour after the one before.
    """

    def __init__(self, path, *, bare=False):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        self._now = moment("2024-01-01")
        self._tips = {}
        self._commits = {}
        self.git("init", "--quiet", "--template=", "--initial-branch=main", *(["--bare"] if bare else []))

    def git(self, *arguments, stdin=b"", **environment):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        command = ["git", "-C", str(self.path), "-c", "core.fsync=none", *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, env=inherited | _ENVIRONMENT | environment)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode().strip()

    def commit(self, message, files=None, *, branch="main", date=None, authored=None, merge=None, author="maintainer"):
        """`files` maps paths to text, bytes or a `Pin`, or to None to delete. Returns the commit's hash."""
        self._now = moment(date) if date else self._now + timedelta(hours=1)
        parent = self._tips.get(branch)
        files = {path: text.encode() if isinstance(text, str) else text for path, text in (files or {}).items()}
        script = [
            f"commit refs/heads/{branch}\nmark :1\n".encode(),
            f"author {author} {_MAIL} {int(moment(authored or self._now).timestamp())} +0000\n".encode(),
            f"committer maintainer {_MAIL} {int(self._now.timestamp())} +0000\n".encode(),
            _data(message.encode()),
            f"from {parent}\n".encode() if parent else b"",
            f"merge {self.sha(merge)}\n".encode() if merge else b"",
        ]
        for path, content in files.items():
            script.append(_file_command(path, content))
        sha = self.git("fast-import", "--quiet", "--force", stdin=b"".join([*script, b"\nget-mark :1\n"]))
        self._commits[sha] = {"message": message, "parent": parent, "files": self._files(parent) | files}
        self._tips[branch] = sha
        return sha

    def tag(self, name, at="main", *, date=None):
        """With a `date` the tag is annotated; without one it has its commit's date."""
        if date:
            self.git("tag", "-m", name, name, self.sha(at), GIT_COMMITTER_DATE=moment(date).isoformat())
        else:
            self.git("tag", name, self.sha(at))
        return self.sha(at)

    def branch(self, name, at="main"):
        """Start a branch, or move one."""
        self._tips[name] = self.sha(at)
        self.git("update-ref", f"refs/heads/{name}", self._tips[name])

    def cherry_pick(self, sha, *, branch="main", message=None, **options):
        original = self._commits[sha]
        files = self._replay(original["parent"], sha, branch)
        return self.commit(message or original["message"], files, branch=branch, **options)

    def revert(self, sha, *, branch="main", message=None, **options):
        original = self._commits[sha]
        message = message or f'Revert "{original["message"].splitlines()[0]}"\n\nThis reverts commit {sha}.'
        return self.commit(message, self._replay(sha, original["parent"], branch), branch=branch, **options)

    def merge(self, other, message, *, branch="main", **options):
        base = self.git("merge-base", self.sha(branch), self.sha(other))
        return self.commit(message, self._replay(base, self.sha(other), branch), branch=branch, merge=other, **options)

    def sha(self, name="main"):
        return self._tips.get(name) or (name if name in self._commits else self.git("rev-parse", f"{name}^{{commit}}"))

    def read(self, path, at="main"):
        return self._files(self.sha(at))[path].decode()

    def _files(self, sha):
        return self._commits[sha]["files"] if sha else {}

    def _replay(self, start, end, branch):
        """The files that make the change from `start` to `end` on a branch."""
        before, after, ours = self._files(start), self._files(end), self._files(self.sha(branch))
        changed = [path for path in before.keys() | after.keys() if before.get(path) != after.get(path)]
        return {path: self._merge_file(ours.get(path), before.get(path), after.get(path)) for path in sorted(changed)}

    def _merge_file(self, ours, base, theirs):
        if ours == base or None in (ours, base, theirs):
            return theirs
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, name) for name in ("ours", "base", "theirs")]
            for path, content in zip(paths, (ours, base, theirs), strict=True):
                path.write_bytes(content)
            self.git("merge-file", *paths)
            return paths[0].read_bytes()


def _file_command(path, content):
    if isinstance(content, Pin):
        return f"M 160000 {content.commit} {path}\n".encode()
    return f"D {path}\n".encode() if content is None else f"M 644 inline {path}\n".encode() + _data(content)


def _data(content):
    return b"data %d\n%s\n" % (len(content), content)
