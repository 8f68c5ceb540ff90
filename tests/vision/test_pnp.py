import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from dbcli.vision.features import Keypoints, detect
from dbcli.vision.geometry import Camera, to_matrices
from dbcli.vision.pnp import NO_MOTION, estimate_motion

CAMERA = Camera(525.0, 520.0, 319.5, 239.5)
PAPER = {"ratio": 0.75, "threshold_px": 3, "iterations": 100, "confidence": 0.999}
STEP = np.r_[0.05, -0.02, 0.03, Rotation.from_rotvec([0.02, -0.04, 0.03]).as_quat()]


def views(n, outliers=0):
    """Exact keypoints before and after `STEP`, and the depth before."""
    rng = np.random.default_rng(n)
    depth = rng.uniform(1, 3, (480, 640))
    pixels = rng.integers(20, 460, (n, 2))
    z = depth[pixels[:, 1], pixels[:, 0], None]
    points = np.hstack([(pixels - CAMERA[2:]) / CAMERA[:2] * z, z])
    seen = Rotation.from_quat(STEP[3:]).inv().apply(points - STEP[:3])
    moved = seen[:, :2] / seen[:, 2:] * CAMERA[:2] + CAMERA[2:]
    moved[:outliers] = rng.uniform(0, 480, (outliers, 2))
    codes = rng.integers(0, 256, (n, 32), dtype=np.uint8)
    return Keypoints(np.float32(pixels), codes), depth, Keypoints(np.float32(moved), codes)


def motion(*inputs):
    return estimate_motion(*inputs, CAMERA, min_inliers=15, **PAPER)


def test_a_known_step_is_recovered_among_outliers():
    found = motion(*views(100, outliers=30))
    assert (found.status, found.matches, found.inliers) == ("ok", 100, 70)
    assert np.allclose(*to_matrices(np.array([found.pose, STEP])), atol=1e-5)


@pytest.mark.parametrize("matches", [1, 3, 5, 14])
def test_few_matches_are_a_failure_with_no_motion(matches):
    found = motion(*views(matches))
    assert (found.status, found.pose) == ("few_matches", NO_MOTION)


def test_fifteen_inliers_are_needed():
    assert motion(*views(18, outliers=3)).status == "ok"
    found = motion(*views(18, outliers=4))
    assert (found.status, found.inliers, found.pose) == ("few_inliers", 14, NO_MOTION)


def test_no_keypoints_or_no_depth_are_failures():
    earlier, depth, later = views(50)
    for detector in ("orb", "sift"):
        nothing = detect(getattr(cv2, detector.upper()).create(), np.zeros((480, 640), np.uint8))
        assert motion(nothing, depth, later).status == "few_matches"
        assert motion(earlier, depth, nothing).status == "few_matches"
    assert motion(earlier, 0 * depth, later).status == "few_matches"


def test_many_matches_to_one_keypoint_give_no_pose():
    earlier, depth, later = views(60)
    alike = Keypoints(earlier.points, np.tile(later.descriptors[:1], (60, 1)))
    found = motion(alike, depth, later)
    assert (found.matches, found.pose) == (60, NO_MOTION)


@given(st.integers(4, 40), st.sampled_from([4, 15]), *[st.sampled_from([0, 1, (1, 0)])] * 2)
def test_degenerate_matches_give_a_status_and_a_finite_pose(n, least, before, after):
    """Each frame's keypoints lie anywhere, on a line or on a point, before a flat wall."""
    earlier, depth, later = views(n)
    earlier.points[:] *= before
    later.points[:] *= after
    found = estimate_motion(earlier, 0 * depth + 2, later, CAMERA, min_inliers=least, **PAPER)
    assert np.isfinite(found.pose).all()
    assert (found.status == "ok") == (found.pose != NO_MOTION)
