"""`dbcli compute`."""

import ast
import json
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any
from warnings import catch_warnings

import click

from dbcli.cli.options import assignments, warehouse_option
from dbcli.cli.terminal import print_progress
from dbcli.errors import UserError
from dbcli.messages import count, say

_MOST_FAILURES = 20


@click.command()
@click.option(
    "--data",
    multiple=True,
    metavar="NAME=PATH",
    help="A data set: pairs, sequences, a video or a bag. Repeatable.",
)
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
    help="A folder of restored images, a checkpoint, an ONNX file or file.py:function. "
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
    "--method-option",
    multiple=True,
    metavar="LABEL.KEY=VALUE",
    help="A function's keyword argument, such as ours.weights=best.pth, or a method's setting, "
    "such as ours.channel_order=bgr. Repeatable.",
)
@click.option(
    "--measure",
    multiple=True,
    metavar="LABEL=SPEC",
    help="Your own score of an output, as file.py:function. Repeatable.",
)
@click.option(
    "--measure-option",
    multiple=True,
    metavar="LABEL.KEY=VALUE",
    help="LABEL.better=higher or lower for a verdict, or a keyword argument. Repeatable.",
)
@click.option(
    "--tracker",
    multiple=True,
    metavar="colmap|LABEL=COMMAND",
    help="COLMAP, or your SLAM system: a command that reads the folder {sequence} and writes the "
    "file {trajectory}. Repeatable.",
)
@click.option(
    "--trajectories",
    multiple=True,
    metavar="LABEL=FOLDER",
    help="Runs made elsewhere, as <sequence>/<method>.txt or <sequence>/<method>/<run>.txt. "
    "Repeatable.",
)
@click.option(
    "--tracker-option",
    multiple=True,
    metavar="LABEL.KEY=VALUE",
    help="An option of either, such as slam.scale=true for a monocular one. Repeatable.",
)
@click.option("--retry-lost", is_flag=True, help="Run a tracker again where it gave no trajectory.")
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
    "--confirm",
    multiple=True,
    metavar="NAME.FINDING",
    help="Go on despite this finding of the audit, in a data set or a method. Repeatable.",
)
@click.option(
    "--workers",
    type=click.IntRange(0, 1024),
    metavar="N",
    help="Worker processes. Default: all cores that memory allows. 0 measures in this process.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
@click.option("--device", default="auto", help="For all networks: auto, cpu, cuda, cuda:1, ...")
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
    method_option: tuple[str, ...],
    measure: tuple[str, ...],
    measure_option: tuple[str, ...],
    tracker: tuple[str, ...],
    trajectories: tuple[str, ...],
    tracker_option: tuple[str, ...],
    warehouse: Path,
    **options: Any,
) -> None:
    """Compute what is missing. On a new warehouse without --data, that is the demo."""
    from dbcli.compute.pipeline import run
    from dbcli.compute.registry.user_code.trackers import tracker_commands

    summary = run(
        warehouse=warehouse,
        data=assignments("--data", "NAME=PATH", data),
        data_options=_options("--data-option", "NAME", data_option),
        methods=assignments("--method", "LABEL=SPEC", method),
        matchers=dict.fromkeys(name for name in matcher if "=" not in name)
        | assignments("--matcher", "LABEL=SPEC", [spec for spec in matcher if "=" in spec]),
        method_options=_arguments("--method-option", method_option),
        measures=assignments("--measure", "LABEL=SPEC", measure),
        measure_options=_arguments("--measure-option", measure_option),
        trackers=tracker_commands([name for name in tracker if "=" not in name])
        | assignments("--tracker", "LABEL=COMMAND", [text for text in tracker if "=" in text]),
        trajectories=assignments("--trajectories", "LABEL=FOLDER", trajectories),
        tracker_options=_options("--tracker-option", "LABEL", tracker_option),
        **options,
    )
    if options["dry_run"]:
        print_progress(summary.progress, summary.workers)
        return
    if summary.computed:
        click.echo(f"Computed {count(summary.computed, 'result')} of the study {summary.study}.")
    elif summary.stale:
        click.echo("Nothing was computed, and some results are stale.")
    elif not summary.failures:
        click.echo("Nothing to compute: every result is stored.")
    if summary.failures:
        _report_failures(summary.failures)


def _options(option: str, owner: str, given: tuple[str, ...]) -> dict[str, dict[str, str]]:
    options: dict[str, dict[str, str]] = defaultdict(dict)
    for name, value in assignments(option, f"{owner}.KEY=VALUE", given).items():
        whose, _, key = name.rpartition(".")
        if not whose:
            raise UserError(f"{option} takes {owner}.KEY=VALUE, not '{name}={value}'.")
        options[whose][key] = value
    return options


def _arguments(option: str, given: tuple[str, ...]) -> dict[str, dict[str, Any]]:
    return {
        label: {key: _value(text) for key, text in texts.items()}
        for label, texts in _options(option, "LABEL", given).items()
    }


def _value(text: str) -> Any:
    """A number, truth value or list as Python or JSON writes it. All else stays text."""
    for parse in (json.loads, ast.literal_eval):
        with (
            suppress(ValueError, SyntaxError, TypeError, RecursionError),
            catch_warnings(action="ignore"),
        ):
            # Python would read the name of a run, 2024_05_01, as a number.
            return text if re.fullmatch(r"\d\w*_\w*", text) else parse(text)
    return text


def _report_failures(failures: list[dict[str, Any]]) -> None:
    lines = {
        failure["message"]
        if failure["in_input"]
        else f"{failure['dataset']}/{failure['unit']}: {failure['message']}"
        for failure in failures
    }
    for line in sorted(lines)[:_MOST_FAILURES]:
        say(f"Error: {line}")
    tasks = {(failure["dataset"], failure["unit"]) for failure in failures}
    say(
        f"Results are missing for {count(len(tasks), 'task')}; "
        'the rest are stored. `dbcli sql "from failures"` lists every cause.'
    )
    raise SystemExit(2 if all(failure["in_input"] for failure in failures) else 1)
