"""The commands that users repeat, each timed whole, in a process of its own, without LPIPS."""

import io
import json
import os
import shutil
import subprocess
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from benchmarks.samples import real_pairs, write_variants
from benchmarks.timing import (
    Comparison,
    at_most,
    command,
    further_frames,
    in_turn,
    one_core,
    seconds,
)

RELEASE = "b7f1031"
#: The last commit before recordings and epochs were tuned.
BEFORE_TUNING = "688eb8c"
_EARLY_EPOCH, _LATE_EPOCH = 5, 50
#: The reference's share in each folder method's output.
_METHODS = {"ours": 0.5, "further": 0.6}


def write_scenes(samples: Path, root: Path, frames: int, height: int = 720) -> list[Path]:
    """Seven scenes, each a real pair that slides by 20 px a frame. Gives `further`'s outputs."""
    for group, files in enumerate(real_pairs(samples)[::2]):
        pair = [cv2.imread(str(file))[:height, : height * 16 // 9] for file in files]
        for frame in range(frames):
            blurred, sharp = (np.roll(each, (5 * frame, 20 * frame), (0, 1)) for each in pair)
            images = {f"data/g{group}/blur": blurred, f"data/g{group}/sharp": sharp}
            for label, share in _METHODS.items():
                images[f"{label}/g{group}"] = cv2.addWeighted(sharp, share, blurred, 1 - share, 0)
            for folder, image in images.items():
                (root / folder).mkdir(parents=True, exist_ok=True)
                cv2.imwrite(str(root / folder / f"{frame}.png"), image)
    return sorted(root.glob("further/*/*.png"))


def screen_line(root: Path, warehouse: str, dataset: str, workers: int = 1) -> list[object]:
    named = "--data", f"{dataset}={root / 'data'}", "--method", f"ours={root / 'ours'}"
    options = "--workers", workers, "--lpips-weights", "off", "--warehouse", root / warehouse
    return ["compute", "--study", "screen", *named, *options]


@contextmanager
def _scratch(samples: Path, commit: str = RELEASE) -> Iterator[Path]:
    """With the commit in `src`, and a small run of it and of ours, which compiles both."""
    with TemporaryDirectory() as folder:
        root, repository = Path(folder), Path(__file__).parents[1]
        archive = subprocess.check_output(["git", "archive", commit, "src"], cwd=repository)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(root, filter="data")
        write_scenes(samples, root / "small", 2, height=180)
        command(*screen_line(root / "small", "old", "own"), source=root / "src")
        command(*screen_line(root / "small", "new", "own"))
        yield root


def screen(samples: Path) -> Iterator[Comparison]:
    with _scratch(samples) as root:
        for dataset, frames, target in (("own", 5, "6×"), ("gopro", 10, "1.2×")):
            pairs = len(write_scenes(samples, root, frames))
            old = command(
                *screen_line(root, f"old-{dataset}", dataset), source=root / "src"
            ).seconds
            new = command(*screen_line(root, dataset, dataset)).seconds
            yield Comparison(f"`screen` on {pairs} pairs named `{dataset}`", old, new, target)


def recording(samples: Path) -> Iterator[Comparison]:
    with _scratch(samples, BEFORE_TUNING) as root:
        (root / "gamma.py").write_text("def restore(image):\n    return image**0.9\n")
        line = [
            *("compute", "--study", "screen", "--workers", 1, "--lpips-weights", "off"),
            *("--data", f"tum={samples / 'tum/rgbd_dataset_freiburg1_xyz'}"),
            *("--method", f"gamma={root / 'gamma.py'}:restore"),
        ]
        sweep = "--data-option=tum.exposure_ms=10,20,40"
        for work, more, target in (
            ("`screen` on fr1/xyz with one function", [], "4×"),
            ("The same command again, with nothing to do", [], "1×"),
            ("Two more exposures", [sweep], ""),
        ):
            old = command(*line, *more, "--warehouse", root / "old", source=root / "src")
            new = command(*line, *more, "--warehouse", root / "new")
            yield Comparison(work, old.seconds, new.seconds, target)


def epoch(samples: Path) -> Iterator[Comparison]:
    with _scratch(samples, BEFORE_TUNING) as root:
        folders = [(root / f"pairs/g{number // 2}", f"{number}.png") for number in range(8)]
        pairs = [(folder / "blur" / name, folder / "sharp" / name) for folder, name in folders]
        write_variants(samples, pairs, (96, 128))

        def train(warehouse: str, epochs: int, source: Path | None = None) -> list[float]:
            arguments = root / "pairs", root / warehouse, epochs, root / "times.json"
            command(*arguments, module="benchmarks.epochs", source=source)
            return list(json.loads((root / "times.json").read_text()))

        old, new = train("old", _EARLY_EPOCH, root / "src"), train("new", _LATE_EPOCH)
        early = new[_EARLY_EPOCH - 1]
        yield Comparison("The 5th epoch on eight small pairs", old[-1], early, "4×")
        yield Comparison("The 50th epoch, against the 5th", early, new[-1], "0.77×")


def one_more(samples: Path) -> Iterator[Comparison]:
    """The first method and the controls are computed on all cores. Only their split is timed."""
    first_runs = []
    for frames, times, plus_s in ((10, 1.4, 3), (100, 1.6, 0)):
        with TemporaryDirectory() as folder:
            outputs = write_scenes(samples, root := Path(folder), frames)
            first_runs.append(command(*screen_line(root, "w", "own", os.cpu_count() or 1)))
            with one_core():
                floor = seconds(partial(_decode_and_detect, outputs))
                more = command(*screen_line(root, "w", "own"), f"--method=more={root / 'further'}")
        yield at_most(
            f"One more method on {len(outputs)} pairs", floor, more.seconds, times, plus_s
        )
    yield further_frames("630 further pairs", *first_runs)


def _decode_and_detect(files: list[Path]) -> None:
    for file in files:
        grey = cv2.cvtColor(cv2.imread(str(file)), cv2.COLOR_BGR2GRAY)
        for detector in (cv2.ORB, cv2.SIFT):
            detector.create(nfeatures=2000).detectAndCompute(grey, None)


def again(samples: Path) -> Iterator[Comparison]:
    yield from _again(samples, RELEASE, "2.5×", "2×")
    yield from _again(samples, BEFORE_TUNING, "1×", "1×")


def _again(
    samples: Path, commit: str, compute_target: str, report_target: str
) -> Iterator[Comparison]:
    with _scratch(samples, commit) as root:
        small = root / "small"

        def report(warehouse: str) -> list[object]:
            return ["report", "--warehouse", small / warehouse, "--out", root / warehouse]

        for work, line, target in (
            (
                "`compute` with nothing to do",
                partial(screen_line, small, dataset="own"),
                compute_target,
            ),
            ("`report` on 14 small pairs", report, report_target),
        ):
            old = partial(command, *line("old"), source=root / "src")
            times = in_turn(old, partial(command, *line("new")))
            yield Comparison(f"{work}, against {commit}", *times, target)


def screen_workers(samples: Path) -> Iterator[Comparison]:
    with TemporaryDirectory() as folder:
        root, times = Path(folder), []
        pairs = len(write_scenes(samples, root, 16))
        for workers in (1, 2):
            times.append(command(*screen_line(root, "w", "own", workers)).seconds)
            shutil.rmtree(root / "w")
        yield Comparison(f"`screen` on {pairs} pairs, two workers against one", *times, "1.8×")
