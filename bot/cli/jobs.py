"""The `jobs` command: what is waiting, what was set aside, and trying it again."""

from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.output import JsonFlag, console, messages, print_json
from bot.cli.workspace import open_workspace
from signatures.errors import FixtrailError

if TYPE_CHECKING:
    from bot.jobs.job import Job
    from bot.server.queue.jobs import JobQueue

SHOWN = 200


def jobs(
    retry: Annotated[list[int] | None, typer.Option(metavar="ID", help="Try this job again. Repeatable.")] = None,
    retry_all: Annotated[bool, typer.Option("--retry-all", help="Try every job that was set aside again.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show the server's unfinished jobs, and retry those that were set aside."""
    from bot.server.queue.jobs import UNFINISHED, JobQueue

    with open_workspace() as workspace:
        store = JobQueue(workspace.database)
        if retry or retry_all:
            _retry(store, retry)
            return
        names = {each.github_id: each.name for each in workspace.repositories.all() if each.github_id}
        for job in [*store.in_state("set-aside"), *store.in_state(*UNFINISHED, limit=None if as_json else SHOWN)]:
            repository = names.get(job.github_repository or 0)
            if as_json:
                print_json(_record(job, repository))
            else:
                console.print(_line(job, repository), soft_wrap=True)
        counts = store.counts()
    unfinished, set_aside = sum(counts.get(state, 0) for state in UNFINISHED), counts.get("set-aside", 0)
    advice = " Mend the cause, then run `fixtrail jobs --retry-all`." if set_aside else ""
    messages.print(f"{unfinished} to do, {set_aside} set aside.{advice}", soft_wrap=True)


def _retry(store: "JobQueue", wanted: list[int] | None) -> None:
    set_aside = [job.id for job in store.in_state("set-aside")]
    if unknown := [job_id for job_id in wanted or () if job_id not in set_aside]:
        raise FixtrailError(f"job {unknown[0]} is not among those set aside; `fixtrail jobs` lists them")
    messages.print(f"{store.retry(wanted or set_aside)} job(s) will be tried again by the server.")


def _record(job: "Job", repository: str | None) -> dict[str, object]:
    about = {"id": job.id, "task": job.task, "repository": repository, "number": job.number or None}
    return about | {"state": job.state, "attempts": job.attempts, "due_at": job.due_at.isoformat(), "error": job.error}


def _line(job: "Job", repository: str | None) -> str:
    target = f"{repository or ''}#{job.number}" if job.number else repository or ""
    when = f"until {job.due_at:%Y-%m-%d %H:%M} UTC" if job.state == "waiting" and job.error else ""
    what = " ".join(filter(None, [job.task, job.argument, target, when]))
    return f"{job.id:>6}  {job.state:<9}  {what}" + (f"\n{'':19}{job.error}" if job.error else "")
