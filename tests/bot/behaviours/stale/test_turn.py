"""Whose turn it is, from what people say and from what is known of the fix."""

import pytest

from bot.behaviours.stale.conversation import turn_in_conversation
from bot.behaviours.stale.kinds import kind_of
from bot.behaviours.stale.turn import whose_turn
from index.threads.maintainers import Maintainers
from index.threads.model import Actor, Correction
from tests.support import sample_project
from tests.support.threads import BYSTANDER, MAINTAINER, REPORTER, STALE_BOT, day, event, issue, pull, said

SPEAKERS = {"M": MAINTAINER, "R": REPORTER, "O": BYSTANDER, "B": STALE_BOT}
CONVERSATIONS = [
    ("unanswered", []),
    ("unanswered", ["R Any news?", "B This issue now counts as stale."]),
    ("promises", ["M I'll look at it this week.", "R Thanks!"]),
    ("hands-over", ["M @colleague can you take a look?"]),
    ("confirms-bug", ["M I can reproduce it. As a workaround, use one card.", "R Thanks, that works."]),
    ("confirms-bug", ["M It seems we have a scheduler problem."]),
    ("will-fix", ["M Here is a patched file to use while we try to find a solution.", "R I'll try it."]),
    ("remarks", ["M @colleague, the second card uses driver 550."]),
    ("replied", ["M Which driver is it?", "R 550."]),
    ("replied", ["M Please try one card.", "R Thanks, but it still fails."]),
    ("replied", ["M Please try one card.", "R One card works for me, but I need two."]),
    ("remarks", ["M I don't think there is a fix."]),
    ("remarks", ["M I doubt that this was fixed."]),
    ("asks", ["M One such leak was fixed in #2, but only for sharded weights. Is that how you load yours?"]),
    ("asks", ["M Was this fixed by #2?"]),
    ("proposes-fix", ["M It will work once the PR is merged."]),
    ("promises", ["M I'll pick it up next week."]),
    ("hands-over", ["M @colleague, this is the exporter. Could you label it?"]),
    ("hands-over", ["M @[colleague](https://github.com/colleague) is there an option for this?"]),
    ("joined", ["M You can use one card instead.", "O Same problem here."]),
    ("asks", ["M @reporter could you attach the log, so that I can look?"]),
    ("asks", ["M Which driver is it?", "R /fixtrail mute"]),
    ("asks", ["M > I'll look into it\n\nWho wrote that?"]),
    ("cannot-reproduce", ["M I cannot reproduce this."]),
    ("will-try", ["M Please try one card.", "R I'll try it."]),
    ("solved", ["M Please try one card.", "R Thanks, that works."]),
    ("answers", ["M You can set the limit in the server's options."]),
    ("settles", ["M This is expected."]),
    ("settles", ["M We will not add that."]),
    ("settles", ["M I can confirm the problem, but we can't fix it here. cc @colleague"]),
    ("settles", ["M I'll look into it.", "M We decided not to support that card."]),
    ("settles", ["M We don't plan to fix this, and I'll update the docs to say so."]),
    ("settles", ["M I'm not going to work on this."]),
    ("settles", ["M 我们不会支持这种显卡"]),
    ("will-fix", ["M That is expected, but I'll fix the message."]),
    ("answers", ["M I'll rephrase: the limit counts tokens."]),
    ("answers", ["M The second card sits idle unless the model is sharded."]),
    ("answers", ["M You can shard the model.", "R Thanks, sharding is what I had missed in the guide."]),
    ("promises", ["M I'll check.", "M The scheduler drops the second request."]),
    ("asks", ["M I'll check once you send the log."]),
    ("asks", ["M Which driver is it?", "O Have you checked the cables?"]),
    ("names-fix", ["M Fixed in #2."]),
    ("promises", ["M 我来看一下"]),
    ("hands-over", ["M @colleague 麻烦看一下"]),
    ("confirms-bug", ["M 可以复现，确实是个 bug"]),
    ("asks", ["M 请提供完整的日志"]),
    ("replied", ["M 请提供完整的日志", "R 日志在附件里"]),
    ("will-try", ["M 可以试试单卡", "R 好的，我试一下"]),
    ("solved", ["M 可以试试单卡", "R 问题解决了，谢谢"]),
]


@pytest.mark.parametrize(("ground", "lines"), CONVERSATIONS)
def test_what_people_say_decides_the_turn(ground, lines):
    comments = [said(SPEAKERS[line[0]], line[2:], on) for on, line in enumerate(lines, 1)]
    turn = turn_in_conversation(issue(1, "It fails", "", *comments), Maintainers(), "acme/engine", "engine")
    assert turn.ground == ground


def test_a_nudge_moves_neither_the_deciding_comment_nor_the_date():
    promise = said(MAINTAINER, "I'll look into it.", 1)
    thread = issue(1, "It fails", "", promise, said(REPORTER, "Any update?", 40))
    turn = turn_in_conversation(thread, Maintainers(), "acme/engine", "engine")
    assert (turn.comment_id, turn.since) == (promise.id, day(0))


def test_a_private_member_is_known_by_having_labelled_another_issue(workspace):
    member = Actor("private-member")
    asked = issue(2, "It hangs", "", said(member, "Which driver is it?", 3), on=2)
    knowledge = sample_project.register(workspace, None, [asked])
    assert whose_turn(knowledge, asked).waiting_on == "maintainers"

    knowledge.threads.save([issue(1, "It fails", "", event("labeled", member, 1, name="bug"))])
    assert whose_turn(knowledge, asked).waiting_on == "reporter"


def test_the_turn_follows_the_fix_to_its_release_and_the_diagnosis_beyond(workspace, tmp_path):
    advised = said(MAINTAINER, "You can use a newer checkpoint instead.", 26)
    first = issue(
        7, "Older checkpoints do not load", sample_project.report(), said(MAINTAINER, "Fixed in #8.", 6), on=5
    )
    again = issue(30, "It fails again", sample_project.report("1.1.0", fixed=True), advised, on=25)
    history = sample_project.build_history(tmp_path / "origin")
    knowledge = sample_project.register(workspace, history, [first, pull(8, on=6, merged=10), again])

    turns = [whose_turn(knowledge, first, day(on)) for on in (7, 15, 21)]
    assert [(turn.ground, turn.waiting_on) for turn in turns] == [
        ("open-fix", "maintainers"),
        ("unreleased", "release"),
        ("released", "nobody"),
    ]
    assert whose_turn(knowledge, again).ground == "has-fix"


def test_a_command_does_not_pass_the_turn_but_a_diagnosis_marked_wrong_decides_nothing(workspace, tmp_path):
    told = said(Actor("fixtrail[bot]", is_bot=True), "Upgrade.\n\n<!-- fixtrail:diagnosis:0 -->", 25)
    thread = issue(30, "No start", sample_project.report(), told, said(REPORTER, "/fixtrail help", 26), on=25)
    history = sample_project.build_history(tmp_path / "origin")
    knowledge = sample_project.register(workspace, history, [sample_project.resolved_thread(), thread])
    early = issue(20, "No start", sample_project.report(), said(MAINTAINER, "Please try one card.", 13), on=12)
    knowledge.threads.save([early])
    assert whose_turn(knowledge, thread).ground == "told-to-upgrade"
    assert whose_turn(knowledge, early, day(15)).ground == "unreleased"

    knowledge.corrections.add(Correction(30, "wrong", "#7", "reporter", False, day(27)))
    knowledge.corrections.add(Correction(20, "wrong", "#7", "reporter", False, day(14)))
    assert whose_turn(knowledge, thread).ground == "unanswered"
    assert whose_turn(knowledge, early, day(15)).ground == "suggests"


@pytest.mark.parametrize(
    ("title", "labels", "kind"),
    [
        ("The server hangs", (), "bug"),
        ("Why does the loader crash?", (), "bug"),
        ("Add a sampler", ("bug",), "bug"),
        ("Add a sampler", (), "feature"),
        ("Faster loading", ("type: enhancement",), "feature"),
        ("How do I pick a card?", (), "question"),
        ("请问如何选择显卡", (), "question"),
    ],
)
def test_the_kind_of_an_issue(title, labels, kind):
    assert kind_of(issue(1, title, labels=labels)) == kind


@pytest.mark.parametrize(("issue_type", "kind"), [("Feature", "feature"), ("Bug", "bug"), ("Task", "question")])
def test_an_issues_type_comes_before_its_wording(issue_type, kind):
    assert kind_of(issue(1, "How about a sampler?", issue_type=issue_type)) == kind
