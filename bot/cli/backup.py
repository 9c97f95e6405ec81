"""`backup` and `restore`: the database as one file."""

import shutil
import sys
import tempfile
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.output import JsonFlag, console, messages, print_json
from bot.cli.workspace import open_workspace
from signatures.errors import FixtrailError

if TYPE_CHECKING:
    import sqlalchemy as sa

    from bot.store.backup import Contents


def backup(
    destination: Annotated[
        str, typer.Argument(metavar="FILE|DIR", help="A new file, a folder for a dated one, or - for standard output.")
    ],
    as_json: JsonFlag = False,
) -> None:
    """Copy the database to one file. Safe while the server runs."""
    from bot.settings.operator import OperatorSettings
    from bot.store.backup import write_backup
    from index.store.engines import parse_url, url_in_folder

    # No workspace: opening one would migrate the database, and a backup is wanted most just before that.
    settings = OperatorSettings()
    url = parse_url(settings.database_url.get_secret_value()) if settings.database_url else url_in_folder(settings.home)
    if destination == "-":
        if as_json or sys.stdout.isatty():
            raise FixtrailError("with -, standard output is the backup itself: redirect it, and leave out --json")
        messages.print(f"Backed up {_in_words(_to_stdout(url, settings.home))}.")
    else:
        file = Path(destination).expanduser()
        if file.is_dir() or destination.endswith("/"):
            file /= f"fixtrail-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.db"
        contents = write_backup(url, file)
        if as_json:
            print_json({"file": str(file), **contents._asdict()})
        else:
            size = file.stat().st_size / 10**6
            console.print(f"Backed up {_in_words(contents)} to {file} ({size:,.1f} MB).", soft_wrap=True)
    if (key := settings.private_key_file) and key.parent.parent == settings.home:
        messages.print(f"The App's secrets are not in it: keep a copy of {key.parent} too.", soft_wrap=True)


def restore(
    file: Annotated[str, typer.Argument(metavar="FILE", help="What `backup` wrote; - is standard input.")],
    as_json: JsonFlag = False,
) -> None:
    """Fill a new database, SQLite or PostgreSQL, from a backup of either. Stop the server first."""
    from bot.store.backup import restore_backup
    from index.store.engines import describe

    try:
        opened = nullcontext(sys.stdin.buffer) if file == "-" else Path(file).expanduser().open("rb")
    except OSError as error:
        raise FixtrailError(f"cannot read {file}: {error.strerror}") from None
    with opened as stream, open_workspace() as workspace:
        contents = restore_backup(stream, workspace.database, _roomy_folder(workspace.settings.home))
    if as_json:
        print_json({"file": file, **contents._asdict()})
    else:
        console.print(f"Restored {_in_words(contents)} to {describe(workspace.database.url)}.", soft_wrap=True)


def _to_stdout(url: "sa.URL", home: Path) -> "Contents":
    from bot.store.backup import write_backup

    try:
        with tempfile.TemporaryDirectory(dir=_roomy_folder(home), prefix=".fixtrail-") as folder:
            file = Path(folder, "backup.db")
            contents = write_backup(url, file)
            with file.open("rb") as written:
                shutil.copyfileobj(written, sys.stdout.buffer)
            sys.stdout.buffer.flush()
    except OSError as error:
        raise FixtrailError(f"cannot write the backup: {error.strerror}") from None
    return contents


def _roomy_folder(home: Path) -> Path:
    """In a container, the temporary folder is memory."""
    return home if home.is_dir() else Path(tempfile.gettempdir())


def _in_words(contents: "Contents") -> str:
    threads = f"{contents.threads:,} thread{'' if contents.threads == 1 else 's'}"
    return f"{threads} of {contents.repositories:,} repositor{'y' if contents.repositories == 1 else 'ies'}"
