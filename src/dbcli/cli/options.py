"""Options that several commands share."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from dbcli.errors import UserError


def _one_warehouse(context: click.Context, _: click.Parameter, given: tuple[Path, ...]) -> Path:
    if len(given) > 1:
        raise click.UsageError(
            "--warehouse is given more than once; name one, and add another's methods to it with "
            "`dbcli import`."
        )
    return given[0] if given else Path(os.environ.get("DBCLI_WAREHOUSE") or "warehouse")


warehouse_option = click.option(
    "--warehouse",
    type=click.Path(path_type=Path),
    multiple=True,
    callback=_one_warehouse,
    metavar="DIR",
    help="The warehouse's folder, or to read, a warehouse.duckdb. Default: ./warehouse, or "
    "DBCLI_WAREHOUSE.",
)
junit_option = click.option(
    "--junit", type=click.Path(path_type=Path), metavar="FILE", help="Also write JUnit XML here."
)


def assignments(option: str, form: str, given: Sequence[str]) -> dict[str, str]:
    """Split each `NAME=VALUE` at the first `=` after the name's first character."""
    values: dict[str, str] = {}
    for text in given:
        rest, equals, value = text[1:].partition("=")
        name = text[:1] + rest
        if not equals or (not value and option != "--data-option"):
            raise UserError(f"{option} takes {form}, not '{text}'.")
        if values.setdefault(name, value) != value:
            raise UserError(f"{option} names '{name}' twice; give each one its own name.")
    return values
