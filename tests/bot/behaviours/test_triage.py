"""The card and the labels on new issues."""

from bot.settings.file import SETTINGS_PATH
from tests.bot.behaviours.commands.test_bisect import Engine
from tests.support.sample_project import report

SETTINGS = "triage: {card: true, paths: {loader.py: loading, engine.py: engine}, findings: {earlier-report: seen}}"


def cards(bot, issue):
    return [body for body in bot.comments_on(issue) if "Triage card" in body]


def test_both_are_off_by_default(bot, tracker):
    issue = tracker.open_issue("No start", report())
    bot.work()
    assert (cards(bot, issue), issue.labels) == ([], [])


def test_a_bug_report_gets_one_card_and_its_labels(github, bot, tracker):
    tracker.set_file(SETTINGS_PATH, SETTINGS)
    issue, wish = tracker.open_issue("No start", report()), tracker.open_issue("[Feature] Beams", "Please add them.")
    bot.work()
    assert sorted(issue.labels) == ["loading", "seen"] and bot.comments_on(wish) == []
    assert "1.0.0" in cards(bot, issue)[0]

    github.clock.advance(seconds=1)
    issue.unlabel("loading")
    issue.edit(body=report("1.1.0", fixed=True))
    bot.work()
    bot.catch_up()
    [card] = cards(bot, issue)
    assert "tinyserve 1.1.0, " in card and "loading" not in issue.labels


def test_a_card_drops_a_lead_whose_issue_was_deleted(bot, tracker):
    tracker.set_file(SETTINGS_PATH, SETTINGS)
    earlier = tracker.open_issue("Regrettable words", "```\nRuntimeError: CUDA out of memory\n```")
    bot.work()
    issue = tracker.open_issue("No start", "```\nRuntimeError: CUDA out of memory\n```", by="second")
    bot.work()
    assert "Regrettable" in cards(bot, issue)[0]
    earlier.delete()
    bot.work()
    bot.run("watch-answers", tracker)
    assert "Regrettable" not in cards(bot, issue)[0]


def test_a_set_up_gets_its_label_and_people_and_the_card_follows_the_reporter(github, bot, tracker):
    tracker.set_file(SETTINGS_PATH, "triage: {card: true, setups: {mi3: {label: amd, people: [rocm-team]}}}")
    issue = tracker.open_issue("Wrong sums", "tinyserve==1.1.0\n\nOn an MI300X they are off by one.", by="reporter")
    bot.work()
    assert issue.labels == ["amd"] and "rocm-team" in cards(bot, issue)[0]
    github.clock.advance(seconds=1)
    issue.comment("It worked in 1.0.0.", "reporter")
    bot.work()
    [card] = cards(bot, issue)
    assert "it worked in 1.0.0" in card and "/compare/" in card


def test_the_action_gives_a_card_although_the_reporter_has_added_a_comment(github, tmp_path):
    engine = Engine(github, tmp_path)
    engine.tracker.files[SETTINGS_PATH] = b"triage: {card: true}"
    engine.through("action", None)
    issue = engine.tracker.open_issue("Wrong totals", engine.traceback(), "reporter")
    github.clock.advance(seconds=20)
    issue.comment("On Linux.", "reporter")
    engine.work(issue)
    assert sum("Triage card" in comment.body for comment in issue.comments) == 1
