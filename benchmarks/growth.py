"""How time and memory grow from the paper's number of still-image facts to ten times as many.

python -m benchmarks.growth SCRATCH_FOLDER
"""

from pathlib import Path

import click
import cv2
import numpy as np

from benchmarks.samples import PAPER_STAGES
from benchmarks.timing import command
from dbcli.warehouse.reader import Snapshot

#: Groups, and pairs in each, as near to the official sets as equal groups allow.
_SHAPES = {"gopro": (11, 101), "j": (50, 20), "r": (50, 20)}
_STUDY = f"subset.per_group_in = {{ j = 1, r = 1 }}\nonly_stages = {PAPER_STAGES}"


def _write_tree(root: Path, times: int) -> None:
    """Tiny distinct pairs, in so many times the paper's groups."""
    rng = np.random.default_rng(times)
    for dataset, (groups, pairs) in _SHAPES.items():
        for group, side in np.ndindex(groups * times, 2):
            folder = root / dataset / f"g{group}" / ("blur", "sharp")[side]
            folder.mkdir(parents=True)
            for number, image in enumerate(rng.integers(0, 256, (pairs, 32, 32), np.uint8)):
                cv2.imencode(".png", image)[1].tofile(folder / f"{number}.png")


def _measure(root: Path, times: int) -> dict[str, float]:
    _write_tree(root, times)
    (root / "growth.toml").write_text(_STUDY, encoding="utf-8")
    warehouse = ("--warehouse", root / "warehouse")
    compute = ["compute", *warehouse, "--study", root / "growth.toml", "--lpips-weights", "off"]
    compute += [part for name in _SHAPES for part in ("--data", f"{name}={root / name}")]
    filled = command(*compute, "--workers", 0, module="benchmarks.made_up_facts")
    snapshot = Snapshot.of(root / "warehouse")
    return {
        "Rows of `measurements`": snapshot.column("select count(*) from measurements")[0],
        "`compute` without image work, s": filled.seconds,
        "`compute`, peak MB": filled.peak_mb,
        "`compute` again, s": command(*compute).seconds,
        "All of `effects`, s": command(
            "sql", *warehouse, "from effects", "--format", "csv"
        ).seconds,
        "`check`, s": command("check", *warehouse).seconds,
        "`report`, s": command("report", *warehouse, "--out", root / "reports").seconds,
    }


@click.command()
@click.argument("scratch", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--times", default=10, help="The larger warehouse's size, in papers.")
def main(scratch: Path, times: int) -> None:
    """Print a Markdown table. The values are made up, but their number and shape are real."""
    small, large = _measure(scratch / "small", 1), _measure(scratch / "large", times)
    click.echo(f"| | The paper's size | {times} times that | Growth |\n|---|--:|--:|--:|")
    for name, value in small.items():
        click.echo(f"| {name} | {value:,.0f} | {large[name]:,.0f} | {large[name] / value:.1f}× |")


if __name__ == "__main__":
    main()
