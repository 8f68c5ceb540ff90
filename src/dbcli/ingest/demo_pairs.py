"""Demo pairs: real photographs under simulated camera shake, along curved paths and with noise."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from dbcli.arrays import Array, Image
from dbcli.ingest.files import write_if_different
from dbcli.ingest.images import encode_png
from dbcli.ingest.photographs import photograph
from dbcli.seeds import stable_seed

_WIDTH, _HEIGHT, _MARGIN = 320, 240, 16
_PATH_SAMPLES = 48
_TIME = np.linspace(-0.5, 0.5, _PATH_SAMPLES)
_SCENES = {
    "astronaut": "astronaut.png",
    "camera": "camera.png",
    "cat": "chelsea.png",
    "coffee": "coffee.png",
    "coins": "coins.png",
    "gravel": "gravel.png",
    "motorcycle": "motorcycle_left.png",
    "rocket": "rocket.jpg",
    "tissue": "ihc.png",
}


@dataclass(frozen=True)
class Shake:
    frames_per_scene: int
    path_px: tuple[float, float]
    brightness: float
    noise_sigma: float


SETS = {
    "demo_daylight": Shake(frames_per_scene=2, path_px=(7, 15), brightness=1.0, noise_sigma=0.003),
    "demo_lowlight": Shake(frames_per_scene=1, path_px=(5, 11), brightness=0.4, noise_sigma=0.008),
}


def write_pairs(dataset: str, folder: Path) -> None:
    """Write one demo set in GoPro's layout, with the same bytes every time."""
    shake = SETS[dataset]
    for scene, file_name in _SCENES.items():
        picture = photograph(file_name)
        scale = max(400 / picture.shape[1], 300 / picture.shape[0])
        picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        for frame in range(1, shake.frames_per_scene + 1):
            rng = _generator(dataset, scene, frame)
            sharp, blurred = _expose(picture * shake.brightness, shake, rng)
            for side, image in (("sharp", sharp), ("blur", blurred)):
                path = folder / scene / side / f"{frame:06d}.png"
                content = encode_png(np.rint(np.clip(image, 0, 1) * 255).astype(np.uint8))
                write_if_different(path, content)


def kernel(dataset: str, scene: str, frame: int) -> Image:
    """The blur at the centre of a pair's frame. The slight roll adds to it further out."""
    reach = int(SETS[dataset].path_px[1] / 2) + 2
    side = 2 * reach + 1
    point = np.zeros((side, side), np.float32)
    point[reach, reach] = 1
    shifts = _path(SETS[dataset], _generator(dataset, scene, frame))
    moved = (cv2.warpAffine(point, np.c_[np.eye(2), shift], (side, side)) for shift in shifts)
    return sum(moved, np.zeros_like(point)) / _PATH_SAMPLES


def _generator(dataset: str, scene: str, frame: int) -> np.random.Generator:
    return np.random.default_rng(stable_seed(frame, f"{dataset}/{scene}"))


def _path(shake: Shake, rng: np.random.Generator) -> Array:
    """The shifts of a bending path around zero, as (n, 2) pixels."""
    heading = rng.uniform(0, np.pi) + rng.uniform(0.5, 1.4) * rng.choice([-1, 1]) * _TIME
    heading += np.cumsum(rng.normal(0, 0.04, _PATH_SAMPLES))
    path = np.cumsum([np.cos(heading), np.sin(heading)], axis=1).T
    return (path - path.mean(axis=0)) * rng.uniform(*shake.path_px) / _PATH_SAMPLES


def _expose(picture: Image, shake: Shake, rng: np.random.Generator) -> tuple[Image, Image]:
    """A sharp view, and the mean of the views along a bending, slightly rolling path around it."""
    shifts = _path(shake, rng)
    top = rng.integers(_MARGIN, picture.shape[0] - _HEIGHT - _MARGIN)
    left = rng.integers(_MARGIN, picture.shape[1] - _WIDTH - _MARGIN)
    centre = (float(left + _WIDTH / 2), float(top + _HEIGHT / 2))
    total = np.zeros((_HEIGHT, _WIDTH, 3))
    for roll_deg, shift in zip(rng.normal(0, 0.5) * _TIME, shifts, strict=True):
        motion = cv2.getRotationMatrix2D(centre, roll_deg, 1.0)
        motion[:, 2] += shift - (left, top)
        total += cv2.warpAffine(picture, motion, (_WIDTH, _HEIGHT), borderMode=cv2.BORDER_REFLECT)
    blurred = total / _PATH_SAMPLES + rng.normal(0, shake.noise_sigma, total.shape)
    return picture[top : top + _HEIGHT, left : left + _WIDTH], blurred
