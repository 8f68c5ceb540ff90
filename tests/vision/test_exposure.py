import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from dbcli.vision.exposure import expose
from dbcli.vision.geometry import Camera
from tests.helpers import plain_odometry

CAMERA = Camera(100.0, 90.0, 31.5, 23.5)


def scene(seed):
    rng = np.random.default_rng(seed)
    depth = rng.uniform(0.5, 4, (48, 64)) * (rng.random((48, 64)) > 0.2)
    return rng.integers(0, 256, (48, 64, 3), dtype=np.uint8), depth


def sideways(*shifts_m):
    motions = np.tile(np.eye(4), (len(shifts_m), 1, 1))
    motions[:, 0, 3] = shifts_m
    return motions


@pytest.mark.parametrize("samples", [3, 9, 99])
def test_a_camera_at_rest_leaves_the_frame_unchanged(samples):
    rgb, depth = scene(0)
    assert np.array_equal(expose(rgb, depth, CAMERA, sideways(*[0] * samples)), rgb)


def test_the_nearer_surface_wins_and_uncovered_pixels_keep_their_value():
    rgb, depth = np.full((48, 64, 3), 10, np.uint8), np.full((48, 64), 1000.0)
    rgb[:, 30], depth[:, 30] = 200, 1.0
    for shift_px in (-5, 5):
        row = expose(rgb, depth, CAMERA, sideways(shift_px / CAMERA.fx))[20, :, 0]
        assert set(np.flatnonzero(row == 200)) == {30, 30 + shift_px}


@given(st.integers(0, 2**32), st.integers(1, 12), st.sampled_from([0.01, 0.1, 2.0]))
def test_it_equals_the_projection_that_sorts_by_depth(seed, samples, size):
    rng = np.random.default_rng(seed)
    motions = np.tile(np.eye(4), (samples, 1, 1))
    motions[:, :3, :3] = Rotation.from_rotvec(rng.normal(0, size, (samples, 3))).as_matrix()
    motions[:, :3, 3] = rng.normal(0, size, (samples, 3))
    inputs = *scene(seed), CAMERA, motions
    assert np.array_equal(expose(*inputs), plain_odometry.expose(*inputs))
