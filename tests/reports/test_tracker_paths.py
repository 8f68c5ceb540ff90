"""The paths of a user's tracker, and the seconds in which a run has no pose."""

import json

import duckdb
import numpy as np
import pytest
from evo.core.geometry import umeyama_alignment
from scipy.spatial.transform import Rotation

from dbcli.reports.drawing.curves import paths
from dbcli.reports.marks import Text
from dbcli.reports.tracker_paths import aligned_paths
from dbcli.warehouse.sharing import shared_columns
from tests.helpers.support import key, view_rows
from tests.helpers.trackers.writers import inverted
from tests.sql.rows import given, primary

TIMES = np.arange(60) / 10
TURNS = Rotation.from_rotvec(np.outer(TIMES, [0.1, 0.3, 0.2])).as_quat()
TRUTH = np.column_stack([TIMES, np.sin(TIMES), np.cos(TIMES / 2), TIMES / 4, TURNS])


def elsewhere(poses, scale):
    turn = Rotation.from_rotvec([1, 2, 0.5])
    positions = scale * turn.apply(poses[:, 1:4].copy()) + (5, 0, 1)
    turns = (turn * Rotation.from_quat(poses[:, 4:])).as_quat()
    return np.column_stack([poses[:, 0], positions, turns])


def run(method, poses, scale=None, declared=None, **options):
    row = {"method": method, "poses": poses.ravel().tolist(), "options": json.dumps(options)}
    return row | {"declared": declared, "scale": scale, "scaled": bool(scale), "time_s": TIMES}


@pytest.mark.parametrize("scaled", [False, True])
def test_a_path_is_aligned_to_the_truth_as_evo_aligns_it(scaled):
    poses = elsewhere(TRUTH, 3)
    poses[:, 1:4] += np.random.default_rng(0).normal(0, 0.1, (len(poses), 3))
    turn, shift, scale = umeyama_alignment(poses[:, 1:4].T, TRUTH[:, 1:4].T, scaled)
    factor = scale if scaled else None
    runs = [
        run("plain", poses, factor),
        run("inverted", inverted(poses), factor, pose_direction="world_to_camera"),
        run("declared", poses, factor, "pose_direction", pose_direction="world_to_camera"),
    ]
    truth, by_method = aligned_paths(runs, TRUTH.ravel())
    assert truth == pytest.approx(TRUTH[:, 1:4])
    for path in by_method.values():
        assert path == pytest.approx(scale * poses[:, 1:4] @ turn.T + shift)


def test_without_a_truth_whole_paths_are_scaled_onto_the_input_and_have_no_unit():
    paused = np.delete(TRUTH, np.s_[40:55], axis=0)
    runs = [run("blur", TRUTH[:30]), run("ours", elsewhere(paused, 7)), run("late", TRUTH[40:])]
    recording = aligned_paths(runs, None)
    expected = np.insert(paused[:, 1:4], 40, np.nan, axis=0)
    assert recording.by_method["ours"] == pytest.approx(expected, nan_ok=True)
    assert not len(recording.by_method["late"])
    methods = {name: name for name in recording.by_method}
    marks = paths("", recording, methods).marks
    assert [mark.text for mark in marks if isinstance(mark, Text)] == ["blur", "ours"]


def test_the_median_run_is_drawn_and_a_lost_one_only_where_all_are():
    runs = primary(
        "method run ate_rmse_m lost",
        *(("a", 1, 3, False), ("a", 2, 0, True), ("a", 3, 1, False), ("a", 4, 2, False)),
        *(("b", 1, None, True), ("b", 2, None, True)),
        tracker="t",
    )
    runs = [row | {"item_id": "i"} for row in runs]
    names = [{k: row[k] for k in row.keys() - {"ate_rmse_m", "lost"}} for row in runs]
    assert given(
        "tracker_paths",
        "method run poses",
        tracker_runs=[row | {"repeated": False} for row in runs],
        tracker_plan=[row | {"key": key(n)} for n, row in enumerate(names)],
        tracker_errors=[
            {"key": key(n), "digest": str(n), "fault": "no file" if n == 4 else None}
            for n in range(6)
        ],
        tracker_trajectories=[row | {"poses": [n]} for n, row in enumerate(names)],
    ) == [("a", 4, [3]), ("b", 2, [5])]


@pytest.mark.parametrize(("time_s", "offset_s"), [(None, 0), ([100.7], 0), ([105.2], 5)])
def test_lapses_count_from_the_recordings_first_frame(time_s, offset_s):
    errors = [{"seconds": [0, 2], "time_s": time_s}, {"seconds": [0, 1, 2], "fault": "frozen"}]
    rows = view_rows(
        "tracker_lapses",
        tracker_plan=[{"dataset": "d", "item_id": "i", "run": n, "key": key(n)} for n in (0, 1)],
        tracker_errors=[
            row | {"key": key(n), "frame_seconds": [0, 1, 2]} for n, row in enumerate(errors)
        ],
        sequence_frames=[{"dataset": "d", "item_id": "i", "timestamp": 100}],
    )
    assert [np.subtract(row["lapses_s"], offset_s).tolist() for row in rows] == [[1], [0, 1, 2]]


def test_a_shared_file_says_how_to_read_the_poses_and_no_more():
    options = json.dumps({"pose_direction": "world_to_camera", "time_limit_s": 5})
    sql = f"select {shared_columns('trackers')['options']} from (select ? as options)"
    [shared] = duckdb.execute(sql, [options]).fetchone()
    assert {k: v for k, v in json.loads(shared).items() if v} == {
        "pose_direction": "world_to_camera"
    }
