"""A worker whose jobs only note when they start and end. The first try at a `fatal` job kills it."""

import os
import sys
import time
from datetime import timedelta
from pathlib import Path

from bot.server.queue.attempts import Attempts
from bot.server.queue.jobs import JobQueue
from bot.server.queue.worker import Worker
from bot.settings.operator import OperatorSettings
from bot.store.migrate import open_database


def note(what, job):
    with Path(sys.argv[1]).open("a") as notes:
        notes.write(f"{what} {os.getpid()} {job.number} {job.task}\n")


def run(job):
    note("start", job)
    if job.task == "fatal" and job.attempts == 1:
        os._exit(1)
    time.sleep(0.05)
    note("end", job)


if __name__ == "__main__":
    settings = OperatorSettings()
    database = open_database(settings.database_url.get_secret_value())
    worker = Worker(
        database, settings, JobQueue(database), Attempts(run, 1).make, {"rare": timedelta(days=3650)}, lambda: None
    )
    print("working", flush=True)
    sys.stdin.read()
    worker.stop()
