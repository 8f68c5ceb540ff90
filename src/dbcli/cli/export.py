"""`dbcli export`."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from dbcli.cli.options import warehouse_option


def _only(flag: str, column: str, noun: str, **settings: Any) -> Callable:
    text = f"Only this {noun}. Repeatable."
    return click.option(flag, column, multiple=True, help=text, **settings)


def _out(default: str) -> Callable:
    return click.option(
        "--out",
        type=click.Path(file_okay=False, path_type=Path),
        default=default,
        metavar="DIR",
        help=f"Where to write. No file is replaced. Default: ./{default}.",
    )


_data = _only("--data", "dataset", "data set", metavar="NAME")
_sequence = _only("--sequence", "item_id", "sequence", metavar="NAME")


@click.group()
def export() -> None:
    """Write a recording's trajectories or frames as files."""


@export.command()
@click.option("--study", metavar="NAME", help="Default: the last one computed with trajectories.")
@_data
@_sequence
@_only("--method", "method", "method", metavar="LABEL")
@_only("--seed", "seed", "seed", type=int)
@_only("--detector", "detector", "detector", metavar="NAME")
@_only("--tracker", "tracker", "tracker of yours", metavar="LABEL")
@_out("trajectories")
@warehouse_option
def trajectory(study: str | None, out: Path, warehouse: Path, **wanted: tuple) -> None:
    """Write every tracker's trajectories and their ground truth, in TUM format."""
    from dbcli.compute.exports.exporting import export_trajectories
    from dbcli.warehouse.reader import Snapshot

    with closing(Snapshot.of(warehouse)) as snapshot:
        for path in export_trajectories(snapshot, out.expanduser(), study, **wanted):
            click.echo(path)


@export.command()
@_data
@_sequence
@click.option("--runs", is_flag=True, help="Write each stream's runs, as a SLAM system reads them.")
@_only("--method", "method", "method's runs", metavar="LABEL")
@click.option("--study", metavar="NAME", help="For --runs. Default: the last one computed.")
@click.option("--layout", type=click.Choice(["tum", "euroc"]), help="For --runs. Default: tum.")
@click.option("--device", default="auto", help="For the learned models of --runs.")
@_out("frames")
@warehouse_option
def frames(
    runs: bool,
    study: str | None,
    layout: str | None,
    device: str,
    out: Path,
    warehouse: Path,
    **wanted: tuple,
) -> None:
    """Write the blurred frames, to restore elsewhere and bring back with --method.

    With --runs, write complete sequences instead, to track elsewhere and bring back with
    --trajectories.
    """
    from dbcli.compute.exports.exporting import export_frames, export_runs
    from dbcli.warehouse.reader import Snapshot

    with closing(Snapshot.of(warehouse)) as snapshot:
        if runs or study or layout or wanted["method"]:
            folders = export_runs(
                snapshot, out.expanduser(), study, device, layout or "tum", **wanted
            )
        else:
            del wanted["method"]
            folders = export_frames(snapshot, out.expanduser(), **wanted)
        for folder in folders:
            click.echo(folder)
