"""Verdicts on a tracker without ground truth."""

import shutil

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import dbcli
from dbcli.errors import UserError
from tests.helpers.recordings import MOUNT, NAME, matrices_of, rows_of, take, write_euroc, write_tum
from tests.helpers.support import cli, query
from tests.helpers.trackers.given import tracking_study


def at_times(truth, times):
    """The poses nearest to these times, under these times."""
    nearest = np.abs(truth[:, 0] - np.array(times)[:, None]).argmin(axis=1)
    return np.column_stack([times, truth[nearest, 1:]])


def jittered(rows, degrees, seed):
    turns = np.random.default_rng(seed).normal(0, np.radians(degrees), (len(rows), 3))
    turned = Rotation.from_quat(rows[:, 4:]) * Rotation.from_rotvec(turns)
    return np.column_stack([rows[:, :4], turned.as_quat()])


def moved(rows):
    """In another world, at seven times the scale."""
    poses = rows_of(MOUNT @ matrices_of(rows[:, 1:]))
    return np.column_stack([rows[:, 0], 7 * poses[:, :3], poses[:, 3:]])


def frozen(rows):
    return np.column_stack([rows[:, 0], np.tile(rows[0, 1:], (len(rows), 1))])


def gliding(rows):
    glide = frozen(rows)
    glide[:, 2] += rows[:, 0] - rows[0, 0]
    return glide


#: Each takes the true poses and a run's number.
RUNS = {
    "blur": lambda rows, run: jittered(rows, 0.2, run),
    "measured": lambda rows, run: jittered(rows, 1e-4, run),
    "moved": lambda rows, run: moved(jittered(rows, 1e-4, run)),
    "again": lambda rows, run: jittered(rows, 0.2, 10 + run),
    "glide": lambda rows, run: gliding(jittered(rows, 1e-4, run)),
    "frozen": lambda rows, run: frozen(jittered(rows, 1e-4, run)),
    "halfway": lambda rows, run: jittered(rows, 1e-4, run)[: len(rows) // 2],
}
VERDICTS = {"measured": "helps", "moved": "helps", "again": "inconclusive"}
VERDICTS |= dict.fromkeys(("glide", "frozen", "halfway"), "hurts")


def write_runs(folder, rows, methods=RUNS, runs=4):
    for method, make in methods.items():
        (folder / method).mkdir(parents=True)
        for run in range(runs):
            np.savetxt(folder / method / f"{run}.txt", make(rows, run), fmt="%.12f")
    return folder.parent


def judge(home, data, runs, **more):
    summary = dbcli.run(
        warehouse=home / "w",
        study=tracking_study(home),
        data={"walk": data},
        trajectories={"slam": runs},
        workers=0,
        **more,
    )
    assert not summary.failures
    return answers(home)


def answers(home):
    rows = query(home / "w", "from answers where tracker = 'slam' and baseline = 'blur'")
    return {row["method"]: row for row in rows}


def scores(home):
    sql = "select method, median(flow_agreement) as value from tracker_runs group by method"
    return {row["method"]: row["value"] for row in query(home / "w", sql)}


@pytest.fixture(scope="module")
def recording():
    return take(frames=14)


@pytest.fixture(scope="module")
def poses(recording):
    return at_times(recording.truth, recording.times)


@pytest.fixture(scope="module")
def home(tmp_path_factory, recording, poses):
    home = tmp_path_factory.mktemp("flow")
    data = write_tum(home / "data", recording, depth=False, truth=False)
    judge(home, data, write_runs(home / "runs" / NAME, poses))
    return home


def test_true_poses_help_and_each_cheat_hurts(home):
    found = answers(home)
    assert {method: row["verdict"] for method, row in found.items()} == VERDICTS
    assert {row["metric"] for row in found.values()} == {"slam_flow_agreement"}
    assert "cannot see slow drift or a missed loop" in found["measured"]["reason"]
    values = scores(home)
    assert values["measured"] > 0.85
    assert values["moved"] == pytest.approx(values["measured"], abs=1e-6)
    assert values["halfway"] < 0.5


def test_the_report_the_checks_and_the_gate_take_it(home):
    report = cli("report", "--warehouse", home / "w", "--out", home / "report")
    said = " ".join(report.stdout.split())
    assert "flow agreement (+" in said
    assert "slam frames with a pose not tested: 1.000 → 0.500" in said
    assert "cannot see slow drift or a missed loop. It rests on 10 triples of frames." in said
    assert "Every check passed" in said
    page = (home / "report" / "index.html").read_text(encoding="utf-8")
    assert "each run&#39;s flow agreement" in page
    assert "ATE (m)" not in page
    outcomes = query(home / "w", "from regressions where tracker = 'slam' and baseline = 'blur'")
    assert {row["method"]: row["outcome"] for row in outcomes} == {
        **dict.fromkeys(("measured", "moved", "again"), "passed"),
        **{"glide": "regression", "halfway": "regression", "frozen": "lost"},
    }


def test_a_small_loss_is_no_verdict_however_alike_the_runs_are(
    tmp_path, recording, poses, unpublished
):
    data = write_tum(tmp_path / "data", recording, depth=False, truth=False)
    methods = {"blur": RUNS["measured"], "ours": lambda rows, run: jittered(rows, 0.04, run)}
    found = judge(tmp_path, data, write_runs(tmp_path / "runs" / NAME, poses, methods))
    values = query(tmp_path / "w", "select flow_agreement from tracker_runs order by method, 1")
    assert max(row["flow_agreement"] for row in values[4:]) < values[0]["flow_agreement"]
    assert -0.05 < found["ours"]["effect"] < 0
    assert found["ours"]["verdict"] == "inconclusive"
    [row] = query(tmp_path / "w", "from regressions where tracker = 'slam'")
    assert row["outcome"] == "passed"


def test_poses_that_need_an_option_get_no_answer_until_it_is_set(
    tmp_path, recording, poses, unpublished
):
    def inverted(rows):
        return np.column_stack([rows[:, 0], rows_of(np.linalg.inv(matrices_of(rows[:, 1:])))])

    data = write_tum(tmp_path / "data", recording, depth=False, truth=False)
    methods = {"blur": lambda rows, _: inverted(rows), "sparse": lambda rows, _: rows[::2]}
    methods["ours"] = lambda rows, run: inverted(jittered(rows, 0.1, run))
    runs = write_runs(tmp_path / "runs" / NAME, moved(poses), methods, runs=1)
    found = judge(tmp_path, data, runs)
    assert (found["ours"]["verdict"], found["ours"]["reason_code"]) == (None, "misfit")
    assert "pose_direction to world_to_camera" in found["ours"]["reason"]
    assert "option keyframes" in found["sparse"]["reason"]
    options = {"pose_direction": "world_to_camera", "keyframes": True}
    found = judge(tmp_path, data, runs, tracker_options={"slam": options})
    # The recording lasts under a second, so it has two keyframes that count.
    assert (found["ours"]["verdict"], found["ours"]["reason_code"]) == (None, "too_few_triples")


def test_the_poses_of_a_body_are_read_as_such_in_every_run(
    tmp_path, home, recording, poses, unanalysed
):
    data = write_euroc(tmp_path / "data", recording)
    shutil.rmtree(data / "mav0" / "state_groundtruth_estimate0")
    body = at_times(recording.on_a_body(MOUNT).truth, recording.times)
    methods = {"blur": lambda *_: body, "ours": lambda *_: body, "camera": lambda *_: poses}
    judge(tmp_path, data, write_runs(tmp_path / "runs" / NAME, None, methods, runs=1))
    values = scores(tmp_path)
    assert values["blur"] == pytest.approx(scores(home)["measured"], abs=1e-3)
    assert values["camera"] < 0.5


def test_further_keyframes_are_no_gain_and_a_long_gap_is_a_loss(
    tmp_path, recording, poses, unanalysed
):
    data = write_tum(tmp_path / "data", recording, depth=False, truth=False)
    times = [0, 0.1, 0.6, 0.7, 1.2, 1.8, 2.4, 3, 4, 5, 6, 7, 8, 12]
    slow = np.column_stack([times, poses[:, 1:]])
    lines = (f"{time} rgb/{n:06d}.png\n" for n, time in enumerate(slow[:, 0]))
    (data / "rgb.txt").write_text("".join(lines))
    _, firsts = np.unique(slow[:, 0] // 0.5, return_index=True)
    methods = {"blur": lambda rows, _: rows[firsts], "more": lambda rows, _: rows}
    methods["gap"] = lambda rows, _: np.delete(rows, np.s_[9:-1], axis=0)
    runs = write_runs(tmp_path / "runs" / NAME, slow, methods, runs=1)
    judge(tmp_path, data, runs, tracker_options={"slam": {"keyframes": True}})
    values = scores(tmp_path)
    assert values["more"] == values["blur"] > 0.85
    assert values["gap"] == pytest.approx(values["blur"] * 11 / 14, abs=0.1)
    assert values["gap"] < 0.8


def test_it_stands_beside_the_ate_and_needs_intrinsics(
    tmp_path, home, recording, poses, unpublished
):
    data = write_tum(tmp_path / "data", recording, depth=False)
    two = {method: RUNS[method] for method in ("blur", "measured")}
    runs = write_runs(tmp_path / "runs" / NAME, poses, two)
    assert judge(tmp_path, data, runs)["measured"]["metric"] == "slam_ate_rmse_m"
    assert scores(tmp_path)["measured"] == scores(home)["measured"]

    (data / "calibration.txt").unlink()
    (bare := tmp_path / "bare").mkdir()
    assert judge(bare, data, runs)["measured"]["value"] < 1e-6
    assert scores(bare) == {"blur": None, "measured": None}
    assert cli("check", "--warehouse", bare / "w").exit_code == 0

    (data / "groundtruth.txt").unlink()
    with pytest.raises(UserError, match=r"poses or intrinsics.*--tracker colmap"):
        judge(tmp_path / "runs", data, runs)


def test_real_rotation_without_its_ground_truth(samples, tmp_path, unpublished):
    [whole] = (samples / "tum_long").iterdir()
    data = tmp_path / "data" / "rpy"
    shutil.copytree(whole, data, ignore=shutil.ignore_patterns("depth*", "groundtruth.txt"))
    (data / "calibration.txt").write_text("525 525 319.5 239.5")
    truth, times = np.loadtxt(whole / "groundtruth.txt"), np.loadtxt(data / "rgb.txt", usecols=0)
    measured = np.column_stack([times, *(np.interp(times, truth[:, 0], c) for c in truth.T[1:])])
    found = judge(tmp_path, data, write_runs(tmp_path / "runs" / "rpy", measured))
    assert {method: row["verdict"] for method, row in found.items()} == VERDICTS
    # An independent prototype of the measure gave these.
    expected = {"measured": 0.67, "moved": 0.67, "blur": 0.53, "again": 0.53, "halfway": 0.29}
    assert scores(tmp_path) == pytest.approx(expected | {"glide": 0, "frozen": 0}, abs=0.03)


def test_a_short_recording_is_left_out_and_a_ruined_one_fails_the_gate(
    tmp_path, recording, poses, unpublished
):
    data, runs = tmp_path / "data", tmp_path / "runs"
    for name in ("a", "b", "short"):
        source = take(frames=6) if name == "short" else recording
        write_tum(data, source, depth=False, truth=False).rename(data / name)
        methods = {"blur": lambda rows, run: jittered(rows, 1, run)}
        methods["ours"] = RUNS["glide"] if name == "b" else methods["blur"]
        write_runs(runs / name, poses[: len(source.times)], methods, runs=3)
    assert judge(tmp_path, data, runs, confirm=["walk.same_frames"])["ours"]["n_groups"] == 2
    assert 0.2 < scores(tmp_path)["blur"] < 0.66  # So 1 minus it cannot triple.
    [row] = query(tmp_path / "w", "from regressions where tracker = 'slam'")
    assert row["outcome"] == "regression"
    [basis] = query(tmp_path / "w", "from tracker_triples")
    # One gap is shortened from 3 to 2 for a sixth stretch, so 14 frames hold 8 triples and 10.
    assert (basis["n_triples"], basis["n_unjudged"]) == (18, 1)
