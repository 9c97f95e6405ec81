"""When a match is sure enough for a comment."""

import pytest

from index.ranking.confidence import proves_fix
from tests.support.threads import pull

COMMENT = 0.85


def sure(matches):
    return [match.number for match in matches if match.confidence >= COMMENT]


def test_a_fix_to_the_crashing_line_that_describes_the_report_is_sure(project):
    project.edit("Fix ties between tokens (#9)", "acme/sampler.py", "argmax()", "argmax(stable=True)")
    project.fix_penalty()

    matches = project.fixes(project.penalty_query())

    assert sure(matches) == [10]
    assert {"file", "function", "line", "subject", "says_fix"} <= matches[0].signals.keys()


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("acme/sampler.py", "argmax()", "argmax(penalty_window)"),
        ("acme/merging.py", "filled(", "filled(penalty_window, "),
    ],
    ids=["same file", "other file"],
)
def test_the_same_words_away_from_the_crash_are_not(project, path, old, new):
    project.edit("Fix crash in apply_penalty when penalty_window is None (#10)", path, old, new)

    (match,) = project.fixes(project.penalty_query())

    assert 0.3 < match.confidence < 0.5


@pytest.mark.parametrize(
    "subject",
    [
        "Use slices for penalty_window in apply_penalty (#10)",
        "Fix the error message when penalty_window is None (#10)",
        "[ROCm] Fix the penalty when penalty_window is None (#10)",
    ],
    ids=["no repair", "chore", "other backend"],
)
def test_editing_the_crashing_line_for_another_reason_is_not(project, subject):
    project.fix_penalty(subject)

    (match,) = project.fixes(project.penalty_query())

    assert "line" in match.signals
    assert match.confidence < 0.5


@pytest.mark.parametrize(
    ("signals", "placed", "expected"),
    [
        ({"subject": 0.9, "title_covered": 0.3}, True, False),
        ({"subject": 0.9, "title_covered": 0.8}, True, True),
        ({"subject": 0.4, "near_line": 1}, True, True),
        ({"subject": 0.9, "title_covered": 0.8}, False, False),
        ({"subject": 0.8, "near_line": 1, "line": 1}, False, True),
    ],
)
def test_a_fix_in_the_crashing_function_needs_more_the_less_precise_it_is(signals, placed, expected):
    signals = {"file": 1, "function": 1, "says_fix": 1} | signals

    assert proves_fix(signals, generic=False, placed=placed, has_frames=True) == expected


def test_a_generic_failure_proves_nothing(project):
    project.fix_penalty()

    (match,) = project.fixes(project.penalty_query(generic=True))

    assert match.confidence < 0.5


def test_two_changes_as_good_as_each_other_silence_each_other(project):
    project.edit(
        "Fix penalty_window of None in apply_penalty (#10)", "acme/sampler.py", "return logits\n", "return logits + 0\n"
    )
    assert sure(project.fixes(project.penalty_query())) == [10]

    project.edit("Fix penalty_window of None in apply_penalty (#11)", "acme/sampler.py", "logits + 0", "logits + 1")
    project.edit(
        "Fix penalty_window of None in apply_penalty (#12)",
        "acme/sampler.py",
        "= options.penalty_window",
        "= options.penalty_window or 0",
    )
    project.edit(
        "Fix penalty_window of None in apply_penalty (#13)",
        "acme/sampler.py",
        "(logits, options)",
        "(logits, options, penalty_window)",
    )

    assert sure(project.fixes(project.penalty_query())) == []


@pytest.mark.parametrize(
    ("family", "subject", "expected"),
    [
        ("heron_vl", "Fix image patches for Heron-VL (#10)", [10]),
        ("otter", "Fix image patches for Heron-VL (#10)", []),
    ],
)
def test_a_shared_helpers_message_from_another_family(project, family, subject, expected):
    own, shared = "acme/models/heron_vl.py", "acme/merging.py"
    files = {
        own: project.git.read(own).replace("count_patches(images)", "count_patches(images, padded=True)"),
        shared: project.git.read(shared).replace("reserved slots", "image slots"),
    }
    project.git.commit(subject, files)

    matches = project.fixes(_patches_query(project, family))

    assert sure(matches) == expected
    assert ("other_setup" in matches[0].signals) == (not expected)


def test_a_fix_in_the_shared_helper_alone_serves_every_family(project):
    project.edit("Fix image patches that do not fit reserved slots (#10)", "acme/merging.py", "!= tokens", "> tokens")

    assert sure(project.fixes(_patches_query(project, "otter"))) == [10]


def test_changes_that_close_the_issue_are_all_sure(project):
    project.git.commit("Rework start-up (#10)\n\nFixes #7", {"acme/start.py": "ready = True\n"})
    project.git.commit("Rework shutdown (#11)", {"acme/stop.py": "ready = False\n"})
    project.git.commit("Rework pausing (#12)\n\nSee #7. Fixes other/project#7", {"acme/pause.py": "ready = None\n"})
    project.knowledge.threads.save([pull(11, body="Closes #7", merged=1)])

    assert sorted(sure(project.fixes(project.query("It hangs", number=7)))) == [10, 11]
    assert sure(project.fixes(project.query("It hangs", number=8))) == []


def test_a_description_that_quotes_the_error_counts(project):
    project.edit("Pad odd images (#10)", "acme/models/otter.py", "patches(images)", "patches(pad(images))")
    assert sure(project.fixes(_patches_query(project, "otter"))) == []

    body = "Otter failed with: Cannot fit 3 image patches into 4 reserved slots"
    project.knowledge.threads.save([pull(10, body=body, merged=1)])

    assert sure(project.fixes(_patches_query(project, "otter"))) == [10]


def _patches_query(project, family):
    places = (f"acme/models/{family}.py", "embed", "return merge"), ("acme/merging.py", "merge_images", "raise")
    body = project.crash("ValueError: Cannot fit 12 image patches into 16 reserved slots", *places)
    return project.query(f"Image patches do not fit with {family}", body)
