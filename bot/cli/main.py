"""The list of commands. Each imports its heavy dependencies only when it runs."""

import errno
import gc
import io
import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from bot.cli import (
    backlog,
    backup,
    bisect,
    code,
    diagnose,
    digest,
    explain,
    init,
    jobs,
    mcp,
    parse,
    record,
    replay,
    repository,
    serve,
    settings,
    stale,
    sync,
)
from bot.cli.doctor.command import doctor
from index.extras import missing_extra
from signatures.errors import FixtrailError

_ALLOCATIONS_PER_COLLECTION = 100_000

app = typer.Typer(
    help="Follow a bug report to its fix, and check whether the reporter's build has it.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # Typer's Rich help prints `<bool>` beside every flag.
    pretty_exceptions_enable=False,
)
app.command("explain")(explain.explain)
app.command("parse")(parse.parse)
app.command("which-version")(code.which_version)
app.command("contains")(code.contains)
app.command("bisect")(bisect.bisect)
app.command("init")(init.init)
app.command("add")(repository.add)
app.command("import")(repository.import_threads)
app.command("sync")(sync.sync)
app.command("diagnose")(diagnose.diagnose)
app.command("replay")(replay.replay)
app.command("record")(record.record)
app.command("doctor")(doctor)
app.command("serve")(serve.serve)
app.command("jobs")(jobs.jobs)
app.command("backup")(backup.backup)
app.command("restore")(backup.restore)
app.command("settings")(settings.settings)
app.command("stale")(stale.stale)
app.command("backlog")(backlog.backlog)
app.command("digest")(digest.digest)
app.command("mcp")(mcp.mcp)


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        print(f"fixtrail {version('fixtrail')}")
        raise typer.Exit


_VERSION = typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")


@app.callback()
def _options(_: Annotated[bool, _VERSION] = False) -> None:
    """Options that come before a command."""


def main() -> None:
    # Reports hold any character, and a narrow terminal encoding must not stop a command.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # A history is a hundred thousand objects that stay, and at the default rate they are all scanned many times over.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    try:
        app()
    except FixtrailError as error:
        print(f"fixtrail: {error}", file=sys.stderr)
        sys.exit(1)
    except ModuleNotFoundError as error:
        if (advice := missing_extra(error)) is None:
            raise
        sys.exit(f"fixtrail: {advice}")
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        print(f"fixtrail: cannot write {error.filename or 'the output'}: {error.strerror}", file=sys.stderr, flush=True)
        os._exit(1)  # Flushing standard output at exit would fail again, with a traceback.
    finally:
        gc.freeze()  # Spares the collections at exit.
