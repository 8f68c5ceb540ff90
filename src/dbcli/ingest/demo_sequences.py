"""Demo sequences: a camera with known motion in a room that is papered with real photographs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import scipy

from dbcli.arrays import Array, Image
from dbcli.ingest.files import write_if_different
from dbcli.ingest.images import encode_png
from dbcli.ingest.photographs import photograph
from dbcli.ingest.tum_text import trajectory_text
from dbcli.seeds import stable_seed
from dbcli.vision.geometry import relative, to_matrices

DATASET = "demo_rgbd"

_WIDTH, _FRAMES = 320, 8
_FRAME_S, _TRUTH_S, _START_S = 0.06, 0.01, 100.0
_DEPTH_SCALE, _NOISE_SIGMA = 5000.0, 0.004


@dataclass(frozen=True)
class DemoShot:
    #: The pictures on the back wall, the floor and a board that stands in front.
    pictures: tuple[str, str, str]
    #: How far the camera swings along x, y and z in metres, and about them in radians.
    swing: tuple[float, float, float, float, float, float]


SHOTS = {
    "arc": DemoShot(
        ("motorcycle_left.png", "gravel.png", "astronaut.png"), (0.3, 0.1, 0.2, 0, 0.1, 0)
    ),
    "bob": DemoShot(("camera.png", "brick.png", "ihc.png"), (0.1, 0.3, 0.1, 0.1, 0, 0.1)),
    "pan": DemoShot(("ihc.png", "grass.png", "camera.png"), (0.1, 0.05, 0.1, 0.05, 0.3, 0)),
    "roll": DemoShot(("astronaut.png", "brick.png", "coins.png"), (0.2, 0.1, 0.1, 0.1, 0, 0.4)),
    "slide": DemoShot(("coffee.png", "gravel.png", "chelsea.png"), (0.5, 0.15, 0.1, 0, 0, 0)),
    "tilt": DemoShot(("coins.png", "grass.png", "coffee.png"), (0.15, 0.1, 0.25, 0.25, 0.05, 0)),
    "walk": DemoShot(("chelsea.png", "gravel.png", "coins.png"), (0.3, 0.1, 0.4, 0.05, 0.15, 0.1)),
    "lift": DemoShot(("camera.png", "grass.png", "ihc.png"), (0.3, 0.3, 0.1, 0, 0.1, 0)),
    "swerve": DemoShot(("chelsea.png", "grass.png", "coffee.png"), (0.4, 0.1, 0.2, 0, 0.1, 0.1)),
    "drift": DemoShot(("coffee.png", "grass.png", "camera.png"), (0.5, 0.1, 0.1, 0.05, 0.05, 0)),
}

#: Each surface's centre, and the vectors from it to its picture's right and lower edge, in metres.
#: The wall and the floor go on, mirrored, beyond their pictures.
_SURFACES = np.array(
    [
        [[0.0, -0.2, 2.6], [1.7, 0.0, 0.3], [0.0, 1.3, 0.0]],
        [[0.0, 0.8, 2.0], [1.5, 0.0, 0.0], [0.0, 0.0, -1.5]],
        [[-0.3, 0.1, 1.5], [0.35, 0.0, -0.12], [0.0, 0.35, 0.0]],
    ]
)


def options(width: int = _WIDTH) -> dict[str, float]:
    """TUM's camera at this width, and the paper's exposure."""
    focal, centre = 525 * width / 640, {"cx": (width - 1) / 2, "cy": (width * 3 // 4 - 1) / 2}
    return {"fx": focal, "fy": focal, **centre, "depth_scale": _DEPTH_SCALE, "exposure_ms": 20.0}


def write_sequences(
    folder: Path, names: Sequence[str] = tuple(SHOTS), frames: int = _FRAMES, width: int = _WIDTH
) -> None:
    """Write the sequences in TUM's layout, with the same bytes every time."""
    for name in names:
        for file, content in _files(name, frames, width):
            path = folder / name / file
            write_if_different(path, content)


def streaks(name: str, frame: int, depth_m: Array, exposure_ms: float) -> Array:
    """How far each pixel moves during a frame's exposure, as (2, height, width) pixels."""
    camera = options(depth_m.shape[1])
    focal, centre = camera["fx"], np.array([camera["cx"], camera["cy"]])
    rays = (np.indices(depth_m.shape)[::-1].transpose(1, 2, 0) - centre) / focal
    points = np.dstack([rays, np.ones(depth_m.shape)]) * np.maximum(depth_m, 0.5)[..., None]
    times = frame * _FRAME_S + np.array([0, -0.5, 0.5]) * exposure_ms / 1000
    poses = to_matrices(_poses(SHOTS[name], times))
    first, last = (points @ m[:3, :3].T + m[:3, 3] for m in relative(poses[1:], poses[0]))
    moved = last[..., :2] / last[..., 2:] - first[..., :2] / first[..., 2:]
    return np.ascontiguousarray(focal * moved.transpose(2, 0, 1))


def _files(name: str, frames: int, width: int) -> Iterator[tuple[str, bytes]]:
    shot, rng = SHOTS[name], np.random.default_rng(stable_seed(0, f"{DATASET}/{name}"))
    pictures = [
        _picture(file, side * width) for file, side in zip(shot.pictures, (1, 1, 0.5), strict=True)
    ]
    times = np.arange(frames) * _FRAME_S
    stamps = [f"{_START_S + time:.6f}" for time in times]
    for stamp, pose in zip(stamps, _poses(shot, times), strict=True):
        rgb, depth_m = _view(pictures, pose, width)
        noisy = np.clip(rgb + rng.normal(0, _NOISE_SIGMA, rgb.shape), 0, 1)
        units = np.rint(depth_m * _DEPTH_SCALE)
        yield f"rgb/{stamp}.png", encode_png(np.rint(noisy * 255).astype(np.uint8))
        yield f"depth/{stamp}.png", encode_png(np.where(units < 2**16, units, 0).astype(np.uint16))
    for kind in ("rgb", "depth"):
        yield f"{kind}.txt", "".join(f"{stamp} {kind}/{stamp}.png\n" for stamp in stamps).encode()
    known = np.arange(-5, round(times[-1] / _TRUTH_S) + 6) * _TRUTH_S
    truth = trajectory_text((_START_S + known).round(6), _poses(shot, known).round(7))
    yield "groundtruth.txt", truth.encode()


def _picture(file: str, width: float) -> Image:
    picture = photograph(file)
    scale = width / picture.shape[1]
    return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _poses(shot: DemoShot, times: Array) -> Array:
    """Each axis swings at its own rate and phase, so that the path bends."""
    rates, phases = np.array([[3.0, 6.0, 4.0, 3.5, 3.0, 4.0], [0.0, 0.8, 1.6, 0.2, 0.0, 0.0]])
    moved = shot.swing * np.sin(rates * (times[:, None] - 0.3) + phases)
    return np.column_stack(
        [moved[:, :3], scipy.spatial.transform.Rotation.from_rotvec(moved[:, 3:]).as_quat()]
    )


def _view(pictures: list[Image], pose: Array, width: int) -> tuple[Image, Array]:
    """Colour and depth, from where each pixel's ray meets each surface."""
    camera = options(width)
    rows, columns = np.indices((width * 3 // 4, width))
    ahead = [(columns - camera["cx"]) / camera["fx"], (rows - camera["cy"]) / camera["fy"]]
    rays = (
        np.dstack([*ahead, np.ones(rows.shape)])
        @ scipy.spatial.transform.Rotation.from_quat(pose[3:]).as_matrix().T
    )
    rgb, depth = np.zeros(rays.shape, np.float32), np.full(rows.shape, np.inf)
    for picture, (centre, right, down), reach in zip(pictures, _SURFACES, (9, 9, 1), strict=True):
        to_surface = np.linalg.inv([right, down, np.cross(right, down)])
        origin, directions = (pose[:3] - centre) @ to_surface, rays @ to_surface
        with np.errstate(divide="ignore", invalid="ignore"):
            distance = -origin[2] / directions[..., 2]
            place = origin[:2] + distance[..., None] * directions[..., :2]
        hit = (distance > 0) & (distance < depth) & (np.abs(place) < reach).all(axis=2)
        texels = (np.where(hit[..., None], place, 0) + 1) / 2 * picture.shape[1::-1]
        across, along = texels.astype(np.float32).transpose(2, 0, 1)
        seen = cv2.remap(picture, across, along, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        rgb[hit], depth[hit] = seen[hit], distance[hit]
    return rgb, depth
