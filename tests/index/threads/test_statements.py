import pytest

from index.code.facts import Fix
from index.threads.references import issues_closed_by
from index.threads.statements import read_statement

NAME = "example/tinyserve"


def read(text):
    return read_statement(text, NAME, "tinyserve")


@pytest.mark.parametrize(
    "text",
    [
        "Fixed in #12.",
        "fxied in #12",
        "This was reslved by #12, thanks for the report.",
        "#12 fixes it.",
        "Should be fixed by https://github.com/example/tinyserve/pull/12/files",
        "Fixed by:\nhttps://github.com/example/tinyserve/pull/12",
        "Addressed in [this PR](https://github.com/Example/TinyServe/pull/12).",
        "It was caused by #9 and is fixed in #12.",
        "Here is a fix: example/tinyserve#12",
        "已在 #12 中修复。",
        "#12 修复了这个问题",
    ],
)
def test_a_named_fix_is_read(text):
    assert read(text).fixes == [Fix(pulls=(12,))]


@pytest.mark.parametrize(
    "text",
    [
        "This was caused by #12.",
        "Not fixed by #12.",
        "#12 doesn't fix it for me.",
        "> Fixed in #12\n\nWhen?",
        "```\nfixed in #12\n```",
        "Fixed in other/project#12.",
        "Fixed in https://github.com/other/project/pull/12",
        "It is fixed in frame #12",
        "Is this fixed by #12?",
        "A similar problem was fixed in #12.",
        "#12 没有修复这个问题",
        "这是 #12 导致的",
        "The fix is not in 1.4.0.",
        "The fix didn't make it into 1.4.0",
        "This lookup was added in #12, I'll take a look.",
        "The fix in #12 broke this.",
        "It is a side effect of the fix in #12.",
        "I tried the fix in #12, same error.",
        "I applied the fix in #12 but it didn't solve things.",
        "#12 fixed a different bug.",
        "I doubt #12 fixes this.",
        "#12 修复了另一个问题",
        "It will be fixed in 1.2.0.",
        "This is fixed in torch 2.4.1.",
    ],
)
def test_what_only_looks_like_a_fix_is_not_one(text):
    assert [fix for fix in read(text).fixes if not fix.repository] == []


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("Fixed by #12, #13 and #15.", Fix(pulls=(12, 13, 15))),
        ("Fixed in commit 3fa9c01d.", Fix(commits=("3fa9c01d",))),
        ("This is fixed in v1.2.0.", Fix(version="1.2.0")),
        ("Fixed in tinyserve 1.2.0.post1", Fix(version="1.2.0.post1")),
        ("It's resolved in the 20240611 nightly build.", Fix(version="20240611")),
        ("1.2.0 版本已经修复", Fix(version="1.2.0")),
    ],
)
def test_a_fix_can_be_several_pulls_a_commit_a_release_or_a_nightly(text, fix):
    assert read(text).fixes == [fix]


@pytest.mark.parametrize(
    ("text", "original"),
    [
        ("Duplicate of #5", 5),
        ("dupliacte of #5", 5),
        ("Closing in favour of #5.", 5),
        ("和 #5 重复", 5),
        ("This is not a duplicate of #5.", None),
        ("Duplicate of #5?", None),
        ("This is tracked in #5.", 5),
        ("Windows support is tracked in #5.", None),
        ("It is no longer a duplicate of #5.", None),
        ("/fixtrail duplicate #5", None),
    ],
)
def test_duplicates(text, original):
    assert read(text).duplicate_of == original


@pytest.mark.parametrize(
    ("description", "closed"),
    [
        ("Fixes #7", [7]),
        ("closes: #7, #9", [7, 9]),
        ("Resolves https://github.com/example/tinyserve/issues/7", [7]),
        ("<!-- Fixes #7 -->\nTidy up", []),
        ("This does not fix #7", []),
        ("Partially fixes #7", []),
        ("Fixes other/project#7", []),
        ("See #7", []),
    ],
)
def test_closing_keywords(description, closed):
    assert issues_closed_by(description, NAME) == closed


@pytest.mark.parametrize(
    ("text", "flag", "is_said"),
    [
        ("Thanks, upgrading fixed it!", "confirms", True),
        ("The error no longer occurs.", "confirms", True),
        ("It stopped working after the upgrade.", "confirms", False),
        ("This worked before.", "confirms", False),
        ("Confirmed, I can reproduce this.", "confirms", False),
        ("我已经配置好了环境", "confirms", False),
        ("We need more information, so I am closing it.", "advises", False),
        ("A workaround would be appreciated.", "workaround", False),
    ],
)
def test_flags(text, flag, is_said):
    assert (flag in read(text).flags) == is_said


@pytest.mark.parametrize(
    "text", ["Is this the same issue with other/lib#4?", "Not an upstream bug: other/lib#4 is unrelated."]
)
def test_a_question_or_a_denial_does_not_send_a_report_upstream(text):
    assert read(text).upstream is None


def test_a_flood_of_references_is_cut_short():
    flood = "Fixed by:\n" + "\n".join(f"#{number}" for number in range(1, 60))
    assert len(read(flood).fixes[0].pulls) == 12
