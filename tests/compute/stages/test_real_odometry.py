"""The odometry stage on real TUM frames, against a plain implementation and evo."""

import numpy as np
import pytest
from evo.core import metrics
from evo.tools.file_interface import read_tum_trajectory_file

from dbcli.compute.measures.steps import POSE_COLUMNS
from dbcli.ingest.clips import Reader
from dbcli.ingest.stored import read_clips
from dbcli.vision.conversion import to_bytes
from dbcli.vision.geometry import relative, to_matrices
from dbcli.warehouse.reader import Snapshot
from tests.helpers import plain_odometry
from tests.helpers.sequences import compute, odometry_study
from tests.helpers.support import cli, query


@pytest.fixture(scope="module")
def warehouse(samples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tum")
    study = odometry_study(folder, more="odometry = { score_every = 100 }")
    assert (
        compute(folder / "w", "--study", study, "--data", f"tum={samples / 'tum'}").exit_code == 0
    )
    return folder / "w"


def test_the_blurred_inputs_error_is_that_of_a_plain_implementation(warehouse):
    """It gets about 4 mm on desk, 25 mm on rpy and 8 mm on xyz."""
    rows = query(warehouse, "from trajectory_scores order by item_id")
    assert [row["ate_rmse_m"] for row in rows] == pytest.approx([0.004, 0.025, 0.008], rel=0.5)


def test_exported_trajectories_get_the_same_errors_in_evo(warehouse, tmp_path):
    assert cli("export", "trajectory", "--warehouse", warehouse, "--out", tmp_path).exit_code == 0
    rows, part = query(warehouse, "from trajectory_scores"), metrics.PoseRelation
    assert len(rows) == 3
    for row in rows:
        folder = tmp_path / "tum" / row["item_id"]
        truth, ours = (
            read_tum_trajectory_file(folder / f"{n}.txt") for n in ("groundtruth", "orb_blur")
        )
        assert ours.check()[0]
        assert np.array_equal(truth.timestamps, ours.timestamps)
        ours.align(truth, correct_scale=False)
        for name, metric, statistic in [
            ("ate_rmse_m", metrics.APE(part.translation_part), "rmse"),
            ("ate_median_m", metrics.APE(part.translation_part), "median"),
            ("rpe_translation_m", metrics.RPE(part.translation_part), "rmse"),
            ("rpe_rotation_deg", metrics.RPE(part.rotation_angle_deg), "rmse"),
        ]:
            metric.process_data((truth, ours))
            assert metric.get_all_statistics()[statistic] == pytest.approx(row[name], abs=1e-9)


@pytest.mark.parametrize(("detector", "name"), [("orb", "rpy"), ("sift", "desk")])
def test_every_step_equals_the_plain_implementations(samples, warehouse, tmp_path, detector, name):
    folder = samples / "tum" / f"rgbd_dataset_freiburg1_{name}"
    if detector == "sift":
        warehouse, study = tmp_path / "w", odometry_study(tmp_path, detectors=["sift"])
        compute(warehouse, "--study", study, "--data", f"tum={folder}")
    root = query(warehouse, "from datasets")[0]["root"]
    sequences = read_clips(Snapshot.of(warehouse), "tum", warehouse / root)
    [frames] = [each.frames for each in sequences if each.group_id == folder.name]
    images = (map(Reader(), (frame.input, frame.reference, frame.depth)) for frame in frames)
    blurred, recorded, depths = zip(*images, strict=True)
    camera, poses = (
        frames[0].camera,
        to_matrices(np.vstack([frames[0].pose, frames[0].input.sub_poses])),
    )
    motions = relative(poses[1:], poses[0])
    rendered = plain_odometry.expose(to_bytes(recorded[0]), depths[0], camera, motions)
    assert np.array_equal(rendered, to_bytes(blurred[0]))
    greys = (plain_odometry.grey8(to_bytes(image)) for image in blurred)
    steps = query(warehouse, "from stream_steps where item_id = $i order by frame", i=folder.name)
    plain = plain_odometry.odometry(greys, depths, camera, detector)
    for step, (matches, inliers, pose) in zip(steps, plain, strict=True):
        assert (step["matches"], step["inliers"]) == (matches, inliers)
        assert (step["pnp_status"] == "ok") == (pose is not None)
        [ours] = to_matrices(np.array([[step[column] for column in POSE_COLUMNS]]))
        assert np.allclose(ours, np.eye(4) if pose is None else pose, atol=1e-9)
