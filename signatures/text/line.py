"""One line of a report, as the readers see it."""

from dataclasses import dataclass

# Readers look no further into a line, which bounds the work that any of their expressions can do.
MAX_LINE_LENGTH = 2000


@dataclass(slots=True)
class Line:
    raw: str
    """As written, with its log prefix."""
    text: str
    """Without prefix, indentation and trailing space."""
    indent: int = 0
    block: int = 0
    """How many code fences came before."""
    number: int = 0
    """The position among the cleaned lines."""
    prefix: str = ""
    level: str = ""
    """The first letter of the log level, where the prefix has one."""
    stream: str = ""
    """Identifies the process or logger that wrote the line."""

    @property
    def is_fenced(self) -> bool:
        return self.block % 2 == 1

    @property
    def is_logged(self) -> bool:
        """Whether the line has a log prefix, rather than only a quote mark or a gutter."""
        return bool(self.prefix.strip(" \t>|+"))

    def set_text(self, indented: str) -> None:
        body = indented.lstrip()
        self.indent = len(indented) - len(body)
        self.text = body[:MAX_LINE_LENGTH].rstrip()
