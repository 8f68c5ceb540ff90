"""`dbcli forget`, `dbcli undo` and `dbcli freeze`."""

from pathlib import Path

import click

from dbcli.cli.options import warehouse_option
from dbcli.errors import UserError
from dbcli.messages import count, listing


@click.command()
@click.option("--study", multiple=True, metavar="NAME", help="A study to remove. Repeatable.")
@click.option("--data", multiple=True, metavar="NAME", help="A data set to remove. Repeatable.")
@click.option("--method", multiple=True, metavar="LABEL", help="A method to remove. Repeatable.")
@click.option("--matcher", multiple=True, metavar="NAME", help="A matcher to remove. Repeatable.")
@click.option("--measure", multiple=True, metavar="LABEL", help="A measure to remove. Repeatable.")
@click.option("--tracker", multiple=True, metavar="LABEL", help="A tracker to remove. Repeatable.")
@click.option("--replaced", is_flag=True, help="Remove the results that no study shows any more.")
@warehouse_option
def forget(
    study: tuple[str, ...],
    data: tuple[str, ...],
    method: tuple[str, ...],
    matcher: tuple[str, ...],
    measure: tuple[str, ...],
    tracker: tuple[str, ...],
    replaced: bool,
    warehouse: Path,
) -> None:
    """Remove what you name, with its results. Your files are not touched."""
    from dbcli.compute.changes import forgetting
    from dbcli.warehouse.commits import warehouse_path

    if not (given := sum(map(bool, (study, data, method, matcher, measure, tracker, replaced)))):
        raise UserError(
            "Say what to forget, with --study, --data, --method, --matcher, --measure, "
            "--tracker or --replaced."
        )
    if given > 1:
        raise UserError(
            "forget removes all of what it names, in every study; give only one of --study, "
            "--data, --method, --matcher, --measure, --tracker and --replaced at a time."
        )
    if replaced:
        gone = forgetting.forget_replaced(warehouse_path(warehouse))
        done = f"Forgot {count(gone, 'replaced result')}; `dbcli undo` takes that back."
        click.echo(done if gone else "There are no replaced results.")
        return
    gone = forgetting.forget(
        warehouse_path(warehouse), study, data, method, matcher, tracker, measure
    )
    names = listing([*study, *data, *method, *matcher, *measure, *tracker])
    click.echo(f"Forgot {names}, with {count(gone, 'result')}; `dbcli undo` takes that back.")


@click.command()
@warehouse_option
def undo(warehouse: Path) -> None:
    """Take back the last forget, import or replacement. What later runs added stays."""
    from dbcli.compute.changes import forgetting
    from dbcli.warehouse.commits import warehouse_path

    click.echo(f"Took back {forgetting.undo(warehouse_path(warehouse))}.")


@click.command()
@click.option("--method", multiple=True, required=True, metavar="LABEL", help="Repeatable.")
@warehouse_option
def freeze(method: tuple[str, ...], warehouse: Path) -> None:
    """Keep a method's results whatever becomes of its files, until you name it again."""
    from dbcli.compute.changes import forgetting
    from dbcli.warehouse.commits import warehouse_path

    forgetting.freeze(warehouse_path(warehouse), method)
    click.echo(f"Froze {listing(method)}.")
