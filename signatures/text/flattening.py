"""Restore the lines of tracebacks and listings whose line breaks became spaces."""

import re
from collections.abc import Iterator

from signatures.text.prefixes import prefix_shape, split_at_prefixes, starts_with_prefix

_FRAME = r'File "[^"]{1,500}", line \d{1,9}+'
_FLAT_TRACEBACK = re.compile(rf'call (?:last|first)\):.{{0,200}}?File "|{_FRAME},? in [\w<>.]{{1,200}}+\s++[^\s|│]')
_GAP_AFTER_HEADER = re.compile(r'call last\):\s++([^"]{1,200}?)\s++File "')
_LANDMARK = re.compile(
    rf"({_FRAME}(?:,? in (?:[\w<>.]{{1,200}}+)?)?"
    r"|Traceback \(most recent call last\):"
    r"|(?:Current thread|Thread) 0x\w{1,16} \(most recent call first\):"
    r"|During handling of the above exception, another exception occurred:"
    r"|The above exception was the direct cause of the following exception:"
    r"|\[Previous line repeated \d{1,9} more times?\]"
    r"|(?<= )(?:[~^]{2,}+|\^(?= \w{0,30}Error))(?= |$))"
)
_ERROR = re.compile(
    r"(?<![^\s)])(?<!raise )(?:[\w.]{0,200}(?:Error|Exception|Interrupt|Iteration)(?:\(\w{1,60}\))?(?:: |`?\s*+$)"
    r"|AssertionError |(?:\w{1,60}+\.){1,9}[A-Z]\w{1,60}+: )"
)
# Indentation that survived, a bracket left open, and loguru's annotations show where a source line ended.
_END_OF_SOURCE = re.compile(r" {4,}+|(?<=[(\[{]) | (?=[│└])")

_NOTEBOOK_HEADER = re.compile(r"(?<!\w)(\w{1,100}+) ++Traceback \(most recent call last\) ")
_NOTEBOOK_LANDMARK = re.compile(
    r"(?<!\S)(?:File \S{1,500}:\d{1,9}(?:, in [\w.<>]{1,200})?|Cell In ?\[\d{0,9}\], line \d{1,9}"
    r"|(?:<ipython-input-[\w-]{1,60}>|\S{1,500}\.py) in [\w<>]{1,200}|-{1,9}> (?P<line>\d{1,9}) )"
)
# A banner that ends without a line break
_GLUED_HEADER = re.compile(r"(?<=\d)Traceback \(most recent call last\):$")
_JAVA_BREAK = re.compile(r" (?=at [\w$.<>/]{1,400}+\(|Caused by: )")
_CRASH_BREAK = re.compile(r" (?=terminate called |what\(\): |Aborted \(core dumped\)|frame #\d{1,3}: )")
_NATIVE_PART_BREAK = re.compile(r" (?=\d{1,3}: \w{1,100}::|at \S{1,500}:\d)")
_BOX_BREAK = re.compile(r"(?<=[│╮]) (?=[│╰])|(?<=╯) ")
_LISTING_START = re.compile(r"Package {1,80}+Version [A-Za-z ]{0,80}+-{3}|Name: [\w.-]{1,80}+ Version: \d")
_LISTING_BREAK = re.compile(r" (?=[A-Za-z][\w.-]{0,80}+ {1,80}+\d{1,4}\.\d|-{3}|[A-Z][a-z-]{1,20}: )")


def unflatten(row: str) -> list[str]:
    if 'File "' in row and _FLAT_TRACEBACK.search(row):
        return [piece for part in _split_at_log_lines(row) for piece in _split_traceback(part)]
    if "> " in row and "call last) " in row and (header := _NOTEBOOK_HEADER.search(row)):
        return list(_split_notebook_traceback(row, header))
    if ".java:" in row and row.count(" at ") > 1:
        return _JAVA_BREAK.split(row)
    if "' what(): " in row or row.count(" frame #") > 1:
        return _CRASH_BREAK.split(row)
    if "╮ │" in row and "call last)" in row:
        return _BOX_BREAK.split(row)
    if "Version" in row and _LISTING_START.search(row):
        return _LISTING_BREAK.split(row)
    if row.endswith("call last):") and (glued := _GLUED_HEADER.search(row)):
        return [row[: glued.start()], glued[0]]
    return [row]


def _split_at_log_lines(row: str) -> list[str]:
    """Split at log prefixes. An unknown prefix is learned from the text between the header and the first frame."""
    gap = _GAP_AFTER_HEADER.search(row)
    if gap and not starts_with_prefix(gap[1]):
        return re.split(rf"(?<!\S)(?={prefix_shape(gap[1])}\s)", row)
    return split_at_prefixes(row)


def _split_traceback(row: str) -> list[str]:
    if not _FLAT_TRACEBACK.search(row):
        return [row]
    lead, *pieces = _LANDMARK.split(row)
    rows = [lead]
    for landmark, following in zip(pieces[::2], pieces[1::2], strict=True):
        if landmark.startswith("Traceback") and rows[-1].endswith("Error: ") and _NATIVE_PART_BREAK.match(following):
            rows[-1] += landmark  # TVM's C++ frames, between the type and the message.
            rows += _NATIVE_PART_BREAK.split(following)
            continue
        rows.append(f"  {landmark}" if landmark.startswith("File") else landmark)
        error = _ERROR.search(following)
        end = error.start() if error else len(following)
        indentation = "" if landmark.endswith(":") else "    "
        rows += [indentation + part for part in _END_OF_SOURCE.split(following[:end].strip())]
        rows.append(following[end:])
    return [row for row in rows if row.strip()]


def _split_notebook_traceback(row: str, header: re.Match[str]) -> Iterator[str]:
    """Yield the frames and their marked source lines. Context lines cannot be split reliably and are dropped."""
    yield row[: header.start()]
    yield header[0]
    error = row.rfind(f" {header[1]}:", header.end())
    end = error if error >= 0 else len(row)
    landmarks = list(_NOTEBOOK_LANDMARK.finditer(row, header.end(), end))
    for landmark, stop in zip(landmarks, [*(later.start() for later in landmarks[1:]), end], strict=False):
        following = row[landmark.end() : stop] + " "
        source = following.partition(f" {int(landmark['line']) + 1} ")[0] if landmark["line"] else ""
        yield landmark[0] + source
    yield row[end:].strip()
