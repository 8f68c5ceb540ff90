"""`dbcli trust`."""

import sys
from contextlib import closing
from pathlib import Path

import click

from dbcli.cli.options import warehouse_option
from dbcli.errors import UserError


@click.command()
@click.option("--yes", is_flag=True, help="Allow it without asking, as in CI.")
@warehouse_option
def trust(yes: bool, warehouse: Path) -> None:
    """Show the code that a warehouse remembers, and allow compute to run it."""
    from dbcli.compute.usercode import trust as record
    from dbcli.compute.usercode.code import stored_code
    from dbcli.warehouse.commits import warehouse_path
    from dbcli.warehouse.reader import Snapshot

    with closing(Snapshot.of(warehouse_path(warehouse))) as snapshot:
        remembered = {(str(code), code.signature): code for _, code in stored_code(snapshot)}
    barred = [code for code in remembered.values() if not code.allowed]
    if not barred:
        click.echo("This warehouse has no code that you have not named or allowed.")
        return
    click.echo("This warehouse would run the following, with all of your rights:")
    for code in barred:
        # A stranger's text must not be able to hide itself with the terminal's control codes.
        line = f"  The {code}: {code.as_typed()}"
        click.echo("".join(char if char.isprintable() else ascii(char)[1:-1] for char in line))
    if not yes and not sys.stdin.isatty():
        raise UserError("Nothing is allowed, since nobody can be asked here; add --yes.")
    if not (yes or click.confirm("Allow it?")):
        click.echo("Nothing is allowed.")
    elif record.allow(code.signature for code in barred):
        click.echo("Allowed.")
    else:
        raise UserError(
            f"{record.record_folder()} cannot be written; set DBCLI_TRUST_FOLDER to a folder of "
            "yours."
        )
