"""The condition that `guard` states is exactly the one under which the code raises."""

import re
from itertools import product

import pytest

from tests.support.acme import ask, crash, frame, project, register

BODIES = {
    "nested": "if a or b:\n  if c or not b:\n    raise NotImplementedError",
    "early return": "if a:\n  if b:\n    return 1\n  raise NotImplementedError",
    "last of a chain": "if a:\n  pass\nelif b and c:\n  return 1\nelse:\n  raise NotImplementedError()",
    "return before": "if a and b:\n  return 1\nif c:\n  raise NotImplementedError",
}
UNSTATABLE = {
    "match": "if a:\n  match b:\n    case True:\n      return 1\n    case _:\n      raise NotImplementedError",
    "nested return": "if a:\n  if b:\n    return 1\n  print(c)\nif c:\n  raise NotImplementedError",
    "handler": "if a:\n  try:\n    b()\n  except TypeError:\n    raise NotImplementedError",
}


def diagnosed(workspace, tmp_path, body):
    code = "def run(a, b, c):\n" + "".join(f"  {line}\n" for line in body.split("\n"))
    history = project(tmp_path / "acme", {"acme/run.py": code})
    traceback = crash("NotImplementedError", frame(history, "acme/run.py", "raise", "run"))
    return code, ask(register(workspace, history), traceback)


@pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)
def test_the_stated_condition_holds_for_just_the_inputs_that_raise(workspace, tmp_path, body):
    code, found = diagnosed(workspace, tmp_path, body)
    condition, defined = re.search(r"when `(.+?)`", found.comment)[1], {}
    exec(code.replace("raise NotImplementedError", "return 'raised' #"), defined)
    for a, b, c in product([True, False], repeat=3):
        assert eval(condition, {"a": a, "b": b, "c": c}) == (defined["run"](a, b, c) == "raised")


@pytest.mark.parametrize("body", UNSTATABLE.values(), ids=UNSTATABLE)
def test_half_a_condition_is_not_stated(workspace, tmp_path, body):
    assert diagnosed(workspace, tmp_path, body)[1].comment is None
