"""What a change did to the crashing line is proof, and a move or a rewording is not."""

import pytest

from tests.support.acme import ask, claim, crash, frame, project, register

TYPES = "import torch\n\n\ndef widen(data):\n    return data.to(torch.{})\n"
STACK = "def join(parts):\n    {}\n    return parts\n"
NO_TYPE = "AttributeError: module 'torch' has no attribute 'uint16'"


@pytest.mark.parametrize("has_frames", [True, False])
def test_removing_the_missing_name_is_proof_whatever_the_subject(workspace, tmp_path, has_frames):
    change = "Tidy up (#8)", {"acme/types.py": TYPES.format("int32")}
    history = project(tmp_path / "acme", {"acme/types.py": TYPES.format("uint16")}, change, "v1.0.1")
    traceback = crash(NO_TYPE, frame(history, "acme/types.py", "uint16", "widen"))
    found = ask(register(workspace, history), traceback if has_frames else f"acme==1.0.0\n\n```\n{NO_TYPE}\n```")
    assert (found.verdict, claim(found)["check"], found.fix.pulls) == ("upgrade", "fixing-change", (8,))
    assert "#8 removes `uint16` from [the " in found.comment


@pytest.mark.parametrize(
    ("subject", "after", "verdict"),
    [
        ("Fix parts of unequal size (#8)", "parts = pad(parts)", "unreleased"),
        ("Speed things up (#8)", "parts = pad(parts)", "none"),
        ('Revert "Fix joining" (#8)', "parts = pad(parts)", "none"),
        ("Fix a message (#8)", "assert same_size(parts), 'parts differ in their block_size!'", "none"),
    ],
)
def test_a_rewritten_line_is_a_fix_only_if_it_looks_like_one(workspace, tmp_path, subject, after, verdict):
    before = {"acme/join.py": STACK.format("assert same_size(parts), 'parts differ in their block_size'")}
    history = project(tmp_path / "acme", before, (subject, {"acme/join.py": STACK.format(after)}))
    body = crash("AssertionError: parts differ in their block_size", frame(history, "acme/join.py", "assert", "join"))
    assert ask(register(workspace, history), body, on=3).verdict == verdict
