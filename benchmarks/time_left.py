"""How far the time left that `compute` shows is from the truth, on all cores and without LPIPS.

python -m benchmarks.time_left SCRATCH_FOLDER
"""

import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import click

import dbcli
from benchmarks.samples import samples_option
from benchmarks.waiting import write_scenes
from dbcli.compute.engine.progress import LEAST_SHOWN_S, Progress


def slow_model(image):
    time.sleep(0.5)
    return image**0.9


def _ratios(**options) -> tuple[float, list[float]]:
    """The first round's seconds, and the shown over the true time left after its first tenth."""
    rounds = []

    @contextmanager
    def recorded(title, total):
        start, shown = time.monotonic(), []
        yield Progress(total, lambda _, left: shown.append((time.monotonic() - start, left)))
        rounds.append((time.monotonic() - start, shown))

    with patch("dbcli.compute.pipeline.shown_progress", recorded):
        dbcli.run(study="screen", lpips_weights="off", **options)
    end, shown = rounds[0]
    judged = [(left, end - now) for now, left in shown if end / 10 < now and left is not None]
    # "Under 10 s" is wrong only where more is left.
    return end, [
        left / true if left >= LEAST_SHOWN_S else min(1, LEAST_SHOWN_S / true)
        for left, true in judged
    ]


@click.command()
@click.argument("scratch", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@samples_option
def main(scratch: Path, samples: Path) -> None:
    write_scenes(samples, scratch, 15)
    pairs = {"warehouse": scratch / "pairs", "data": {"own": scratch / "data"}}
    runs = {
        "105 pairs": pairs | {"methods": {"ours": scratch / "ours"}},
        "A slow model on them": pairs | {"methods": {"slow": f"{__file__}:slow_model"}},
        "135 frames of fr1/rpy": {
            "warehouse": scratch / "w",
            "data": {"tum": samples / "tum_long"},
        },
    }
    click.echo("| Run | Its time | Shown over true time left |\n|---|--:|--:|")
    for name, options in runs.items():
        end, ratios = _ratios(**options)
        click.echo(f"| {name} | {end:.0f} s | {min(ratios):.2f} to {max(ratios):.2f} |")


if __name__ == "__main__":
    main()
