"""Text as both databases can hold it."""


def storable(text: str) -> str:
    """The text without NUL, which PostgreSQL refuses, and without lone surrogates, which UTF-8 cannot spell."""
    text = text.replace("\0", "")
    return text if text.isascii() else text.encode(errors="replace").decode()
