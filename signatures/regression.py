"""Read which of the project's versions a report says work, and which fail. Git decides later what they mean."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from signatures.environment.claims import VERSION, is_address, join_post_release
from signatures.environment.names import PackageNames, is_platform, normalize, without_flavour
from signatures.rules import read_pairs, read_patterns_by_value

Outcome = Literal["works", "fails", "one of two", "unsaid"]
"""Of the two ends of a change, as in "from 1.2 to 1.3", the older one works. A version of which nothing is said is
kept only under a title that tells of a regression."""

_RULES = read_patterns_by_value("regression_phrases")
_PLACES = ("first bad", "boundary", "last good", "fails", "one of two", "went back", "changed to")
_LABELS = ("version", "versions", "release", "commit", "build", "tag", "v", "rel", "runtime")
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
    r"|(?:(?<=\bbuild )|(?<=\bversion )|(?<=\bworking )|(?<=\bbad commit )|(?<=\brelease[ -]))"
    r"(?P<number>\d{4,5})(?![\w.]\w)\b",
    re.ASCII,
)
_LINKED_BUILD = re.compile(r"https?://\S{1,200}?/(?:commits?|releases/tag|tree)/([\w.]{1,60})[^\s)\]]*")
_COMPARED = re.compile(r"https?://\S{1,200}?/compare/([\w.]{1,60}?)\.{2,3}([\w.]{1,60})[^\s)\]]*")
_LINK = re.compile(r"\[([^\[\]]{0,200})\]\([^)\s]{0,500}\)")
_NOISE = re.compile(r"https?://\S+|<!--.*?-->|[`*]|(?<=\d)\.[x*](?!\w)")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<=[.!?]) |(?<=[。！？])")
_FIELD = re.compile(r"\W{0,6}(?:first|last)[ -]\w{3,8}(?: \w{3,8}){1,2}\W{0,4}")
_LISTED = re.compile(r"[-+*] \S{1,60}$")
_BANNER = re.compile(r"(version|build): (\S{1,40})")
_CAPTION_OF_BANNER = re.compile(r"(?:[a-z']+ ){0,3}(?:version|build|release)(?: [a-z']+){0,3}\.?")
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
    for sentence, following in pairwise([*_sentences(f"{title}\n{text[:_MAX_CHARACTERS]}", names), ""]):
        trials += _read_sentence(sentence, following, names)
        if len(trials) >= _MAX_TRIALS:
            break
    is_regression = _RULES["regression"].search(title.lower())
    return [each for each in trials if is_regression or each.outcome != "unsaid"]


def _sentences(text: str, names: PackageNames) -> Iterator[str]:
    """Yield people's own sentences. A value takes its heading along.

    Of code, only `git bisect` counts, and a version that stands under a caption such as "this build works".
    """
    is_fenced, field, caption, above, columns = False, "", "", "", list[str]()
    for raw in text.lower().splitlines():
        line = raw.strip()[:_MAX_LINE]
        if line.startswith(("```", "~~~")) and line.count("```") < 2:
            is_fenced = not is_fenced
        elif is_fenced and not field and (banner := _BANNER.match(line)):
            if _CAPTION_OF_BANNER.fullmatch(above):
                yield f"{banner[1]} {banner[2]} {above}"
            above = ""
        elif _FIELD.fullmatch(line):
            field = line.strip("#*: ")
        elif line and not line.startswith("> ") and (field or not is_fenced or _BISECT_OUTPUT.search(line)):
            is_item, line = bool(_LISTED.match(line)), _plain(line)
            above = line.strip("#:： ")
            if line.startswith("|"):
                cells = [cell.strip() for cell in line[1:].split("|")]
                yield from _table_row(cells, columns or [""] * len(cells), names)
                columns = columns or cells
                continue
            heading = caption if is_item and not field else field if _MENTION.search(f"{field} {line[:40]}") else ""
            yield from _SENTENCE_END.split(f"{heading} {line.lstrip('-+ ')}".strip())
            is_caption = len(line) < 40 and line.endswith((":", "：")) and not _MENTION.search(line)
            field, caption, columns = "", line.rstrip(":：") if is_caption else caption if is_item else "", []


def _plain(line: str) -> str:
    linked = _COMPARED.sub(r"between \1 and \2", _LINK.sub(r"\1", join_post_release(line)))
    return _NOISE.sub("", _LINKED_BUILD.sub(r"\1", linked))


def _table_row(cells: list[str], columns: list[str], names: PackageNames) -> Iterator[str]:
    """A version may head the row or a column. One in another package's column is left out."""
    own = []
    for cell, column in zip(cells, columns, strict=False):
        if _MENTION.search(column):
            yield f"{column} {cell}"
        elif not _MENTION.search(cell) or _is_our_column(column, names):
            own.append(cell)
    yield " ".join(own)


def _is_our_column(column: str, names: PackageNames) -> bool:
    words = [word for word in _WORD.findall(column) if word not in _LABELS and not _RULES["filler"].fullmatch(word)]
    return not words or any(without_flavour(names.find(word) or "") == names.own for word in words)


def _read_sentence(sentence: str, following: str, names: PackageNames) -> Iterator[Trial]:
    found = [each for each in _MENTION.finditer(sentence) if not is_address(each[0])][:_MAX_TRIALS]
    pieces = [
        sentence[a.end() if a else 0 : b.start() if b else None]
        for a, b in zip([None, *found], [*found, None], strict=True)
    ]
    pieces = [_without_labels(piece, names, precedes=at < len(found)) for at, piece in enumerate(pieces)]
    for at, mention in enumerate(found):
        before = sentence[: mention.start()][-_CONTEXT:]
        if _is_ours(before, mention, names) and not _RULES["unit"].match(sentence, mention.end()):
            marked = f"{'¤'.join(pieces[: at + 1])[-_CONTEXT:]}§{'¤'.join(pieces[at + 1 :])[:_CONTEXT]}"
            label = f"b{mention['number']}" if mention["number"] else mention[mention.lastgroup or 0]
            yield _judge(label, marked, "" if _MENTION.search(following) else following)


def _without_labels(piece: str, names: PackageNames, *, precedes: bool) -> str:
    """Drop the words that only introduce the next version, so that "to acme version ¤" reads "to ¤"."""
    piece = re.sub(r"^(?:-\w+)+", "", piece.replace("§", " ").replace("¤", " "))
    while precedes and (
        last := re.search(r"((?:[\w.-]+/)?[a-z][\w.+-]*?)(?:\[\w+\])?[ =:@-]{0,3}\(?$", piece[-60:], re.ASCII)
    ):
        word = last[1].rpartition("/")[2]
        if not (word in _LABELS or names.find(word)):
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
    if mention["version"].count(".") == 1 and before.rstrip().endswith(words[-1]):
        # Settings and models have such numbers too: "temperature 1.0", "Qwen 2.5".
        return bool(_RULES["leads to a version"].fullmatch(words[-1]))
    return not is_attached and not is_platform(normalize(words[-1]))


def _judge(label: str, sentence: str, following: str) -> Trial:
    """`following` is the next sentence, which may tell how going back to this version turned out."""
    clauses = [clause for clause in _RULES["clause end"].split(sentence) if clause.strip()]
    at = next(at for at, clause in enumerate(clauses) if "§" in clause)
    own, before, after = clauses[at], clauses[at - 1] if at else "", "".join(clauses[at + 1 : at + 2])
    place = next((name for name in _PLACES if _RULES[name].search(sentence)), None)
    # "It works if I go back to 1.2" is a result, and so is a range that somebody is unsure of.
    told = own.replace(" if ", " ") if place == "went back" else own
    is_no_result = _RULES["not a result"].search(told) and place not in ("first bad", "one of two")
    if is_no_result or _RULES["cured by upgrading"].search(sentence):
        return Trial(label, "unsaid")
    cue, also_fails = _cue(before, own, after), _RULES["also fails"].search(sentence)
    if place == "boundary":
        is_about_a_fault = _CUE.search(sentence) or _RULES["regression"].search(sentence.replace("since", ""))
        place = "first bad" if is_about_a_fault else None
    if place == "went back":
        has_failed = cue != "works" and (also_fails or _RULES["also fails"].search(following))
        return Trial(label, "fails" if has_failed else "works", is_explicit=True, is_turning_point=not has_failed)
    if also_fails and cue != "works" and place != "first bad":
        return Trial(label, "fails", is_explicit=place is not None)
    if place == "changed to" and cue == "works":
        return Trial(label, "works")
    if place:
        outcome: Outcome = "works" if place == "last good" else "one of two" if place == "one of two" else "fails"
        return Trial(label, outcome, is_explicit=True, is_turning_point=place != "fails")
    return Trial(label, cue, is_turning_point=cue == "works" and bool(_RULES["in the past"].search(sentence)))


def _cue(before: str, own: str, after: str) -> Outcome:
    """What the version's own clause says of it, or else a neighbouring clause."""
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
