"""Files of poses as SLAM systems and ROS's tools write them, as runs and as ground truths."""

import numpy as np
import pytest
from evo.core.trajectory import PoseTrajectory3D
from hypothesis import given, settings
from hypothesis import strategies as st

from dbcli.compute.measures.tracker_errors import TrackerErrors
from dbcli.errors import UserError
from dbcli.ingest.pose_files import UnfitError
from dbcli.ingest.trajectories import read_run
from dbcli.manifests.trackers import TrackerOptions
from dbcli.vision.geometry import to_matrices
from tests.helpers.recordings import Bag, take, write_frames, write_text
from tests.helpers.sequences import compute
from tests.helpers.support import query
from tests.helpers.trackers.writers import WRITERS, colmap, inverted, lines, tracked, vins
from tests.ingest.audit.test_sequences import of_a_body, w_first
from tests.ingest.recorded import read_trajectory
from tests.ingest.recordings.support import column, scan
from tests.ingest.test_trajectories import POSES, TRUTH, by_evo, errors, path_of

ATE_M, RPE_M = 0.01347, 0.00576


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("poses") / "run.txt"


@pytest.fixture(scope="module")
def real(samples):
    """RGBD-SLAM's run on fr1/xyz, and the ground truth."""
    [truth] = samples.glob("tum/*xyz/groundtruth.txt")
    return np.loadtxt(samples / "trajectories" / "freiburg1_xyz-rgbdslam.txt"), np.loadtxt(truth)


def read(file, text, times=POSES[:, 0], namings=()):
    file.write_text(text, encoding="utf-8")
    return read_run(file, times, namings=namings)


def scored(run, truth, **options):
    given = TrackerOptions(**options), None, "d", truth[:, 0], run.poses, truth
    return TrackerErrors(*given, declared=run.declared).finish(None).rows[0]


def evos(rows, truth):
    both = (PoseTrajectory3D(r[:, 1:4], r[:, [7, 4, 5, 6]], r[:, 0]) for r in (rows, truth))
    return by_evo(*both, scale=False)


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from([0.5, 1403636579.0]), st.integers(0, 9))
def test_one_trajectory_in_every_form_with_lost_frames_has_one_error(file, seed, start_s, n_lost):
    rng, truth = np.random.default_rng(seed), path_of(start_s + np.arange(160) / 40)
    rows = truth[::4] + np.pad(rng.normal(0, 0.02, (40, 3)), ((0, 0), (1, 4)))
    rows[rng.permutation(40)[:n_lost], 1:] = np.nan
    expected = evos(tracked(rows), truth)
    for form, write in WRITERS.items():
        run = read(file, write(rows), rows[:, 0])
        row = scored(run, truth)
        assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-9), form
        assert row["misfit"] is None
        assert run.n_left_out == (0 if form.startswith(("TUM", "ORB", "VINS", "COL")) else n_lost)
        if form != "KITTI":
            times, poses = read_trajectory(file, "text")
            assert np.array_equal(np.column_stack([times, poses]), run.poses), form


@pytest.mark.parametrize("form", WRITERS)
def test_the_real_run_has_its_errors_in_every_form(file, real, form):
    early = np.eye(8)[0] * (1305031098 if "VINS" in form else 0)
    rows, truth = (each - early for each in real)
    row = scored(read(file, WRITERS[form](rows), rows[:, 0]), truth)
    assert (row["ate_rmse_m"], row["rpe_translation_m"]) == pytest.approx((ATE_M, RPE_M), abs=6e-6)
    assert (row["n_matched"], row["n_frozen"], row["misfit"]) == (785, 0, None)


def test_lost_frames_and_repeated_stamps_are_counted(file):
    rows = POSES.copy()
    rows[[0, 40, 99], 1:], rows[[11, 21], 0] = 0, rows[[10, 20], 0]
    run = read(file, lines(rows))
    assert (run.fault, len(run.poses), run.row()["n_left_out"]) == (None, 95, 5)
    assert run.detail.endswith("3 poses marked as lost and 2 poses with a repeated timestamp.")
    assert read(file, lines(POSES * np.eye(8)[0])).fault == "every frame is marked as lost"


@pytest.mark.parametrize("reader", [lambda f: read_run(f, POSES[:, 0]), read_trajectory])
def test_stamps_in_whole_seconds_are_refused(file, reader):
    write_text(file, [[int(t), *pose] for t, *pose in POSES.tolist()])
    with pytest.raises(UserError, match=r"90 of 100 poses share .* whole seconds"):
        reader(file)


def test_a_short_first_line_is_no_heading(file):
    with pytest.raises(UnfitError, match="line 1, has 5 values"):
        read(file, lines([POSES[0, :5], *POSES[1:]]))


@pytest.mark.parametrize(
    ("change", "key", "value"),
    [
        (w_first, "quaternion_order", "wxyz"),
        (of_a_body, "pose_axes", "forward,left,up"),
        (inverted, "pose_direction", "world_to_camera"),
    ],
)
def test_a_run_in_another_convention_gets_the_option_that_mends_it(real, change, key, value):
    rows, truth = change(real[0]), real[1]
    assert errors(rows, truth)["misfit"].endswith(f"set the tracker's option {key} to {value}")
    row = errors(rows, truth, **{key: value})
    assert (row["ate_rmse_m"], row["rpe_translation_m"]) == pytest.approx((ATE_M, RPE_M), abs=6e-6)
    assert row["misfit"] is None


def test_an_option_that_repeats_what_the_file_declares_is_not_applied_twice(file):
    for write, more in ((vins, {}), (colmap, {"pose_direction": "world_to_camera"})):
        row = scored(read(file, write(POSES)), TRUTH, quaternion_order="wxyz", **more)
        assert row["rpe_translation_m"] == pytest.approx(0, abs=1e-9)
    millimetres = POSES * [1, 1000, 1000, 1000, 1, 1, 1, 1]
    assert errors(millimetres, position_scale=1000)["ate_rmse_m"] == pytest.approx(0, abs=1e-9)


def test_a_frozen_run_has_no_pose_where_the_camera_moves():
    rows, resting = POSES.copy(), TRUTH.copy()
    rows[50:, 1:], resting[196:, 1:] = rows[49, 1:], rows[49, 1:]
    row = errors(rows)
    assert (row["n_matched"], row["n_frozen"], len(row["seconds"])) == (50, 50, 5)
    assert row["ate_rmse_m"] == pytest.approx(0, abs=1e-9)
    assert errors(rows, resting)["n_matched"] == 100
    slow = np.column_stack([POSES[:, 0], POSES[::3, 1:].repeat(3, axis=0)[:100]])
    assert errors(slow)["ate_rmse_m"] == pytest.approx(evos(slow, TRUTH)["ate_rmse_m"])


def test_colmaps_images_are_known_by_the_naming_that_fits_them(file):
    times = POSES[:, 0]
    from_0, from_1 = ({f"{n:06d}": t for n, t in enumerate(times, first)} for first in (0, 1))
    name = {t: f"my frames/{stem}.png" for stem, t in from_1.items()}.get
    assert read(file, colmap(POSES, name), namings=[from_0, from_1]).poses[:, 0].tolist() == [
        *times
    ]
    with pytest.raises(UnfitError, match="or from 0 as exported frames are"):
        read(file, colmap(POSES[:-1], name), namings=[from_0, from_1])
    with pytest.raises(UnfitError, match="not called like the recording's frames"):
        read(file, colmap(POSES, name))
    assert (
        "1 pose of images that are not" in read(file, colmap(POSES, name), namings=[from_0]).detail
    )


def test_colmaps_poses_can_be_a_ground_truth(tmp_path):
    rows = take(3).truth[5:18:6]
    names = {t: f"{n:06d}.png" for n, t in enumerate(rows[:, 0].tolist())}
    truth = write_text(tmp_path / "images.txt", [colmap(rows, names.get)])
    scanned = scan(write_frames(tmp_path / "frames", take(3).frames), poses=truth)
    assert np.allclose(
        to_matrices(np.array(column(scanned, "true_pose"))), to_matrices(rows[:, 1:])
    )


def test_runs_are_scored_without_any_image_and_each_gets_its_own_cause(tmp_path, unpublished):
    write_text(tmp_path / "data" / "hall" / "groundtruth.txt", TRUTH.tolist())
    (bag := Bag(tmp_path / "yard.bag")).poses("/groundtruth", TRUTH)
    noisy = POSES + np.pad(np.random.default_rng(0).normal(0, 0.01, (100, 3)), ((0, 0), (1, 4)))
    halved, frozen = noisy * [1, 0.5, 0.5, 0.5, 1, 1, 1, 1], noisy.copy()
    frozen[50:, 1:] = frozen[49, 1:]
    runs = tmp_path / "runs"
    for number, rows in enumerate([noisy, inverted(noisy), halved]):
        write_text(runs / "hall" / "blur" / f"{number}.txt", rows.tolist())
    write_text(runs / "yard" / "blur" / "images.txt", [colmap(noisy)])
    write_text(runs / "yard" / "blur" / "cameras.txt", ["1 PINHOLE 640 480 525 525 319.5 239.5"])
    write_text(runs / "yard" / "ours.txt", frozen.tolist())
    named = f"--data=a={tmp_path / 'data'}", f"--data=b={bag.write()}", f"--trajectories=t={runs}"
    done = compute(tmp_path / "w", "--study=screen", *named)
    assert done.exit_code == 0, done.stderr
    assert "In 1 of 5 runs of t, the poses fit the ground truth only inverted" in done.stderr
    assert "In 1 of 5 runs of t, the trajectories are at another scale" in done.stderr
    assert "50 poses that stand still" in done.stderr
    assert not query(tmp_path / "w", "from check_plan_covers_study")
    rows = query(tmp_path / "w", "from tracker_runs where run = 1 order by dataset, method")
    assert [row["coverage"] for row in rows] == [1, 1, 0.5]
    expected = evos(noisy, TRUTH)["ate_rmse_m"]
    assert [row["ate_rmse_m"] for row in rows[:2]] == pytest.approx([expected] * 2)
