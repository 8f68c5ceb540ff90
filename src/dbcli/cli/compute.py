"""`dbcli compute`."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import click

from dbcli.cli.options import assignments, warehouse_option
from dbcli.cli.terminal import print_progress
from dbcli.errors import UserError
from dbcli.messages import count, say

_MOST_FAILURES = 20


@click.command()
@click.option("--data", multiple=True, metavar="NAME=PATH", help="A data set. Repeatable.")
@click.option(
    "--data-option",
    multiple=True,
    metavar="NAME.KEY=VALUE",
    help="An option of a data set, such as gopro.split=train. Repeatable.",
)
@click.option("--study", metavar="NAME_OR_FILE", help="paper (default), screen, or a TOML file.")
@click.option("--stage", "stages", multiple=True, metavar="NAME", help="Only these. Repeatable.")
@click.option(
    "--method",
    multiple=True,
    metavar="LABEL=SPEC",
    help="A folder of restored images, a checkpoint, an ONNX file or module:function. "
    "LABEL@DATASET=SPEC binds it for one data set. Repeatable.",
)
@click.option(
    "--matcher",
    multiple=True,
    metavar="NAME|LABEL=SPEC",
    help="A further matcher for two_view: aliked, aliked_lightglue, either with =WEIGHTS, or "
    "LABEL=file.py:function. Repeatable.",
)
@click.option(
    "--contrast",
    "contrasts",
    nargs=2,
    multiple=True,
    metavar="METHOD BASELINE",
    help="Also contrast these two methods directly. Repeatable.",
)
@click.option("--replace", is_flag=True, help="Let changed settings replace the registered ones.")
@click.option(
    "--workers",
    type=click.IntRange(0, 1024),
    metavar="N",
    help="Worker processes. Default: all cores that memory allows. 0 works in this process.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
@click.option("--device", default="auto", help="For learned models: auto, cpu, cuda, cuda:1, ...")
@click.option(
    "--lpips-weights",
    metavar="FILE",
    help="AlexNet's weights for LPIPS, or off. Default: DBCLI_LPIPS_WEIGHTS, else torchvision's.",
)
@click.option("--dry-run", is_flag=True, help="Print what is done and pending, and change nothing.")
@warehouse_option
def compute(
    data: tuple[str, ...],
    data_option: tuple[str, ...],
    method: tuple[str, ...],
    matcher: tuple[str, ...],
    warehouse: Path,
    **options: Any,
) -> None:
    """Compute what is missing. On a new warehouse without --data, that is the demo."""
    from dbcli.compute.pipeline import run

    summary = run(
        warehouse=warehouse,
        data=assignments("--data", "NAME=PATH", data),
        data_options=_data_options(data_option),
        methods=assignments("--method", "LABEL=SPEC", method),
        matchers=dict.fromkeys(name for name in matcher if "=" not in name)
        | assignments("--matcher", "LABEL=SPEC", [each for each in matcher if "=" in each]),
        **options,
    )
    if options["dry_run"]:
        print_progress(summary.progress, summary.workers)
        return
    if summary.computed:
        click.echo(f"Computed {count(summary.computed, 'result')} of the study {summary.study}.")
    elif not summary.failures:
        click.echo("Nothing to compute: every result is stored.")
    if summary.failures:
        _report_failures(summary.failures)


def _data_options(given: tuple[str, ...]) -> dict[str, dict[str, str]]:
    options: dict[str, dict[str, str]] = defaultdict(dict)
    for name, value in assignments("--data-option", "NAME.KEY=VALUE", given).items():
        dataset, _, key = name.rpartition(".")
        if not dataset:
            raise UserError(f"--data-option takes NAME.KEY=VALUE, not '{name}={value}'.")
        options[dataset][key] = value
    return options


def _report_failures(failures: list[dict[str, Any]]) -> None:
    lines = {
        each["message"]
        if each["in_input"]
        else f"{each['dataset']}/{each['unit']}: {each['message']}"
        for each in failures
    }
    for line in sorted(lines)[:_MOST_FAILURES]:
        say(f"Error: {line}")
    tasks = {(each["dataset"], each["unit"]) for each in failures}
    say(
        f"Results are missing for {count(len(tasks), 'task')}; "
        'the rest are stored. `dbcli sql "from failures"` lists every cause.'
    )
    raise SystemExit(2 if all(each["in_input"] for each in failures) else 1)
