"""The paper study on a tree of the official shape: 3071 distinct pairs in 111 groups.

python -m benchmarks.paper_size SCRATCH_FOLDER   # Needs about 7 GB.
"""

import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.samples import OFFICIAL, PAPER_STAGES, listed_pairs, samples_option, write_variants
from benchmarks.timing import command
from dbcli.warehouse.reader import Snapshot


def _pairs(samples: Path, scratch: Path) -> list[str]:
    """The options that name the three sets, which are written if they are not there yet."""
    options = []
    for number, dataset in enumerate(OFFICIAL):
        root = scratch / dataset
        if not root.exists():
            targets = [(root / b, root / s) for b, s in listed_pairs(samples, dataset)]
            write_variants(samples, targets, OFFICIAL[dataset][1], first=1200 * number)
        options += ["--data", f"{dataset}={root}"]
    return options


def _core_seconds(warehouse: Path) -> Counter[str]:
    """Work that stages share counts for the first of them."""
    spent = Counter()
    for row in Snapshot.of(warehouse).stream(
        "select distinct on (key) stage, elapsed_ms from plan join results using (key) "
        "join stages using (study, stage) order by key, stage_order"
    ):
        spent[row["stage"]] += row["elapsed_ms"] / 1000
    return spent


@click.command()
@click.argument("scratch", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@samples_option
def main(scratch: Path, samples: Path) -> None:
    """Time the paper's still-image stages without LPIPS, and odometry on the real sequences."""
    warehouse = ("--warehouse", scratch / "warehouse")
    compute = ("compute", "--lpips-weights", "off")
    stages = (f"--stage={stage}" for stage in PAPER_STAGES)
    pairs = (*compute, *warehouse, *_pairs(samples, scratch), *stages)
    estimate = subprocess.check_output([sys.executable, "-m", "dbcli", *pairs, "--dry-run"])
    click.echo(f"--dry-run: {estimate.decode().splitlines()[-1]}")
    for title, line in {
        "compute": pairs,
        "compute again": pairs,
        "check": ("check", *warehouse),
        "report": ("report", *warehouse, "--out", scratch / "reports"),
    }.items():
        usage = command(*line)
        click.echo(f"{title}: {usage.seconds:.0f} s, {usage.peak_mb:.0f} MB")
    for stage, spent_s in _core_seconds(scratch / "warehouse").most_common():
        click.echo(f"{stage}: {spent_s / 60:.1f} core minutes")
    with TemporaryDirectory() as own:
        sequences = ("--data", f"tum={samples / 'tum'}", "--stage", "odometry")
        command(*compute, "--warehouse", own, *sequences)
        [frames] = Snapshot.of(own).column("select count(*) from sequence_frames")
        per_frame_s = _core_seconds(Path(own))["odometry"] / frames
        click.echo(f"odometry: {per_frame_s:.2f} core seconds a frame, over {frames} frames")


if __name__ == "__main__":
    main()
