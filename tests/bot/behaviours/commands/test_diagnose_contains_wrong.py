"""`diagnose`, `contains` and `wrong`, from the comment to the reply."""

from bot.behaviours.commands.handler import ANSWER_WATCH
from bot.behaviours.follow.store import DiagnosisStore
from bot.settings.file import SETTINGS_PATH
from tests.support import sample_project
from tests.support.live_bot import sample_tracker
from tests.support.sample_project import ERROR, FIX, FIXED_LOADER, ISSUE, report
from tests.support.threads import day

RAGGED = "ValueError: the adapter rank_pattern of LoraWeights is ragged in merge_shards"
NO_MEMORY = "RuntimeError: CUDA out of memory"
UPGRADE = "**Fixed in tinyserve 1.1.0.**"
WITHDRAWN = "**Diagnosis withdrawn:**"


def install(github, bot, history):
    tracker = sample_tracker(github, history)
    tracker.install()
    bot.work()
    return tracker


def test_diagnose_keeps_to_one_comment_for_a_report(github, bot, tracker, file, say):
    passed_over = file(tracker, report(), by="maintainer")
    assert bot.comments_on(passed_over) == []
    assert say(passed_over, "/fixtrail diagnose", "bystander").reply.startswith(UPGRADE)
    assert DiagnosisStore(bot.workspace.database, bot.stored(tracker).id).get(passed_over.number).basis == ISSUE
    [diagnosis] = passed_over.comments_by(github.app.login)
    assert "Triage card" in diagnosis.body
    pointer, _, card = say(passed_over, "/fixtrail diagnose").reply.partition("\n")
    assert pointer.endswith(f"#issuecomment-{diagnosis.id}) still holds.") and "Triage card" in card

    tracker.set_file(SETTINGS_PATH, "diagnosis: {install: {pip: 'uv add {package}=={version}'}}")
    assert "is updated.\n" in say(passed_over, "/fixtrail diagnose").reply
    assert "uv add tinyserve==1.1.0" in diagnosis.body
    diagnosis.delete()
    assert say(passed_over, "/fixtrail diagnose").reply.startswith(UPGRADE)
    tracker.set_file(SETTINGS_PATH, "diagnosis: {enabled: false}")
    assert say(passed_over, "/fixtrail diagnose").reply.startswith("Diagnoses are turned off")


def test_diagnose_checks_the_traceback_in_its_comment(bot, tracker, file, say):
    original = tracker.issues[ISSUE]
    assert say(original, "/fixtrail diagnose", "first-reporter").reply.startswith(UPGRADE)
    newer = say(original, f"{report('1.1.0', fixed=True)}/fixtrail diagnose", "bystander")
    assert newer.reply.startswith("**Your build already has the known fix")
    newer.comment.delete()
    bot.work()
    assert ERROR not in bot.comments_on(original)[-1]

    question = file(tracker, "It does not start.")
    assert "I found no error to look up" in say(question, "/fixtrail diagnose").reply
    assert say(question, f"/fixtrail diagnose\n\n{report()}").reply.startswith(UPGRADE)
    assert say(question, "/fixtrail wrong").replies == []
    assert bot.comments_on(question)[-1].startswith(WITHDRAWN)


def test_an_unsure_diagnosis_shows_the_build_its_suspect_and_three_leads(tracker, file, say):
    for kind in ("tokenizer", "adapter", "prompt"):
        frame = f'  File "/lib/site-packages/tinyserve/{kind}.py", line 3, in read_{kind}\n    read()'
        file(tracker, f"Traceback (most recent call last):\n{frame}\n{RAGGED}", f"@everyone <img src=x> {kind}")
    words = "The engine does not start with my checkpoint. It worked in 1.0.0."
    issue = file(tracker, report("1.1.0", fixed=True, words=words).replace(ERROR, RAGGED))
    build, _, leads = say(issue, "/fixtrail diagnose", "bystander").reply.partition("Leads,")
    assert "- **Build:** tinyserve 1.1.0, " in build
    assert leads.count("\n- [") == 3
    assert "(same error, which has many causes; open)" in leads
    assert "@everyone" not in leads
    assert "<img" not in leads
    assert "it worked in 1.0.0 and fails in 1.1.0" in build and f"- [Pull request {FIX}]" in build


def test_an_asked_diagnosis_keeps_its_promise_to_tell_of_the_release(github, bot, tmp_path, say):
    history = sample_project.build_history(tmp_path / "origin", until=15)
    tracker = install(github, bot, history)
    issue = tracker.issues[ISSUE]
    assert "I will comment here" in say(issue, f"{report()}/fixtrail diagnose", "bystander").reply
    assert "merged, and no release has it yet" in say(issue, f"/fixtrail contains #{FIX}").reply
    bot.run(ANSWER_WATCH, tracker)
    sample_project.advance(history, since=15, until=30)
    tracker.publish_release("v1.1.0")
    for _ in range(2):
        bot.run(ANSWER_WATCH, tracker)
    diagnosis, _, news = bot.comments_on(issue)
    assert diagnosis.startswith(UPGRADE)
    assert news.startswith("**The fix is released in tinyserve 1.1.0**")


def test_contains_lists_releases_and_checks_one_build(github, bot, tmp_path, file, say):
    history = sample_project.build_history(tmp_path / "origin")
    fix, tracker = history.sha(), install(github, bot, history)
    history.commit("Say more", {"tinyserve/loader.py": FIXED_LOADER + "# more\n"}, date=day(21))
    history.tag("v1.2.0", date=day(22))
    history.revert(fix, date=day(23))
    history.tag("v1.3.0", date=day(24))
    tracker.publish_release("v1.3.0")
    issue = file(tracker, "Is it in tinyserve==1.2.0?", "A question")
    proposed, declined = tracker.open_pull(), tracker.open_pull()
    declined.close()

    def contains(arguments, by="maintainer"):
        return say(issue, f"/fixtrail contains {arguments}", by).reply

    assert contains(f"#{FIX} v1.0.0", "bystander").startswith(
        "**1.0.0 does not have #8.** The nearest release that does is 1.1.0.\n\n"
        "- It is in 1.1.0 and 1.2.0.\n- It is missing from 1.3.0.\n\n#8 has since been reverted"
    )
    assert contains(FIX).startswith("**The reported build (1.2.0) has #8.**")
    assert contains(f"{fix} 9.9").startswith(f"**I can't tell whether 9.9 has `{fix[:9]}`.**")
    no_changes = (proposed.number, declined.number, ISSUE, 4040, "abcdef1")
    assert contains("\n/fixtrail contains ".join(map(str, no_changes))).split("\n\n") == [
        f"**#{proposed.number} is not merged yet,** so no release has it.",
        f"#{declined.number} was closed without being merged.",
        "#7 is an issue, not a pull request. Did you mean its fix, #8?",
        "I can't find `#4040` in this repository.",
        "I can't find commit `abcdef1` on a branch or tag of this repository.",
    ]
    unversioned = file(tracker, "Is it released?", "Another question")
    assert say(unversioned, f"/fixtrail contains {FIX}").reply.startswith("**#8 was first released in 1.1.0.**")


def test_wrong_withdraws_and_a_maintainers_word_rules_the_match_out(bot, tracker, file, say):
    issue = file(tracker, report())
    store = DiagnosisStore(bot.workspace.database, bot.stored(tracker).id)
    assert bot.comments_on(issue)[0].startswith(UPGRADE)
    objection = say(issue, "/fixtrail wrong my checkpoint is new")
    assert (objection.reactions, objection.replies) == (["+1"], [])
    assert "marked wrong" in say(issue, "/fixtrail diagnose").reply
    assert bot.comments_on(issue)[0].startswith(WITHDRAWN)
    assert store.get(issue.number).basis == ISSUE

    say(issue, "/fixtrail wrong", "maintainer")
    assert store.get(issue.number).evidence["matches"] == []
    assert say(issue, f"{report()}/fixtrail diagnose", "bystander").reply.startswith("**This is the failure that")
    assert bot.comments_on(issue)[0].startswith(WITHDRAWN)
    assert say(issue, "/fixtrail wrong").reply == "There is no diagnosis here that you could withdraw."
    assert bot.comments_on(file(tracker, report(), by="another"))[0].startswith(UPGRADE)


def test_answers_do_not_outlive_the_text_that_they_quote(github, bot, tracker, file, say):
    issue = file(tracker, "It does not start.")
    pasted = say(issue, f"{report()}/fixtrail diagnose", "second")
    kept = say(issue, f"{report()}/fixtrail diagnose", "third")
    assert ERROR in pasted.reply and f"#{ISSUE}" in kept.reply
    github.clock.advance(seconds=1)
    pasted.comment.edit("Sorry, that log was private.\n/fixtrail diagnose")
    kept.comment.edit(f"On two cards:\n\n{kept.comment.body}")
    bot.work()
    assert [ERROR in reply for reply in bot.comments_on(issue)] == [False, True]

    lead = file(tracker, NO_MEMORY, "A private title")
    unsure = file(tracker, NO_MEMORY)
    assert "A private title" in say(unsure, "/fixtrail diagnose").reply
    lead.delete()
    tracker.issues[ISSUE].delete()
    bot.work()
    bot.run(ANSWER_WATCH, tracker)
    assert "A private title" not in bot.comments_on(unsure)[-1]
    assert f"#{ISSUE}" not in bot.comments_on(issue)[1]


def test_a_traceback_with_a_full_width_command_is_answered_once(tracker, file, say):
    issue = file(tracker, "It does not start.")
    assert UPGRADE in say(issue, f"{report()}／fixtrail diagnose", "bystander").reply


def test_contains_works_on_a_pull_request_and_other_commands_do_not(github, bot, tracker, say):
    pull = tracker.issues[FIX]
    assert say(pull, "/fixtrail contains").reply.startswith("**#8 was first released in 1.1.0.**")
    assert say(pull, "/fixtrail contains 1.0.0").reply.startswith("**1.0.0 does not have #8.**")
    assert "works on issues" in say(pull, "/fixtrail mute", "maintainer").reply

    github.faults.fail("POST", "/issues/", status=403, message="Resource not accessible by integration", times=2)
    assert say(pull, "/fixtrail contains 1.1.0").replies == []
    assert "may need that permission" in bot.service.outbox(bot.stored(tracker)).audit_log.lines()[0].summary


def test_snooze_takes_days_or_weeks_from_maintainers(bot, tracker, file, say):
    issue = file(tracker, "It is slow.")
    assert say(issue, "/fixtrail snooze").reply.startswith("Only maintainers")
    for words in ("", "2w", "for 5 days"):
        assert say(issue, f"/fixtrail snooze {words}", "maintainer").reactions == ["+1"]
    assert say(issue, "/fixtrail snooze long", "maintainer").reply.startswith("Write it as")
    assert [each.subject for each in bot.knowledge(tracker).corrections.about(issue.number)] == ["30", "14", "5"]
