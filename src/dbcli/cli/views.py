"""`dbcli views`."""

import textwrap
from pathlib import Path

import click

from dbcli.cli.options import warehouse_option
from dbcli.cli.terminal import print_table


@click.command()
@click.argument("name", required=False)
@click.option("--all", "everything", is_flag=True, help="List every view, macro and table.")
@click.option("--markdown", is_flag=True, help="Print the whole data dictionary as Markdown.")
@warehouse_option
def views(name: str | None, everything: bool, markdown: bool, warehouse: Path) -> None:
    """List the views to start with, or the columns of one. All warehouses have the same."""
    from dbcli.reports import dictionary

    if name and markdown:
        raise click.UsageError("--markdown prints every view; give it without a name.")
    if markdown:
        click.echo(dictionary.markdown().encode(), nl=False)
    elif name:
        [entry] = dictionary.entries([name.lower()])
        click.echo(textwrap.fill(entry.relation.comment, 100))
        if entry.columns:
            click.echo()
            print_table(("column", "type", "meaning"), entry.columns)
    elif not everything:
        print_table(("view", "one row per"), dictionary.STARTING_VIEWS.items())
        click.echo(
            "\n`dbcli views NAME` gives the columns of one, and `dbcli views --all` lists all "
            f"{len(dictionary.listed())} views, macros and tables."
        )
    else:
        rows = [(view.folder, view.name, view.comment) for view in dictionary.listed()]
        print_table(
            ("folder", "name", "comment"),
            (
                ("", "", line) if index else (folder, view_name, line)
                for folder, view_name, comment in rows
                for index, line in enumerate(textwrap.wrap(comment, 76))
            ),
        )
