"""Frames 4 to 6 of 11 have no ground truth."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from dbcli.warehouse.store import open_store
from tests.helpers.recordings import take, write_tum
from tests.helpers.sequences import compute
from tests.helpers.support import cli, query, write_study
from tests.warehouse.format_sample import label_as_format

STUDY = """
only_stages = ["odometry", "two_view", "tracking"]
features = { detectors = ["sift"] }
two_view = { gap_s = 0.06 }
[stages]
odometry = { methods = ["blur"], measures = ["estimates"] }
two_view = { methods = ["blur"], repeat = false }
tracking = { methods = ["blur"], repeat = false }
"""
CHECKS = ("check_same_frames", "check_plan_covers_study", "check_values_complete")
pytestmark = pytest.mark.usefixtures("unanalysed")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    own = take(11)
    truth = own.truth[(own.truth[:, 0] < 100.205) | (own.truth[:, 0] > 100.395)]
    return write_tum(tmp_path_factory.mktemp("gap"), replace(own, truth=truth))


def run(place, *more):
    done = compute(place / "w", "--study", write_study(place, STUDY), *more)
    assert done.exit_code == 0, done.stderr
    return done.stderr


def assert_no_error_from_the_gap(warehouse):
    [scores] = query(warehouse, "from trajectory_scores where method = 'blur'")
    # The camera moves 0.35 m across the gap.
    assert max(scores["ate_rmse_m"], scores["rpe_translation_m"]) < 0.015
    assert (scores["pnp_failures"], scores["coverage"]) == (0, 1)
    sql = "select part, value from cell_values where method = 'blur' and metric = $m order by part"
    steps = query(warehouse, sql, m="sift_step_accuracy")
    assert len(steps) == 6
    assert min(row["value"] for row in steps) > 0.7
    assert max(row["value"] for row in query(warehouse, sql, m="sift_pose_error_deg")) < 90
    assert [row["group_id"] for row in query(warehouse, "select distinct group_id from plan")] == [
        "slide"
    ]
    assert not any(query(warehouse, f"from {check}") for check in CHECKS)


@pytest.mark.parametrize("exposure_ms", [0, 5], ids=["recorded", "rendered"])
def test_no_error_comes_from_a_gap(folder, tmp_path, exposure_ms):
    said = run(tmp_path, "--data", f"own={folder}", f"--data-option=own.exposure_ms={exposure_ms}")
    assert f"1 gap in its ground truth, and is {'split' if exposure_ms else 'tracked'}" in said
    assert_no_error_from_the_gap(tmp_path / "w")
    sync, metrics = (pytest.importorskip(f"evo.core.{name}") for name in ("sync", "metrics"))
    read = pytest.importorskip("evo.tools.file_interface").read_tum_trajectory_file
    cli("export", "trajectory", "--warehouse", tmp_path / "w", "--out", tmp_path / "out")
    files = (tmp_path / "out/own/slide" / name for name in ("groundtruth.txt", "sift_blur.txt"))
    truth, estimate = sync.associate_trajectories(*map(read, files))
    estimate.align(truth)
    (ape := metrics.APE()).process_data((truth, estimate))
    ours = query(tmp_path / "w", "select ate_m, true_x_m from trajectories order by frame")
    assert [row["ate_m"] for row in ours] == pytest.approx(ape.error, abs=1e-9)
    assert [row["true_x_m"] for row in ours] == pytest.approx(truth.positions_xyz[:, 0])


def test_results_are_stale_once_the_ground_truth_or_the_calibration_changes(folder, tmp_path):
    data = shutil.copytree(folder, tmp_path / "slide")
    run(tmp_path, "--data", f"own={data}", "--data-option=own.exposure_ms=0,5", "--stage=two_view")
    for file in (data / "groundtruth.txt", data / "calibration.txt"):
        before = file.read_bytes()
        file.write_bytes(before.replace(b"1", b"2"))
        said = " ".join(cli("status", "--warehouse", tmp_path / "w").output.split())
        assert f"stale, since {file} changed" in said
        assert said.count("--data own=PATH") == 2
        file.write_bytes(before)


def as_released(warehouse):
    """Release 0.1.0 dropped the gap's frames, as `gaps=split` does, but noted no gap."""
    with open_store(warehouse) as store:
        for table, change in {
            "sequences": dict.fromkeys(("n_gaps", "n_posed", "truth_source")),
            "sequence_frames": {"after_gap": None},
            "items": {"digest": "of the release"},
            "datasets": {"options": "{}"},
        }.items():
            store.replace(table, [row | change for row in store.rows(f"from {table}")])
        store.commit()
    label_as_format(warehouse, 1)


def test_the_next_run_mends_a_step_across_a_gap_and_keeps_restored_frames(folder, tmp_path):
    data, outputs = shutil.copytree(folder, tmp_path / "slide"), tmp_path / "outputs"
    shutil.copytree(folder / "rgb", outputs, ignore=shutil.ignore_patterns("00000[456].png"))
    run(
        tmp_path,
        "--data",
        f"own={data}",
        "--data-option=own.gaps=split",
        f"--method=ours={outputs}",
    )
    as_released(tmp_path / "w")
    (data / "rgb").rename(data / "away")
    assert (
        "may come from gaps in the ground truth, and cannot be mended"
        in compute(tmp_path / "w", "--dry-run").stderr
    )
    (data / "away").rename(data / "rgb")
    assert "An earlier release stepped across gaps in the ground truth of slide" in run(tmp_path)
    assert_no_error_from_the_gap(tmp_path / "w")
    assert (
        np.ptp([row["ate_rmse_m"] for row in query(tmp_path / "w", "from trajectory_scores")]) == 0
    )
    again = run(tmp_path, "--data", f"own={data}")
    assert "is split there" in again
    assert "earlier release" not in again
    assert not query(tmp_path / "w", "from repairs")
