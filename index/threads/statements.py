"""Reads one comment for what it claims: a fix, a version, a duplicate, a confirmation and so on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice

from packaging.utils import canonicalize_name

from index.code.facts import Fix
from index.threads.phrases import MAX_SENTENCE, OTHER, SUBJECT, WORDS, normalised, says
from index.threads.references import Reference, continues_list, find_references, plain_links
from index.threads.speech import sentences, without_quotes
from signatures.environment.names import without_flavour

_MOST_SENTENCES = 60
_MOST_REFERENCES = 12
_VERSION = re.compile(
    r"""(?:(?P<name>(?:[A-Za-z][\w-]{1,30}[ ])?[A-Za-z][\w-]{1,30}?)(?:[ ]|==|[ ]?-))?
        (?<![\w.])v?(?P<version>\d{1,4}(?:\.\d{1,4}){1,3}(?:\.?(?:post|rc|a|b|dev)\d{1,10})?|20\d\d[01]\d[0-3]\d)(?!\w|\.\w)""",
    re.VERBOSE | re.ASCII,
)
_FLAGS = (
    *("confirms", "still_failing", "solved_it", "workaround", "advises", "declines", "times_out", "upgraded"),
    "calls_duplicate",
)
_PASTED_ERROR = re.compile(r"Traceback \(most|[a-z](?:Error|Exception)[:\]]|\b[Ee]rror(?::| [A-Z]+\d)")


@dataclass(slots=True)
class FixStatement:
    fixes: list[Fix] = field(default_factory=list)
    suggested_fixes: list[Fix] = field(default_factory=list)
    """Offered to try, without a claim that they fix it."""
    doubted_fixes: list[Fix] = field(default_factory=list)
    """Named in a question, or with a reservation."""
    denied_fixes: list[Fix] = field(default_factory=list)
    duplicate_of: int | None = None
    is_duplicate_guessed: bool = False
    not_duplicate_of: int | None = None
    upstream: str | None = None
    links: list[int] = field(default_factory=list)
    """The repository's own threads that it points to, for whatever reason."""
    flags: set[str] = field(default_factory=set)
    """Which of `_FLAGS` it says."""
    is_question: bool = False
    length: int = 0
    shows_error: bool = False


@lru_cache(maxsize=4096)
def read_statement(
    body: str, repository: str, package: str | None, others: frozenset[str] = frozenset()
) -> FixStatement:
    """`others` are the further packages whose versions may be named: the repository's own, and its dependencies."""
    statement = FixStatement(shows_error=_PASTED_ERROR.search(without_quotes(body)) is not None)
    said = [sentence[:MAX_SENTENCE] for sentence in sentences(plain_links(body))[:_MOST_SENTENCES]]
    # A command counts through its own check of rights, never as prose.
    said = [sentence for sentence in said if not sentence.lower().startswith("/fixtrail")]
    for sentence in _with_trailing_links(said):
        sentence = sentence[:MAX_SENTENCE].replace(SUBJECT, " ").replace(OTHER, " ")
        references = find_references(sentence, repository)[:_MOST_REFERENCES]
        statement.links += [each.number for each in references if each.number and not each.foreign]
        for group in _lists(sentence, references):
            _read_references(statement, sentence, group, references)
        masked = _masked(sentence, references, ())
        _read_versions(statement, masked, (repository.partition("/")[2], package or ""), others)
        _read_flags(statement, normalised(masked))
    statement.length = sum(map(len, said))
    statement.is_question = 2 * sum(len(s) for s in said if s.endswith(("?", "？"))) > statement.length
    return statement


def _with_trailing_links(said: list[str]) -> list[str]:
    """Join a line such as "Fixed by:" with the link on the line after it."""
    joined: list[str] = []
    for sentence in said:
        if joined and re.fullmatch(r"(?:- )?(?:https?://\S+|#\d+)", sentence) and not joined[-1].endswith(("?", "？")):
            joined[-1] = f"{joined[-1].rstrip('.。')} {sentence.removeprefix('- ')}"
        else:
            joined.append(sentence)
    return joined


def _lists(sentence: str, references: list[Reference]) -> Iterator[list[Reference]]:
    group: list[Reference] = []
    for reference in references:
        if group and not (reference.foreign == group[-1].foreign and continues_list(sentence, group[-1], reference)):
            yield group
            group = []
        group.append(reference)
    if group:
        yield group


def _masked(sentence: str, references: list[Reference], subject: list[Reference] | tuple[()]) -> str:
    spans = [(r.start, r.end, OTHER) for r in references if r not in subject]
    if subject:
        spans.append((subject[0].start, subject[-1].end, SUBJECT))
    for start, end, mark in sorted(spans, reverse=True):
        sentence = sentence[:start] + mark + sentence[end:]
    return sentence


def _read_references(
    statement: FixStatement, sentence: str, group: list[Reference], references: list[Reference]
) -> None:
    text = normalised(_masked(sentence, references, group))
    first = group[0]
    if first.foreign:
        points_there = any(says(kind, text) for kind in ("upstream", "names_fix", "names_duplicate"))
        is_doubted = any(says(kind, text) for kind in ("hedges", "denies_duplicate", "denies_fix"))
        if first.number and points_there and not is_doubted:
            statement.upstream = f"{first.foreign}#{first.number}"
        if says("names_fix", text) and not (is_doubted or _is_blamed(text)) and first.kind != "issue":
            statement.fixes.append(replace(_fix_in(group), repository=first.foreign))
        return
    fix = _fix_in(group)
    if says("denies_fix", text) and not says("names_duplicate", text):
        statement.denied_fixes.append(fix)
    elif _is_blamed(text):
        return
    elif says("names_duplicate", text) and first.kind != "pull":
        if says("denies_duplicate", text):
            statement.not_duplicate_of = first.number
        elif not says("hedges", text):
            statement.duplicate_of = first.number
            statement.is_duplicate_guessed = says("guesses", text)
    elif says("names_fix", text):
        (statement.doubted_fixes if says("hedges", text) else statement.fixes).append(fix)
    elif says("suggests_fix", text) and first.kind != "issue" and (first.number or "/commit" in sentence):
        statement.suggested_fixes.append(fix)


def _fix_in(group: list[Reference]) -> Fix:
    pulls = tuple(dict.fromkeys(r.number for r in group if r.number))
    return Fix(pulls, () if pulls else tuple(r.commit for r in group if r.commit))


def _is_blamed(text: str) -> bool:
    is_named_right_before = says("names_fix", text.partition(SUBJECT)[0][-25:] + SUBJECT)
    return says("blames_a_fix", text) or (says("blames", text) and not is_named_right_before)


def _read_versions(statement: FixStatement, sentence: str, own_names: tuple[str, ...], others: frozenset[str]) -> None:
    for match in islice(_VERSION.finditer(sentence), _MOST_REFERENCES):
        word = (match["name"] or "").rpartition(" ")[2]
        other = canonicalize_name(word) if canonicalize_name(word) in others else None
        start = match.end("name") - len(word) if other else _start_with_own_name(match, own_names)
        text = normalised(sentence[:start] + SUBJECT + sentence[match.end() :])
        fix = Fix(version=match["version"], package=other)
        if says("denies_fix", text):
            statement.denied_fixes.append(fix)
        elif says("future", text) or says("hedges", text):
            continue
        elif says("names_version", text) and not _follows_other_name(sentence[:start]):
            statement.fixes.append(fix)
        elif says("suggests_version", text) and _upgrades_own_package(text, own_names) and not other:
            statement.suggested_fixes.append(fix)


def _start_with_own_name(match: re.Match[str], own_names: tuple[str, ...]) -> int:
    """Take in the project's name before a version. Another package's name stays, and so breaks the phrase."""
    name = match["name"] or ""
    for candidate in (name, name.rpartition(" ")[2]):
        if candidate and _is_own_name(candidate, own_names):
            return match.end("name") - len(candidate)
    start = match.start("version")
    return start - 1 if match.string[start - 1 : start] == "v" else start


def _is_own_name(name: str, own_names: tuple[str, ...]) -> bool:
    letters = _letters(name)
    for own in map(_letters, filter(None, own_names)):
        # Projects also go by three or four capitals taken from their name, such as TSV for tinyserve.
        is_short_form = (
            name.isupper() and 2 < len(name) < 5 and re.match(".*".join(letters), own) and letters not in own
        )
        if letters == own or _letters(without_flavour(canonicalize_name(name))) == own or is_short_form:
            return True
    return False


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _follows_other_name(before: str) -> bool:
    """Whether another package's name comes before the version, as in "torch 2.1 fixes it"."""
    word = re.search(r"([A-Za-z][\w-]*)[ =-]*$", before, re.ASCII)
    return word is not None and word[1].lower() not in WORDS["before_own_version"]


def _upgrades_own_package(text: str, own_names: tuple[str, ...]) -> bool:
    named = re.search(
        r"(?:upgrad|updat)\w* (?:the |your |my )?([\w-]+(?: [\w-]+)?) to |(?:升级|更新) ?([a-z][\w-]*)", text, re.ASCII
    )
    return named is None or _is_own_name(named[1] or named[2], own_names)


def _read_flags(statement: FixStatement, text: str) -> None:
    flags = {flag for flag in _FLAGS if says(flag, text)}
    if "still_failing" in flags or says("doubts", text) or says("not_a_confirmation", text):
        flags.discard("confirms")
    if says("seeks", text):
        flags -= {"workaround", "solved_it"}
    if "still_failing" in flags:
        flags.discard("workaround")
    statement.flags |= flags
