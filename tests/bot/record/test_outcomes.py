"""What the record makes of each way in which a thread can go on."""

from bot.outbox.stamp import Claim
from bot.record.outcomes import PHRASES
from bot.record.report import LEGEND, Tally, build_record
from bot.record.store import RecordedComment, RecordStore
from bot.settings.diagnosis import CheckName
from bot.settings.repository import RepositorySettings
from bot.verdicts import VERDICTS
from tests.support import sample_project
from tests.support.phrase_examples import unmatched_examples
from tests.support.threads import BYSTANDER, MAINTAINER, REPORTER, day, event, issue, pull, said

CLOSED = event("closed", MAINTAINER, 40)
ADVICE = "Please set `rope_scaling` to null in config.json, since the converter writes a stale value."
UPGRADE = {"check": "earlier-report", "verdict": "upgrade", "cited": [7, 8], "pulls": [8], "release": "1.1.0"}
ANSWERED = {"check": "earlier-report", "verdict": "answered", "cited": [3]}
KNOWN = {"check": "earlier-report", "verdict": "known", "cited": [4]}
DRIVER = {"check": "environment", "verdict": "explained", "subject": "old-driver"}
NAME = {"check": "name", "verdict": "explained", "subject": "--fast"}
DOCS = {"check": "docs", "verdict": "explained", "subject": "docs/faq.md"}
OTHERS = [
    sample_project.resolved_thread(),
    pull(8, on=6, merged=10),
    pull(50, on=31, merged=32),
    issue(3, "Bad scale", "", said(MAINTAINER, ADVICE, 1), event("closed", MAINTAINER, 2)),
    issue(4, "Hangs", "", said(MAINTAINER, "Fixed in #50.", 33)),
    issue(5, "Scale again", "", said(MAINTAINER, "Duplicate of #3", 3), event("closed", MAINTAINER, 3)),
    issue(6, "Slow", "It is slow."),
    issue(9, "The same crash", sample_project.report(), on=12),
]
CASES = [
    (UPGRADE, [(MAINTAINER, "Fixed in #8.")], "right", "the same fix, #8"),
    (UPGRADE, [(MAINTAINER, "This was fixed in 1.1.0.")], "right", "release 1.1.0"),
    (UPGRADE, [(MAINTAINER, "Fixed in #50.")], "wrong", "another fix, #50"),
    (UPGRADE | {"verdict": "has-fix"}, [(MAINTAINER, "Fixed in #50.")], "right", "another fix"),
    (UPGRADE, [(MAINTAINER, "See #9.")], "undecided", "cannot tell"),
    (ANSWERED | {"cited": [7]}, [(MAINTAINER, "See #9.")], "right", "#9, which is the same bug as #7"),
    (DOCS, [(MAINTAINER, "See https://example.org/blob/main/docs/faq.md#scale")], "right", "the same page"),
    (DRIVER, [(BYSTANDER, "With a new driver it worked.")], "right", "Another user named the same cause"),
    (UPGRADE, [(MAINTAINER, "See #6.")], "undecided", "cannot tell"),
    (UPGRADE, [(MAINTAINER, "This is unrelated to #7.")], "undecided", "cannot tell"),
    (UPGRADE, [(BYSTANDER, "See #7.")], "undecided", "cannot tell"),
    (UPGRADE, [(MAINTAINER, "Please upgrade tinyserve.")], "right", "advised newer code"),
    (UPGRADE, [(MAINTAINER, "Please upgrade numpy.")], "undecided", "cannot tell"),
    (
        UPGRADE,
        [(MAINTAINER, "Try the latest."), (REPORTER, "I upgraded tinyserve, same error.")],
        "wrong",
        "still fails",
    ),
    (UPGRADE, [(REPORTER, "I updated my driver, and get the same error.")], "undecided", "cannot tell"),
    (UPGRADE, [(REPORTER, "升级到最新版之后可以了")], "right", "it worked"),
    (ANSWERED, [(MAINTAINER, "Duplicate of #5")], "right", "#5, which is the same bug as #3"),
    (ANSWERED, [(MAINTAINER, "The converter is at fault: null out rope_scaling.")], "right", "the same answer"),
    (ANSWERED, [(MAINTAINER, ADVICE), (REPORTER, "That did not help.")], "undecided", "cannot tell"),
    (ANSWERED, [(REPORTER, "I solved it by replacing a faulty memory module in the host.")], "wrong", "Something else"),
    (KNOWN, [(MAINTAINER, "Fixed in #50.")], "right", "fixed this issue and the one that it cites"),
    (NAME, [(MAINTAINER, "That flag has been removed.")], "right", "the same cause"),
    (NAME, [(REPORTER, "I solved it by replacing a faulty memory module in the host.")], "undecided", "cannot tell"),
    (DRIVER, [(MAINTAINER, "Your driver is from 2019.")], "right", "the same cause"),
    (DRIVER, [(MAINTAINER, "Which driver do you have?")], "undecided", "cannot tell"),
]


def record_of(workspace, threads, claims):
    knowledge = sample_project.register(workspace, None, [*OTHERS, *threads], package="tinyserve")
    for thread, claim in zip(threads, claims, strict=True):
        made = Claim(made_at=thread.created_at, **claim)
        RecordStore(knowledge).note(RecordedComment(thread.number, 0, "shadow", "reporter", made, "**Words.**"))
    return lambda **options: build_record(knowledge, RepositorySettings(), **options)


def test_each_ending_is_read_for_what_it_shows(workspace):
    threads = [
        issue(100 + at, "It fails", "", *(said(*words, 34 + n) for n, words in enumerate(replies)), CLOSED, on=30)
        for at, (_, replies, _, _) in enumerate(CASES)
    ]
    rows = reversed(record_of(workspace, threads, [claim for claim, *_ in CASES])().rows)
    for row, (_, replies, result, why) in zip(rows, CASES, strict=True):
        assert (row.outcome.result, why in row.outcome.why) == (result, True), (replies, row.outcome)


def test_an_ending_that_is_not_understood_shows_the_last_maintainers_comment(workspace_on_each_database):
    last = said(MAINTAINER, "> quoted\n\nWe only test on **Linux**.", 33)
    thread = issue(30, "No", "", said(MAINTAINER, "Hello.", 31), last, said(REPORTER, "Oh.", 34), CLOSED, on=30)
    build = record_of(workspace_on_each_database, [thread], [UPGRADE])
    (row,) = build().rows
    assert (row.ending, row.shown, row.excerpt) == ("Closed.", last, "We only test on **Linux**.")
    assert build(moment=day(30.5)).rows[0].outcome.why == "Nobody has answered yet."
    assert build(moment=day(29)).rows == []


def test_a_check_earns_trust_with_three_right_nine_for_each_wrong_and_two_for_each_undecided():
    assert all(tally.has_earned_trust for tally in (Tally(3), Tally(9, wrong=1), Tally(4, undecided=2)))
    assert not any(tally.has_earned_trust for tally in (Tally(2), Tally(8, wrong=1), Tally(5, undecided=3)))


def test_every_rule_matches_its_example_and_every_name_has_plain_words():
    assert unmatched_examples(PHRASES) == []
    assert set(LEGEND["checks"]) == set(CheckName.__args__) - {"missing"}
    assert set(LEGEND["verdicts"]) == set(VERDICTS) - {"none"}
