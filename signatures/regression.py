"""Read which of the project's versions a report says work, and which fail. Git decides later what they mean."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from signatures.environment.claims import VERSION, is_address, join_post_release
from signatures.environment.names import PackageNames, is_platform, normalize, without_flavour
from signatures.rules import read_pairs, read_patterns_by_value

Outcome = Literal["works", "fails", "one of two", "unsaid"]
"""Of the two ends of a change, as in "from 1.2 to 1.3", the older one works. A version of which nothing is said is
kept only under a title that tells of a regression."""

_RULES = read_patterns_by_value("regression_phrases")
_PLACES = ("first bad", "last good", "fails", "one of two", "changed to")
_CUE = re.compile(
    "|".join(
        f"(?P<{name}{at}>{rule})"
        for at, (rule, name) in enumerate(
            (rule, kind.removeprefix("cue: "))
            for rule, kind in read_pairs("regression_phrases")
            if kind.startswith("cue: ")
        )
    )
)
_MAX_CHARACTERS, _MAX_LINE, _MAX_TRIALS, _CONTEXT = 200_000, 1500, 60, 120

_MENTION = re.compile(
    rf"(?<![\d.])v?(?P<version>{VERSION})"
    r"|(?<![\w./])(?P<build>b\d{3,6})(?![\w.]\w)\b"
    r"|(?<![\w/.])(?<!0x)(?P<commit>[0-9a-f]{7,40})(?![\w/]|[.-]\w)"
    r"|(?:(?<=\bbuild )|(?<=\bversion )|(?<=\bworking )|(?<=\brelease[ -]))(?P<number>\d{4,5})(?![\w.]\w)\b",
    re.ASCII,
)
_LINKED_BUILD = re.compile(r"https?://\S{1,200}?/(?:commits?|releases/tag|tree)/([\w.]{1,60})[^\s)\]]*")
_LINK = re.compile(r"\[([^\[\]]{0,200})\]\([^)\s]{0,500}\)")
_NOISE = re.compile(r"https?://\S+|<!--.*?-->|[`*]|(?<=\d)\.[x*](?!\w)")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<=[.!?]) |(?<=[。！？])")
_FIELD = re.compile(r"\W{0,6}(?:first|last)[ -]\w{3,8}(?: \w{3,8}){1,2}\W{0,4}")
_BISECT_OUTPUT = re.compile(r"git bisect (?:good|bad)|first bad commit|^# (?:good|bad): ")
_WORD = re.compile(r"[a-z][\w.+-]*\w|[a-z§¤]", re.ASCII)
_ATTACHED = re.compile(r"\w(?:-|==?)?$|^[\w.-]+(?:: *| {2,})$", re.ASCII)
_PREPOSITION = re.compile(r"\b(?:in|on|with|for|using|under|at|by)(?: \w+){0,2} ?$|在 ?$")


@dataclass(frozen=True, slots=True)
class Trial:
    """What one sentence says of one version, build number or commit."""

    label: str
    outcome: Outcome
    is_explicit: bool = False
    """The sentence's form says so, and not just a word near it."""
    is_turning_point: bool = False
    """The sentence says that something changed there, or since."""


def read_trials(title: str, text: str, package: str | None, others: Collection[str] = ()) -> list[Trial]:
    """Read the project's own versions. Those of other packages, platforms and models are left out."""
    names, trials = PackageNames(normalize(package) if package else None, others), list[Trial]()
    for sentence in _sentences(f"{title}\n{text[:_MAX_CHARACTERS]}"):
        trials += _read_sentence(sentence, names)
        if len(trials) >= _MAX_TRIALS:
            break
    is_regression = _RULES["regression"].search(title.lower())
    return [each for each in trials if is_regression or each.outcome != "unsaid"]


def _sentences(text: str) -> Iterator[str]:
    """Yield people's own sentences. A form's field takes its heading along, and of code only `git bisect` counts."""
    is_fenced, heading = False, ""
    for raw in text.lower().splitlines():
        line = raw.strip()[:_MAX_LINE]
        if line.startswith(("```", "~~~")) and line.count("```") < 2:
            is_fenced = not is_fenced
        elif _FIELD.fullmatch(line):
            heading = line.strip("#*: ")
        elif line and (heading or not is_fenced or _BISECT_OUTPUT.search(line)):
            line = _NOISE.sub("", _LINKED_BUILD.sub(r"\1", _LINK.sub(r"\1", join_post_release(line))))
            is_value = heading and _MENTION.search(line[:40])
            yield from _SENTENCE_END.split(f"{heading} {line}" if is_value else line)
            heading = ""


def _read_sentence(sentence: str, names: PackageNames) -> Iterator[Trial]:
    found = [each for each in _MENTION.finditer(sentence) if not is_address(each[0])][:_MAX_TRIALS]
    pieces = [
        sentence[a.end() if a else 0 : b.start() if b else None]
        for a, b in zip([None, *found], [*found, None], strict=True)
    ]
    pieces = [_without_labels(piece, names, precedes=at < len(found)) for at, piece in enumerate(pieces)]
    for at, mention in enumerate(found):
        if _is_ours(sentence[: mention.start()][-_CONTEXT:], mention, names):
            marked = f"{'¤'.join(pieces[: at + 1])[-_CONTEXT:]}§{'¤'.join(pieces[at + 1 :])[:_CONTEXT]}"
            label = f"b{mention['number']}" if mention["number"] else mention[mention.lastgroup or 0]
            yield _judge(label, marked)


def _without_labels(piece: str, names: PackageNames, *, precedes: bool) -> str:
    """Drop the words that only introduce the next version, so that "to acme version ¤" reads "to ¤"."""
    piece = re.sub(r"^(?:-\w+)+", "", piece.replace("§", " ").replace("¤", " "))
    while precedes and (
        last := re.search(r"((?:[\w.-]+/)?[a-z][\w.+-]*?)(?:\[\w+\])?[ =:@-]{0,3}\(?$", piece[-60:], re.ASCII)
    ):
        word = last[1].rpartition("/")[2]
        if not (
            word in ("version", "versions", "release", "commit", "build", "tag", "v", "rel", "runtime")
            or names.find(word)
        ):
            break
        piece = piece[: -len(last[0])]
    return piece


def _is_ours(before: str, mention: re.Match[str], names: PackageNames) -> bool:
    """A dotted version belongs to the name before it, if there is one."""
    if not mention["version"]:
        return True
    is_attached = bool(_ATTACHED.search(before))
    words = [word.removesuffix("-") for word in _WORD.findall(_MENTION.sub("¤", before))]
    while words and _RULES["filler"].fullmatch(words[-1]):
        words.pop()
        is_attached = False
    if not words:
        return True
    if owner := names.find(" ".join(words[-2:])) or names.find(words[-1]):
        return without_flavour(owner) == names.own
    return not is_attached and not is_platform(normalize(words[-1]))


def _judge(label: str, sentence: str) -> Trial:
    place = next((name for name in _PLACES if _RULES[name].search(sentence)), None)
    cue, also_fails = _cue(sentence), _RULES["also fails"].search(sentence)
    if also_fails and cue != "works" and place != "first bad":
        return Trial(label, "fails", is_explicit=place is not None)
    if place == "changed to" and cue == "works":
        return Trial(label, "works")
    if place:
        outcome: Outcome = "works" if place == "last good" else "one of two" if place == "one of two" else "fails"
        return Trial(label, outcome, is_explicit=True, is_turning_point=place != "fails")
    return Trial(label, cue, is_turning_point=cue == "works" and bool(_RULES["in the past"].search(sentence)))


def _cue(sentence: str) -> Outcome:
    """What the version's own clause says of it, or else a neighbouring clause."""
    clauses = [clause for clause in _RULES["clause end"].split(sentence) if clause.strip()]
    at = next(at for at, clause in enumerate(clauses) if "§" in clause)
    own, before, after = clauses[at], clauses[at - 1] if at else "", "".join(clauses[at + 1 : at + 2])
    if _RULES["not a result"].search(own):
        return "unsaid"
    if said := _nearest_cue(own):
        return said
    if _RULES["opposite"].search(own) and (said := _nearest_cue(f"{before}§")):
        return "fails" if said == "works" else "works"
    if "¤" not in after and not _RULES["not a result"].search(after) and (said := _nearest_cue(f"§{after}")):
        return said
    # "It worked in 1.2 (a1b2c3d)" says the same of both.
    is_bare = not own.strip("§¤ .!").removeprefix("and").removeprefix("or").strip()
    return (_nearest_cue(f"{before}§") if is_bare else None) or "unsaid"


def _nearest_cue(clause: str) -> Outcome | None:
    at = clause.index("§")
    cues = [(cue.start(), cue.lastgroup or "") for cue in _CUE.finditer(clause)]
    earlier, later = [name for start, name in cues if start < at][-1:], [name for start, name in cues if start > at][:1]
    name = next(iter(earlier + later if _PREPOSITION.search(clause[:at].rstrip("¤ ")) else later + earlier), None)
    return None if name is None else "works" if name.startswith("works") else "fails"
