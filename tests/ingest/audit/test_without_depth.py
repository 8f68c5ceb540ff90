"""Poses are held against the turn and the heading that matches show."""

import numpy as np
import pytest

from dbcli.ingest.audit import poses
from dbcli.ingest.audit.evidence import Data
from dbcli.ingest.audit.steps import estimate_steps
from dbcli.manifests.data import DataOptions
from dbcli.vision.geometry import Camera
from dbcli.vision.moves import possible_moves
from tests.helpers.recordings import matrices_of, take, write_euroc
from tests.ingest.recorded import clips_of


def finding(path, **options):
    return poses.check_data(Data(clips_of(path, **options), DataOptions(**options)))


def test_the_real_kitti_frames_agree_with_their_poses_at_every_step(samples):
    steps = estimate_steps(*clips_of(samples / "kitti"))
    assert len(steps.seen) == 6
    assert steps.errors(steps.given(steps.poses)).max() < 0.02


def test_poses_that_are_read_the_wrong_way_round_are_found(samples):
    found = finding(samples / "kitti", pose_direction="world_to_camera")
    assert found.options == {"pose_direction": "camera_to_world"}


def test_the_option_that_is_offered_holds_for_the_body_and_not_the_camera(tmp_path):
    root = write_euroc(tmp_path, take(8, "roll"))
    assert finding(root) is None
    assert finding(root, pose_axes="forward,left,up").options == {"pose_axes": "right,down,forward"}


@pytest.mark.parametrize("scene", ["deep", "flat", "turning", "still"])
def test_the_true_move_is_among_the_possible_ones(scene):
    rng, camera = np.random.default_rng(0), Camera(500, 500, 320, 240)
    shift = np.array([0.2, -0.1, 0.1]) * (scene in ("deep", "flat"))
    [move] = matrices_of([[*shift, *np.array([0.02, 0.04, -0.03]) * (scene != "still"), 1]])
    depths = rng.uniform(1, 6, 300) if scene != "flat" else np.full(300, 3.0)
    points = np.c_[rng.uniform(-0.5, 0.5, (300, 2)), np.ones(300)] * depths[:, None]
    views = [each @ camera.matrix().T for each in (points, (points - shift) @ move[:3, :3])]
    found = possible_moves(
        *(v[:, :2] / v[:, 2:] + rng.normal(0, 0.3, (300, 2)) for v in views), camera
    )
    expected = np.c_[move[:3, :3], shift / 3]
    assert min(np.abs(each[:3] - expected).max() for each in found) < 0.025
