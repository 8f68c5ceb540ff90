"""One feature after the other on a small video and on one of ten times its length, on one core.

python -m benchmarks.features SCRATCH_FOLDER
"""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click
import numpy as np

import dbcli
from benchmarks.timing import command, one_core, seconds
from benchmarks.videos import write_sweep

_LENGTHS, _WIDTH, _RUNS = (100, 1000), 160, 5
_CODE = """
def smooth(frames):
    last = None
    for frame in frames:
        yield (last := frame if last is None else 0.9 * frame + 0.1 * last)


def contrast(output):
    return float(output.std())
"""


def _write_runs(folder: Path, n_frames: int) -> None:
    """The sweep's own path in front of a flat scene, with a little noise in each run."""
    times = np.arange(n_frames)[:, None] / 30
    path = 0.9 * np.sin(times * [0.9, 1.3, 0] + [0, 1, 0])
    rng = np.random.default_rng(0)
    for method in ("blur", "smooth"):
        (folder / method).mkdir(parents=True)
        for run in range(_RUNS):
            places = path + rng.normal(0, 0.002, path.shape)
            rows = np.hstack([times, places, np.tile([0, 0, 0, 1], (n_frames, 1))])
            np.savetxt(folder / method / f"{run}.txt", rows)


def _times(root: Path, n_frames: int) -> Iterator[tuple[str, float, float | None]]:
    """Each feature's seconds through the command and, where there is a call for it, in Python."""
    _write_runs(root / "runs" / "sweep", n_frames)
    write_sweep(video := root / "sweep.mp4", n_frames, _WIDTH)
    (code := root / "mine.py").write_text(_CODE, encoding="utf-8")
    (camera := root / "camera.txt").write_text(f"{_WIDTH} {_WIDTH} 79.5 59.5", encoding="utf-8")

    def line(*words: object, warehouse: str = "command") -> float:
        return command(*words, "--warehouse", root / warehouse).seconds

    def compute(*words: str, **named: object) -> tuple[float, float]:
        run = partial(dbcli.run, warehouse=root / "python", study="screen", workers=1, **named)
        return line("compute", "--study=screen", "--workers=1", *words), seconds(run)

    def read_timeline() -> None:
        with dbcli.connect(root / "python") as warehouse:
            warehouse.sql("from timeline").pl()

    words = f"--data=own={video}", f"--data-option=own.calibration={camera}"
    named = {"data": {"own": video}, "data_options": {"own": {"calibration": camera}}}
    yield "The video alone", *compute(*words, **named)
    shutil.copytree(root / "command", root / "importing")
    smooth, contrast = f"{code}:smooth", f"{code}:contrast"
    yield "A video method", *compute(f"--method=smooth={smooth}", methods={"smooth": smooth})
    theirs = root / "command" / "warehouse.duckdb"
    yield "`import` of that method", line("import", theirs, warehouse="importing"), None
    yield "A measure", *compute(f"--measure=mine={contrast}", measures={"mine": contrast})
    words, named = [f"--trajectories=slam={root / 'runs'}"], {"slam": root / "runs"}
    yield f"Flow agreement of {2 * _RUNS} runs", *compute(*words, trajectories=named)
    yield "All of `timeline`", line("sql", "from timeline", "--format=csv"), seconds(read_timeline)
    yield "`report`", line("report", "--out", root / "report"), None
    figure = "--figure", root / "figure.pdf", "--frame=sweep/000050"
    yield "`report --figure`", line("report", *figure), None


@click.command()
@click.argument("scratch", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
def main(scratch: Path) -> None:
    with one_core():
        short, long = (list(_times(scratch / str(n), n)) for n in _LENGTHS)
    click.echo("| Work | Command, 100 frames | 1,000 | Python, 100 frames | 1,000 |")
    click.echo("|---|--:|--:|--:|--:|")
    for (name, *first), (_, *second) in zip(short, long, strict=True):
        times = [first[0], second[0], first[1], second[1]]
        click.echo(f"| {name} | {' | '.join(f'{t:.1f} s' if t else '' for t in times)} |")


if __name__ == "__main__":
    main()
