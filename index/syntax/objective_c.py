"""Rewrites Objective-C as C++ on the same lines. Metal backends are written in it, and it has no grammar here."""

import re

# Strings, comments and everything else that is in the way of pairing brackets.
_PIECE = re.compile(rb'"(?:[^"\\\n]|\\.)*"|//[^\n]*|[\[\]]|[^\[\]"/]+|["/]')
_SELECTOR = re.compile(rb"(?<=[\w)\]\"])(\s+)[A-Za-z_]\w* ?:(?!:)")
_LAST_SELECTOR = re.compile(rb"(?<=[\w)\]])(\s+)([A-Za-z_]\w*\s*)$")
_REWRITES = (
    (re.compile(rb'@(?=")|@autoreleasepool|\b__block\b'), b""),
    (re.compile(rb"^@(?:interface|implementation|end|property)\b.*", re.MULTILINE), b""),
    (re.compile(rb"(\bfor ?\([^;()\n]{1,100}) in "), rb"\1 : "),
    (re.compile(rb"(?<=[,=(] )\^ ?(?=[({])"), b"[&]"),
)
_MAX_NESTING = 20


def as_cpp(content: bytes) -> bytes:
    """`[queue run:a with:b]` becomes `(queue, a, b)`, and `[queue stop]` becomes `(queue.stop)`."""
    levels: list[list[bytes]] = [[]]
    for piece in _PIECE.findall(content):
        if piece == b"[" and len(levels) < _MAX_NESTING:
            levels.append([])
        elif piece == b"]" and len(levels) > 1:
            inside = b"".join(levels.pop())
            send = _SELECTOR.sub(rb",\1", inside)
            send = _LAST_SELECTOR.sub(rb"\1.\2", inside) if send == inside else send
            levels[-1].append(b"[%s]" % inside if send == inside else b"(%s)" % send)
        else:
            levels[-1].append(piece)
    content = b"[".join(b"".join(level) for level in levels)
    for pattern, replacement in _REWRITES:
        content = pattern.sub(replacement, content)
    return content
