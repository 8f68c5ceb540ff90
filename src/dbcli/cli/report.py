"""`dbcli report`: the page, or one table or one figure for a paper."""

import re
import textwrap
from pathlib import Path
from typing import Any

import click

from dbcli.cli.options import warehouse_option
from dbcli.cli.terminal import print_table
from dbcli.errors import UserError

_WIDTH = 118
#: The options of each thing that the command can write, beside --study and --warehouse.
_APPLY_TO = {
    "--table": ("table", "baseline", "about", "methods", "datasets", "metrics"),
    "--figure": ("figure", "frame", "box", "about", "methods", "datasets", "metrics"),
    "the page": ("out", "baseline", "methods", "full", "no_pictures"),
}


def _path(flag: str, metavar: str, text: str, default: str | None = None) -> Any:
    def absolute(_context: click.Context, _option: click.Option, path: Path | None) -> Path | None:
        return path and path.expanduser().absolute()

    kind = click.Path(path_type=Path)
    return click.option(
        flag, type=kind, default=default, metavar=metavar, help=text, callback=absolute
    )


def _names(flag: str, name: str, metavar: str, text: str) -> Any:
    return click.option(flag, name, multiple=True, metavar=f"{metavar},...", help=text)


@click.command()
@click.option("--study", metavar="NAME", help="A registered study. Default: the last computed.")
@_path("--out", "DIR", "The report's folder. Default: ./reports.", "reports")
@click.option(
    "--baseline",
    metavar="LABEL",
    help="Set the other methods against this one of yours, not against the input. In --table, mark "
    "the differences from it that the test confirms.",
)
@click.option("--full", is_flag=True, help="Also print every verdict and the headline table.")
@click.option("--no-pictures", is_flag=True, help="Show none of your images, in any file.")
@_path("--table", "FILE", "Write only one table of mean scores, as .tex or .md.")
@_path("--figure", "FILE", "Write only one frame with each method's crop, as .pdf or .png.")
@_names(
    "--method",
    "methods",
    "LABEL",
    "The methods of --table or --figure; by default yours. On the page, members of a series.",
)
@_names("--data", "datasets", "NAME", "The data sets of --table, or the one of --figure.")
@_names(
    "--metric",
    "metrics",
    "NAME",
    "The scores of --table or --figure. customary is each data set's own PSNR and SSIM. Default: "
    "that, and in a table every other measure that was run.",
)
@_path("--about", "FILE.csv", "A row for each method, with its name or latex, and more columns.")
@click.option("--frame", metavar="GROUP/NAME", help="For --figure. Default: the most different.")
@click.option(
    "--box",
    metavar="LEFT,TOP,WIDTH,HEIGHT",
    help="What --figure enlarges, in pixels. Default: where the methods differ most.",
)
@warehouse_option
def report(study: str | None, warehouse: Path, **options: Any) -> None:
    """Print the answers, and write index.html with tables/ and figures/ beside it."""
    product = "--table" if options["table"] else "--figure" if options["figure"] else "the page"
    _refuse_other_options(product)
    writers: dict[str, Any] = {"--table": _table, "--figure": _figure, "the page": _page}
    written = writers[product](
        warehouse, study, **{name: options[name] for name in _APPLY_TO[product]}
    )
    click.echo(f"Wrote {written}")


def _refuse_other_options(product: str) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        name = option.name or ""
        typed = context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE
        others = " or ".join(key for key, names in _APPLY_TO.items() if name in names)
        if typed and others and name not in _APPLY_TO[product]:
            if name in ("table", "figure"):
                raise UserError("--table and --figure each write one file; run them in turn.")
            raise UserError(f"{option.opts[0]} does not apply to {product}, only to {others}.")


def _page(
    warehouse: Path,
    study: str | None,
    out: Path,
    baseline: str | None,
    no_pictures: bool,
    **options: Any,
) -> Path:
    from dbcli.reports.build import write_report
    from dbcli.reports.folder import PAGE

    made = write_report(
        warehouse, out, study, baseline=baseline or "blur", pictures=not no_pictures, **options
    )
    _paragraphs(made.scope, *(() if made.standing.sound else [made.standing.headline]))
    for excerpt in (*made.details, *made.summary):
        _paragraphs(excerpt.title)
        if excerpt.header:
            print_table(excerpt.header, excerpt.rows)
        _paragraphs(*excerpt.notes)
        click.echo()
    _say_standing(made.standing.headline, *made.standing.details)
    return out / PAGE


def _table(
    warehouse: Path, study: str | None, table: Path, baseline: str | None, **chosen: Any
) -> Path:
    from dbcli.reports.chosen_table import Choice, write_table

    standing = write_table(warehouse, table, study, Choice(**chosen), baseline)
    _say_standing(standing.headline, *standing.details)
    return table


def _figure(
    warehouse: Path,
    study: str | None,
    figure: Path,
    frame: str | None,
    box: str | None,
    **chosen: Any,
) -> Path:
    from dbcli.compute.exports.frame_images import frame_images
    from dbcli.reports.chosen_figure import write_figure
    from dbcli.reports.chosen_table import Choice

    place = None if box is None else _box(box)
    _paragraphs(
        *write_figure(warehouse, figure, study, Choice(**chosen), frame, place, frame_images)
    )
    return figure


def _box(text: str) -> tuple[int, int, int, int]:
    if match := re.fullmatch(r"(\d+),(\d+),(\d+),(\d+)", text.replace(" ", "")):
        left, top, width, height = map(int, match.groups())
        if width and height:
            return left, top, width, height
    raise UserError(
        f"--box takes LEFT,TOP,WIDTH,HEIGHT in pixels, as 500,240,160,120, not '{text}'."
    )


def _say_standing(*sentences: str) -> None:
    """Prints the sentences on one line if they fit, and else each as a paragraph."""
    line = " ".join(sentences)
    _paragraphs(*([line] if len(line) <= _WIDTH else sentences))


def _paragraphs(*texts: str) -> None:
    from dbcli.reports.content import visible

    for text in filter(None, texts):
        click.echo(textwrap.fill(visible(text), _WIDTH, break_on_hyphens=False))
