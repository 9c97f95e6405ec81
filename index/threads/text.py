"""Text as both databases can hold it."""


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and UTF-8 cannot spell half of a surrogate pair."""
    text = text.replace("\0", "")
    return text if text.isascii() else text.encode(errors="replace").decode()
