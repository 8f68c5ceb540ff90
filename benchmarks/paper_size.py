"""The paper study on a tree of the official shape: 3071 distinct pairs in 111 groups.

python -m benchmarks.paper_size SCRATCH_FOLDER   # Needs about 7 GB.
"""

import json
from pathlib import Path

import click

from benchmarks.samples import OFFICIAL, listed_pairs, samples_option, write_variants
from benchmarks.timing import command
from dbcli.manifests.study import STAGES
from dbcli.warehouse.reader import Snapshot

_WHOLE = ("calibration", "restoration")
_SUBSET_STAGES = [stage for stage in STAGES if stage not in (*_WHOLE, "odometry")]


@click.command()
@click.argument("scratch", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--per-set", default=5, help="Pairs of each set that the subset stages run on.")
@samples_option
def main(scratch: Path, per_set: int, samples: Path) -> None:
    """Time restoration on all pairs, and extrapolate the subset stages from a few."""
    data = []
    for number, dataset in enumerate(OFFICIAL):
        root = scratch / dataset
        if not root.exists():
            targets = [(root / b, root / s) for b, s in listed_pairs(samples, dataset)]
            write_variants(samples, targets, OFFICIAL[dataset][1], first=1200 * number)
        data += ["--data", f"{dataset}={root}"]
    warehouse = scratch / "warehouse"
    compute = ("compute", "--warehouse", warehouse, "--lpips-weights", "off", *data)
    whole = [part for stage in _WHOLE for part in ("--stage", stage)]
    for title in ("calibration and restoration of 3071 pairs", "the same command again"):
        click.echo("{}: {:.0f} s, {:.0f} MB".format(title, *command(*compute, *whole)))

    # One pair from each of a few groups keeps the paper's one calibration image in five.
    members = Snapshot.of(warehouse).rows("from subset_members order by all")
    sizes, chosen = {}, []
    for dataset in OFFICIAL:
        own = [row for row in members if row["dataset"] == dataset]
        sizes[dataset] = len(own)
        firsts = list({row["group_id"]: row["item_id"] for row in own}.values())[:per_set]
        chosen += [f'{{ dataset = "{dataset}", item_id = {json.dumps(i)} }}' for i in firsts]
    study = scratch / "few.toml"
    study.write_text(f"subset.members = [{', '.join(chosen)}]", encoding="utf-8")
    stages = [part for stage in _SUBSET_STAGES for part in ("--stage", stage)]
    elapsed_s, _ = command(*compute, "--study", study, *stages)
    click.echo(f"subset stages on {len(chosen)} pairs: {elapsed_s:.0f} s")
    spent = Snapshot.of(warehouse).rows(
        "select distinct on (key) stage, dataset, elapsed_ms from plan join results using (key) "
        "join stages using (study, stage) order by key, stage_order"
    )
    for stage in (*_WHOLE, *_SUBSET_STAGES):
        core_ms = sum(
            row["elapsed_ms"] * (1 if stage in _WHOLE else sizes[row["dataset"]] / per_set)
            for row in spent
            if row["stage"] == stage
        )
        how = "measured" if stage in _WHOLE else "extrapolated to 155 pairs"
        click.echo(f"{stage}: {core_ms / 60_000:.1f} core minutes, {how}")


if __name__ == "__main__":
    main()
