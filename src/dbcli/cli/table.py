"""`dbcli report --table`."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from dbcli.errors import UserError

_OPTIONS = (
    click.option(
        "--table",
        type=click.Path(path_type=Path),
        metavar="FILE.tex",
        help="Write only one LaTeX table of mean scores, for a paper.",
    ),
    click.option(
        "--method",
        "methods",
        multiple=True,
        metavar="LABEL,...",
        help="The rows of --table. Default: blur and your methods.",
    ),
    click.option(
        "--data",
        "datasets",
        multiple=True,
        metavar="NAME,...",
        help="The data sets of --table. Default: all.",
    ),
    click.option(
        "--metric",
        "metrics",
        multiple=True,
        metavar="NAME,...",
        help="The metrics of --table. Default: customary, which is each data set's own PSNR and "
        "SSIM, then LPIPS and the geometric measures.",
    ),
)


def or_one_table(report: Callable[..., None]) -> Callable[..., None]:
    """Gives the command the options of the table, which is then written in place of the report."""

    @functools.wraps(report)
    def command(table: Path | None, **options: Any) -> None:
        chosen = [options.pop(name) for name in ("methods", "datasets", "metrics")]
        if table:
            _write(table.expanduser().absolute(), chosen, **options)
        elif any(chosen):
            raise UserError("--method, --data and --metric choose for one table; add --table FILE.")
        else:
            report(**options)

    return functools.reduce(lambda made, option: option(made), reversed(_OPTIONS), command)


def _write(file: Path, chosen: list, warehouse: Path, study: str | None, **others: Any) -> None:
    from dbcli.reports.chosen_table import Choice, write_table
    from dbcli.reports.content import visible

    context = click.get_current_context()
    for option in (each for each in context.command.params if each.name in others):
        if (
            context.get_parameter_source(option.name or "")
            is click.core.ParameterSource.COMMANDLINE
        ):
            raise UserError(f"--table writes no report, so {option.opts[0]} does not apply.")
    standing = write_table(warehouse, file, study, Choice(*chosen))
    for line in (standing.headline, *standing.details):
        click.echo(visible(line))
    click.echo(f"Wrote {file}")
