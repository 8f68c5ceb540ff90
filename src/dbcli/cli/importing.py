"""`dbcli import`."""

from pathlib import Path

import click

from dbcli.cli.options import warehouse_option


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--prefix", default="", metavar="TEXT", help="Put this before each method's label.")
@warehouse_option
def import_file(file: Path, prefix: str, warehouse: Path) -> None:
    """Add the methods of someone else's warehouse.duckdb, where data and settings agree.

    They are frozen, and bring no code. `dbcli undo` takes the import back.
    """
    from dbcli.compute.changes.importing import import_methods
    from dbcli.warehouse.commits import warehouse_path

    if added := import_methods(warehouse_path(warehouse), file, prefix):
        click.echo(f"Imported {added}; `dbcli undo` takes that back.")
    else:
        click.echo("Nothing is new: this warehouse already has all that fits.")
