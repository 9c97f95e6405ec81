from dataclasses import replace

import pytest

from index.threads.conversation import remarks
from index.threads.maintainers import Maintainers
from index.threads.model import Actor, Correction
from tests.support import sample_project
from tests.support.threads import BYSTANDER, MAINTAINER, REPORTER, STALE_BOT, day, event, issue, pull, said

CLOSED = event("closed", MAINTAINER, 9)
ADVICE = "The model needs its own tokenizer folder, so pass `--tokenizer` with that path."


@pytest.fixture
def ending_of(workspace):
    def ending_of(*activity, others=(), moment=None, **fields):
        threads = [issue(1, "It fails", "", *activity, **fields), *others]
        return sample_project.register(workspace, None, threads).resolution(1, moment)

    return ending_of


def pulls_of(resolution):
    return [named.fix.pulls for named in resolution.fixes]


def test_a_maintainers_word_names_the_fix_even_while_the_thread_is_open(ending_of):
    comment = said(MAINTAINER, "Fixed in #2", 1)
    found = ending_of(comment)
    assert (found.ending, pulls_of(found), found.source.comment_id) == ("fixed", [(2,)], comment.id)


def test_a_strangers_word_counts_only_once_the_reporter_confirms(ending_of):
    activity = said(BYSTANDER, "Fixed in #2", 1), said(REPORTER, "Thanks, that fixed it.", 3)
    assert ending_of(*activity, moment=day(2)).ending == "open"
    assert ending_of(*activity).ending == "fixed"


def test_someone_who_labels_issues_is_a_maintainer(ending_of):
    hidden = Actor("private-member")
    labelled = issue(3, "Other", "", event("labeled", hidden, 0.5, name="bug"))
    assert ending_of(said(hidden, "Fixed in #2", 1), others=[labelled]).source.role == "maintainer"


def test_a_merged_pull_request_that_says_it_closes_the_issue_is_its_fix(ending_of):
    others = [pull(2, body="Fixes #1", on=1, merged=3)]
    assert ending_of(others=others, moment=day(2)).ending == "open"
    found = ending_of(others=others)
    assert (found.ending, pulls_of(found)) == ("fixed", [(2,)])


def test_a_closing_commit_is_the_fix(ending_of):
    assert ending_of(event("closed", MAINTAINER, 2, commit="ab12" * 10)).fixes[0].fix.commits == ("ab12" * 10,)


@pytest.mark.parametrize(
    "activity",
    [
        [said(MAINTAINER, "Fixed in #2", 1), said(REPORTER, "I still get the same error.", 2)],
        [said(MAINTAINER, "Fixed in #2", 1), said(MAINTAINER, "Sorry, #2 does not fix this.", 2)],
        [event("closed", MAINTAINER, 1, number=2), event("reopened", MAINTAINER, 2)],
        [said(MAINTAINER, "Fixed in #2", 1), event("closed", MAINTAINER, 1), event("reopened", MAINTAINER, 2)],
        [said(MAINTAINER, "Duplicate of #2", 1), said(MAINTAINER, "Sorry, this is not a duplicate of #2.", 2)],
    ],
    ids=["disputed", "taken back", "reopened after a merge", "reopened after a word", "no duplicate after all"],
)
def test_a_fix_can_be_withdrawn(ending_of, activity):
    found = ending_of(*activity)
    assert (found.ending, found.fixes) == ("open", ())


def test_an_abandoned_pull_request_is_no_fix(ending_of):
    abandoned = pull(2, state="closed", closed_at=day(2))
    assert ending_of(said(MAINTAINER, "Fixed in #2", 1), others=[abandoned]).fixes == ()


def test_a_chain_of_duplicates_leads_to_the_fix(ending_of):
    second = issue(2, "Same", "", said(MAINTAINER, "Duplicate of #3", 1), CLOSED)
    third = issue(3, "Same", "", said(MAINTAINER, "Fixed by #4", 1), CLOSED)
    found = ending_of(said(MAINTAINER, "Duplicate of #2", 1), CLOSED, others=[second, third])
    assert (found.number, found.duplicates, pulls_of(found)) == (3, (1, 2), [(4,)])


def test_a_cycle_of_duplicates_ends(ending_of):
    second = issue(2, "Same", "", said(MAINTAINER, "Duplicate of #1", 1), CLOSED)
    assert ending_of(said(MAINTAINER, "Duplicate of #2", 1), CLOSED, others=[second]).ending == "duplicate"


@pytest.mark.parametrize(
    ("activity", "ending"),
    [
        ([said(MAINTAINER, ADVICE, 1), said(REPORTER, "Thanks, that worked!", 2), CLOSED], "answered"),
        ([said(MAINTAINER, ADVICE, 1), said(REPORTER, "可以了，谢谢", 2), CLOSED], "answered"),
        ([said(MAINTAINER, "As a workaround, start it with `--eager` and a smaller batch.", 1), CLOSED], "workaround"),
        ([said(MAINTAINER, "This is by design.", 1), CLOSED], "declined"),
        ([said(MAINTAINER, ADVICE, 1), event("closed", STALE_BOT, 40, name="completed")], "timed-out"),
        ([said(MAINTAINER, "Closing due to inactivity.", 9), CLOSED], "timed-out"),
        ([said(MAINTAINER, "Could you share the whole command that you ran, and the model?", 1), CLOSED], "closed"),
        ([said(MAINTAINER, ADVICE, 1)], "open"),
    ],
)
def test_endings_without_a_code_change(ending_of, activity, ending):
    assert ending_of(*activity).ending == ending


def test_an_upstream_ending_keeps_the_link(ending_of):
    found = ending_of(said(MAINTAINER, "This is an upstream bug: https://github.com/other/lib/issues/44", 1), CLOSED)
    assert (found.ending, found.upstream) == ("upstream", "other/lib#44")


def test_what_a_maintainer_teaches_comes_first(workspace):
    knowledge = sample_project.register(workspace, None)
    knowledge.corrections.add(Correction(sample_project.ISSUE, "fixed-by", "#30", "maintainer", True, day(15)))
    assert pulls_of(knowledge.resolution(sample_project.ISSUE)) == [(30,), (sample_project.FIX,)]
    assert pulls_of(knowledge.resolution(sample_project.ISSUE, day(14))) == [(sample_project.FIX,)]


@pytest.mark.parametrize(
    ("before", "answer", "is_clear"),
    [
        ([], ADVICE, True),
        ([], "Thank you for the report and your patience, it is much appreciated by all of us here.", False),
        ([said(REPORTER, "Now I get this:\n```\nValueError: no tokenizer\n```", 0.5)], ADVICE, False),
    ],
    ids=["advice", "a pleasantry", "about a later error"],
)
def test_only_advice_on_the_reported_problem_is_a_clear_answer(ending_of, before, answer, is_clear):
    found = ending_of(*before, said(MAINTAINER, answer, 1), said(REPORTER, "That worked.", 2), CLOSED)
    assert (found.ending, found.has_clear_answer) == ("answered", is_clear)


def test_a_hidden_comment_says_nothing():
    outdated = replace(said(MAINTAINER, "Fixed in #2", 1), is_hidden=True)
    assert remarks(issue(1, "It fails", "", outdated), Maintainers(), "a/b", None) == []


@pytest.mark.parametrize(
    ("words", "labels", "original"),
    [
        ("This is a duplicate issue, please see: #2", (), 2),
        ("Hi, this is a duplicate; can you try the tips there? We only test Linux.\n\n#3\n\n#2", (), 2),
        ("Have a look at #2, it should point you to the solution.", ("duplicate",), 2),
        ("Have a look at #2, it should point you to the solution.", (), None),
        ("I don't think this is a duplicate. See #2.", (), None),
        ("This is not a duplicate. See #2.", (), None),
    ],
)
def test_a_duplicates_original_may_be_linked_apart_from_the_word(ending_of, words, labels, original):
    found = ending_of(said(MAINTAINER, words, 1), CLOSED, others=[issue(2), pull(3)], labels=labels)
    assert (found.number if found.duplicates else None) == original
