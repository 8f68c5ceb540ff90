import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from dbcli.vision.dense_exposure import (
    MOST_VIEWS,
    along,
    blur_length_px,
    expose_densely,
    fill_depth,
    mean_of_views,
    views_needed,
)
from dbcli.vision.geometry import Camera
from tests.helpers import plain_exposure
from tests.vision.test_exposure import CAMERA, scene, sideways

seeds = st.integers(0, 2**32)


def sliding(length_px):
    """The path on which a point at 1 m moves so far to the right."""
    return sideways(*np.linspace(-0.5, 0.5, 9) * length_px / CAMERA.fx)


def curved(seed, size):
    rng, times = np.random.default_rng(seed), np.linspace(-0.5, 0.5, 9)[:, None]
    turn, shift = (times * rng.normal(0, size, 3) + times**2 * rng.normal(0, size, 3) for _ in "ab")
    path = np.tile(np.eye(4), (9, 1, 1))
    path[:, :3, :3], path[:, :3, 3] = Rotation.from_rotvec(turn).as_matrix(), shift
    return path


def test_a_camera_at_rest_leaves_every_level_unchanged():
    rgb, depth = scene(0)
    assert len(np.unique(rgb)) == 256
    assert np.array_equal(expose_densely(rgb, depth, CAMERA, sliding(0), 9), rgb)


def test_a_white_line_without_depth_spreads_its_light_evenly():
    """Over 25 px each gets 1/25 of the light, which sRGB shows as 56 and not as 255/25 = 10."""
    rgb, depth = np.zeros((48, 64, 3), np.uint8), np.ones((48, 64))
    rgb[:, 30], depth[:, 25:36] = 255, 0
    row = expose_densely(rgb, depth, CAMERA, sliding(24.9), 9)[20, :, 1]
    assert row.tolist() == [0] * 18 + [56] * 25 + [0] * 21


def test_the_background_shows_where_a_near_bar_has_moved_away():
    """The bar covers its own place for 5 of 15 views, and no copy of it stays behind."""
    rgb, depth = np.zeros((48, 64, 3), np.uint8), np.full((48, 64), 1000.0)
    rgb[:, 28:33], depth[:, 28:33] = 255, 1
    row = expose_densely(rgb, depth, CAMERA, sliding(14.9), 9)[20, 20:41, 0]
    covered = np.array([0, 1, 2, 3, 4, *[5] * 11, 4, 3, 2, 1, 0])
    assert row.tolist() == plain_exposure.to_levels(covered / 15).tolist()


@given(seeds, st.sampled_from([0.02, 0.3, 3.0]))
def test_a_plain_colour_has_no_holes_however_the_camera_moves(seed, size):
    rgb = np.full((48, 64, 3), (3, 128, 250), np.uint8)
    assert np.array_equal(expose_densely(rgb, scene(seed)[1], CAMERA, curved(seed, size), 9), rgb)


@given(seeds, st.sampled_from([0.01, 0.5, 0.97]))
def test_depth_comes_from_the_nearest_measured_pixel(seed, missing):
    rng = np.random.default_rng(seed)
    depth = rng.uniform(0.5, 4, (17, 23)).astype(np.float32) * (rng.random((17, 23)) > missing)
    depth[rng.integers(17), rng.integers(23)] = 1
    assert np.array_equal(fill_depth(depth), plain_exposure.fill_depth(depth))


def test_a_frame_without_depth_is_blurred_by_rotation_alone():
    rgb, none = scene(1)[0], np.zeros((48, 64))
    assert np.array_equal(expose_densely(rgb, none, CAMERA, sliding(20), 9), rgb)
    assert expose_densely(rgb, none, CAMERA, curved(1, 0.1), 9).std() < rgb.std() / 1.5


@given(seeds, st.sampled_from([0.02, 0.1, 0.2]))
def test_no_pixel_moves_more_than_one_between_views(seed, size):
    depth, path = fill_depth(scene(seed)[1]), curved(seed, size)
    views = max(views_needed(depth, CAMERA, path), 2)
    motions = along(path, (np.arange(views) + 0.5) / views)
    places = np.array([plain_exposure.project(depth, CAMERA, each)[:2] for each in motions])
    assert views < MOST_VIEWS
    assert np.linalg.norm(np.diff(places, axis=0), axis=1).max() <= 1.02


@given(seeds, st.integers(1, 12), st.sampled_from([0.01, 0.1]))
def test_it_equals_the_plain_renderer(seed, views, size):
    """They part only where a pixel lands halfway between two, or two surfaces at one depth."""
    rgb, depth = scene(seed)
    depth = np.where(depth > 0, depth, np.random.default_rng(seed + 1).uniform(4, 8, depth.shape))
    inputs = rgb, depth, CAMERA, along(curved(seed, size), (np.arange(views) + 0.5) / views)
    errors = np.abs(mean_of_views(*inputs).astype(int) - plain_exposure.mean_of_views(*inputs))
    assert np.mean(errors > 1) < 0.002
    assert np.mean(errors > 0) < 0.02


def test_the_blur_length_is_the_trail_of_the_median_pixel():
    depth = np.full((48, 64), 2.0)
    depth[:, :16], depth[8:16] = 0.5, 0
    assert blur_length_px(depth, CAMERA, sliding(30)) == pytest.approx(15)
    there_and_back = sideways(0, 0.1, 0)
    assert blur_length_px(depth, Camera(100, 100, 32, 24), there_and_back) == pytest.approx(10)
