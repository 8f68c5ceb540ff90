"""How often each measure without ground truth names the COLMAP run with the lower ATE.

python -m benchmarks.flow_agreement SCRATCH_FOLDER WHOLE_FR1_XYZ

It prints the table of docs/slam.md. It can be stopped and run again: the warehouse keeps its work.
"""

import shutil
from pathlib import Path

import click
import cv2
import numpy as np

import dbcli
from benchmarks.samples import samples_option

_CLIP_FRAMES, _EXPOSURE_MS = 24, 50
_STUDY = """
name = "ranking"
extends = "screen"
only_stages = ["two_view", "tracking"]
seeds.placebo = [1, 2]
stages.two_view.methods = ["blur", "sharp", "sharpen"]
stages.tracking.methods = ["blur", "sharp", "sharpen"]
"""


def smeared(image):
    return cv2.GaussianBlur(image, (0, 0), 2.5)


def noisy(image):
    rng = np.random.default_rng(int(image.sum() * 255))
    return np.clip(image + rng.normal(0, 0.1, image.shape), 0, 1).astype(np.float32)


def wobbly(image):
    """Looks clean, but bends each frame in its own way by up to 3 px."""
    rng = np.random.default_rng(int(image.sum() * 255))
    coarse = rng.uniform(-3, 3, (3, 4, 2))
    shifts = cv2.resize(coarse, image.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    places = (shifts + np.indices(image.shape[:2])[::-1].transpose(1, 2, 0)).astype(np.float32)
    return cv2.remap(image, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def stamp(image):
    """One fixed pattern of blobs on every frame."""
    pattern = cv2.GaussianBlur(np.random.default_rng(0).normal(size=image.shape[:2]), (0, 0), 3)
    return np.clip(image + 0.1 * pattern[..., None] / pattern.std(), 0, 1).astype(np.float32)


def _write_clips(recording: Path, every: int, n_clips: int, folder: Path) -> None:
    """Clips of every so many frames, one after the other, in TUM's layout."""
    listed = (recording / "rgb.txt").read_text().splitlines()
    frames = [line for line in listed if not line.startswith("#")][::every]
    for number in range(n_clips):
        clip = folder / f"{recording.name}_{number}"
        if clip.exists():
            continue
        lines = frames[number * _CLIP_FRAMES :][:_CLIP_FRAMES]
        first, last = (float(line.split()[0]) for line in (lines[0], lines[-1]))
        depths = [
            line
            for line in (recording / "depth.txt").read_text().splitlines()
            if not line.startswith("#") and first - 0.1 < float(line.split()[0]) < last + 0.1
        ]
        for name, kept in (("rgb", lines), ("depth", depths)):
            (clip / name).mkdir(parents=True)
            (clip / f"{name}.txt").write_text("\n".join(kept))
            for file in (line.split()[1] for line in kept):
                shutil.copyfile(recording / file, clip / file)
        shutil.copyfile(recording / "groundtruth.txt", clip / "groundtruth.txt")


@click.command()
@click.argument("scratch", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.argument("xyz", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@samples_option
@click.option("--workers", type=int)
def main(scratch: Path, xyz: Path, samples: Path, workers: int | None) -> None:
    _write_clips(xyz, 3, 9, scratch / "clips")
    _write_clips(samples / "tum_long" / "rgbd_dataset_freiburg1_rpy", 1, 3, scratch / "clips")
    (scratch / "study.toml").write_text(_STUDY)
    methods = (smeared, noisy, wobbly, stamp)
    dbcli.run(
        warehouse=scratch / "warehouse",
        study=scratch / "study.toml",
        data={"tum": scratch / "clips"},
        data_options={"tum": {"exposure_ms": _EXPOSURE_MS}},
        methods={method.__name__: f"{__file__}:{method.__name__}" for method in methods},
        trackers=["colmap"],
        workers=workers,
    )
    with dbcli.connect(scratch / "warehouse") as warehouse:
        print(warehouse.sql(Path(__file__).with_suffix(".sql").read_text()))


if __name__ == "__main__":
    main()
