"""One run of a stream as a SLAM system reads it: TUM's layout, without the ground truth."""

import math
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

import numpy as np

from dbcli.arrays import Array
from dbcli.compute.engine.samples import Scene, View
from dbcli.ingest.clips import Clip, Frame
from dbcli.ingest.images import encode_png, to_unit_range
from dbcli.vision.controls import placebo
from dbcli.vision.conversion import to_bytes

#: Trackers get whole frames in colour, whatever the view of their stage.
VIEW = View(colour=True)
#: What a frame's files are made from, beside the method's output.
WRITTEN = frozenset({"depth", "camera", "time_s"})
_DEPTH_UNITS_PER_METRE = 5000
#: A shorter cut is like a few dropped frames.
_LONGEST_CUT_S = 0.5

#: A path within the sequence's folder, and that file's content.
Files = Iterator[tuple[str, bytes]]


def unbroken(clip: Clip) -> Sequence[Frame]:
    """Its longest stretch without a long cut, where a gap in the truth let no frame be rendered.

    A tracker would lose its way at such a cut, through no fault of the frames.
    """
    stretches: list[list[Frame]] = []
    for piece in clip.pieces:
        if stretches and (piece[0].time_s or 0) - (stretches[-1][-1].time_s or 0) <= _LONGEST_CUT_S:
            stretches[-1] += piece
        else:
            stretches.append(piece)
    return [frame for frame in max(stretches, key=len, default=[]) if not frame.trimmed]


def thinned(frames: Sequence[Frame], most: int | None) -> Sequence[Frame]:
    """Every frame, or every second, third and so on, so that there are at most so many."""
    return frames[:: math.ceil(len(frames) / most)] if most and frames else frames


def image_name(frame: Frame) -> str:
    return f"rgb/{frame.place:06d}.png"


def exported_names(frames: Sequence[Frame]) -> dict[str, float]:
    """The time of each image, by its name without the folder and the suffix."""
    return {PurePosixPath(image_name(frame)).stem: frame.time_s or 0 for frame in frames}


def run_image(pixels: Array, seed: int, frame: Frame) -> bytes:
    """A method's 8-bit output with one run's noise, as a PNG file."""
    return encode_png(to_bytes(placebo(to_unit_range(pixels), seed, frame.name)))


def depth_files(scene: Scene) -> Files:
    """Depth that 16 bits cannot hold becomes zero, which stands for no measurement."""
    if scene.frame.depth:
        units = np.rint(scene.depth_m * _DEPTH_UNITS_PER_METRE)
        held = np.where(units <= 65535, units, 0).astype(np.uint16)
        yield _depth_name(scene.frame), encode_png(held)


def text_files(frames: Sequence[Frame]) -> Files:
    def line(frame: Frame, name: str) -> str:
        return f"{frame.time_s:.6f} {name}"

    # Readers of TUM's lists skip three lines without looking at them.
    heading = ["# written by dbcli", "# in the layout of TUM RGB-D", "# timestamp filename"]
    texts = {"rgb.txt": [*heading, *(line(frame, image_name(frame)) for frame in frames)]}
    if deep := [frame for frame in frames if frame.depth]:
        depths = [line(frame, _depth_name(frame)) for frame in deep]
        texts["depth.txt"] = [*heading, *depths]
        texts["associations.txt"] = [
            f"{line(frame, image_name(frame))} {depth}"
            for frame, depth in zip(deep, depths, strict=True)
        ]
    if camera := frames[0].camera:
        texts["calibration.txt"] = [" ".join(str(float(value)) for value in camera)]
    if lens := frames[0].lens:
        texts["distortion.txt"] = [" ".join(map(str, (lens.model, *lens.coefficients)))]
    for name, lines in texts.items():
        yield name, "".join(f"{text}\n" for text in lines).encode()


def _depth_name(frame: Frame) -> str:
    return f"depth/{frame.place:06d}.png"
