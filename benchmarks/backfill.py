"""Serves an export from the fake GitHub, kills `fixtrail sync` part-way, and checks that a second run ends whole.

python -m benchmarks.backfill EXPORT.jsonl.gz
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from bot.store.migrate import open_in_folder
from index.importing.decoding import text_pieces
from index.importing.scanner import Scanner
from index.store.repositories import RepositoryStore
from index.store.threads import ThreadStore
from index.threads.model import Thread
from index.threads.records import thread_from_json
from tests.support.fake_github import FakeGitHub
from tests.support.fake_github.exports import load_threads
from tests.support.fake_github.faults import Quota

NAME = "benchmark/tracker"
SYNC = [sys.executable, "-c", "from bot.cli.main import main; main()", "sync", NAME]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("export", help="issues and pull requests, as `fixtrail import` takes them")
    parser.add_argument("--kill-after", type=int, default=120, metavar="REQUESTS")
    arguments = parser.parse_args()
    with Path(arguments.export).open("rb") as raw:
        exported = [thread_from_json(record.value, NAME) for record in Scanner(text_pieces(raw), print)]
    with FakeGitHub() as github, tempfile.TemporaryDirectory() as home:
        load_threads(github.create_repository(NAME), exported)
        environment = {name: value for name, value in os.environ.items() if not name.startswith("FIXTRAIL_")}
        environment |= github.environment() | {"FIXTRAIL_HOME": home, "FIXTRAIL_MODEL": "none"}
        kill_part_way(github, environment, arguments.kill_after)
        print(f"killed after {len(github.requests)} requests, with {len(stored_threads(home)):,} threads stored")
        subprocess.run(SYNC, env=environment, check=True, stdout=subprocess.DEVNULL)
        stored = stored_threads(home)
        differing = [thread.number for thread in exported if stored.get(thread.number) != as_served(thread)]
        report(github, list(stored.values()))
    print(f"differing from the export: {len(differing)} of {len(exported):,}", *differing[:10])
    sys.exit(bool(differing))


def kill_part_way(github: FakeGitHub, environment: dict[str, str], requests: int) -> None:
    with subprocess.Popen(SYNC, env=environment) as process:
        while len(github.requests) < requests:
            if process.poll() is not None:
                sys.exit("the first run ended before it could be killed; lower --kill-after")
            time.sleep(0.005)
        process.kill()


def stored_threads(home: str) -> dict[int, Thread]:
    database = open_in_folder(Path(home))
    threads = ThreadStore(database, RepositoryStore(database).named(NAME))
    found = threads.get_many([*threads.numbers("issue"), *threads.numbers("pull")])
    database.close()
    return found


def as_served(thread: Thread) -> Thread:
    """GitHub always says when a comment was last changed; an export may leave that out."""
    comments = tuple(replace(each, updated_at=each.updated_at or each.created_at) for each in thread.comments)
    return replace(thread, comments=comments)


def report(github: FakeGitHub, threads: list[Thread]) -> None:
    issues = sum(thread.kind == "issue" for thread in threads)
    comments, events = sum(len(each.comments) for each in threads), sum(len(each.events) for each in threads)
    print(
        f"stored {issues:,} issues, {len(threads) - issues:,} pull requests, {comments:,} comments, {events:,} events"
    )
    graphql, git = len(github.requests_to(path="graphql")), len(github.requests_to(path=r"\.git/"))
    print(f"requests in both runs: {graphql} GraphQL, {len(github.requests) - graphql - git} REST, {git} git")
    print(f"GraphQL points: {github.faults.quota('graphql').used} of {Quota.limit:,} an hour")


if __name__ == "__main__":
    main()
