"""Views of the odometry stage, on rows that are worked by hand."""

import pytest

from tests.helpers.support import key, study_row, view_rows

STREAM = {"study": "s", "dataset": "d", "item_id": "a", "method": "m", "setting": "primary"}


def stored(frames, n_poses=4):
    """A stream's inputs with these steps, for a sequence of four frames."""
    return {
        "studies": [study_row(features={"detectors": ["orb"]})],
        "sequences": [{"dataset": "d", "item_id": "a", "n_frames": 4}],
        "plan": [STREAM | {"stage": "odometry", "part": 0, "key": key(n)} for n in (1, 2)],
        "odometry_steps": [{"key": key(1), "detector": "orb", "step": step} for step in frames],
        "trajectory_facts": [{"key": key(2), "detector": "orb", "ate_m": [0.0] * n_poses}],
    }


def test_a_stream_with_every_frame_passes():
    assert not view_rows("check_same_frames", **stored([1, 2, 3]))


@pytest.mark.parametrize(
    ("frames", "n_poses"),
    [([1, 3], 4), ([1, 2, 2], 4), ([1, 2, 3, 3], 4), ([1, 2, 4], 4), ([], 4), ([1, 2, 3], 3)],
)
def test_a_stream_with_other_frames_is_caught(frames, n_poses):
    [row] = view_rows("check_same_frames", **stored(frames, n_poses))
    assert (row["method"], row["n_steps"], row["n_poses"]) == ("m", len(frames), n_poses)


def test_the_endpoints_of_a_trajectory_with_failures():
    inputs = stored([])
    inputs["odometry_steps"] = [
        {"key": key(1), "detector": "orb", "step": step, "matches": matches, "inliers": inliers}
        | {"pnp_status": "ok" if inliers else "few_matches"}
        for step, (matches, inliers) in enumerate([(0, 0), (40, 20), (20, 20), (5, 0), (60, 15)], 1)
    ]
    inputs["trajectory_facts"][0] |= {
        "ate_m": [0, 0, 1, 2, 7, 0],
        "rpe_rotation_deg": [3, 0, 0, 6, 0],
    }
    [row] = view_rows("trajectory_scores", **inputs)
    expected = {
        "ate_rmse_m": 3,
        "ate_median_m": 0.5,
        "rpe_rotation_deg": 3,
        "pnp_success": 3 / 5,
        "pnp_failures": 2,
        "init_failures": 1,
        "coverage": 5 / 6,
        "pnp_matches": 25,
        "pnp_inliers": 11,
        "pnp_inlier_ratio": 1.75 / 5,
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected)
