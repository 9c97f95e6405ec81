"""Every check, in the order shown. One that fails keeps none of the others from running."""

from collections.abc import Iterator

from bot.cli.doctor.app import check_app
from bot.cli.doctor.machine import check_folder, check_git, check_model, check_stored
from bot.cli.doctor.result import Result, sentence
from bot.settings.operator import OperatorSettings
from bot.workspace import Workspace
from index.search.embedder import Embedder
from signatures.errors import FixtrailError


def run_checks() -> Iterator[Result]:
    try:
        settings = OperatorSettings()
    except FixtrailError as error:
        yield Result("settings", "problem", sentence(error), "Correct that, and the other checks can run.")
        return
    yield check_git()
    yield check_folder(settings.home)
    yield from _check_database(settings)
    yield from check_app(settings)
    yield check_model(Embedder(settings.model))  # last, because loading it takes seconds


def _check_database(settings: OperatorSettings) -> Iterator[Result]:
    try:
        workspace = Workspace(settings)
    except FixtrailError as error:
        mend = "Check that FIXTRAIL_HOME can be written. Restore a damaged fixtrail.db from a backup."
        if settings.database_url:
            mend = "Check FIXTRAIL_DATABASE_URL, and that PostgreSQL is running and lets this user create tables."
        yield Result("database", "problem", sentence(error), mend)
        return
    with workspace:
        yield from check_stored(workspace)
