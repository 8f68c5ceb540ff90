"""How time and memory grow from a video of 300 frames to one of 3,000.

python -m benchmarks.long_video SCRATCH_FOLDER
"""

from pathlib import Path

import av
import click
import cv2
import numpy as np

from benchmarks.timing import command
from dbcli.ingest.photographs import photograph

_LENGTHS = (300, 3000)
_TARGETS = {"Time, s": 11, "Peak memory, MB": 1.2}


def _write_video(path: Path, n_frames: int, width: int) -> None:
    """H.264 with B-frames, at 30 a second, of a camera that sweeps over a photograph."""
    photo = np.rint(photograph("astronaut.png") * 255).astype(np.uint8)
    photo, height = cv2.resize(photo, (3 * width, 3 * width)), width * 3 // 8 * 2
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", rate=30, width=width, height=height, pix_fmt="yuv420p")
        for time in np.arange(n_frames) / 30:
            centre = width * (1.5 + 0.9 * np.sin(time * np.array([0.9, 1.3]) + [0, 1]))
            view = cv2.getRectSubPix(photo, (width, height), tuple(centre))
            file.mux(stream.encode(av.VideoFrame.from_ndarray(view, "rgb24")))
        file.mux(stream.encode())


def _measure(folder: Path, n_frames: int, width: int) -> tuple[float, float]:
    folder.mkdir(parents=True)
    _write_video(video := folder / "sweep.mp4", n_frames, width)
    where = "--warehouse", folder / "warehouse"
    return command("compute", *where, "--study", "screen", f"--data=own={video}", "--workers", 0)


@click.command()
@click.argument("scratch", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--width", default=64, help="The frames' width in pixels, an even number.")
def main(scratch: Path, width: int) -> None:
    """Print a Markdown table for `screen` in one process, from registering to the answers."""
    short, long = (_measure(scratch / str(n), n, width) for n in _LENGTHS)
    click.echo("| | 300 frames | 3,000 frames | Growth | At most |\n|---|--:|--:|--:|--:|")
    for (name, target), first, second in zip(_TARGETS.items(), short, long, strict=True):
        click.echo(f"| {name} | {first:,.0f} | {second:,.0f} | {second / first:.2f}× | {target}× |")


if __name__ == "__main__":
    main()
