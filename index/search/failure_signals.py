"""What two reports' failures say about whether they are one bug."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from index.search.generic import names_in, specificity
from index.search.keywords import WORDS, keywords
from index.search.profile import Profile

_NEARLY_SAME_MESSAGE = 0.9
_CALL_PATH = 3
"""So many of the project's own frames make a call path."""
_DEEP_STACK = 4
"""So many frames place a failure, however common each of them is."""
_SAYS_SOMETHING = 0.3
_IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError")
_FAMILY = re.compile(r"[a-z]{3,}")


@dataclass(frozen=True, slots=True)
class Background:
    """What the repository's earlier reports say about the new one's failure."""

    generic: bool
    common_site: bool
    """Many different errors surface where this one did, as at the door to native code."""
    fixed_raise: bool
    """Some report of this error shows that the project raises it on purpose, with a fixed message."""


def failure_signals(query: Profile, other: Profile, background: Background, message: float) -> dict[str, float]:
    """Compare two root causes. `message` is the similarity of their messages, from 0 to 1."""
    if not query.error or not other.error:
        return {}
    signals = {"similar_error": message}
    if query.error_digest != other.error_digest and not _is_nearly_same(query.error, other.error, message):
        shared = {query.error_digest, *query.other_errors} & {other.error_digest, *other.other_errors}
        return signals if shared else signals | {"other_error": 1 - message}
    if background.generic or other.is_survived:
        return signals | {"generic_error": 1}
    return signals | {
        "same_error": 1,
        "specific_error": min(specificity(query.error), specificity(other.error)),
        "fixed_raise": background.fixed_raise,
        "other_setup": _other_setup(query, other),
        **_place_signals(query, other, background),
    }


def shared_error(one: Profile, other: Profile) -> str:
    """The words of the error line that both reports show, with an ellipsis wherever they differ."""
    own, theirs = one.quote.split(), other.quote.split()
    parts = SequenceMatcher(None, own, theirs, autojunk=False).get_opcodes()
    return " ".join(" ".join(own[start:end]) if kind == "equal" else "…" for kind, start, end, _, _ in parts)


def _is_nearly_same(one: str, other: str, similarity: float) -> bool:
    """Whether two messages differ only by words that one paste lost or gained."""
    if similarity < _NEARLY_SAME_MESSAGE:
        return False
    shorter, longer = sorted((set(keywords(one)), set(keywords(other))), key=len)
    return shorter <= longer and names_in(one) == names_in(other)


def _place_signals(query: Profile, other: Profile, background: Background) -> dict[str, float]:
    """Compare where the two failed. Only the project's own frames count in favour: every user shares a library's."""
    if not (query.has_frames and other.has_frames):
        return {}
    if not (query.own_stack and other.own_stack):
        # People cut a traceback from the top, so a missing frame proves nothing unless the ends differ too.
        return {"other_stack": query.stack[-1:] != other.stack[-1:]}
    shared = 0
    for own, theirs in zip(reversed(query.own_stack), reversed(other.own_stack), strict=False):
        if own != theirs:
            break
        shared += 1
    if not shared:
        # A library that cannot be imported fails alike from wherever it is first needed.
        is_one_import = query.error.startswith(_IMPORT_ERRORS) and query.stack[-1:] == other.stack[-1:]
        return {"other_stack": not is_one_import}
    # A native file with no function holds many checks, so it places only a message that says something itself.
    is_only_a_file = shared == 1 and query.own_stack[-1].endswith(":") and specificity(query.error) < _SAYS_SOMETHING
    if is_only_a_file or (background.common_site and shared < _DEEP_STACK):
        return {}
    is_whole_path = shared > 1 and query.own_stack == other.own_stack
    return {"same_site": 1, "same_stack": is_whole_path or shared >= _CALL_PATH}


def _other_setup(query: Profile, other: Profile) -> bool:
    """Whether the model family or quantisation differs. A shared helper raises one message for many bugs."""
    if query.quantization and other.quantization and query.quantization.lower() != other.quantization.lower():
        return True
    families = [_family(profile.model) for profile in (query, other)]
    return all(families) and families[0] != families[1]


def _family(model: str | None) -> str | None:
    """The first word of the model's name: `llama` for `meta-llama/Llama-3.1-8B` and `Meta-Llama-3`."""
    words = _FAMILY.findall((model or "").lower().rpartition("/")[2])
    return next((word for word in words if word not in WORDS["model_publishers"]), None)
