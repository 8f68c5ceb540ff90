"""`--trajectories`: files as SLAM systems write them, and their errors as evo gives them."""

import copy
import shutil

import numpy as np
import pytest
from evo.core import metrics, sync
from evo.core.trajectory import PoseTrajectory3D
from evo.tools.file_interface import read_tum_trajectory_file
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import dbcli
from dbcli.compute.measures.tracker_errors import TrackerErrors
from dbcli.ingest.pose_files import UnfitError
from dbcli.ingest.trajectories import read_run
from dbcli.manifests.trackers import TrackerOptions
from dbcli.vision.geometry import to_matrices, to_rows
from tests.helpers.recordings import take, write_euroc
from tests.helpers.sequences import compute, compute_sequences, write_sequences
from tests.helpers.support import cli, query
from tests.helpers.trackers.given import tracking_study

START_S = 1403636579.0


def path_of(times):
    t = times - times[0]
    turns = Rotation.from_rotvec(np.column_stack([np.sin(t), t / 3, np.cos(2 * t)]) / 2).as_quat()
    return np.column_stack([times, np.sin(t), np.cos(t / 2), t / 4, turns])


TRUTH = path_of(START_S + np.arange(400) / 40)
POSES = TRUTH[::4]


def moved(rows, change):
    return np.column_stack([rows[:, 0], to_rows(change(to_matrices(rows[:, 1:])))])


def errors(poses, truth=TRUTH, body=None, **options):
    scorer = TrackerErrors(TrackerOptions(**options), None, "d", truth[:, 0], poses, truth, body)
    return scorer.finish(None).rows[0]


def by_evo(estimate, truth, scale):
    truth, estimate = copy.deepcopy(sync.associate_trajectories(truth, estimate))
    factor = estimate.align(truth, correct_scale=scale)[2]
    relations = metrics.PoseRelation
    wanted = {
        "ate_rmse_m": metrics.APE(relations.translation_part),
        "rpe_translation_m": metrics.RPE(relations.translation_part),
        "rpe_rotation_deg": metrics.RPE(relations.rotation_angle_deg),
    }
    for metric in wanted.values():
        metric.process_data((truth, estimate))
    found = {name: each.get_statistic(metrics.StatisticsType.rmse) for name, each in wanted.items()}
    return found | {"n_matched": estimate.num_poses} | ({"scale": factor} if scale else {})


@given(st.integers(0, 10**6), st.integers(20, 900), st.booleans())
def test_errors_are_evos(seed, n_poses, scale):
    rng = np.random.default_rng(seed)
    poses = path_of(START_S + np.r_[0, np.sort(rng.uniform(0, 11, n_poses))])
    poses[:, 1:4] = poses[:, 1:4] * rng.uniform(0.3, 3) + rng.normal(0, 0.05, (len(poses), 3))
    poses = moved(poses, lambda each: to_matrices(POSES[None, seed % 100, 1:]) @ each)
    both = (PoseTrajectory3D(r[:, 1:4], r[:, [7, 4, 5, 6]], r[:, 0]) for r in (poses, TRUTH))
    expected, found = by_evo(*both, scale), errors(poses, scale=scale)
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-8)


def test_the_real_runs_give_evos_figures(samples, tmp_path, unanalysed):
    [recorded] = (samples / "tum").glob("*xyz")
    sequence = shutil.copytree(recorded, tmp_path / "tum" / recorded.name)
    listed = (sequence / "rgb.txt").read_text().splitlines()
    (sequence / "rgb.txt").unlink()
    (sequence / "rgb.txt").write_text("\n".join(listed[-3:]))
    files = {"rgbd": "freiburg1_xyz-rgbdslam.txt", "mono": "freiburg1_xyz-ORB_kf_mono.txt"}
    for label, name in files.items():
        (tmp_path / label / recorded.name).mkdir(parents=True)
        shutil.copy(samples / "trajectories" / name, tmp_path / label / recorded.name / "blur.txt")
    stated = 'trajectories.mono = "mono"\ntracker_options.mono.scale = true'
    dbcli.run(
        warehouse=tmp_path / "w",
        study=tracking_study(tmp_path, more=stated),
        data={"tum": tmp_path / "tum"},
        trajectories={"rgbd": tmp_path / "rgbd", "unsaid": tmp_path / "mono"},
        workers=0,
    )
    found = {row["tracker"]: row for row in query(tmp_path / "w", "from tracker_runs")}
    truth = read_tum_trajectory_file(recorded / "groundtruth.txt")
    for label, name in files.items():
        estimate = read_tum_trajectory_file(samples / "trajectories" / name)
        expected = by_evo(estimate, truth, label == "mono")
        assert {name: found[label][name] for name in expected} == pytest.approx(expected, abs=1e-6)
    assert [found[label]["n_matched"] for label in files] == [785, 32]
    cli("export", "trajectory", "--warehouse", tmp_path / "w", "--out", tmp_path / "out")
    for label in files:
        folder = tmp_path / "out" / "tum" / recorded.name / label
        both = (read_tum_trajectory_file(folder / f) for f in ("blur@1.txt", "groundtruth.txt"))
        ate_m = by_evo(*both, label == "mono")["ate_rmse_m"]
        assert ate_m == pytest.approx(found[label]["ate_rmse_m"], abs=1e-6)
    sql = "select metric, value from measurements where metric like '%_ate_rmse_m'"
    values = {row["metric"]: row["value"] for row in query(tmp_path / "w", sql)}
    assert values["rgbd_ate_rmse_m"] == pytest.approx(0.013470, abs=1e-6)
    assert values["mono_ate_rmse_m"] == pytest.approx(0.009755, abs=1e-6)
    assert [bool(found[label]["misfit"]) for label in (*files, "unsaid")] == [False, False, True]


def test_a_straight_line_has_its_error():
    line = np.column_stack([TRUTH[:4, 0], [0, 1, 2, 3], np.zeros((4, 5)), np.ones(4)])
    turned = line[:, [0, 2, 1, 3, 4, 5, 6, 7]] * [1, 1, 2, 1, 1, 1, 1, 1]
    assert errors(turned, line)["ate_rmse_m"] == pytest.approx(np.sqrt(1.25))
    scaled = errors(turned, line, scale=True)
    assert (scaled["ate_rmse_m"], scaled["scale"]) == pytest.approx((0, 0.5))


@pytest.mark.parametrize("n_poses", [1, 2])
def test_perfect_poses_that_are_too_few_are_lost(n_poses):
    row = errors(POSES[:: 100 // n_poses])
    assert "under 3 poses" in row["fault"]
    assert "ate_rmse_m" not in row


def test_poses_that_belie_a_default_are_marked_until_the_user_says():
    halved, inverted = POSES * [1, 0.5, 0.5, 0.5, 1, 1, 1, 1], moved(POSES, np.linalg.inv)
    assert errors(POSES)["misfit"] is None
    assert "option scale" in errors(halved)["misfit"]
    assert errors(halved, scale=False)["misfit"] is None
    assert "option pose_direction" in errors(inverted)["misfit"]
    told = errors(inverted, pose_direction="world_to_camera")
    assert (told["misfit"], told["ate_rmse_m"]) == (None, pytest.approx(0, abs=1e-9))


def test_poses_of_the_body_and_of_the_camera_are_both_right():
    mount = to_matrices(np.array([[0.02, -0.06, 0.3, 0, 0, 0.5**0.5, 0.5**0.5]]))[0]
    of_body = moved(POSES, lambda each: each @ np.linalg.inv(mount))
    assert errors(of_body)["ate_rmse_m"] > 0.01
    for poses in (POSES, of_body):
        row = errors(poses, body=mount)
        assert (row["ate_rmse_m"], row["rpe_translation_m"]) == pytest.approx((0, 0), abs=1e-9)


def test_eurocs_own_ground_truth_is_a_run_without_error(tmp_path, unanalysed):
    """Its poses are the body's, and the recording's truth is the camera's."""
    sequence = write_euroc(tmp_path / "data", take())
    (runs := tmp_path / "runs" / sequence.name).mkdir(parents=True)
    shutil.copy(sequence / "mav0" / "state_groundtruth_estimate0" / "data.csv", runs / "blur.csv")
    np.savetxt(runs / "of_the_camera.txt", take().truth)
    given = f"--data=e={sequence}", f"--trajectories=t={runs.parent}"
    assert compute(tmp_path / "w", "--study", tracking_study(tmp_path), *given).exit_code == 0
    found = [row["ate_rmse_m"] for row in query(tmp_path / "w", "from tracker_runs")]
    assert found == pytest.approx([0, 0], abs=1e-6)


def lines(rows, separator=" ", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


IN_NS = [
    [round((t - START_S) * 1e9) + round(START_S) * 10**9, *rest] for t, *rest in POSES.tolist()
]
W_FIRST = [[*row[:4], row[7], *row[4:7]] for row in IN_NS]
KITTI = to_matrices(POSES[:, 1:])[:, :3].reshape(-1, 12)
EUROC_HEADER = (
    "#timestamp, p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], q_RS_y [], "
    "q_RS_z [], v_RS_R_x [m s^-1], v_RS_R_y [m s^-1], v_RS_R_z [m s^-1]\n"
)
FORMS = {
    "tum": lines(POSES),
    "windows": "\ufeff" + lines(POSES, "\t", " \r\n") + "\r\n",
    "unsorted": "# 100 poses\n" + lines(POSES[::-1], ";") + lines(POSES[:1], ";"),
    "titled": "Run 3 of 5\nt x y z qw qx qy qz\n" + lines(POSES[:, [0, 1, 2, 3, 7, 4, 5, 6]]),
    "kitti": lines(KITTI),
    "euroc": EUROC_HEADER + lines([[*row, 0, 0, 0] for row in W_FIRST], ","),
    "euroc_bare": lines(W_FIRST, ","),
    "with_velocity": lines([[*row, 0, 0, 0] for row in W_FIRST], ",", ",\n"),
    "orb_slam": lines([[f"{t}.000000", *rest] for t, *rest in IN_NS]),
}


def read(tmp_path, text):
    (tmp_path / "run.txt").write_bytes(text.encode())
    return read_run(tmp_path / "run.txt", POSES[:, 0])


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_poses(tmp_path, form):
    run = read(tmp_path, FORMS[form])
    assert run.poses[:, 0] == pytest.approx(POSES[:, 0], abs=1e-6, rel=0)
    assert to_matrices(run.poses[:, 1:]) == pytest.approx(to_matrices(POSES[:, 1:]), abs=1e-12)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lines(POSES).replace(".", ","), "decimal points"),
        (lines(KITTI[1:]), "99 poses without times for 100 frames"),
        (lines(POSES - [START_S, *[0] * 7]), "write the frames' own times"),
        (lines(POSES[:, :7]), "has 7 values"),
        (lines(W_FIRST, ";").replace(".", ","), "decimal points"),
        (lines(POSES).replace("-", "−"), "needs 8 numbers"),
    ],
    ids=["commas", "short", "clock", "columns", "euroc_commas", "typeset"],
)
def test_a_file_in_no_known_form_is_refused(tmp_path, text, cause):
    with pytest.raises(UnfitError, match=cause):
        read(tmp_path, text)


@pytest.mark.parametrize("text", ["", "# t x y z\n", "t x y z qx qy qz qw\n", lines(POSES)[:-30]])
def test_what_a_failed_tracker_leaves_is_a_lost_run(tmp_path, text):
    assert read(tmp_path, text).fault


def test_a_folder_of_runs_from_its_files_to_the_answer(tmp_path, unpublished, monkeypatch):
    monkeypatch.setattr("dbcli.compute.changes.forgetting.publish", lambda root: None)
    data, runs = write_sequences(tmp_path / "data", frames=3), tmp_path / "runs" / "slide"
    truth, rng = np.loadtxt(data / "slide" / "groundtruth.txt"), np.random.default_rng(0)
    for method, noise_m in {"Blur": 0.02, "a%2Eb": 0.002}.items():
        (runs / method).mkdir(parents=True)
        for run in (1, 2, 3, 4, 10):
            noise = rng.normal(0, noise_m, (len(truth), 3))
            np.savetxt(runs / method / f"{run}.txt", truth + np.pad(noise, ((0, 0), (1, 4))))
    (runs / "Blur" / "11.txt").write_text("Segmentation fault")
    (runs / "notes.txt").write_text("made on 3 May")
    shutil.copy(runs / "Blur" / "1.txt", runs / "once.txt")
    shutil.copytree(runs / "Blur", runs.with_name("slid") / "blur")
    warehouse, study = tmp_path / "w", tracking_study(tmp_path)
    named = f"--trajectories=t={runs.parent}"

    def answers():
        sql = "from answers where tracker = 't' and baseline = 'blur'"
        return {row["method"]: row["verdict"] for row in query(warehouse, sql)}

    said = compute_sequences(warehouse, study, data, named).stderr
    for part in ("slid/blur/1.txt", "slide/notes.txt", "trajectories: a.b, once", "11.txt"):
        assert part in said
    assert answers() == {"a.b": "helps", "once": "inconclusive"}
    sql = "select file from tracker_files where method = 'blur' and run = 5"
    assert query(warehouse, sql) == [{"file": "slide/Blur/10.txt"}]

    def gate():
        return cli("gate", "--warehouse", warehouse, "--method", "a.b").stdout.split(":")[0]

    assert gate() == "PASS  trajectory on walk with t"
    for file in (runs / "a%2Eb").iterdir():
        file.write_text("")
    assert gate() == "BLIND trajectory on walk with t"
    assert "are stale" in cli("status", "--warehouse", warehouse).stdout
    assert "`dbcli undo`" in compute(warehouse, "--study", study, named).stderr
    assert answers()["a.b"] == "hurts"
    shutil.rmtree(runs.parent)
    assert cli("undo", "--warehouse", warehouse).exit_code == 0
    assert cli("forget", "--warehouse", warehouse, "--method", "once").exit_code == 0
    assert answers() == {"a.b": "helps"}
    result = compute(warehouse, "--study", study, "--data-option=walk.exposure_ms=30")
    assert "Left out: 11 runs of t" in result.stderr
    assert not answers()
