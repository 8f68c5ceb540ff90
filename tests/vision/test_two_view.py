import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from dbcli.ingest.photographs import photograph
from dbcli.vision.geometry import Camera
from dbcli.vision.trajectory_errors import step_accuracy
from dbcli.vision.two_view import Truth, fit_homography, judge, pose_error_deg, true_motion

CAMERA = Camera(500, 500, 319.5, 239.5)
SHIFT = np.array([[1, 0, 14], [0, 1, -9], [0, 0, 1.0]])
TILT = np.array([[1.03, 0.06, 11], [-0.05, 0.98, 22], [8e-5, -4e-5, 1]])


def counts(truth, first, second):
    return [int(each.sum()) for each in judge(second, truth.of_moving(first))]


@pytest.mark.parametrize("known", [SHIFT, TILT], ids=["shift", "homography"])
@pytest.mark.parametrize("aligned", [True, False])
def test_correct_and_wrong_matches_equal_a_count_by_hand(known, aligned):
    first = np.rint(photograph("gravel.png")[:300, :400, 0] * 255).astype(np.uint8)
    second = cv2.warpPerspective(first, known, (400, 300), borderMode=cv2.BORDER_REFLECT)
    # A homography that is 2 px off leaves the rest to the flow. With none, the flow does it all.
    start = known + np.array([[0, 0, 2], [0, 0, 0], [0, 0, 0]]) if aligned else np.eye(3)
    points = np.array([[x, y] for x in (80, 160, 240) for y in (70, 140, 210)], float)
    true_places = cv2.perspectiveTransform(points[None], known)[0]
    off = np.array([0, 0, 1, 2.4, 3.6, 7.4, 8.6, 30, 100])[:, None] * [0.6, 0.8]
    assert counts(true_motion(first, second, start), points, true_places + off) == [4, 3]


def test_a_point_that_hardly_moves_or_has_no_truth_counts_neither_way():
    flow = np.zeros((10, 40, 2), np.float32)
    flow[:, :10], flow[:, 10:20], flow[:, 20:30] = (9, 0), (7, 0), np.nan
    points = np.array([[5.0, 5], [15, 5], [25, 5], [35, 5], [-3, 5], [99, 5]])
    truth = Truth(np.eye(3), flow)
    assert counts(truth, points, points + [9, 0]) == [1, 0]  # noqa: RUF005
    assert counts(truth, points, points) == [0, 1]  # A pattern that stands still.


def test_flow_is_not_trusted_where_the_scene_has_left_the_frame():
    first = np.rint(photograph("gravel.png")[:200, :300, 0] * 255).astype(np.uint8)
    far = np.array([[1, 0, 150], [0, 1, 0], [0, 0, 1.0]])
    known, moving = true_motion(first, cv2.warpPerspective(first, far, (300, 200)), far).shares()
    assert 0.4 < known == moving <= 0.52


def test_chance_matches_give_no_homography():
    first, second = np.random.default_rng(0).uniform(0, 500, (2, 200, 2)).astype(np.float32)
    assert fit_homography(first, second) is None
    assert fit_homography(first, first * 0 + 7) is None
    assert fit_homography(first, first + 5) == pytest.approx(
        np.array([[1, 0, 5], [0, 1, 5], [0, 0, 1]]), abs=1e-3
    )


def step(turn_deg=(0, 0, 0), move=(0, 0, 0)):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_rotvec(turn_deg, degrees=True).as_matrix(), move
    return matrix


def test_the_pose_error_is_the_larger_of_the_two_angles():
    scene = np.random.default_rng(0).uniform((-1, -1, 2), (1, 1, 5), (200, 3))
    true = step((2, -5, 1), (0.3, 0, 0))
    seen = ((scene - pose[:3, 3]) @ pose[:3, :3] @ CAMERA.matrix().T for pose in (step(), true))
    first, second = (each[:, :2] / each[:, 2:] for each in seen)
    assert pose_error_deg(first, second, CAMERA, true) < 0.1
    assert pose_error_deg(first, second, CAMERA, true @ step((7, 0, 0))) == pytest.approx(
        7, abs=0.1
    )
    aslant = step((2, -5, 1), (0.3, 0.3, 0))
    assert pose_error_deg(first, second, CAMERA, aslant) == pytest.approx(45, abs=0.1)
    assert pose_error_deg(first[:4], second[:4], CAMERA, true) == 180


@given(st.integers(0, 999), st.integers(6, 40), st.integers(1, 8))
def test_matches_that_repeat_or_stand_still_give_an_angle(seed, count, distinct):
    points = np.random.default_rng(seed).integers(0, 480, (distinct, 2))[
        np.arange(count) % distinct
    ]
    for second in (points, points * 0, points + 3):
        assert 0 <= pose_error_deg(points, second, CAMERA, step(move=(0.1, 0, 0))) <= 180


@given(st.floats(0, 0.2), st.floats(0.5, 10))
def test_a_step_that_is_off_by_a_distance_loses_its_share_of_four_percent(off_m, depth_m):
    true = step((3, 1, -2), (0.1, 0, 0.05))
    estimate = step(move=(0, off_m, 0)) @ true
    score = step_accuracy(estimate, true, CAMERA, (640, 480), depth_m)
    assert score == pytest.approx(max(0, 1 - off_m / depth_m / 0.04), abs=1e-9)


def test_a_roll_misplaces_the_four_points_by_their_distance_from_the_axis():
    # They lie 160 and 120 px from the centre, which is 0.4 of their depth.
    expected = 1 - 2 * 0.4 * np.sin(np.radians(1)) / 0.04
    camera = Camera(500, 500, 320, 240)
    assert step_accuracy(step((0, 0, 2)), step(), camera, (640, 480), 3) == pytest.approx(expected)
