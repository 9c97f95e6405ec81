"""The digest as a GitHub comment: within the size limit, mentioning nobody, and leaving no backlinks."""

from dataclasses import replace
from functools import partial

from bot.behaviours.digest.model import Digest, Section
from bot.behaviours.digest.sections.holds import LAPSING
from bot.behaviours.digest.words import limits_note, pieces, the_rest
from bot.behaviours.links import quiet_url
from bot.outbox.actions import MAX_BODY_CHARACTERS
from bot.render.markdown import code_span, plain
from bot.render.templating import render
from index.store.repositories import Repository

_LONGEST_SENTENCE = 1000


def comment_of(digest: Digest) -> str:
    repository = digest.repository
    return render(
        "behaviours/digest/templates/comment.md.j2",
        digest=digest,
        link=partial(_link, repository),
        words=partial(_words, repository),
        the_rest=the_rest,
        limits=limits_note(digest.limits),
    )


def fitted(digest: Digest) -> Digest:
    """As much of it as one comment holds. The longest list is halved, and the notices of lapses only last."""
    while len(comment_of(digest)) > MAX_BODY_CHARACTERS:
        longest = max(digest.sections, key=_length)
        shorter = _halved(longest)
        digest = replace(digest, sections=tuple(shorter if each is longest else each for each in digest.sections))
    return digest


def _length(section: Section) -> tuple[bool, int]:
    return section.key != LAPSING and len(section.more) > 20, len(section.more) + len(section.lines)


def _halved(section: Section) -> Section:
    if section.more:
        return replace(section, more=section.more[: len(section.more) // 2])
    return replace(section, lines=section.lines[: len(section.lines) // 2])


def _link(repository: Repository, number: int, comment_id: int | None = None) -> str:
    return f"[{plain(f'#{number}')}]({quiet_url(repository, number, comment_id)})"


def _words(repository: Repository, sentence: str) -> str:
    """Even our own sentences carry versions and labels that other people chose."""
    written = []
    for kind, text in pieces(sentence):
        if kind == "text":
            # The brackets keep `plain` from trimming the spaces around a piece.
            written.append(plain(f"({text})", _LONGEST_SENTENCE)[1:].removesuffix(")"))
        else:
            written.append(code_span(text) if kind == "code" else _link(repository, int(text)))
    return "".join(written)
