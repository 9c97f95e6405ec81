"""Search the files of a commit for a text. Commits share most blobs, so each blob is read and searched once."""

import string
import threading
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from index.git.command import Git
from index.git.commits import SUBMODULE

MAX_CACHED_BYTES = 64 * 1024 * 1024
_MAX_TEXTS = 32
_LARGE_FILE = 32 * 1024
_BYTES_PER_LETTER = 50
_WORD = b"w"
"""What `_LETTERS` makes of each letter that a number such as `0xff` cannot have."""
_NOT_HEX = set(string.ascii_letters) - set("abcdefxABCDEFX")
_LETTERS = bytes(_WORD[0] if chr(code) in _NOT_HEX else 0 for code in range(256))

_COMPILED = (".so", ".a", ".o", ".dll", ".lib", ".dylib", ".pyd", ".exe", ".jar", ".wasm", ".cubin", ".whl", ".syso")
# Models, tensors and media are often huge, and define nothing that a program accepts.
_DATA = (
    *(".gguf", ".onnx", ".ort", ".pb", ".pt", ".pth", ".safetensors", ".npy", ".npz", ".h5", ".pkl", ".pickle"),
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".svg", ".pdf", ".wav", ".mp3", ".mp4", ".avi", ".ttf"),
)


class Found(NamedTuple):
    """The result of a search. Both lists are sorted."""

    paths: list[str]
    unseen: list[str]
    """What may hold the text but cannot be read: submodules, compiled libraries, and absent or huge files."""

    @property
    def is_absent(self) -> bool:
        return not self.paths and not self.unseen


def search_content(path: str, content: bytes | None, text: bytes) -> bool | None:
    """Whether a file has the text. None where that cannot be seen. A binary file that is not code has no text."""
    if content is None or path.endswith(_COMPILED):
        return None
    return text in content and b"\0" not in content[:8000]


@lru_cache(maxsize=1 << 16)
def is_data(path: str) -> bool:
    return path.lower().endswith(_DATA)


class BlobSearch:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._contents: dict[str, bytes] = {}
        self._abridged: set[str] = set()
        self._size = 0
        self._lock = threading.Lock()
        self._answers = lru_cache(maxsize=_MAX_TEXTS)(lambda _: dict[str, bool]())

    def search(self, files: Mapping[str, str], text: str) -> Found:
        """Search files, given as each path with its blob."""
        found, answers, wanted = Found([], []), self._answers(text), text.encode(errors="replace")
        has_word = _WORD in wanted.translate(_LETTERS) and b"\n" not in wanted
        for path, blob in files.items():
            if is_data(path):
                continue
            if (answer := answers.get(blob)) is None:
                answer = search_content(path, self._content(blob, has_word=has_word), wanted)
                if answer is None:
                    found.unseen.append(path)
                else:
                    answers[blob] = answer
            if answer:
                found.paths.append(path)
        return Found(sorted(found.paths), sorted(found.unseen))

    def _content(self, blob: str, *, has_word: bool) -> bytes | None:
        """As much of a file as a search needs: for a text with a word, a table of numbers can be left out."""
        if blob.startswith(SUBMODULE):
            return None
        kept = self._contents.get(blob)
        if kept is not None and (has_word or blob not in self._abridged):
            return kept
        content = self._git.find_blob(blob)
        if content is not None and kept is None:
            kept = _without_numbers(content)
            with self._lock:
                if self._size > MAX_CACHED_BYTES:
                    self._contents, self._size = {}, 0
                if kept is not content:
                    self._abridged.add(blob)
                self._contents[blob] = kept
                self._size += len(kept)
        return content


def _without_numbers(content: bytes) -> bytes:
    """Of a large file that is almost all numbers, the lines with a word. Any other file is returned whole.

    Engines embed compiled kernels as arrays of bytes, which can be many times the size of all their real source.
    """
    if len(content) < _LARGE_FILE or b"\0" in content:
        return content
    letters = content.translate(_LETTERS)
    if letters.count(_WORD) > len(content) // _BYTES_PER_LETTER:
        return content
    lines, end = [], 0
    while (at := letters.find(_WORD, end)) >= 0:
        end = content.find(b"\n", at) + 1 or len(content)
        lines.append(content[content.rfind(b"\n", 0, at) + 1 : end])
    return b"".join(lines)
