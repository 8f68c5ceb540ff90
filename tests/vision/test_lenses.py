import numpy as np
import pytest

from dbcli.vision.features import Keypoints
from dbcli.vision.geometry import Camera, to_matrices
from dbcli.vision.lenses import Lens, undistort, undistort_matches
from dbcli.vision.pnp import estimate_motion
from dbcli.vision.two_view import pose_error_deg

CAMERA = Camera(400, 390, 320, 240)
LENSES = [Lens("radtan", (-0.28, 0.07, 2e-3, -1e-3)), Lens("equidistant", (0.03, -0.01, 0, 0))]
STEP = np.array([0.2, -0.05, 0.1, 0.02, 0.05, -0.01, 0.9985])


def projected(points, lens=None):
    """By the models' equations, and not by OpenCV."""
    x, y = (points[:, :2] / points[:, 2:]).T
    r2 = x * x + y * y
    if lens and lens.model == "radtan":
        k1, k2, p1, p2 = lens.coefficients
        radial = 1 + k1 * r2 + k2 * r2**2
        x, y = (
            x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x),
            y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y,
        )
    elif lens:
        angle, (k1, k2, _, _) = np.arctan(np.sqrt(r2)), lens.coefficients
        x, y = np.array([x, y]) * angle * (1 + k1 * angle**2 + k2 * angle**4) / np.sqrt(r2)
    return np.c_[x * CAMERA.fx + CAMERA.cx, y * CAMERA.fy + CAMERA.cy]


@pytest.fixture(scope="module")
def scene():
    rng, [step] = np.random.default_rng(0), to_matrices(STEP[None])
    points = np.c_[rng.uniform(-1, 1, (80, 2)) * [0.7, 0.5], np.ones(80)] * rng.uniform(
        1, 4, (80, 1)
    )
    return points, (points - step[:3, 3]) @ step[:3, :3], step


@pytest.mark.parametrize("lens", LENSES)
def test_undistorting_gives_the_pinhole_view(scene, lens):
    assert np.allclose(
        undistort(projected(scene[0], lens), CAMERA, lens), projected(scene[0]), atol=1e-4
    )


def test_a_fisheye_sees_more_than_a_pinhole_can():
    first = np.array([[320 + 400 * 1.7, 240], [330, 240]])
    kept = undistort_matches(first, first, CAMERA, Lens("equidistant", (0, 0, 0, 0)))
    assert np.allclose(kept, [[[330.002, 240]]] * 2, atol=1e-3)


@pytest.mark.parametrize("lens", LENSES)
def test_the_motion_is_found_through_the_lens(scene, lens):
    first, second = (projected(points, lens) for points in scene[:2])
    assert pose_error_deg(*undistort_matches(first, second, CAMERA, lens), CAMERA, scene[2]) < 0.1
    depth, (columns, rows) = np.zeros((480, 640)), np.rint(first).astype(int).T
    depth[rows, columns] = scene[0][:, 2]
    codes = np.random.default_rng(0).integers(0, 256, (80, 32), np.uint8)
    earlier, later = (Keypoints(each.astype(np.float32), codes) for each in (first, second))
    settings = {
        "ratio": 0.8,
        "threshold_px": 3,
        "iterations": 100,
        "confidence": 0.99,
        "min_inliers": 9,
    }
    errors = [
        np.abs(
            estimate_motion(earlier, depth, later, CAMERA, **settings, lens=each).pose - STEP
        ).max()
        for each in (lens, None)
    ]
    assert errors[0] < 1e-4
    assert errors[1] > 3e-3
