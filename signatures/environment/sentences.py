"""Read the versions that people mention in sentences and commands, in English and Chinese."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from signatures.environment.claims import (
    COMMIT,
    PLANNED,
    VERSION,
    Origin,
    VersionClaim,
    commit_of,
    is_address,
    join_post_release,
)
from signatures.environment.names import PackageNames, is_package, is_platform, normalize
from signatures.rules import WORDS, read_patterns_by_value
from signatures.text.line import Line

_PHRASES = read_patterns_by_value("version_phrases")
_CONTEXT_LENGTH = 100
_MAX_MENTIONS_A_LINE = 30

_VERSION = re.compile(rf"(?<![\d.])(?P<version>{VERSION})")
_BUILD = re.compile(r"(?:(?i:build|release|version|tag) )?(?<![\w./#-])(?P<build>b[1-9]\d{3,4})(?![\w/-]|\.\w)")
_NAMES_A_BUILD = re.compile(r"(?:version|build|checkout|tag|release):? $")
_LINK = re.compile(r"(?:\[(?P<text>[^\[\]]{0,300}))?\]\([^)\s]{1,500}\)|https?://\S{1,500}")
# What may stand between a name and its version: "torch==2.4", "vllm (v0.6.3)", "lmdeploy的版本是0.4.2".
_JOINT = re.compile(
    r"(?:\[[\w,]{1,30}\])?(?P<word>(?:[ _]?\(?| -|\.__)(?:version_{0,2}|ver\.?|release|(?:nuget |npm |pip )?package"
    r"|(?<= )(?:docker )?image(?: tag)?)"
    r"(?: is| was| of)?| ?的?版本号?[是为]?)?"
    r"(?P<sign> ?(?:[<>~!]=|===?|[=<>:：@^-]) ?| {0,3}[(（]?)(?P<v>v[. ]?)?$"
)
_LAST_WORDS = re.compile(
    r"(?:(?<![a-z0-9._/\\-])(?P<first>[a-z]{2,20}) )?(?<![a-z0-9._/\\-])(?P<last>[a-z][a-z0-9._-]{0,60})$"
)
# A date, or the version of a kernel or a system package.
_NO_RELEASE = re.compile(r"20\d\d\.[01]\d\.[0-3]\d|[\d.]{5,12}-\d")
_OF_PACKAGE = re.compile(r" (?:version )?of (?:the )?([a-z][\w-]{1,40})| ?版本的 ?([a-z][a-z0-9_-]{1,40})")
_WORD = re.compile(r"[a-z][a-z0-9_-]{1,40}")
_CONNECTIVE = re.compile(
    rf"(?:^|[^a-z0-9._/\\-])(?:{WORDS['connective'].pattern})$"
    r"|[\u4e00-\u9fff]$|(?:^|[.,;!?，。\]]|regression:|\d\.\d{1,3}\.\d{1,3})$"
)
# "Upgraded jetty to 9.4.1" speaks of a package that is not known here.
_CHANGE_OF = re.compile(
    r"(?:grad|updat|bump)\w{0,3} (?:the |my |our )?+(?!(?:to|from|it|version|up|back)\b)([a-z][\w-]{1,40})"
)
_RELEASE_OF = re.compile(r"(?:release|version) of (?!the\b)([a-z][\w-]{1,40}),?(?: is)?$")
_CLAUSE_END = re.compile(
    r"(?<!e\.g)[.;!?](?: |$)| \((?=§|¤)|[。；！？，]"
    r"|, (?!it work|which work|everything)| (?=but |while |whereas |however)"
)
_COMMIT = re.compile(
    rf"(?:\bcommit|\bsha|提交)(?: id| hash)?(?: is)?[ :：=(\[]{{0,3}}({COMMIT})"
    rf"|\b(?:main|master)(?: ?[@(] ?|-)({COMMIT})"
)


@dataclass(frozen=True, slots=True)
class _Mention:
    name: str | None
    """Empty where the sentence names no package, None where the version is of something else."""
    version: str
    start: int
    end: int
    is_bound: bool = False


def read_sentences(lines: Sequence[Line], names: PackageNames, origin: Origin = "prose") -> Iterator[VersionClaim]:
    for line in lines:
        if line.level and line.level != "E":
            continue
        if _VERSION.search(line.text):
            yield from _read_versions(line, names, origin)
        if names.own and not line.is_logged and not line.is_fenced:
            yield from _read_commits(line, names.own, origin)
        if names.own and not line.is_logged:
            yield from _read_builds(line, names, origin)


def _plain(text: str) -> str:
    return _LINK.sub(_link_text, join_post_release(text)).replace("`", "").replace("**", "").replace('": "', ": ")


def _link_text(link: re.Match[str]) -> str:
    """A link's text names its target, so it is dropped unless the sentence says that the reporter runs it."""
    before = link.string[max(link.start() - _CONTEXT_LENGTH, 0) : link.start()].lower()
    return link["text"] if link["text"] and WORDS["runs"].search(before) else " "


def _read_versions(line: Line, names: PackageNames, origin: Origin) -> Iterator[VersionClaim]:
    written = _plain(line.text).replace("İ", "I")  # The one letter whose lower case is longer.
    text = written.lower()
    matches = list(_VERSION.finditer(written))[:_MAX_MENTIONS_A_LINE]
    is_speech = not line.is_fenced and not line.is_logged
    mentions = [_mention(text, match, names, is_speech=is_speech) for match in matches]
    origin = "command" if WORDS["install command"].search(text) else origin
    for mention in mentions:
        if mention.name is not None and not is_address(mention.version):
            status = "a requirement" if mention.is_bound else _status(_clause(text, mention, mentions))
            if origin == "title" and status != "running" and WORDS["release title"].search(text):
                status = PLANNED
            commit = commit_of(mention.version, text[mention.end :])
            name = mention.name or names.own or ""
            yield VersionClaim(name, mention.version, origin, line.number, commit, status, is_implied=not mention.name)


def _mention(text: str, match: re.Match[str], names: PackageNames, *, is_speech: bool) -> _Mention:
    version, end = match["version"], match.end()
    window = max(match.start() - _CONTEXT_LENGTH, 0)
    joint = next(_JOINT.finditer(text, max(match.start() - 50, 0), match.start()))
    is_bound = joint["sign"].strip() in ("<", ">", "<=", ">=", "~=", "!=", "^")
    before = text[window : joint.start()]
    name, length = _name_at_end(before, names, is_version=version.count(".") > 1, joint=joint)
    # torch-2.4.0-cp310.whl and vllm-0.6.1/setup.py are files, which say nothing here.
    if text[end : end + 1] in ("/", "\\") or (joint["sign"] == "-" and re.match(r"-\w|\.\w", text[end : end + 2])):
        name = None
    elif (
        not name and is_speech and (version.count(".") > 1 or joint["v"]) and not _NO_RELEASE.match(text, match.start())
    ):
        name = _implied_name(before, text[end : end + 60], names, is_called_version=bool(joint["v"] or joint["word"]))
    return _Mention(name, version, joint.start() - length + (not length and text[joint.start()] == " "), end, is_bound)


def _name_at_end(before: str, names: PackageNames, *, is_version: bool, joint: re.Match[str]) -> tuple[str | None, int]:
    words = _LAST_WORDS.search(before)
    if not words:
        return None, 0
    for spelling in (words[0], words["last"]):
        if name := names.find(spelling):
            return name, len(spelling)
    name = normalize(words["last"])
    # An unknown word is taken for a package when it is pinned, or is spelled as only packages are.
    has_joined_words = "-" in words["last"] or (joint[0] == " " and "_" in words["last"].strip("_"))
    looks_like_package = ("==" in joint["sign"] and not joint["word"]) or (
        has_joined_words and joint["sign"] != "-" and name.replace("-", "").isalpha()
    )
    return (name, len(words["last"])) if is_version and looks_like_package and is_package(name) else (None, 0)


def _implied_name(before: str, after: str, names: PackageNames, *, is_called_version: bool) -> str | None:
    """The subject of "version 0.5 of X" or "upgraded X from 0.4.1 to 0.5.0"; empty for "I'm on v0.5.1"."""
    if named := _OF_PACKAGE.match(after):
        return names.find(named[1] or named[2])
    before = before.rstrip()
    if not _CONNECTIVE.search(before[-20:]) or (not before and not is_called_version and not after.strip()):
        return None
    sentence = re.split(r"[.!?] |[。！？，]", before)[-1]
    if (owner := _RELEASE_OF.search(sentence)) and not names.find(owner[1]):
        return None
    if (changed := _CHANGE_OF.search(sentence)) and not names.find(changed[1]):
        return None
    for word in reversed(_WORD.findall(sentence)):
        if name := names.find(word):
            return name
        if is_platform(word):
            return None
    return ""


def _clause(text: str, mention: _Mention, mentions: list[_Mention]) -> str:
    """The clause around a mention, with `§` in its place and `¤` in place of other mentions."""
    pieces, position = [], 0
    for other in mentions:
        pieces += [text[position : other.start].replace("§", " "), "§" if other is mention else "¤"]
        position = other.end
    before, _, after = ("".join(pieces) + text[position:]).partition("§")
    before = _CLAUSE_END.split(before[-_CONTEXT_LENGTH:])[-1]
    after = _CLAUSE_END.split(after[:_CONTEXT_LENGTH])[0]
    return f"{before}§{after}".replace(", ", " ")


def _status(clause: str) -> str:
    return next((status for status, phrase in _PHRASES.items() if phrase.search(clause)), "installed")


def _read_builds(line: Line, names: PackageNames, origin: Origin) -> Iterator[VersionClaim]:
    """Read build numbers such as `b4514`. In pasted output, one counts only alone or after a word that says so."""
    text = _plain(line.text) if _BUILD.search(line.text) else ""
    matches = list(_BUILD.finditer(text))[:_MAX_MENTIONS_A_LINE]
    mentions = [_Mention(names.own, match["build"], match.start(), match.end()) for match in matches]
    for match, mention in zip(matches, mentions, strict=True):
        before = text[max(match.start() - _CONTEXT_LENGTH, 0) : match.start()].lower()
        if line.is_fenced and text != match[0] and not _NAMES_A_BUILD.search(before):
            continue
        named = next(filter(None, map(names.find, before.replace(":", " ").split()[-1:])), None)
        status = _status(_clause(text.replace("İ", "I").lower(), mention, mentions))
        yield VersionClaim(
            named or names.own or "", mention.version, origin, line.number, None, status, is_implied=not named
        )


def _read_commits(line: Line, own: str, origin: Origin) -> Iterator[VersionClaim]:
    text = _plain(line.text).lower()
    match = _COMMIT.search(text)
    if not match or _VERSION.search(text, max(match.start() - 20, 0), match.start()):
        return  # A commit beside a version went to that version's package.
    mention = _Mention(own, "", match.start(), match.end())
    clause = _clause(text, mention, [mention])
    if _status(clause) in ("installed", "running") and not WORDS["blame"].search(clause):
        yield VersionClaim(own, None, origin, line.number, match[1] or match[2])
