"""`dbcli forget`."""

from pathlib import Path

import click

from dbcli.cli.options import warehouse_option
from dbcli.errors import UserError
from dbcli.messages import listing


@click.command()
@click.option("--study", multiple=True, metavar="NAME", help="A study to remove. Repeatable.")
@click.option("--data", multiple=True, metavar="NAME", help="A data set to remove. Repeatable.")
@click.option("--method", multiple=True, metavar="LABEL", help="A method to remove. Repeatable.")
@warehouse_option
def forget(
    study: tuple[str, ...], data: tuple[str, ...], method: tuple[str, ...], warehouse: Path
) -> None:
    """Remove studies, data sets or methods with their results. Your files are not touched."""
    from dbcli.compute import forgetting
    from dbcli.warehouse.commits import warehouse_path

    if not (study or data or method):
        raise UserError("Say what to forget, with --study, --data or --method.")
    if sum(map(bool, (study, data, method))) > 1:
        raise UserError(
            "forget removes all of what it names, in every study; give only one of --study, "
            "--data and --method at a time."
        )
    forgetting.forget(warehouse_path(warehouse), study, data, method)
    click.echo(f"Forgot {listing([*study, *data, *method])}.")
