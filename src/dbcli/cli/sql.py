"""`dbcli sql`."""

import sys
from pathlib import Path

import click

from dbcli.cli.options import warehouse_option
from dbcli.cli.terminal import print_table
from dbcli.errors import UserError


# A query may start with a comment, which looks like an option.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("query")
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv", "json", "parquet"]),
    default="table",
    help="How to write the result to standard output. Default: table.",
)
@warehouse_option
def sql(query: str, form: str, warehouse: Path) -> None:
    """Run a query on the latest results, also while a run is going on."""
    import duckdb

    from dbcli.warehouse import export
    from dbcli.warehouse.reader import connect

    if form == "parquet" and sys.stdout.isatty():
        raise UserError("Parquet is binary; send it to a file, as in `> result.parquet`.")
    with connect(warehouse) as db:
        try:
            result = db.sql(query)
            if result is None:
                return
            table = export.plain_table(result)
        except duckdb.Error as error:
            raise UserError(" ".join(str(error).split("\n\nLINE")[0].split())) from None
    if form == "table":
        print_table(table.column_names, export.value_rows(table))
    else:
        writers = {
            "csv": export.write_csv,
            "json": export.write_json,
            "parquet": export.write_parquet,
        }
        writers[form](table, sys.stdout.buffer)
