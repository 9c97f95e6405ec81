from dataclasses import replace

import pytest

from bot.settings.operator import OperatorSettings
from bot.workspace import Workspace
from index.search.confidence import WEAK_CEILING
from index.search.match import Query
from signatures import parse_report
from tests.support import sample_project
from tests.support.sample_project import ISSUE, PACKAGE, register, report, resolved_thread
from tests.support.threads import BYSTANDER, day, issue, pull, said

SURE = 0.85


def find(knowledge, body, title="", moment=None, **query):
    return knowledge.search.find(Query(parse_report(body, title, PACKAGE), **query), moment)


def numbers(found):
    return [match.number for match in found.issues]


def failure(error, *functions, module="worker"):
    frames = "".join(
        f'  File "/lib/site-packages/tinyserve/{module}.py", line 9, in {name}\n    step()\n' for name in functions
    )
    return f"```\nTraceback (most recent call last):\n{frames}{error}\n```"


def test_the_same_failure_matches_across_machines_and_wording(workspace_on_each_database):
    knowledge = register(workspace_on_each_database, None)
    elsewhere = sample_project.traceback(root="C:\\Python312\\Lib\\site-packages")
    best = find(knowledge, f"服务启动失败\n{elsewhere}").issues[0]
    assert best.number == ISSUE
    assert best.confidence > SURE
    assert "same_stack" in best.signals


def test_the_same_message_from_another_stack_is_not_sure(workspace):
    knowledge = register(workspace, None)
    best = find(knowledge, failure(sample_project.ERROR, "serve", "export", "write_header")).issues[0]
    assert best.confidence <= WEAK_CEILING


@pytest.mark.parametrize(("kind", "is_one_cause"), [("ImportError", True), ("ValueError", False)])
def test_a_library_that_cannot_be_imported_fails_alike_from_any_caller(workspace, kind, is_one_cause):
    library = '  File "/lib/site-packages/frames/optional.py", line 3, in need\n    load()\n'
    error = f"{library}{kind}: Missing optional dependency 'fast_tables'"
    knowledge = register(workspace, None, [issue(1, "Saving fails", failure(error, "run", "save"))])
    best = find(knowledge, failure(error, "run", "evaluate")).issues[0]
    assert (best.confidence > WEAK_CEILING) == is_one_cause


def test_identical_prose_alone_is_never_sure(workspace):
    words = "Streaming replies stop after the first token when beam search is on."
    knowledge = register(workspace, None, [issue(1, "Streaming stops", words)])
    best = find(knowledge, words, "Streaming stops").issues[0]
    assert (best.number, best.confidence <= WEAK_CEILING) == (1, True)


def test_a_wrapper_never_matches_on_its_own(workspace):
    wrapper = failure("RuntimeError: Engine core initialization failed. See root cause above.", "start", "wait")
    knowledge = register(workspace, None, [issue(1, "Crash", wrapper)])
    assert find(knowledge, wrapper, "Crash").issues[0].confidence <= WEAK_CEILING


def test_running_out_of_memory_proves_nothing(workspace):
    body = failure("torch.OutOfMemoryError: CUDA out of memory.", "run", "forward")
    found = find(register(workspace, None, [issue(1, "Crash", body)]), body, "Crash")
    assert found.generic
    assert found.issues[0].confidence <= WEAK_CEILING


def test_an_error_that_is_raised_from_many_places_is_learned_to_be_generic(workspace):
    error = "RuntimeError: kernel_launch gave a bad status"
    threads = [issue(n, "Crash", failure(error, "run", f"layer_{name}"), on=n) for n, name in enumerate("abc", 1)]
    knowledge = register(workspace, None, threads)
    assert not find(knowledge, threads[0].body, moment=day(1.5)).generic
    assert find(knowledge, threads[0].body).generic


def test_tracebacks_in_comments_and_pull_requests_are_found(workspace):
    comment = said(BYSTANDER, report(), 1)
    knowledge = register(workspace, None, [issue(1, "A question", "How?", comment), pull(2, body=report())])
    found = find(knowledge, report())
    assert (found.issues[0].number, found.issues[0].comment_id) == (1, comment.id)
    assert [match.number for match in found.pulls] == [2]


def test_identifiers_stay_whole_and_chinese_is_split(workspace):
    threads = [
        issue(1, "Unclear option", "Which max len does a model take?"),
        issue(2, "Ignored option", "Setting max_model_len does nothing."),
        issue(3, "量化之后推理速度变慢", "多卡部署"),
    ]
    knowledge = register(workspace, None, threads)
    assert numbers(find(knowledge, "max_model_len"))[0] == 2
    assert numbers(find(knowledge, "为什么推理速度很慢")) == [3]


def test_template_text_is_learned_and_left_out(workspace):
    template = "Please search the existing issues before you open one.\n"
    threads = [issue(n, f"Report {n}", f"{template}Topic number {n}", on=n) for n in range(1, 9)]
    knowledge = register(workspace, None, threads)
    assert "existing issues" in find(knowledge, f"{template}Beam search hangs", moment=day(2)).summary
    assert find(knowledge, f"{template}Beam search hangs").summary == "Beam search hangs"


def test_later_threads_change_nothing_about_an_earlier_moment(workspace):
    knowledge = register(workspace, None, [resolved_thread(), issue(9, "The engine is slow", on=6)])
    before = find(knowledge, report(), "Engine fails", day(8)).issues
    knowledge.threads.save([issue(n, "Engine fails", report(), on=n) for n in range(10, 40)])
    knowledge.update_index()
    assert find(knowledge, report(), "Engine fails", day(8)).issues == before


def test_edited_and_deleted_text_leaves_every_processs_index(workspace):
    knowledge = register(workspace, None, [resolved_thread(), issue(9, "Again", report(), on=6)])
    with Workspace(OperatorSettings()) as other_process:
        other = other_process.knowledge(knowledge.repository)
        assert sorted(numbers(find(other, sample_project.ERROR))) == [ISSUE, 9]
        knowledge.threads.save([replace(issue(9, "Never mind", on=6), updated_at=day(7))])
        knowledge.update_index()
        assert numbers(find(other, sample_project.ERROR)) == [ISSUE]
        knowledge.threads.delete(ISSUE)
        assert numbers(find(other, sample_project.ERROR)) == []


def test_one_repository_never_sees_anothers_threads(workspace):
    register(workspace, None)
    other = workspace.knowledge(workspace.repositories.add("example/other"))
    assert numbers(find(other, report())) == []


@pytest.mark.parametrize("pattern", ["rope_theta", "keyerror*theta*"])
def test_a_repository_can_name_its_own_generic_errors(workspace, pattern):
    assert find(register(workspace, None), report(), generic_errors=[pattern]).generic
