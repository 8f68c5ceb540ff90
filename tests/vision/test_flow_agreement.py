"""Flow agreement on made-up corners."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from dbcli.vision.flow_agreement import agreement, longest_triple
from dbcli.vision.geometry import Camera

CAMERA = Camera(500, 520, 319.5, 239.5)
STILL = np.tile(np.eye(4), (3, 1, 1))


def random_poses(rng, count, turn, shift):
    poses = np.tile(np.eye(4), (count, 1, 1))
    poses[:, :3, :3] = Rotation.from_rotvec(rng.normal(0, turn, (count, 3))).as_matrix()
    poses[:, :3, 3] = rng.normal(0, shift, (count, 3))
    return poses


def seen(points, poses):
    """By OpenCV."""
    views = ((view[:3, :3], view[:3, 3].copy()) for view in np.linalg.inv(poses))
    pixels = [cv2.projectPoints(points, *view, CAMERA.matrix(), None)[0] for view in views]
    return np.array(pixels)[:, :, 0]


def scene(seed, shift=0.2):
    rng = np.random.default_rng(seed)
    poses, points = random_poses(rng, 3, 0.05, shift), rng.uniform([-1, -1, 2], [1, 1, 6], (40, 3))
    return rng, poses, points, seen(points, poses)


@given(st.integers(0, 10**6), st.sampled_from([0, 1e-4, 0.2]))
def test_true_poses_score_one_also_where_the_camera_only_turns(seed, shift):
    _, poses, _, triple = scene(seed, shift)
    assert agreement(triple, poses, CAMERA) == pytest.approx(1, abs=1e-5)


@given(st.integers(0, 10**6), st.sampled_from([0, 0.2]), st.floats(1e-3, 1e3))
def test_the_worlds_place_and_scale_change_nothing(seed, shift, scale):
    rng, poses, _, triple = scene(seed, shift)
    triple += rng.normal(0, 2, triple.shape)
    moved = random_poses(rng, 1, 2, 50) @ poses
    moved[:, :3, 3] *= scale
    assert agreement(triple, moved, CAMERA) == pytest.approx(agreement(triple, poses, CAMERA))


def test_it_is_near_the_score_of_the_points_that_scipy_fits():
    rng, poses, points, triple = scene(1)
    triple += rng.normal(0, 2, triple.shape)
    fitted = least_squares(
        lambda flat: (seen(flat.reshape(-1, 3), poses) - triple).ravel(), points.ravel()
    )
    worst_px = np.linalg.norm(fitted.fun.reshape(3, -1, 2), axis=2).max(axis=0)
    expected = np.maximum(0, 1 - worst_px / 8).mean()
    assert 0.5 < expected < 0.8
    assert agreement(triple, poses, CAMERA) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(("step_px", "score"), [(0, 1), (2, 0.75), (8, 0), (30, 0)])
def test_a_still_camera_misses_a_corner_by_its_step(step_px, score):
    triple = np.array([[[CAMERA.cx + n * step_px, CAMERA.cy]] for n in (-1, 0, 1)])
    assert agreement(triple, STILL, CAMERA) == pytest.approx(score, abs=1e-9)


def test_a_camera_that_goes_the_wrong_way_puts_no_point_behind_it():
    poses, backwards = STILL.copy(), STILL.copy()
    poses[:, 0, 3], backwards[:, 0, 3] = [-0.1, 0, 0.1], [0.1, 0, -0.1]
    triple = seen(np.array([[0, 0, 12.5]]), poses)  # It moves 4 px a frame.
    assert agreement(triple, poses, CAMERA) == pytest.approx(1)
    assert agreement(triple, backwards, CAMERA) == pytest.approx(0.5)


def test_a_triple_is_shortened_until_twenty_corners_are_left():
    places = np.arange(7.0)[:, None, None] * np.ones((7, 25, 2))
    places[3:, :5] = np.nan
    assert longest_triple(list(places))[1].shape == (3, 20, 2)
    places[5:, 5] = np.nan
    gap, triple = longest_triple(list(places))
    assert (gap, triple[:, 0, 0].tolist()) == (2, [0, 2, 4])
    places[2:, :6] = np.nan
    assert longest_triple(list(places)) is None
