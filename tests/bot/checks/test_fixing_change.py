"""What a change did to the crashing line is proof, and a move or a rewording is not."""

import pytest

from bot.diagnosis.card.facts import card_of
from bot.diagnosis.card.text import write_card
from tests.support.acme import ask, claim, crash, frame, project, register
from tests.support.threads import day, pull

TYPES = "import torch\n\n\ndef widen(data):\n    return data.to(torch.{})\n"
JOIN = "def join(parts, limit):\n    {}\n    return parts\n"
NO_TYPE = "AttributeError: module 'torch' has no attribute 'uint16'"


@pytest.mark.parametrize("has_frames", [True, False])
def test_removing_the_missing_name_is_proof_whatever_the_subject(workspace, tmp_path, has_frames):
    change = "Tidy up (#8)", {"acme/types.py": TYPES.format("int32")}
    history = project(tmp_path / "acme", {"acme/types.py": TYPES.format("uint16")}, change, "v1.0.1")
    traceback = crash(NO_TYPE, frame(history, "acme/types.py", "uint16", "widen"))
    found = ask(register(workspace, history), traceback if has_frames else f"acme==1.0.0\n\n```\n{NO_TYPE}\n```")
    assert (found.verdict, claim(found)["check"], found.fix.pulls) == ("upgrade", "fixing-change", (8,))
    assert "#8 removes `uint16` from [the " in found.comment


CHECK = "assert len(parts) < 8, 'the block_size holds fewer parts'"
REFUSED = "AssertionError: the block_size holds fewer parts"
STACKING = "parts = stack(parts)"
UNEVEN = "RuntimeError: stack expects each entry of block_table to be of equal size"


def after_change(workspace, tmp_path, before, error, subject, files, *, threads=(), on=3):
    files = {"acme/join.py": JOIN.format(files)} if isinstance(files, str) else files
    history = project(tmp_path / "acme", {"acme/join.py": JOIN.format(before)}, (subject, files))
    body = crash(error, frame(history, "acme/join.py", before.rpartition("\n")[2].strip(), "join"))
    return ask(register(workspace, history, threads), body, "Parts of unequal size break batched joining", on=on)


@pytest.mark.parametrize(
    ("after", "did"),
    [
        ("pass", "removes"),
        (CHECK.replace("8", "64"), "loosens"),
        (CHECK.replace("8", "8 or not limit"), "loosens"),
        (CHECK.replace("8", "4"), None),
        (CHECK.replace("holds", "has room for"), None),
        (f"count = len(parts)\n    {CHECK.replace('len(parts)', 'count')}", None),
        ("if len(parts) >= 8:\n        raise ValueError('too many')", None),
        ("check(parts)\n\n\ndef check(parts):\n    " + CHECK, None),
        ({"acme/join.py": JOIN.format("check(parts)"), "acme/checks.py": JOIN.format(CHECK)}, None),
    ],
    ids=["removed", "raised", "excepted", "lowered", "reworded", "hoisted", "retyped", "extracted", "moved"],
)
def test_a_check_is_fixed_only_by_letting_more_through(workspace, tmp_path, after, did):
    found = after_change(workspace, tmp_path, CHECK, REFUSED, "Join more (#8)", after)
    assert found.verdict == ("unreleased" if did else "none")
    assert not did or f'#8 ("Join more") {did} [the check that failed]' in found.comment


@pytest.mark.parametrize(
    ("after", "did"),
    [
        ("from acme.tensors import stack\n" + JOIN.format(STACKING), "defines `stack`"),
        (JOIN.format("parts = list(parts)"), "removes `stack`"),
        (JOIN.format(STACKING) + "def other():\n    from acme.tensors import stack\n", None),
    ],
)
def test_an_undefined_name_is_fixed_by_binding_or_dropping_it(workspace, tmp_path, after, did):
    error = "NameError: name 'stack' is not defined"
    found = after_change(workspace, tmp_path, STACKING, error, "Tidy up (#8)", {"acme/join.py": after})
    assert f"#8 {did}" in found.comment if did else found.fix is None


def test_to_stop_reporting_a_failure_is_no_fix(workspace, tmp_path):
    before = "if send(parts) != 0:\n        raise RuntimeError('the kv_transfer of parts failed')"
    error = "RuntimeError: the kv_transfer of parts failed"
    assert after_change(workspace, tmp_path, before, error, "Fix sending parts (#8)", "send(parts)").verdict == "none"


@pytest.mark.parametrize(
    ("subject", "is_fix"),
    [
        ("Fix parts of unequal size (#8)", True),
        ("Fix the port number (#8)", False),
        ("Speed up parts (#8)", False),
        ('Revert "Fix unequal parts" (#8)', False),
        ("[ROCm] Fix parts of unequal size (#8)", False),
    ],
)
def test_a_line_rewritten_for_another_reason_is_a_lead(workspace, tmp_path, subject, is_fix):
    found = after_change(workspace, tmp_path, STACKING, UNEVEN, subject, "parts = stack(pad(parts))")
    assert found.verdict == ("unreleased" if is_fix else "none")
    assert ("**Lead, not posted:** #8" in write_card(card_of(found))) != is_fix


@pytest.mark.parametrize(("path", "verdict"), [("acme/join.py", "unreleased"), ("acme/other.py", "none")])
def test_a_pull_request_that_quotes_the_error_must_change_what_failed(workspace, tmp_path, path, verdict):
    files = {path: JOIN.format(f"parts = pad(parts)\n    {STACKING}")}
    threads = [pull(8, body=f"It stopped with:\n```\n{UNEVEN}\n```", merged=1)]
    assert after_change(workspace, tmp_path, STACKING, UNEVEN, "Pad (#8)", files, threads=threads).verdict == verdict


@pytest.mark.parametrize(
    ("subject", "verdict"),
    [("Fix batched joining of parts of unequal size (#8)", "unreleased"), ("Fix the size of parts (#8)", "none")],
)
def test_elsewhere_in_the_function_a_fix_must_restate_the_report(workspace, tmp_path, subject, verdict):
    after = f"parts = pad(parts)\n    {STACKING}"
    assert after_change(workspace, tmp_path, STACKING, UNEVEN, subject, after).verdict == verdict


def test_a_message_alone_dates_the_build_and_finds_the_fix(workspace, tmp_path):
    history = project(tmp_path / "acme", {"acme/join.py": JOIN.format(CHECK)})
    history.commit("Join more (#8)", {"acme/join.py": JOIN.format("pass")}, date=day(100))
    history.tag("v1.1.0")
    found = ask(register(workspace, history), f"```\n{REFUSED}\n```", on=101)
    assert (found.build.releases, found.verdict, found.fix.first_release) == (("1.0.0",), "upgrade", "1.1.0")
    assert (card_of(found).crash.path, card_of(found).crash.line) == ("acme/join.py", 2)


def test_a_crash_in_a_dependency_is_traced_to_its_fix(workspace, tmp_path):
    change = "Tidy up (#8)", {"widen/types.py": TYPES.format("int32")}
    library = project(tmp_path / "widen", {"widen/types.py": TYPES.format("uint16")}, change, "v1.0.1", name="widen")
    history = project(tmp_path / "acme", {"acme/run.py": "import widen\n"}, needs=["widen"])
    frames = frame(history, "acme/run.py", "import"), frame(library, "widen/types.py", "uint16", "widen")
    acme = register(workspace, history, dependencies={"widen": str(library.path)})
    found = ask(acme, crash(NO_TYPE, *frames, stated="acme==1.0.0\nwiden==1.0.0"))
    assert (found.verdict, claim(found)["package"], claim(found)["release"]) == ("upgrade", "widen", "1.0.1")
    assert "The crash is in widen" in found.comment
    assert "#8" not in found.comment
