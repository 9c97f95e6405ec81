"""What a report says of each of the project's versions."""

import pytest

from signatures.regression import read_trials

SHA, OTHER = "1a2b3c4d5e", "9f8e7d6c5b"


@pytest.mark.parametrize(
    ("text", "works", "fails"),
    [
        ("It worked in acme 1.2.0, and fails in acme 1.3.0.", "1.2.0", "1.3.0"),
        ("The model loads fine with v1.2.0 but not with v1.3.0", "1.2.0", "1.3.0"),
        ("With 1.2.0, everything is ok. 1.3.0 doesn't work.", "1.2.0", "1.3.0"),
        ("acme-1.3.0 is 30% slower than acme-1.2.0", "1.2.0", "1.3.0"),
        ("Rolling back to `acme==1.2.0` helps.", "1.2.0", ""),
        ("The crash does not happen on image example/acme:v1.2.0-cu124.", "1.2.0", ""),
        ("Garbage output since b4409 (last working build 4406)", "b4406", "b4409"),
        (f"### First Bad Commit\n\nhttps://github.com/example/acme/commit/{SHA}", "", SHA),
        (f"```\ngit bisect good {OTHER}\n{SHA} is the first bad commit\n```", OTHER, SHA),
        ("| Version | Result |\n|---|---|\n| 1.2.0 | ✅ |\n| 1.3.0 | crashes |", "1.2.0", "1.3.0"),
        ("acme1.2.0版本是正常的，1.3.0 报错", "1.2.0", "1.3.0"),
        ("It fails on 1.3.0. I went back to 1.2.0 and get the same error.", "", "1.3.0 1.2.0"),
        ("It works with transformers 4.40.0, and fails with transformers 4.41.0.", "", ""),
        ("It works on CUDA 11.8 and with Llama-3.1, but not on another GPU.", "", ""),
        ("Pinning acme==1.2.0 solves the problem.", "1.2.0", ""),
        ("I went back to 1.2.0. That did not help.", "", "1.2.0"),
        ("I tried downgrading to 1.2.0, but it crashes too.", "", "1.2.0"),
        ("降级到 1.2.0 也报错，1.1.0 上无此问题", "1.1.0", "1.2.0"),
        ("在 1.2.0 上可以稳定复现", "", "1.2.0"),
        ("I can reproduce it on every release from 1.2.0 to 1.3.0.", "", "1.2.0 1.3.0"),
        (f"Reverting {SHA} makes it work again.", "", SHA),
        ("### First Bad Commit\n\nb4406 works, b4409 doesn't", "b4406", "b4409"),
        ("### First Bad Commit\n\n4409", "", "b4409"),
        ("Working versions:\n- 1.1.0\n- 1.2.0\n\nBroken versions:\n- 1.3.0", "1.1.0 1.2.0", "1.3.0"),
        ("| acme | torch | Result |\n|-|-|-|\n| 1.2.0 | 2.0.0 | OK |\n| 1.3.0 | 2.1.0 | crash |", "1.2.0", "1.3.0"),
        ("| | 1.2.0 | 1.3.0 |\n|-|-|-|\n| fp8 | OK | crash |", "1.2.0", "1.3.0"),
        ("Should I downgrade to 1.2.0? I can't go back to 1.1.0. 请问 1.0.0 可以用吗", "", ""),
        ("It works with temperature 1.0 and fails with 1.5 GB free. Qwen 2.5 is fine.", "", ""),
        ("The flag is there since 1.2.0.", "", ""),
        ("> It works for me on 1.2.0", "", ""),
        ("It ran fine till v1.2.0", "1.2.0", ""),
        ("It ran fine until the 1.3.0 update", "", "1.3.0"),
        ("A lower utilization helps, and 0.8 may be okay.", "", ""),
        ("Would this work with 1.2.0?", "", ""),
        ("```\nacme 1.2.0 passed\n```", "", ""),
    ],
)
def test_each_version_gets_its_outcome(text, works, fails):
    trials = read_trials("A bug", text, "acme")
    said = {
        outcome: " ".join(each.label for each in trials if each.outcome == outcome) for outcome in ("works", "fails")
    }
    assert said == {"works": works, "fails": fails}


@pytest.mark.parametrize(
    ("caption", "trials"),
    [
        ("This version is OK", [("b5569", "works")]),
        ("Broken build:", [("b5569", "fails")]),
        ("Loading works:", []),
        ("### Name and Version", []),
    ],
)
def test_a_pasted_version_takes_the_caption_above_its_block(caption, trials):
    text = f"{caption}\n```\n$ quill --version\nversion: 5569 (e57bb87c)\n```"
    assert [(each.label, each.outcome) for each in read_trials("No start", text, "quill")] == trials
