"""The triage card: its facts, and that it is text which pings nobody."""

import json
import re
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from bot.checks.question import Question
from bot.cli.main import app
from bot.diagnosis.card.facts import card_of
from bot.diagnosis.card.leads import reason_for
from bot.diagnosis.card.text import write_card
from bot.diagnosis.diagnose import diagnose
from bot.settings.repository import RepositorySettings
from index.ranking.people import path_matches, recent_authors
from index.search.match import Match
from index.threads.model import Actor
from index.threads.rule_files import read_rule_file
from signatures import parse_report
from tests.support import acme
from tests.support.threads import day, issue

LOADER = """\
class Loader:
    def load(
        self, config
    ):
        return config['{}']

    def save(self):
        {}
"""
OWNERS = "* @everyone\n/acme/io/ @acme/io-team someone@example.org @io-owner  # not @commented\n"
PATH = "acme/io/loader.py"


@pytest.fixture
def history(tmp_path):
    made = acme.project(tmp_path / "acme", {PATH: LOADER.format("shard_map", "pass"), ".github/CODEOWNERS": OWNERS})
    made.commit(
        "Rename the key (#5)", {PATH: LOADER.format("shard_map'] or config['x", "pass")}, date=day(2), author="First"
    )
    made.tag("v1.1.0", date=day(3))
    made.commit(
        "Save (#6)", {PATH: LOADER.format("shard_map'] or config['x", "return 1")}, date=day(4), author="Second"
    )
    made.commit("Bump", {PATH: made.read(PATH) + "\n"}, date=day(5), author="renovate[bot]")
    made.commit("Write docs (#7)", {"README.md": "Acme"}, date=day(6), author="Writer")
    return made


@pytest.fixture
def report(history):
    return acme.crash("KeyError: 'shard_map'", acme.frame(history, PATH, "return config", "load"))


def test_a_card_places_the_crash_and_names_who_knows_it(workspace, history, report):
    earlier = [issue(n, "@everyone <img src=x>", report, on=n, author=Actor(f"user-{n % 2}")) for n in (1, 2, 3)]
    card = card_of(acme.ask(acme.register(workspace, history, earlier), report))
    facts = card.to_json()
    assert facts["crash"]["url"] == f"https://github.com/example/acme/blob/{history.sha('v1.0.0')}/{PATH}#L5"
    assert (facts["build"]["days_old"], facts["build"]["later_releases"]) == (29, 1)
    assert {key: facts["last_change"][key] for key in ("pull", "author", "after_build")} == {
        "pull": 5,
        "author": "First",
        "after_build": True,
    }
    assert (facts["error"], facts["area"], facts["people"]) == ("KeyError: 'shard_map'", "acme/io", 3)
    assert facts["owners"] == ["@acme/io-team", "@io-owner"]
    assert "renovate[bot]" not in facts["authors"] and "First" in facts["authors"]
    assert "same error in the same function" in [lead["reason"] for lead in facts["leads"]]
    for language in ("en", "zh"):
        text = write_card(card, language=language)
        assert "io-owner" in text and not any(each in text for each in ("@io", "@acme", "@everyone", "<img"))


def test_a_card_as_of_a_moment_knows_no_later_change(workspace, history, report):
    card = card_of(acme.ask(acme.register(workspace, history), report, on=1))
    assert (card.change.is_after_build, card.age.later_releases, card.authors) == (False, 0, ["maintainer"])


def test_a_report_without_an_error_or_code_still_has_a_card(workspace):
    text = write_card(card_of(acme.ask(acme.register(workspace, None), "It is slow.")))
    assert text == "- **Build:** I can't tell which version of acme this is."


def test_the_command_line_shows_the_card_and_tells_of_an_unread_log(workspace, history, report, github, monkeypatch):
    monkeypatch.setenv("FIXTRAIL_GITHUB_API_URL", github.url)
    attached = replace(issue(1, "No start", on=1), body=f"[run.log]({github.attach('run.log', report)})")
    acme.register(workspace, history, [attached])
    offline = CliRunner().invoke(app, ["diagnose", "example/acme", "1", "--json"])
    assert json.loads(offline.stdout)["card"]["error"] is None and "--attachments" in offline.stderr
    assert github.requests == []
    online = CliRunner().invoke(app, ["diagnose", "example/acme", "1", "--explain", "--attachments"])
    assert "That function has changed since their build" in online.stdout and online.stderr == ""


def written(workspace, history, report, *threads):
    return write_card(card_of(acme.ask(acme.register(workspace, history, list(threads)), report)))


def test_a_late_gpu_error_has_no_crash_site(workspace, history):
    error = "RuntimeError: CUDA error: an illegal memory access was encountered"
    text = written(workspace, history, acme.crash(error, acme.frame(history, PATH, "return config", "load")))
    assert "**Crash:** not known" in text and "Who knows" not in text and "That function" not in text


@pytest.mark.parametrize(("module", "is_named"), [("transformers", True), ("torch", False), ("requests", False)])
def test_an_error_from_another_project_names_it_unless_that_is_only_the_messenger(workspace, history, module, is_named):
    inner = f'  File "/usr/lib/python3.11/site-packages/{module}/shapes.py", line 9, in measure\n    len(x)'
    own = acme.frame(history, PATH, "return config", "load")
    text = written(workspace, history, acme.crash("TypeError: no length", f"{own.rstrip()}\n{inner}\n"))
    assert ("another project" in text, "huggingface/transformers/issues" in text) == (is_named, is_named)


def test_the_error_that_a_handler_raised_instead_is_shown(workspace, history, report):
    again = acme.crash("ValueError: no shards; call prepare first", acme.frame(history, PATH, "return config", "load"))
    first = report.replace(acme.SCRIPT, "")
    chained = f"{first}\n\nThe above exception was the direct cause of the following exception:\n\n{again}"
    assert "then raised:** `ValueError: no shards; call prepare first`" in written(workspace, history, chained)


def test_a_form_gives_the_set_up_and_only_an_identifier_leads_to_code(workspace, history):
    history.commit("Add a backend", {"src/vulkan/device.cpp": "int pick_queue_family;"}, date=day(7), author="Shader")
    form = "### Backends\n\nVulkan\n\n### Hardware\n\nRX 7900\n\n### Models\n\n_No response_\n\nIt is slow."
    knowledge = acme.register(workspace, history)
    assert card_of(diagnose(knowledge, Question("Slow Vulkan device", form), RepositorySettings())).area is None
    card = card_of(diagnose(knowledge, Question("Slow in pick_queue_family", form), RepositorySettings())).to_json()
    assert card["setup"] == {"hardware": "RX 7900", "backend": "Vulkan"}
    assert (card["area"], card["authors"]) == ("src/vulkan/device.cpp", ["Shader"])


def test_a_sample_error_from_the_issue_template_is_not_the_reports(workspace, history):
    sample = "Paste your error, such as:\n```\nValueError: the adapter rank_pattern is ragged\n```"
    history.commit("Add a template", {".github/ISSUE_TEMPLATE/bug.md": sample}, date=day(7))
    text = written(workspace, history, f"It is slow.\n{sample}", issue(1, "Other", sample))
    assert "Error" not in text and "Leads" not in text


def test_a_remote_notebooks_links_do_not_hide_its_frames():
    link = "(https://vscode-remote+wsl.vscode-cdn.net/a.py:3)"
    frames = "".join(f"File /x/{name}.py:3, in {name}()\n----> [3]{link} go()\n\n" for name in ("outer", "inner"))
    failure = parse_report(f"ValueError     Traceback (most recent call last)\n{frames}ValueError: no").failure
    assert [frame.function for frame in failure.frames] == ["outer", "inner"]


def test_a_build_that_still_fails_is_not_called_the_first_bad_one(workspace, history):
    assert "Regression" not in written(workspace, history, f"It is still failing as of {history.sha('main~2')}.")


def test_every_kind_of_gpu_is_named_and_a_relayed_error_has_no_site(workspace, history):
    own = acme.frame(history, PATH, "return config", "load")
    relayed = acme.crash("RuntimeError: Engine process failed to start", own, words="GPU 0: RTX 5090\nGPU 1: RTX 3090")
    text = written(workspace, history, relayed)
    assert "`RTX 5090, RTX 3090`" in text and "loader.py" not in text and "Who knows" not in text


def test_shared_wording_alone_is_no_lead(workspace, history):
    assert "Leads" not in written(workspace, history, "The loader is slow.", issue(1, "Docs", "The loader is fine."))


def test_one_person_has_one_name_and_whoever_touches_everything_comes_second(workspace, history):
    for number, author in enumerate(["Ada Park", "park ada", "Busy", "Busy"]):
        history.commit("Tune", {"acme/tuning.py": f"X = {number}"}, date=day(7), author=author)
    for number in range(8):
        history.commit("Tidy", {f"acme/part{number}.py": "X = 1"}, date=day(7), author="Busy")
    stored = acme.register(workspace, history).codebase.history
    assert recent_authors(stored, {"acme/tuning.py": 1}, day(8)) == ["Ada Park", "Busy"]


@pytest.mark.parametrize("name", ["setup", "failure"])
def test_each_rule_matches_its_example(name):
    rules = read_rule_file("bot.diagnosis.card", name)
    for table in rules.values() if name == "setup" else [rules["reported_late"]]:
        assert all(re.search(rule, example.lower() if name == "setup" else example) for example, rule in table.items())


@pytest.mark.parametrize(
    ("pattern", "path", "matches"),
    [
        ("*.py", "a/b/c.py", True),
        ("docs/*", "docs/a.md", True),
        ("docs/*", "docs/deep/a.md", False),
        ("io/", "acme/io/a.py", True),
        ("/io/", "acme/io/a.py", False),
        ("acme/io", "acme/io/deep/a.py", True),
        ("**/io/*", "a/b/io/c.py", True),
        ("!", "a.py", False),
    ],
)
def test_paths_match_as_in_codeowners(pattern, path, matches):
    assert path_matches(pattern, path) == matches


def test_the_commit_under_a_rev_parse_is_the_build(workspace, history):
    text = written(workspace, history, f"### Git commit\n\n$ git rev-parse HEAD\n{history.sha('main~2')}\n")
    assert f"acme {history.sha('main~2')[:9]}, " in text


def asked(workspace, history, title, body="It is slow."):
    return card_of(acme.ask(acme.register(workspace, history), body, title=title))


@pytest.mark.parametrize(
    ("title", "body", "area"),
    [
        ("loader.py reads twice", "", PATH),
        ("shard_tool ignores its options", "", "shard_tool.py"),
        ("Slow start", "I think `/srv/checkout/acme/io/loader.py` reads it twice.", PATH),
        ("Slow start", "I ran python acme/io/loader.py and waited.", None),
        ("Slow with orca-small", "", None),
        ("Wrong in common.py", "", None),
    ],
)
def test_a_file_that_a_report_names_is_its_area(workspace, history, title, body, area):
    files = ["shard_tool.py", "examples/orca-small.py", "acme/common.py", "acme/io/common.py"]
    history.commit("Add tools", dict.fromkeys(files, "X = 1\n"), date=day(7))
    assert asked(workspace, history, title, body).to_json()["area"] == area


def test_a_class_in_the_title_leads_to_its_definition_and_its_last_change(workspace, history):
    evictor = "class LRUEvictor:\n    size = 1\n\n\nLIMIT = {}\n"
    files = {"acme/evict.py": evictor.format(1), "acme/pool.py": "from acme.evict import LRUEvictor\n"}
    history.commit("Evict (#8)", files, date=day(7))
    history.commit("Raise the limit (#9)", {"acme/evict.py": evictor.format(2)}, date=day(8))
    card = asked(workspace, history, "LRUEvictor drops live blocks", "acme==1.1.0")
    assert "**`LRUEvictor` is defined at:** [acme/evict.py:1]" in write_card(card)
    assert (card.change.commit.pull, card.change.is_after_build) == (8, True)


@pytest.mark.parametrize(("text", "line"), [('size = config["size"]', 2), ("size = my_own()", None)])
def test_a_crash_in_a_script_of_the_checkout_is_placed_by_its_text(workspace, history, text, line):
    history.commit("Convert", {"convert.py": 'def main(config):\n    size = config["size"]\n'}, date=day(7))
    frame = f'  File "C:\\tools\\acme\\convert.py", line 2, in main\n    {text}\n'
    crash = asked(workspace, history, "No conversion", acme.crash("KeyError: 'size'", frame, stated="")).crash
    assert (crash and crash.line) == line


def test_a_message_is_found_in_a_program_among_the_examples_and_by_its_function(workspace, history):
    copy = 'void {}() {{\n    log("%s: the batch is too large to process\\n", __func__);\n}}\n'
    history.commit("Serve", {"examples/server/server.cpp": copy.format("embed") + copy.format("rerank")}, date=day(7))
    crash = asked(workspace, history, "No answer", "```\nerror: rerank: the batch is too large to process\n```").crash
    assert (crash.path, crash.line, crash.function) == ("examples/server/server.cpp", 5, "rerank")


def test_an_exception_from_a_worker_is_not_placed_where_it_was_raised_again(workspace, history):
    history.commit("Relay", {"acme/rpc.py": "def call(result):\n    raise result\n"}, date=day(7))
    history.tag("v1.2.0", date=day(8))
    relay = acme.frame(history, "acme/rpc.py", "raise", "call", at="v1.2.0")
    text = written(workspace, history, acme.crash("ValueError: too many values", relay, stated="acme==1.2.0"))
    assert "only raised again at [acme/rpc.py:2]" in text and "Who knows" not in text


def test_an_error_that_the_program_outlived_is_no_crash(workspace, history):
    message = "load_backend: failed to find the driver"
    history.commit("Probe", {"src/probe.c": f'void load_backend() {{ log("{message}"); }}'}, date=day(7))
    text = written(workspace, history, f"$ acme --version\n{message}\nversion: 41 (unknown)")
    assert "the program went on" in text and "probe.c" not in text and "Who knows" not in text


def test_a_title_that_names_another_release_than_the_environment_is_pointed_out(workspace, history):
    assert "The title names 1.1.0 instead" in write_card(asked(workspace, history, "Slow in v1.1.0", "acme==1.0.0"))
    assert "Which build" not in write_card(asked(workspace, history, "Slow in v1.0.0", "acme==1.0.0"))


def test_the_set_up_takes_no_word_of_a_quoted_error_or_a_file_format(workspace, history):
    error = "```\nValueError: expected an index, but got: cuda\n```"
    assert asked(workspace, history, "GGUF: expected an index, but got: cuda", error).setup.stated() == {}


@pytest.mark.parametrize(("other", "is_lead"), [("Orca distill forgets stop words", True), ("Orca distill", False)])
def test_a_models_name_alone_makes_no_lead(other, is_lead):
    match = Match("pull", 5, other, 0.3, {"says_fix": 1})
    assert bool(reason_for(match, "Orca distill ignores stop words", "acme org/Orca-Distill-7B")) == is_lead


def test_a_pull_request_that_the_report_cites_is_placed_against_the_build(workspace, history):
    body = "acme==1.1.0\n\nSince PR #5. See https://github.com/example/acme/pull/6, PR #99 and other/repo#7."
    card = asked(workspace, history, "Slow", body)
    assert [(each["pull"], each["after_build"]) for each in card.to_json()["cited_changes"]] == [(5, False), (6, True)]
    assert f"Save ({day(4):%F}; their build lacks it)" in write_card(card)


def test_a_traceback_that_stops_short_of_its_error_has_no_crash_site(workspace, history):
    text = written(workspace, history, acme.crash("", acme.frame(history, PATH, "return config", "load")))
    assert "loader.py" not in text and "Who knows" not in text


@pytest.mark.parametrize(("answer", "shown"), [("Vulkan", "Vulkan, ROCm"), ("HIP", "HIP")])
def test_a_backend_in_the_title_stands_beside_another_in_the_form(workspace, history, answer, shown):
    assert asked(workspace, history, "Slow on ROCm", f"### Backends\n\n{answer}").setup.backend == shown


def test_the_error_of_a_handlers_second_attempt_is_shown(workspace, history):
    def attempt(line, error):
        calls = f'  File "/srv/convert.py", line {line}, in vocabulary\n    read()\n'
        return f'Traceback (most recent call last):\n{calls}  File "/srv/read.py", line {line}, in read\n{error}\n'

    link = "\nDuring handling of the above exception, another exception occurred:\n\n"
    log = f"```\n{attempt(4, 'FileNotFoundError: no tokens.model')}{link}{attempt(7, 'TypeError: not a pair list')}```"
    assert "then raised:** `TypeError: not a pair list`" in written(workspace, history, log)


def test_a_range_in_the_title_outweighs_a_word_near_its_older_end(workspace, history):
    text = write_card(asked(workspace, history, "Slower 1.0.0 -> 1.1.0", "acme==1.0.0\n\nA leak of 8% over 1.0.0."))
    assert "it worked in 1.0.0 and fails in 1.1.0" in text and "acme 1.1.0" in text
