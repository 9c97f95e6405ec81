"""Whether a build has a fix, by git history."""

import pytest

from bot.render.evidence import in_english, told
from index.code.facts import Build, Fix, FixStatus
from tests.support.git_repository import moment

ENGINE = "acme/engine.py"
BROKEN = "def load(path):\n    check(path)\n    size = count(path) - 1\n    return read(path, size)\n"
FIXED = BROKEN.replace(" - 1", "")
GUARDED = BROKEN.replace("    check(path)\n", "    check(path)\n    require_file(path)\n")
FIX = Fix(pulls=(12,))


@pytest.fixture(autouse=True)
def first_release(repository):
    repository.commit("Start", {"acme/__init__.py": "", ENGINE: BROKEN}, date="2024-01-01")
    repository.tag("v1.0.0")
    repository.branch("release")


def check(codebase, version, fix=FIX, when=None):
    return codebase.contains(fix, codebase.build_of(version, when), when)


def answers(codebase, versions, fix=FIX):
    return " ".join(check(codebase, version, fix).answer for version in versions.split())


def test_a_release_has_what_was_merged_before_it(repository, codebase):
    fix = repository.commit("Count right (#12)", {ENGINE: FIXED})
    repository.tag("v1.1.0")

    assert answers(codebase, f"1.0.0 v1.1.0 1.1 1.1.0+cu118 {fix[:7]}") == "lacks contains contains contains contains"
    assert codebase.status(FIX) == FixStatus(merged=True, commit=fix, first_release="1.1.0")
    assert in_english(check(codebase, "1.0.0").evidence) == [
        f"1.0.0 has neither #12 (`{fix[:9]}`) nor a backport of it."
    ]
    assert "回移植" in told(check(codebase, "1.0.0").evidence[0]).text("zh")


def test_a_later_release_from_an_older_branch_lacks_it(repository, codebase):
    repository.commit("Count right (#12)", {ENGINE: FIXED})
    repository.commit("Follow-up to #12", {ENGINE: BROKEN + "\nLIMIT = 3\n"}, branch="release")
    repository.tag("v1.0.1", "release")
    assert answers(codebase, "1.0.1") == "lacks"


@pytest.mark.parametrize(
    ("message", "text", "answer", "words"),
    [
        (
            "Mend\n\n(cherry picked from commit {fix})",
            BROKEN.replace("count(path) - 1", "old(path)"),
            "contains",
            "pick",
        ),
        ("Count right (#12) (#15)", BROKEN.replace("count(path) - 1", "old(path)"), "contains", "backport"),
        ("Round 1\n\n* Count right (#12)", BROKEN.replace("count(path) - 1", "old(path)"), "contains", "backport"),
        ("Patch for 1.0.1", FIXED + "\nLIMIT = 3\n", "contains", "lines"),
        ("Patch for 1.0.1", BROKEN.replace("count(path) - 1", "old(path)"), "unknown", "another form"),
        ("Count right (#12)", BROKEN + "\nLIMIT = 3\n", "lacks", "neither"),
    ],
)
def test_backports(repository, codebase, message, text, answer, words):
    fix = repository.commit("Count right (#12)", {ENGINE: FIXED, "tests/test_engine.py": "assert load\n"})
    repository.commit(message.format(fix=fix), {ENGINE: text}, branch="release")
    repository.tag("v1.0.1", "release")

    found = check(codebase, "1.0.1")
    assert found.answer == answer
    assert words in in_english(found.evidence)[0]


def test_the_old_line_in_another_function_does_not_hide_a_backport(repository, codebase):
    padding = "".join(f"SETTING_{number} = 0\n" for number in range(5))
    legacy = "def old(path):\n    size = count(path) - 1\n"
    repository.commit("Keep the old way too", {ENGINE: f"{BROKEN}{padding}{legacy}"}, branch="release")
    repository.branch("main", at="release")
    repository.commit("Drop the old way", {ENGINE: BROKEN + padding})
    fix = repository.commit("Count right (#12)", {ENGINE: FIXED + padding})
    repository.cherry_pick(fix, branch="release", message="Patch")
    repository.tag("v1.0.1", "release")

    assert answers(codebase, "1.0.1") == "contains"


def test_a_backport_to_a_file_that_has_moved_since(repository, codebase):
    repository.commit("Use a src layout", {ENGINE: None, f"src/{ENGINE}": BROKEN})
    repository.commit("Count right (#12)", {f"src/{ENGINE}": FIXED})
    repository.commit("Patch", {ENGINE: FIXED}, branch="release")
    repository.tag("v1.0.1", "release")
    assert answers(codebase, "1.0.0 1.0.1") == "lacks contains"


@pytest.mark.parametrize("text", [FIXED, GUARDED])
@pytest.mark.parametrize("message", [None, "Go back"])
def test_a_revert_takes_it_away_until_it_lands_again(repository, codebase, text, message):
    fix = repository.commit("Count right (#12)", {ENGINE: text})
    repository.revert(fix, message=message)
    repository.tag("v1.1.0")
    assert codebase.status(FIX) == FixStatus(merged=False, commit=fix, reverted=True)

    repository.cherry_pick(fix, message="Try again (#20)")
    repository.tag("v1.2.0")
    codebase.refresh()

    assert answers(codebase, "1.1.0 1.2.0") == "lacks contains"
    assert codebase.status(FIX) == FixStatus(merged=True, commit=fix, first_release="1.2.0")


@pytest.mark.parametrize(
    ("files", "answer"),
    [
        ({ENGINE: GUARDED.replace("require_file(path)", "require(path, kind='file')")}, "contains"),
        ({ENGINE: BROKEN, "acme/checks.py": "def check(path):\n    require_file(path)\n"}, "contains"),
        ({ENGINE: None, "acme/loader.py": "class Loader: ...\n"}, "contains"),
        ({ENGINE: BROKEN, "acme/checks.py": "def check(path):\n    path.stat()\n"}, "unknown"),
    ],
)
def test_lines_that_were_rewritten_or_moved_later(repository, codebase, files, answer):
    repository.commit("Require a file (#12)", {ENGINE: GUARDED})
    repository.commit("Refactor", files)
    repository.tag("v1.1.0")
    assert answers(codebase, "1.1.0") == answer


def test_a_merge_commit_and_a_release_branch_that_merges_it(repository, codebase):
    repository.branch("topic")
    work = repository.commit("Count right", {ENGINE: FIXED}, branch="topic")
    repository.merge("topic", "Merge pull request #12 from contributor/topic")
    repository.merge("main", "Catch up", branch="release")
    repository.tag("v1.0.1", "release")

    for fix in (FIX, Fix(commits=(work[:8],))):
        assert answers(codebase, "1.0.0 1.0.1", fix) == "lacks contains"


def test_a_rebase_merge_is_found_by_its_merge_commit_or_its_ref(repository, codebase):
    repository.branch("topic")
    head = repository.commit("Count right", {ENGINE: FIXED}, branch="topic", date="2024-01-05")
    repository.commit("Meanwhile", {"README.md": "Acme"})
    landed = repository.cherry_pick(head, authored="2024-01-05")
    repository.tag("v1.1.0")

    assert answers(codebase, "1.1.0") == "unknown"
    assert answers(codebase, "1.0.0 1.1.0", Fix(pulls=(12,), merge_commits=((12, landed),))) == "lacks contains"
    repository.git("update-ref", "refs/pull/12/head", head)
    assert codebase.status(FIX).commit == landed


def test_a_fix_in_two_parts_needs_both(repository, codebase):
    repository.commit("Count right (#12)", {ENGINE: FIXED})
    repository.tag("v1.1.0")
    repository.commit("And here (#13)", {"acme/cache.py": "SIZE = 1\n"})
    repository.tag("v1.2.0")

    assert answers(codebase, "1.1.0 1.2.0", Fix(pulls=(12, 13))) == "lacks contains"
    assert answers(codebase, "1.0.0", Fix(pulls=(12, 99))) == "unknown"


def test_development_builds(repository, codebase):
    before = repository.commit("Open 1.1", {"acme/__init__.py": '__version__ = "1.1.0.dev0"\n'})
    after = repository.commit("Count right (#12)", {ENGINE: FIXED})
    repository.commit("Open 1.2", {"acme/__init__.py": '__version__ = "1.2.0.dev0"\n'})
    repository.commit("Work", {"README.md": "Acme"})

    assert answers(codebase, f"1.1.0.dev0+{before[:7]} 0.1.dev9+g{after[:9]}.precompiled") == "lacks contains"
    assert answers(codebase, "1.1.0.dev0 1.2.0.dev0") == "unknown contains"


def test_what_is_not_known_is_never_said_to_lack_it(repository, codebase):
    repository.commit("Count right (#12)", {ENGINE: FIXED})

    assert answers(codebase, "0.9.0 1.0.0+abcdef1 abcdef1 1.0.0.dev0 --all") == " ".join(["unknown"] * 5)
    assert codebase.contains(FIX, Build()).answer == "unknown"
    assert "#99" in in_english(check(codebase, "1.0.0", Fix(pulls=(99,))).evidence)[0]
    assert answers(codebase, "1.0.0", Fix(commits=("abcdef1",))) == "unknown"


def test_a_shallow_clone_cannot_show_a_lack_until_it_is_deepened(repository, open_codebase, tmp_path):
    repository.commit("Work", {"README.md": "Acme"})
    repository.tag("v1.0.1")
    repository.commit("Count right (#12)", {ENGINE: FIXED})
    repository.tag("v1.1.0")
    repository.git("clone", "--quiet", "--depth=2", repository.path.as_uri(), tmp_path / "shallow")
    codebase = open_codebase(tmp_path / "shallow")

    assert answers(codebase, "1.0.1 1.1.0") == "unknown contains"
    assert "shallow" in in_english(check(codebase, "1.0.1").evidence)[0]

    repository.git("-C", tmp_path / "shallow", "fetch", "--quiet", "--unshallow", "--tags")
    codebase.refresh()
    assert answers(codebase, "1.0.0 1.0.1") == "lacks lacks"


def test_a_moment_hides_what_came_later(repository, codebase):
    fix = repository.commit("Count right (#12)", {ENGINE: FIXED}, date="2024-02-01")
    repository.tag("v1.1.0", date="2024-03-01")

    assert codebase.status(FIX, moment("2024-01-15")) == FixStatus(merged=False)
    assert codebase.status(FIX, moment("2024-02-15")) == FixStatus(merged=True, commit=fix, is_unreleased=True)
    assert codebase.status(FIX, moment("2024-03-15")).first_release == "1.1.0"
    assert check(codebase, fix, when=moment("2024-01-15")).answer == "unknown"


def test_recommends_a_downgrade_only_while_nothing_later_has_it(repository, codebase):
    repository.commit("Work", {"README.md": "Acme"})
    repository.tag("v1.1.0")
    fix = repository.commit("Count right (#12)", {ENGINE: FIXED}, date="2024-02-01")
    repository.cherry_pick(fix, branch="release")
    repository.tag("v1.0.1", "release")
    repository.tag("v1.2.0rc1", date="2024-03-01")
    repository.tag("v1.2.0", date="2024-04-01")

    def advice(day):
        found = check(codebase, "1.1.0", when=moment(day))
        return found.first_release, found.recommended

    assert advice("2024-02-15") == ("1.0.1", "1.0.1")
    assert advice("2024-03-15") == ("1.0.1", "1.2.0rc1")
    assert advice("2024-04-15") == ("1.0.1", "1.2.0")


def test_build_numbers_are_releases_too(repository, codebase):
    repository.tag("b999")
    repository.commit("Count right (#12)", {ENGINE: FIXED})
    repository.tag("b1000")
    assert (check(codebase, "b999").answer, check(codebase, "b999").recommended) == ("lacks", "b1000")


def test_a_release_from_before_the_bug_is_not_said_to_lack_the_fix(repository, codebase):
    repository.commit("Count from one", {ENGINE: FIXED})
    repository.tag("v1.1.0")
    repository.commit("Count from zero again (#12)", {ENGINE: BROKEN})
    repository.tag("v1.2.0")

    assert answers(codebase, "1.0.0 1.1.0 1.2.0") == "unknown lacks contains"
    assert codebase.status(FIX).first_release == "1.2.0"


def test_a_release_with_a_history_of_its_own_is_judged_by_its_lines(repository, codebase):
    repository.commit("Count right (#12)", {ENGINE: FIXED})
    for version, text in (("1.0.1", BROKEN), ("1.0.2", FIXED)):
        repository.tag(f"v{version}", repository.commit("Snapshot", {ENGINE: text}, branch=f"snapshot-{version}"))
    assert answers(codebase, "1.0.1 1.0.2") == "lacks contains"


def test_an_adapted_backport_that_arrives_by_a_merge(repository, codebase):
    fix = repository.commit("Require a file (#12)", {ENGINE: GUARDED})
    repository.branch("topic", at="release")
    adapted = GUARDED.replace("require_file", "old_require")
    repository.commit(f"Mend\n\n(cherry picked from commit {fix})", {ENGINE: adapted}, branch="topic")
    repository.merge("topic", "Merge pull request #20 from contributor/topic", branch="release")
    repository.tag("v1.0.1", "release")
    assert answers(codebase, "1.0.1") == "contains"


@pytest.mark.parametrize("is_reverted_first", [True, False])
def test_a_fix_that_was_replaced_before_its_release_is_not_waiting_for_one(repository, codebase, is_reverted_first):
    fix = repository.commit("Require a file (#12)", {ENGINE: GUARDED})
    if is_reverted_first:
        repository.revert(fix)
        repository.commit("Check the path (#15)", {ENGINE: GUARDED.replace("require_file", "require")})
    else:
        repository.commit("Check elsewhere", {ENGINE: BROKEN, "acme/checks.py": "def check(path):\n    path.stat()\n"})
    repository.tag("v1.1.0")

    assert answers(codebase, "1.1.0") == "unknown"
    assert ("was reverted" in in_english(check(codebase, "1.1.0").evidence)[0]) == is_reverted_first
    assert codebase.status(FIX) == FixStatus(merged=False, commit=fix, reverted=True)


@pytest.mark.parametrize("stays", [{"CHANGELOG.md": "- Count right\n"}, {"acme/cache.py": "SIZE = count()\n"}])
def test_a_fix_is_undone_though_another_of_its_files_stays(repository, codebase, stays):
    repository.commit("Count right (#12)", {ENGINE: FIXED, **stays})
    repository.commit("Tidy up", {ENGINE: BROKEN})
    repository.tag("v1.1.0")
    assert answers(codebase, "1.1.0") == "lacks"


def test_a_merge_that_keeps_the_other_side_drops_the_fix(repository, codebase):
    neighbour_edited = BROKEN.replace("check(path)", "check(path, strict=True)")
    repository.commit("Be strict", {ENGINE: neighbour_edited}, branch="release")
    repository.commit("Require a file (#12)", {ENGINE: GUARDED})
    repository.commit("Merge main", {ENGINE: neighbour_edited}, branch="release", merge="main")
    repository.tag("v1.0.1", "release")
    assert answers(codebase, "1.0.1") == "lacks"


def test_a_cherry_pick_of_half_the_fix_lacks_it(repository, codebase):
    repository.commit("Add a cache", {"acme/cache.py": "SIZE = count() - 1\n"})
    repository.branch("release")
    fix = repository.commit("Count right (#12)", {ENGINE: FIXED, "acme/cache.py": "SIZE = count()\n"})
    repository.commit(f"Count right (#12)\n\n(cherry picked from commit {fix})", {ENGINE: FIXED}, branch="release")
    repository.tag("v1.0.1", "release")

    found = check(codebase, "1.0.1")
    assert found.answer == "lacks"
    assert "only a part" in in_english(found.evidence)[0]


def test_a_fix_that_only_indents_is_seen(repository, codebase):
    broken = "def load(path):\n    if path:\n        check(path)\n    read(path)\n"
    repository.commit("Read", {ENGINE: broken})
    repository.commit("Skip (#12)", {ENGINE: broken.replace("    read", "        read"), "CHANGELOG.md": "- Skip\n"})
    repository.tag("v1.1.0")
    repository.commit("Tidy up", {ENGINE: broken})
    repository.tag("v1.2.0")
    assert answers(codebase, "1.1.0 1.2.0") == "contains lacks"


def test_the_old_line_may_turn_up_elsewhere_and_the_file_be_renamed(repository, codebase):
    repository.commit("Count right (#12)", {ENGINE: FIXED})
    moved = FIXED.replace("check(path)", "check(path, 1)") + "\n\ndef last(path):\n    size = count(path) - 1\n"
    repository.commit('Revert "Follow up on #12"', {ENGINE: None, "acme/loading.py": moved})
    repository.tag("v1.1.0")
    assert answers(codebase, "1.1.0") == "contains"


def test_a_backport_that_mends_the_guarded_line_itself_is_not_said_to_lack_the_guard(repository, codebase):
    repository.commit("Require a file (#12)", {ENGINE: GUARDED})
    repository.commit("Patch", {ENGINE: BROKEN.replace("count(path)", "count(path, missing=0)")}, branch="release")
    repository.tag("v1.0.1", "release")
    assert answers(codebase, "1.0.1") == "unknown"


def test_with_no_tags_a_merged_fix_is_not_called_unreleased(repository, codebase):
    repository.git("tag", "--delete", "v1.0.0")
    fix = repository.commit("Count right (#12)", {ENGINE: FIXED})
    assert codebase.status(FIX) == FixStatus(merged=True, commit=fix, is_unreleased=False)


def test_a_late_patch_of_a_numbered_line_leaves_calendar_releases_standing(repository, codebase):
    repository.commit("Work", {"README.md": "Acme"})
    repository.tag("2024.1.0")
    repository.commit("Count right (#12)", {ENGINE: FIXED})
    repository.tag("2024.2.0")
    repository.tag("v1.0.1", repository.commit("Security patch", {"README.md": "Safe"}, branch="release"))

    assert answers(codebase, "1.0.1 2024.1.0 2024.2.0") == "lacks lacks contains"
    assert codebase.status(FIX).first_release == "2024.2.0"


@pytest.mark.parametrize(
    ("router_tags", "declared", "releases"),
    [(["router-v0.2.0"], "", ["0.2.0"]), ([], "", ["1.1.0"]), ([], 'version = "0.2.0"', [])],
)
def test_plain_tags_belong_to_another_package_only_if_they_are_released_together(
    repository, open_codebase, router_tags, declared, releases
):
    router = {"router/pyproject.toml": f'[project]\nname = "router"\n{declared}', "router/router/__init__.py": ""}
    repository.commit("Add a router", {"pyproject.toml": '[project]\nname = "acme"\n', **router})
    for tag in ["v1.1.0", *router_tags]:
        repository.tag(tag)

    assert [release.version for release in open_codebase(repository, package="router").releases()] == releases
    assert [release.version for release in open_codebase(repository).releases()] == ["1.0.0", "1.1.0"]


def test_an_exact_copy_counts_though_its_function_was_traced_to_a_look_alike(repository, codebase):
    plain = "class {}(Base):\n    def __init__(self, config):\n        super().__init__(config)\n{}"
    guard = "        self.limit = config.limit or 8\n"
    repository.commit("Add a reader", {"acme/reader.py": plain.format("Reader", "")})
    repository.branch("release")
    repository.commit("Replace it", {"acme/reader.py": None, "acme/writer.py": plain.format("Writer", "")})
    repository.commit("Give it a limit (#12)", {"acme/writer.py": plain.format("Writer", guard)})
    repository.commit("Add a writer", {"acme/writer.py": plain.format("Writer", "")}, branch="release")
    repository.tag("v1.0.1", "release")
    repository.commit("Patch", {"acme/writer.py": plain.format("Writer", guard)}, branch="release")
    repository.tag("v1.0.2", "release")
    assert answers(codebase, "1.0.1 1.0.2") == "lacks contains"


def test_a_squashed_backport_is_not_doubted_for_a_look_alike_that_it_also_adds(repository, codebase):
    patcher = "class {}(Patcher):\n    def enter(self):\n{}        super().enter()\n{}\n\n"
    hack = (
        "        if self.is_new:\n            self.old = self.model.mask\n            self.model.mask = bind({}_mask)\n"
    )
    cure, later = "        patch_mask(self.model)\n", "        self.count += 1\n"
    repository.commit("Add Otter", {"acme/patchers.py": patcher.format("Otter", "", hack.format("otter"))})
    repository.tag("v1.0.1")
    repository.branch("release")
    repository.commit("Count", {"acme/patchers.py": patcher.format("Otter", "", hack.format("otter") + later)})
    repository.commit("Patch the mask first (#12)", {"acme/patchers.py": patcher.format("Otter", cure, later)})
    both = patcher.format("Otter", cure, "") + patcher.format("Heron", "", hack.format("heron"))
    repository.commit("Patch", {"acme/patchers.py": both}, branch="release")
    repository.tag("v1.0.2", "release")
    assert answers(codebase, "1.0.1 1.0.2") == "lacks contains"
