"""The `dbcli` command. Heavy imports stay inside each command, so that `--help` is instant."""

import atexit
import gc
import re
import sys
from typing import Any

import click

from dbcli.cli.check import check
from dbcli.cli.compute import compute
from dbcli.cli.export import export
from dbcli.cli.forget import forget, freeze, undo
from dbcli.cli.gate import gate
from dbcli.cli.importing import import_file
from dbcli.cli.report import report
from dbcli.cli.sql import sql
from dbcli.cli.status import status
from dbcli.cli.trust import trust
from dbcli.cli.views import views
from dbcli.errors import UserError, is_interrupt
from dbcli.messages import say

_DUCKDB_IO = "IO Error|Could not (write|fsync|truncate)"
_DISK_FULL = "no space left|not enough space|quota exceeded|file too large"


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            say(f"Error: {error}")
            ctx.exit(2)
        except click.UsageError as error:
            say(f"Error: {error.format_message()}")
            ctx.exit(2)
        except BrokenPipeError:
            raise
        except (KeyboardInterrupt, Exception) as error:
            ctx.exit(_explain(error))


def _explain(error: BaseException) -> int:
    """Say what the system refused, and give the exit status. Any other error is a fault of ours."""
    duckdb = sys.modules.get("duckdb")
    if is_interrupt(error):
        say("Interrupted. Finished results are stored; the same command goes on from there.")
        return 130
    # A failed write reaches us from DuckDB under the type of whatever it interrupted.
    in_duckdb = duckdb and isinstance(error, duckdb.Error)
    if isinstance(error, OSError) or (
        in_duckdb and re.search(f"(?i){_DUCKDB_IO}|{_DISK_FULL}", str(error))
    ):
        reason = str(error).splitlines()[0].rstrip(".") + "; mend that"
        if re.search(_DISK_FULL, str(error), re.IGNORECASE):
            reason = "the disk is full; free some space"
        say(f"Error: {reason} and run the same command again. Stored results are safe.")
        return 2
    raise error


@click.group(
    cls=_Commands,
    commands=[
        compute,
        report,
        gate,
        sql,
        views,
        check,
        status,
        export,
        forget,
        undo,
        freeze,
        trust,
        import_file,
    ],
)
@click.version_option(package_name="dbcli")
def main() -> None:
    """Does this deblurring method help the geometry downstream?

    Scores restored images at three endpoints (pixels, feature matches, camera trajectory) and
    keeps every fact in a DuckDB warehouse. Start with `dbcli compute`, then `dbcli report`.
    """
    # Collecting while the libraries load, and again at exit, takes a fifth of a short command.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # Windows pipes default to a code page without − or Δ.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
