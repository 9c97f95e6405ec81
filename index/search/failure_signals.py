"""What two reports' failures say about whether they are one bug."""

import re
from dataclasses import dataclass

from index.search.generic import DEEP_STACK, names_in, specificity
from index.search.keywords import keywords
from index.search.profile import Profile
from index.search.rules import WORDS

_SAME_STACK = 0.6
_OTHER_STACK = 0.35
_NEARLY_SAME_MESSAGE = 0.9
_FAMILY = re.compile(r"[a-z]{3,}")


@dataclass(frozen=True, slots=True)
class Background:
    """What the repository's earlier reports say about the new one's failure."""

    generic: bool
    common_site: bool
    """Many different errors surface where this one did, as at the door to native code."""


def failure_signals(
    query: Profile, other: Profile, background: Background, *, message: float, stack: float
) -> dict[str, float]:
    """`message` and `stack` are similarities from 0 to 1."""
    if not query.error or not other.error:
        return {}
    signals = {"similar_error": message, "stack": stack}
    same_names = names_in(query.error) == names_in(other.error)
    if query.error_digest != other.error_digest and not (message >= _NEARLY_SAME_MESSAGE and same_names):
        shared = {query.error_digest, *query.other_errors} & {other.error_digest, *other.other_errors}
        return signals if shared else signals | {"other_error": 1 - message}
    if background.generic:
        return signals | {"generic_error": 1}
    signals["same_error"] = 1
    if _other_setup(query, other):
        signals["other_setup"] = 1
    if query.has_frames and other.has_frames and (query.stack or other.stack):
        if stack >= _SAME_STACK and query.stack[-1] == other.stack[-1]:
            if _is_telling(len({*query.stack} & {*other.stack}), background):
                return signals | {"same_stack": stack}
            signals["same_site"] = float(not background.common_site)
        elif stack < _OTHER_STACK:
            return signals | {"other_stack": 1 - stack}
    return signals | {"specific_error": specificity(query.error) if _nothing_swapped(query.error, other.error) else 0}


def _nothing_swapped(one: str, other: str) -> bool:
    """A paste can lose words or gain them. Where each message has words of its own, they tell of different things."""
    shorter, longer = sorted((set(keywords(one)), set(keywords(other))), key=len)
    return shorter <= longer


def _is_telling(shared_frames: int, background: Background) -> bool:
    return shared_frames >= (DEEP_STACK if background.common_site else 2)


def _other_setup(query: Profile, other: Profile) -> bool:
    """A shared helper raises one message for many bugs, each in its own model family or quantisation."""
    if query.quantization and other.quantization and query.quantization.lower() != other.quantization.lower():
        return True
    families = [_family(profile.model) for profile in (query, other)]
    return all(families) and families[0] != families[1]


def _family(model: str | None) -> str | None:
    """The first word of the model's name: `llama` for `meta-llama/Llama-3.1-8B` and `Meta-Llama-3`."""
    words = _FAMILY.findall((model or "").lower().rpartition("/")[2])
    return next((word for word in words if word not in WORDS["model_publishers"]), None)
