"""Makes out what a home-made stale script does, in Python or JavaScript. It is read, never run."""

import re

from bot.behaviours.stale.moves import says
from bot.behaviours.stale.policies.policy import USUAL_GRACE_DAYS, Policy
from index.threads.labels import label_means

_COMMENT_LINE = re.compile(r"^[ \t]*(?:#|//).*$", re.MULTILINE)
_READS_ISSUE_AGE = re.compile(r"updated_?at|updated:<", re.IGNORECASE)
_WALKS_ISSUES = re.compile(r"get_issues\(|issues\.list|issuesAndPullRequests|search_issues\(|gh issue list|/issues\b")
_CLOSES = re.compile(r"""(?:\bstate["']?\s?=\s?|\bstate["']?:\s?)["']closed["']|gh issue close""")
_SINCE_OPENING = re.compile(r"creat(?:ed|ion)", re.IGNORECASE)
_COMMENTS = re.compile(r"create_?comment|gh issue comment", re.IGNORECASE)
_BOT_LOGIN = re.compile(r"""={2,3}\s?["']([\w-]{1,40}\[bot\])["']""")
_NUMBER = r"(\d{1,4}(?:\.\d{1,4})?)"
# As in `.days > 23`, `days_idle > 23`, `timedelta(days=14)`, `60 * 24 * 60 * 60`, `getDate() - 30`,
# `STALE_DAYS = 30` and `30 days ago`.
_DAYS = re.compile(
    rf"""days\w{{0,30}}\s?>=?\s?{_NUMBER} | \b{_NUMBER}\s?\*\s?(?:24|86_?400) | getDate\(\)\s?-\s?{_NUMBER}
       | days\w{{0,30}}\s?[=:]\s?{_NUMBER} | \b{_NUMBER}[ ]days[ ]ago""",
    re.VERBOSE | re.IGNORECASE,
)
_EXEMPT_LIST = re.compile(
    r"\b(?=\w{0,40}(?:exempt|ignore|skip|exclu|keep))(\w{1,60})\s?=\s?(?:new Set\()?[\[({]([^\])}]{0,2000})",
    re.IGNORECASE,
)
_LABEL_TEST = re.compile(r"""\.name(?:\.\w{1,12}\(\))?\s?={2,3}\s?["']([^"'\n]{1,50})["']""")
_ADDED_LABEL = re.compile(r"""(?:add_to_labels\(|addLabels\([^)]{0,300}?\[|--add-label )\s?["']([^"'\n]{1,50})["']""")
_STRING = re.compile(r"""["']([^"'\n]{1,50})["']""")


def read_script(source: str, text: str) -> Policy | None:
    """None unless it goes through issues by their age. Of two spans of days, the longer is taken as the idle time."""
    code = _COMMENT_LINE.sub("", text)
    if not (_WALKS_ISSUES.search(code) and _READS_ISSUE_AGE.search(code) and says("stale_notice", text.lower())):
        return None
    spans = _spans_of_days(code)
    closing, comment = _CLOSES.search(code), _COMMENTS.search(code)
    label = next((name for name in _ADDED_LABEL.findall(code) if label_means("stale", name)), None)
    warns = len(spans) != 1 and bool(comment or label)
    listed = _EXEMPT_LIST.search(code)
    exempt = _STRING.findall(listed[2]) if listed else _LABEL_TEST.findall(code)
    closes_after = tuple(dict.fromkeys(_BOT_LOGIN.findall(code))) if closing else ()
    return Policy(
        bot="script",
        source=source,
        idle_days=max(spans, default=None),
        grace_days=None if closing is None else min(spans, default=USUAL_GRACE_DAYS) if warns else 0,
        # One that looks at who commented last closes the issue with or without its label.
        stale_label=None if closes_after else label,
        closes_after=closes_after,
        exempt_labels=tuple(dict.fromkeys(name for name in exempt if not label_means("stale", name))),
        exempt_key=listed[1] if listed else None,
        unread=() if spans else ("the number of days",),
    )


def _spans_of_days(code: str) -> set[float]:
    """A least age since opening only ever delays the bot, so it is left out."""
    lines = (line for line in code.splitlines() if not _SINCE_OPENING.search(line))
    return {float(next(filter(None, found))) for line in lines for found in _DAYS.findall(line)}
