"""How time and memory grow from a video of 2,000 frames to one of 20,000.

python -m benchmarks.long_video SCRATCH_FOLDER
"""

from pathlib import Path

import click

from benchmarks.timing import command
from benchmarks.videos import write_sweep

_LENGTHS = (2000, 20_000)
_TARGETS = {"Time, s": 11, "Peak memory, MB": 1.2}


def _measure(folder: Path, n_frames: int, width: int) -> tuple[float, float]:
    folder.mkdir(parents=True)
    write_sweep(video := folder / "sweep.mp4", n_frames, width)
    where = "--warehouse", folder / "warehouse"
    usage = command("compute", *where, "--study", "screen", f"--data=own={video}", "--workers", 0)
    return usage.seconds, usage.peak_mb


@click.command()
@click.argument("scratch", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--width", default=64, help="The frames' width in pixels, an even number.")
def main(scratch: Path, width: int) -> None:
    """Print a Markdown table for `screen` in one process, from registering to the answers."""
    short, long = (_measure(scratch / str(n), n, width) for n in _LENGTHS)
    click.echo("| | 2,000 frames | 20,000 frames | Growth | At most |\n|---|--:|--:|--:|--:|")
    for (name, target), first, second in zip(_TARGETS.items(), short, long, strict=True):
        click.echo(f"| {name} | {first:,.0f} | {second:,.0f} | {second / first:.2f}× | {target}× |")


if __name__ == "__main__":
    main()
