"""The one way to say something in the reader's language.

A TOML file holds each message's English and Chinese side by side, as Jinja snippets. Python chooses the message.
Nothing is escaped by itself: pass other people's text through the `code`, `block` or `plain` filter.
"""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import resources

import jinja2

from bot.render.templating import environment
from signatures.facts import Language


@dataclass(frozen=True, slots=True)
class Message:
    """A sentence, phrase or paragraph whose language is not chosen yet."""

    file: str
    key: str
    values: Mapping[str, object]
    """These may be messages themselves, or lists of them. None is written as nothing."""

    def text(self, language: Language) -> str:
        values = {name: _in_language(value, language) for name, value in self.values.items()}
        return _template(self.file, self.key, language).render(values)

    def __str__(self) -> str:
        return self.text("en")


@dataclass(frozen=True, slots=True)
class Wording:
    """The messages of one file. `Wording(__name__)` reads the `.toml` beside that module."""

    file: str

    def __call__(self, key: str, /, **values: object) -> Message:
        return Message(self.file, key, values)


def paragraphs(parts: Iterable[Message | str | None], language: Language) -> str:
    """Join the parts that are not empty."""
    texts = (str(_in_language(part, language)).strip() for part in parts)
    return "\n\n".join(filter(None, texts))


def _in_language(value: object, language: Language) -> object:
    if isinstance(value, list | tuple):
        return [_in_language(item, language) for item in value]
    return value.text(language) if isinstance(value, Message) else "" if value is None else value


@cache
def _messages(file: str) -> dict[str, dict[str, str]]:
    package, _, name = file.rpartition(".")
    return tomllib.loads(resources.files(package).joinpath(f"{name}.toml").read_text("utf-8"))


@cache
def _template(file: str, key: str, language: Language) -> jinja2.Template:
    return environment().from_string(_messages(file)[key][language])
