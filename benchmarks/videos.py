"""`screen` on a bare video with one folder of outputs, against the library calls that it needs.

python -m benchmarks.speed video
"""

from collections.abc import Iterator
from functools import partial
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np
from skimage.measure import blur_effect

import dbcli
from benchmarks.samples import real_pairs
from benchmarks.timing import Comparison, Usage, at_most, command, further_frames, seconds
from dbcli.arrays import Array
from dbcli.ingest.photographs import photograph

_FRAMES, _FRAMES_A_SHOT = 600, 100


def write_video(path: Path, frames: Iterator[Array], width: int, height: int) -> None:
    """H.264 with B-frames, at 30 a second, from RGB frames."""
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", rate=30, width=width, height=height, pix_fmt="yuv420p")
        stream.options = {"preset": "veryfast", "crf": "18"}
        for frame in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        file.mux(stream.encode())


def write_sweep(path: Path, n_frames: int, width: int) -> None:
    """A camera that sweeps over a photograph, at 4:3."""
    photo = np.rint(photograph("astronaut.png") * 255).astype(np.uint8)
    photo, height = cv2.resize(photo, (3 * width, 3 * width)), width * 3 // 8 * 2
    times = np.arange(n_frames)[:, None] / 30
    centres = width * (1.5 + 0.9 * np.sin(times * [0.9, 1.3] + [0, 1]))
    views = (cv2.getRectSubPix(photo, (width, height), tuple(centre)) for centre in centres)
    write_video(path, views, width, height)


def write_walk(samples: Path, root: Path, n_frames: int) -> None:
    """`walk.mp4` at 720p, in which real frames slide by 4 px a frame, and its outputs in `ours`."""
    (root / "ours").mkdir(parents=True)

    def frames() -> Iterator[Array]:
        shots = cycle(real_pairs(samples)[::2])
        for number in range(n_frames):
            if number % _FRAMES_A_SHOT == 0:
                blurred, sharp = (cv2.imread(str(file)) for file in next(shots))
                restored = cv2.addWeighted(sharp, 0.3, blurred, 0.7, 0)
            slide = partial(np.roll, shift=(number, 4 * number), axis=(0, 1))
            cv2.imwrite(str(root / "ours" / f"{number:06d}.png"), slide(restored))
            yield np.ascontiguousarray(slide(blurred)[..., ::-1])

    write_video(root / "walk.mp4", frames(), 1280, 720)


def video(samples: Path) -> Iterator[Comparison]:
    with TemporaryDirectory() as folder:
        root = Path(folder)
        short, whole = _screen(samples, root / "short", 60), _screen(samples, root, _FRAMES)
        with dbcli.connect(root / "w") as warehouse:
            sql = "select part, partner from stretches where partner is not null"
            partners = dict(warehouse.sql(sql).fetchall())
        floor = seconds(partial(_library_calls, root, partners))
    yield at_most(f"A 720p video of {_FRAMES} frames and one folder", floor, whole.seconds, 1.2, 0)
    yield further_frames(f"Its last {_FRAMES - 60} frames", short, whole)


def _screen(samples: Path, root: Path, n_frames: int) -> Usage:
    write_walk(samples, root, n_frames)
    named = f"--data=walk={root / 'walk.mp4'}", f"--method=ours={root / 'ours'}"
    return command("compute", "--study=screen", *named, "--workers=1", "--warehouse", root / "w")


def _library_calls(root: Path, partners: dict[int, int]) -> None:
    """Decoding, each stream's keypoints, the flows and `blur_effect`. It matches nothing."""
    flow = partial(cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc, flow=None)
    waiting = {}
    with av.open(str(root / "walk.mp4")) as file:
        for number, frame in enumerate(file.decode(video=0)):
            grey = cv2.cvtColor(frame.to_ndarray(format="rgb24"), cv2.COLOR_RGB2GRAY)
            ours = cv2.imread(str(root / "ours" / f"{number:06d}.png"))
            sharpened = cv2.addWeighted(grey, 2, cv2.GaussianBlur(grey, (0, 0), 2), -1, 0)
            placebo = cv2.add(grey, np.random.default_rng(number).integers(0, 2, grey.shape, "u1"))
            outputs = [cv2.cvtColor(ours, cv2.COLOR_BGR2GRAY), sharpened, placebo]
            blur_effect(grey)
            for output in outputs:
                flow(grey, output)
            if number in partners:
                waiting[partners[number]] = grey
            if number in waiting:
                flow(first := waiting.pop(number), grey)
                flow(grey, first)
            for image in (grey, *outputs):
                for detector in (cv2.ORB, cv2.SIFT):
                    detector.create(nfeatures=2000).detectAndCompute(image, None)
