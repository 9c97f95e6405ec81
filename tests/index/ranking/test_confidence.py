"""A rank is a lead. Only a change that says that it closes the issue is sure."""

from tests.support.threads import pull

COMMENT = 0.85


def sure(matches):
    return [match.number for match in matches if match.confidence >= COMMENT]


def test_the_best_change_leads_but_is_not_sure(project):
    project.edit("Fix ties between tokens (#9)", "acme/sampler.py", "argmax()", "argmax(stable=True)")
    project.fix_penalty()

    best, other = project.fixes(project.penalty_query())

    assert (best.number, other.number) == (10, 9)
    assert other.confidence < 0.05 < 0.4 < best.confidence < 0.5
    assert {"file", "function", "line", "subject", "says_fix"} <= best.signals.keys()


def test_a_change_for_another_backend_is_marked(project):
    project.fix_penalty("[ROCm] Fix the penalty when penalty_window is None (#10)")

    assert "other_setup" in project.fixes(project.penalty_query())[0].signals


def test_changes_that_close_the_issue_are_all_sure(project):
    project.git.commit("Rework start-up (#10)\n\nFixes #7", {"acme/start.py": "ready = True\n"})
    project.git.commit("Rework shutdown (#11)", {"acme/stop.py": "ready = False\n"})
    project.git.commit("Rework pausing (#12)\n\nSee #7. Fixes other/project#7", {"acme/pause.py": "ready = None\n"})
    project.knowledge.threads.save([pull(11, body="Closes #7", merged=1)])

    assert sorted(sure(project.fixes(project.query("It hangs", number=7)))) == [10, 11]
    assert sure(project.fixes(project.query("It hangs", number=8))) == []
