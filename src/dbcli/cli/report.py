"""`dbcli report`."""

import textwrap
from pathlib import Path

import click

from dbcli.cli.options import warehouse_option
from dbcli.cli.table import or_one_table
from dbcli.cli.terminal import print_table


@click.command()
@click.option("--study", metavar="NAME", help="A registered study. Default: the last computed.")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default="reports",
    metavar="DIR",
    help="The report's folder. Default: ./reports.",
)
@click.option(
    "--baseline",
    default="blur",
    metavar="LABEL",
    help="Set the other methods against this one of yours. Default: blur, the input.",
)
@click.option("--full", is_flag=True, help="Also print every verdict and the headline table.")
@click.option("--no-pictures", is_flag=True, help="Show none of your images, in any file.")
@warehouse_option
@or_one_table
def report(
    study: str | None, out: Path, baseline: str, full: bool, no_pictures: bool, warehouse: Path
) -> None:
    """Print the answers, and write index.html with tables/ and figures/ beside it."""
    from dbcli.reports.build import write_report
    from dbcli.reports.folder import PAGE

    out = out.expanduser().absolute()
    made = write_report(
        warehouse, out, study, baseline=baseline, pictures=not no_pictures, full=full
    )
    _paragraphs(made.scope, *(() if made.standing.sound else [made.standing.headline]))
    for excerpt in (*made.details, *made.summary):
        click.echo()
        _paragraphs(excerpt.title)
        if excerpt.header:
            print_table(excerpt.header, excerpt.rows)
        _paragraphs(*excerpt.notes)
    click.echo()
    _paragraphs(made.standing.headline, *made.standing.details)
    click.echo(f"Wrote {out / PAGE}")


def _paragraphs(*texts: str) -> None:
    from dbcli.reports.content import visible

    for text in filter(None, texts):
        click.echo(textwrap.fill(visible(text), 118, break_on_hyphens=False))
