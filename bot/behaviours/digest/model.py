"""A digest as values, from which the comment, the page, the terminal's text and the JSON are all made."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from bot.behaviours.digest.week import Week
from index.store.repositories import Repository

MOST_LINES = 5
MOST_NUMBERS = 50


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    title: str
    """Other people's text: the issue's title, or with `is_error` its failure."""
    facts: str
    """Our own words, as is the step. In both, `#12` becomes a link and backticks mark code."""
    step: str
    comment_id: int | None = None
    is_error: bool = False
    figures: Mapping[str, int] = field(default_factory=dict)
    """The counts that the facts spell out, for the JSON."""
    person: str | None = None
    """Whose turn it is."""


@dataclass(frozen=True, slots=True)
class Section:
    key: str
    title: str
    lines: tuple[Line, ...] = ()
    more: tuple[int, ...] = ()
    """Further issues, shown by number alone."""
    total: int = 0
    note: str = ""
    """Our own words, as in a line."""
    is_folded: bool = False
    figures: Mapping[str, int] = field(default_factory=dict)

    @property
    def hidden(self) -> int:
        return self.total - len(self.lines)


@dataclass(frozen=True, slots=True)
class Digest:
    repository: Repository
    week: Week
    is_final: bool
    """False while the week lasts."""
    opened: int
    releases: tuple[str, ...]
    """Those of the week."""
    sections: tuple[Section, ...]
    limits: tuple[str, ...] = ()
    """What was not read, on a tracker too large to read whole."""

    @property
    def summary(self) -> str:
        released = f" Released: {', '.join(self.releases)}." if self.releases else ""
        calm = "" if self.sections else " Nothing needs your attention."
        return f"{counted(self.opened, 'new issue')}{'' if self.is_final else ' so far'}.{released}{calm}"

    def to_json(self) -> dict[str, object]:
        return {
            "repository": self.repository.name,
            "start": self.week.start.isoformat(),
            "end": self.week.end.isoformat(),
            "opened": self.opened,
            "releases": list(self.releases),
            "sections": [self._section_json(section) for section in self.sections],
            "limits": list(self.limits),
        }

    def _section_json(self, section: Section) -> dict[str, object]:
        lines = [
            {
                "number": line.number,
                "url": self.repository.link(line.number, line.comment_id),
                "title": line.title,
                "facts": line.facts,
                "next_step": line.step,
                **({"person": line.person} if line.person else {}),
                **line.figures,
            }
            for line in section.lines
        ]
        about = {"key": section.key, "title": section.title, "note": section.note, "total": section.total}
        return about | {"lines": lines, "more": list(section.more), **section.figures}


def section_of(
    key: str, title: str, lines: Iterable[Line], *, shown: int = MOST_LINES, numbered: int = MOST_NUMBERS
) -> Section:
    every = tuple(lines)
    return Section(key, title, every[:shown], tuple(line.number for line in every[shown:][:numbered]), len(every))


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def people(count: int) -> str:
    return counted(count, "person", "people")


def ago(days: int) -> str:
    return f"{counted(days, 'day')} ago" if days else "in the last day"


def references(numbers: Iterable[int], most: int = MOST_NUMBERS) -> str:
    distinct = list(dict.fromkeys(numbers))
    rest = f" and {len(distinct) - most} more" if len(distinct) > most else ""
    return ", ".join(f"#{number}" for number in distinct[:most]) + rest
