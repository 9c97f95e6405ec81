"""Each section, on an imported history where the bot never ran."""

from dataclasses import replace

from bot.behaviours.digest import survey
from bot.behaviours.digest.build import build_digest
from bot.diagnosis import diagnose
from bot.diagnosis.replay.run import replay
from bot.record.store import RecordStore, replayed_comment
from bot.settings.repository import RepositorySettings
from index.threads.model import Correction
from tests.bot.behaviours.digest.support import crash, crashes, numbers, sections_on, survey_on, user
from tests.support import acme, sample_project
from tests.support.sample_project import report
from tests.support.threads import MAINTAINER, REPORTER, STALE_BOT, day, event, issue, pull, said

ERROR = "AttributeError: 'Sampler' object has no attribute 'top_k_mask'"


def test_a_build_that_has_the_fix_comes_before_a_claimed_regression(project):
    knowledge = project(
        issue(20, "No start", report("1.1.0", fixed=True), on=22, author=user(1)),
        issue(21, "Slow decoding", "tinyserve==1.1.0\n\nIt worked fine in 1.0.0.", on=23, author=user(2)),
        issue(22, "Latency regression", "Twice as slow.", on=24, author=user(3)),
        issue(23, "Logistic regression gives NaN", "", on=24, author=user(4)),
        issue(24, "Memory regression", "", event("closed", MAINTAINER, 25), on=24, author=user(5)),
    )
    found = sections_on(knowledge, 22)
    assert next(iter(found)) == "regressions"
    assert {line.number: line.facts for line in found["regressions"].lines} == {
        20: "Fails on 1.1.0, which has #8 for #7.",
        21: "Worked in 1.0.0, fails in 1.1.0.",
        22: "Reported as a regression.",
    }
    assert numbers(found["regressions"]) == [20, 21, 22]
    assert 20 not in numbers(found["waiting"])
    assert numbers(sections_on(knowledge, 29)["regressions"]) == [22]


def test_open_regressions_are_listed_by_release_for_as_long_as_they_are_open(project):
    older = [issue(20 + n, "Speed regression", f"tinyserve==1.{n % 2}.0", on=15, author=user(n)) for n in range(6)]
    knowledge = project(*older, issue(30, "Wrong text", "", on=15, author=user(9)))
    knowledge.corrections.add(Correction(30, "caused-by", "#8", MAINTAINER.login, True, day(16), 1))
    section = sections_on(knowledge, 29)["regressions"]
    assert section.note == "By release, 1.1.0: #30, #21, #23, #25. 1.0.0: #20, #22, #24."
    assert section.lines[0].facts == "Caused by #8. It is broken from 1.1.0."


def test_a_failure_pasted_under_a_closed_issue_is_a_possible_regression(workspace, history):
    pasted = said(user(1), report("1.1.0", fixed=True), 23)
    fixed = sample_project.resolved_thread()
    knowledge = sample_project.register(
        workspace, history, [issue(7, fixed.title, fixed.body, *fixed.comments, *fixed.events, pasted, on=5)]
    )
    (line,) = sections_on(knowledge, 23)["regressions"].lines
    assert (line.number, line.comment_id) == (7, pasted.id)
    assert "reopen" in line.step


def test_a_failure_is_new_or_growing_since_the_release_and_a_steady_one_is_neither(project):
    knowledge = project(
        *crashes(ERROR, [21, 22, 23]),
        *crashes("KeyError: 'lm_head'", [-90, 21, 22, 23, 24], first=200),
        *crashes("KeyError: 'embed_tokens'", [*range(-140, 20, 5), 21, 22, 23], first=300, state="closed"),
        *(issue(400 + n, "Again", crash("KeyError: 'one_person'"), on=22 + n) for n in range(3)),
    )
    growing, new = sections_on(knowledge, 22)["rising"].lines
    assert (new.title, new.facts) == (ERROR, "New: 3 people since 1.1.0; also in #101, #102.")
    assert growing.facts.startswith("Growing: 4 people since 1.1.0, against 1 in the 24 weeks before")
    assert "rising" not in sections_on(knowledge, 29)


def test_a_message_that_names_nothing_is_one_failure_only_at_one_place(without_git):
    error = "IndexError: list index out of range"
    places = {1: "sample", 2: "tokenize", 3: "schedule", 4: "schedule"}
    knowledge = without_git(*(issue(n, "Crash", crash(error, at), on=n, author=user(n)) for n, at in places.items()))
    (line,) = sections_on(knowledge, 1)["rising"].lines
    assert line.facts == "New: 2 people in four weeks; also in #4."


def test_a_merged_fix_is_awaited_until_its_release_and_then_its_issues_can_be_closed(project):
    knowledge = project(
        pull(8, "Tidy the loader's defaults", on=6, merged=10),
        issue(20, "No start", report(), said(user(2), "Same here.", 15), on=14, author=user(1)),
        issue(21, "Will not load", "", said(MAINTAINER, "Fixed in #8.", 16), on=15, author=user(1)),
    )
    before = sections_on(knowledge, 10)
    assert before["unreleased"].lines[0].facts == "1 person waiting in #7; merged 3 days ago."
    # The release is tagged on Sunday, day 20; the weeks that end on Saturday lack it.
    waiting = sections_on(knowledge, 16, digest={"day": "sunday"})
    (line,) = waiting["unreleased"].lines
    assert (line.number, line.figures) == (8, {"people": 3})
    assert "fixed" not in waiting
    after = sections_on(knowledge, 22)
    assert "unreleased" not in after
    assert {line.number: line.facts for line in after["fixed"].lines} == {
        20: "Same failure as #7, fixed by #8 in 1.1.0; they run older code.",
        21: "Fixed by #8 in 1.1.0.",
    }


def test_a_fix_in_doubt_closes_nothing(without_git):
    named = said(MAINTAINER, "Fixed in #9.", 2)
    knowledge = without_git(
        pull(9, merged=1),
        pull(10),
        issue(1, "Crash", "", named),
        issue(2, "Crash", "", named, event("closed", MAINTAINER, 2), event("reopened", MAINTAINER, 3)),
        issue(3, "Crash", "", named, said(user(1), "I still get this error on main. Any update?", 3)),
        issue(4, "[Feature] Support beams", "", named),
        issue(5, "Crash", "", said(MAINTAINER, "Fixed in #10.", 2)),
    )
    assert numbers(sections_on(knowledge, 3)["fixed"]) == [1]


def test_waits_are_listed_longest_first_as_they_stood_when_the_week_ended(without_git):
    knowledge = without_git(
        issue(1, "Crash", "", said(MAINTAINER, "I'll take a look.", 1), event("closed", MAINTAINER, 40), on=0),
        issue(2, "Crash", "", said(MAINTAINER, "Can you share the log?", 3), on=2),
        issue(3, "Crash", "", said(MAINTAINER, "Can you share the log?", 3), said(REPORTER, "Here it is.", 12), on=2),
        issue(4, "Crash", "", said(MAINTAINER, "Can you share the log?", 30), on=8),
        issue(5, "[Feature] Beams", on=1),
        issue(6, "Crash", on=20),
        issue(7, "Crash", "", event("closed", MAINTAINER, 5), event("reopened", MAINTAINER, 50), on=1),
        issue(8, "Crash", on=1, author=MAINTAINER),
    )
    lines = sections_on(knowledge, 15)["waiting"].lines
    assert [(line.number, line.figures["days"]) for line in lines] == [(1, 20), (4, 12), (3, 8)]
    assert lines[0].facts == f"20 days: a maintainer took it on. It is with `{MAINTAINER.login}`."


def test_old_silent_issues_give_way_to_those_where_users_still_ask(without_git):
    nudged = [issue(n, "Crash", "", said(REPORTER, "Any update?", 300), on=n) for n in range(20, 27)]
    section = sections_on(without_git(issue(1, "Crash"), *nudged), 300)["waiting"]
    assert sorted([*numbers(section), *section.more]) == list(range(20, 27))


def test_no_old_issue_leads_three_weeks_running_and_fresh_ones_come_first(without_git):
    knowledge = without_git(issue(1, "Crash", "", said(REPORTER, "Any update?", 1), on=0), issue(2, "Crash", on=520))
    weeks = [sections_on(knowledge, on)["waiting"] for on in range(480, 520, 7)]
    leads = "".join("x" if numbers(week) == [1] else "-" for week in weeks)
    assert "xx" in leads and "xxx" not in leads
    assert all(1 in (*numbers(week), *week.more) for week in weeks)
    assert numbers(sections_on(knowledge, 530)["waiting"])[0] == 2


def test_a_wait_names_the_person_whose_turn_it_is(without_git):
    knowledge = without_git(
        issue(1, "Crash", "", said(MAINTAINER, "@kernel-owner can you take a look?", 1), on=0),
        replace(issue(2, "Crash", on=1), assignees=("assignee",)),
        issue(3, "Crash", "", said(MAINTAINER, "Can you share the log?", 3), said(REPORTER, "Here it is.", 4), on=2),
        issue(4, "Crash", on=5),
    )
    lines = sections_on(knowledge, 15)["waiting"].lines
    assert {line.number: line.person for line in lines} == {
        1: "kernel-owner",
        2: "assignee",
        3: MAINTAINER.login,
        4: None,
    }


def test_a_snoozed_issue_comes_back_when_its_days_are_over(without_git):
    knowledge = without_git(issue(1, "Crash", "", said(REPORTER, "Any update?", 1), on=0))
    knowledge.corrections.add(Correction(1, "snooze", "10", MAINTAINER.login, True, day(8)))
    assert ["waiting" in sections_on(knowledge, on) for on in (1, 8, 15)] == [True, False, True]


def test_an_export_without_comments_is_not_called_unanswered(without_git):
    section = sections_on(without_git(issue(1, "Crash", on=0)), 15)["waiting"]
    assert section.note.startswith("No comments are stored") and section.lines[0].facts == "Open for 20 days."


def test_an_issue_that_works_now_can_be_closed(without_git):
    talk = said(MAINTAINER, "Try `--eager`.", 1), said(REPORTER, "Works now, thanks!", 2)
    section = sections_on(without_git(issue(1, "Crash", "", *talk, on=0)), 3)["fixed"]
    assert (section.title, section.lines[0].facts) == ("Can be closed", "The reporter says that it works now.")


def test_a_failure_whose_reports_were_all_closed_is_no_trend(without_git):
    error, closing = crash("KeyError: 'lora_rank'"), event("closed", MAINTAINER, 18)
    reports = [issue(n, "Crash", error, closing, on=14 + n, author=user(n)) for n in (1, 2)]
    assert "rising" not in sections_on(without_git(*reports), 15)
    again = issue(3, "Crash", error, on=19, author=user(3))
    assert "rising" in sections_on(without_git(*reports, again), 15)


def test_a_fix_that_only_a_diagnosis_finds_stays_listed_until_its_release(workspace, tmp_path):
    code = "def load(config):\n    return config.{}\n"
    fix = ("Fix the rank (#5)", {"acme/load.py": code.format("rank")})
    history = acme.project(tmp_path / "acme", {"acme/load.py": code.format("lora_rank")}, fix)
    history.tag("v1.1.0", date=day(22))
    error = "AttributeError: 'Config' object has no attribute 'lora_rank'"
    report = issue(4, "No start", acme.crash(error, acme.frame(history, "acme/load.py", "return", "load")), on=2)
    knowledge = acme.register(workspace, history, [report])
    assert ["unreleased" in sections_on(knowledge, on) for on in (2, 9, 16, 23)] == [True, True, True, False]


def test_a_stale_closure_that_did_not_fit_is_listed_in_its_week(without_git):
    closing = said(STALE_BOT, "Closed as stale due to inactivity.", 40), event("closed", STALE_BOT, 40)
    knowledge = without_git(
        issue(1, "Crash", "", said(MAINTAINER, "I'll take a look.", 1), *closing),
        issue(2, "Crash", "", said(MAINTAINER, "Can you share the log?", 1), *closing),
    )
    assert numbers(sections_on(knowledge, 40)["closed-unfit"]) == [1]
    assert sections_on(knowledge, 47) == {}


def test_a_likely_duplicate_is_offered_unless_somebody_has_compared_them(without_git):
    words = "Streaming replies lose their last token when the stop string spans two chunks"
    others = [issue(n, f"Question {n} on {topic}", topic) for n, topic in enumerate(("docs", "wheels", "arm"), 10)]
    knowledge = without_git(
        issue(1, words, words),
        *others,
        issue(20, words, f"{words} for me", on=8, author=user(1)),
        issue(21, words, f"{words}, as in #1 and #20", on=9, author=user(2)),
    )
    (line,) = sections_on(knowledge, 8, stale={"kinds": []})["duplicates"].lines
    assert (line.number, line.step) == (20, "If so, say `/fixtrail duplicate #1` there.")
    knowledge.corrections.add(Correction(20, "duplicate", "#1", "maintainer", True, day(10)))
    assert "duplicates" not in sections_on(knowledge, 8, stale={"kinds": []})


def test_a_frequent_failure_deserves_a_stock_reply_until_it_has_one(without_git):
    knowledge = without_git(
        *crashes("RuntimeError: CUDA out of memory", [0, 20]), *crashes("MemoryError", [40, 60], first=200)
    )
    (line,) = sections_on(knowledge, 60)["replies"].lines
    assert (line.number, line.title, line.figures) == (201, "out-of-memory", {"people": 4})
    assert "replies" not in sections_on(knowledge, 60, replies={"out-of-memory": "Use a smaller batch."})
    assert "replies" not in sections_on(knowledge, 67)


def test_where_the_bot_never_ran_its_score_is_that_of_a_replay(project):
    knowledge = project(
        pull(8, on=6, merged=10),
        issue(20, "No start", report(), said(MAINTAINER, "Fixed in #8.", 23), on=22, author=user(1)),
        issue(21, "Odd output", "No log.", said(MAINTAINER, "Fixed in #8.", 23), on=22, author=user(2)),
    )
    assert "score" not in sections_on(knowledge, 22)
    (replayed,) = replay(knowledge, [20], RepositorySettings())
    RecordStore(knowledge).note(replayed_comment(replayed, "replay"))
    assert sections_on(knowledge, 22)["score"].note == (
        "This week: 1 comment that it would have posted (#20), 1 proved right (#20), 0 wrong. "
        "Over 12 weeks: 1 right, 0 wrong, 0 undecided."
    )


def test_what_happened_later_changes_nothing(workspace, history):
    early = [sample_project.resolved_thread(), *crashes(ERROR, [14, 15]), issue(20, "No start", report(), on=15)]
    knowledge = sample_project.register(workspace, history, early)
    RecordStore(knowledge).note(replayed_comment(*replay(knowledge, [20], RepositorySettings()), "replay"))
    before = build_digest(survey_on(knowledge, 15))
    later = issue(
        20, "No start", report(), said(MAINTAINER, "Fixed in #8.", 21), event("closed", MAINTAINER, 21), on=15
    )
    knowledge.threads.save([later, *crashes(ERROR, [21, 22], first=200)])
    knowledge.corrections.add(Correction(20, "wrong", "#7", "maintainer", True, day(21)))
    knowledge.update_index()
    assert len(before.sections) >= 4
    assert build_digest(survey_on(knowledge, 15)) == before


def test_a_large_tracker_is_read_only_up_to_the_limits(workspace_on_each_database, monkeypatch):
    knowledge = sample_project.register(workspace_on_each_database, None, crashes(ERROR, [1] * 12))
    for name in ("MOST_NEW_ISSUES", "MOST_THREADS", "MOST_FAILURES", "MOST_OLDER_REPORTS"):
        monkeypatch.setattr(survey, name, 3)
    monkeypatch.setattr(diagnose, "CHECKS", {})  # A diagnosis reads the other reports of its bug.
    read, each = set(), knowledge.threads.each
    monkeypatch.setattr(knowledge.threads, "each", lambda wanted, *rest: read.update(wanted) or each(wanted, *rest))
    digest = build_digest(survey_on(knowledge, 1))
    assert digest.opened == 12
    assert {"the latest 3 new issues", "the latest 3 open issues", "the latest 3 errors"} <= set(digest.limits)
    assert 3 <= len(read) < 12
