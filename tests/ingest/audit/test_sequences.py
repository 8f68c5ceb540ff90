"""Slips in 12 rendered frames. Each offered option must give the clean errors."""

import shutil

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from dbcli.ingest import demo_sequences
from dbcli.ingest.audit import poses
from dbcli.ingest.audit.evidence import Data
from dbcli.ingest.clips import Clip
from dbcli.manifests.data import DataOptions
from tests.helpers.sequences import compute, odometry_study
from tests.helpers.support import query, write_image
from tests.ingest.audit.runs import offered
from tests.ingest.recorded import recorded_clips

WIDTH = 320
CAMERA = demo_sequences.options(WIDTH)
OPTIONS = {key: CAMERA[key] for key in ("fx", "fy", "cx", "cy")} | {"exposure_ms": 0}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    root = tmp_path_factory.mktemp("clean")
    demo_sequences.write_sequences(root, ["walk"], 12, WIDTH)
    return root / "walk"


@pytest.fixture(scope="module")
def expected(clean):
    assert track(clean.parent, clean).exit_code == 0
    return errors(clean.parent)


@pytest.fixture
def folder(clean, tmp_path):
    return shutil.copytree(clean, tmp_path / "walk")


def write_truth(folder, rows, header=""):
    np.savetxt(folder / "groundtruth.txt", rows, "%.17g", header=header)


def track(place, folder, *more):
    data = [f"--data-option=tum.{key}={value}" for key, value in OPTIONS.items()]
    data.append(f"--data=tum={folder}")
    return compute(place / "w", "--study", odometry_study(place), *data, *more)


def errors(place):
    sql = "select metric, value from measurements where regexp_matches(metric, 'ate_|rpe_')"
    found = {row["metric"]: row["value"] for row in query(place / "w", sql)}
    assert len(found) > 1
    return found


def inverted(rows):
    turns = Rotation.from_quat(rows[:, 4:]).inv()
    return np.column_stack([rows[:, 0], -turns.apply(rows[:, 1:4]), turns.as_quat()])


def of_a_body(rows):
    """Its x axis is the camera's z, its y the camera's -x, and its z the camera's -y."""
    body = Rotation.from_matrix(np.transpose([[0, 0, 1], [-1, 0, 0], [0, -1, 0]]))
    return np.column_stack([rows[:, :4], (Rotation.from_quat(rows[:, 4:]) * body).as_quat()])


def w_first(rows):
    return rows[:, [0, 1, 2, 3, 7, 4, 5, 6]]


def second_run(rows, later_s=0.004):
    return np.column_stack([rows[:, 0] + later_s, rows[::-1, 1:4] + 0.5, rows[::-1, 4:]])


SLIPS = {
    "pose_direction=world_to_camera": inverted,
    "pose_axes=forward,left,up": of_a_body,
    "quaternion_order=wxyz": w_first,
    "position_scale=1000": lambda rows: rows * [1, 1000, 1000, 1000, 1, 1, 1, 1],
    "pose_direction=world_to_camera quaternion_order=wxyz": lambda rows: w_first(inverted(rows)),
    "truth_run=1": lambda rows: np.vstack([rows, second_run(rows)]),
}


@pytest.mark.parametrize("options", SLIPS)
def test_poses_in_another_convention(options, folder, expected, tmp_path):
    write_truth(folder, SLIPS[options](np.loadtxt(folder / "groundtruth.txt")))
    cause = "several runs" if "run" in options else "disagree with the motion in the images"
    mending = offered(track(tmp_path, folder), cause)
    assert mending[1::2] == [f"tum.{each}" for each in options.split()]
    assert track(tmp_path, folder, *mending).exit_code == 0
    assert errors(tmp_path) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("options", [each for each in SLIPS if "run" not in each])
def test_real_poses_in_another_convention_get_the_same_options(options, samples, tmp_path):
    [source] = samples.glob("tum/*xyz")
    folder = shutil.copytree(source, tmp_path / source.name, copy_function=shutil.copyfile)
    write_truth(folder, SLIPS[options](np.loadtxt(source / "groundtruth.txt")))
    [clip] = recorded_clips(folder)
    found = poses.check_data(Data([Clip(clip.group_id, clip.frames[:12])], DataOptions()))
    assert [f"{key}={value}" for key, value in found.options.items()] == options.split()


def test_a_convention_changes_keys_unless_it_is_the_default(folder, expected, tmp_path):
    write_truth(folder, w_first(np.loadtxt(folder / "groundtruth.txt")))
    assert track(tmp_path, folder, "--confirm=tum.poses").exit_code == 0
    assert errors(tmp_path) != pytest.approx(expected, abs=1e-3)
    defaults = "quaternion_order=xyzw", "position_scale=1", "pose_axes=right,down,forward"
    done = track(tmp_path, folder, *(f"--data-option=tum.{each}" for each in defaults))
    assert "Nothing to compute" in done.stdout
    wrong = track(tmp_path, folder, "--data-option=tum.pose_direction=world_to_camera")
    mending = offered(wrong, "inverted and with qw at the other end")
    assert track(tmp_path, folder, *mending).exit_code == 0
    assert errors(tmp_path) == pytest.approx(expected, abs=1e-6)


def test_a_header_that_puts_qw_first_needs_no_option(folder, expected, tmp_path):
    rows = w_first(np.loadtxt(folder / "groundtruth.txt"))
    write_truth(folder, rows, "time x y z q_w q_x q_y q_z")
    assert track(tmp_path, folder).exit_code == 0
    assert errors(tmp_path) == expected


def change_depth(folder, factor):
    for file in folder.glob("depth/*.png"):
        units = cv2.imread(str(file), cv2.IMREAD_UNCHANGED)
        write_image(file, np.rint(units * factor).astype(np.uint16))


def test_depth_in_millimetres(folder, expected, tmp_path):
    change_depth(folder, 0.2)
    mending = offered(track(tmp_path, folder), "with depth in another unit")
    assert mending == ["--data-option", "tum.depth_scale=1000"]
    assert track(tmp_path, folder, *mending).exit_code == 0
    assert errors(tmp_path) == pytest.approx(expected, rel=0.1)


def test_depth_that_is_all_zero(folder, tmp_path):
    change_depth(folder, 0)
    assert offered(track(tmp_path, folder), "the depth of walk is zero in every sampled") == []


@pytest.mark.parametrize("cause", ["hops to and fro", "leaps at", "in every convention"])
def test_ground_truth_that_no_option_mends(cause, folder, tmp_path):
    rows = np.loadtxt(folder / "groundtruth.txt")
    if cause == "hops to and fro":
        rows = np.array(sorted(np.vstack([rows, second_run(rows)]).tolist()))
    elif cause == "leaps at":
        rows[rows[:, 0] > float(sorted(folder.glob("rgb/*"))[6].stem), 1:4] += 0.5
    else:
        rows[:, 1:] = rows[0, 1:]
    write_truth(folder, rows)
    assert offered(track(tmp_path, folder), cause) == []


def test_one_sequence_under_two_names(folder, tmp_path):
    shutil.copytree(folder, tmp_path / "again")
    assert offered(track(tmp_path, tmp_path), "the frames of 2 groups (again, walk)") == []
