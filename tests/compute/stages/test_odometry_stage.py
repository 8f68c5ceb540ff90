"""The odometry stage from files to views, on rendered sequences with known motion."""

import hashlib
import shutil
import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pytest

from dbcli.compute.methods import directional
from dbcli.compute.stages import sequences
from dbcli.compute.trackers import pnp
from dbcli.ingest.exposure import Exposed
from dbcli.ingest.images import decode_rgb
from tests.helpers.sequences import compute, compute_sequences, odometry_study, write_sequences
from tests.helpers.support import cli, query, values, write_image

METHODS = ("blur", "sharp", "placebo", "fixed_l5", "random_l5")
SCORES = "select * exclude (odometry_ms) from trajectory_scores order by all"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_sequences(tmp_path_factory.mktemp("data"), ("arc", "roll", "slide"), frames=6)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    more = "odometry = { score_every = 2 }"
    return odometry_study(tmp_path_factory.mktemp("study"), METHODS, more=more)


@pytest.fixture(scope="module")
def whole(data, study, tmp_path_factory):
    warehouse = tmp_path_factory.mktemp("whole")
    assert compute_sequences(warehouse, study, data).exit_code == 0
    return warehouse


def test_the_known_motion_is_recovered(data, tmp_path):
    study = odometry_study(tmp_path, detectors=["sift"])
    assert compute_sequences(tmp_path / "w", study, data / "roll").exit_code == 0
    [row] = query(tmp_path / "w", SCORES)
    assert row["pnp_success"] == row["coverage"] == 1
    assert row["rpe_rotation_deg"] < 0.5
    rows = query(tmp_path / "w", "from trajectories")
    assert np.ptp([row["true_x_m"] for row in rows]) > 0.15
    assert max(abs(row["x_m"] - row["true_x_m"]) for row in rows) < 0.01


def test_table_14_averages_seeds_within_each_sequence(whole):
    table = query(whole, "from paper_table_14")
    assert [row["method"] for row in table] == ["fixed_l5", "random_l5", "sharp", "placebo"]
    ates = "select ate_rmse_m from trajectory_scores where method = $m order by item_id, seed"
    blur, random = (
        np.reshape([row["ate_rmse_m"] for row in query(whole, ates, m=method)], (3, -1))
        for method in ("blur", "random_l5")
    )
    changes, row = (random - blur).mean(axis=1), table[1]
    assert row["blur_ate_m"] == pytest.approx(blur.mean())
    assert row["processed_ate_m"] == pytest.approx(random.mean())
    assert row["median_ate_change_m"] == pytest.approx(np.median(changes))
    assert row["improved_sequences"] == (changes < 0).sum()
    [own] = query(
        whole, "from odometry_inference where method = 'random_l5' and metric = 'orb_ate_rmse_m'"
    )
    assert own["mean"] == row["ate_change_m"] == pytest.approx(changes.mean())
    assert own["wild_low"] < own["ci_low"] == row["ate_change_m_low"] < own["mean"]
    assert own["sign_test_p"] == (0.25 if row["improved_sequences"] in (0, 3) else 1)
    assert own["loo_high"] == pytest.approx((changes.sum() - changes.min()) / 2)


def test_pixels_and_features_are_scored_on_every_nth_frame(whole):
    rows = query(whole, "select distinct method, part from cell_values where metric = 'psnr'")
    assert {row["part"] for row in rows} == {0, 2, 4}
    assert {row["method"] for row in rows} == set(METHODS) - {"sharp"}
    metrics = {row["metric"] for row in query(whole, "from effects where method = 'fixed_l5'")}
    assert {"psnr", "orb_q_norm", "orb_ate_rmse_m", "orb_odometry_ms"} <= metrics


def test_short_stretches_an_interruption_and_a_move_change_nothing(
    whole, data, study, tmp_path, monkeypatch
):
    monkeypatch.setattr(sequences, "TASK_STEPS", 2)
    loaded, load = [], Exposed.read

    def counting(frame, reader):
        loaded.append(frame.digest)
        if len(loaded) == 7:
            raise KeyboardInterrupt
        return load(frame, reader)

    monkeypatch.setattr(Exposed, "read", counting)
    assert compute_sequences(tmp_path / "w", study, data).exit_code == 130
    stored = query(tmp_path / "w", "select distinct item_id, frame from stream_steps order by all")
    assert [tuple(row.values()) for row in stored] == [("arc", frame) for frame in (1, 2, 3, 4)]
    assert not query(tmp_path / "w", "from trajectory_scores")
    moved = shutil.copytree(data, tmp_path / "moved")
    assert compute_sequences(tmp_path / "w", study, moved).exit_code == 0
    assert len(loaded) == 1 + 3 * (3 + 3 + 2)  # Once a stretch, for all streams.
    assert values(tmp_path / "w") == values(whole)
    protocols = [query(each, "from odometry_protocol") for each in (tmp_path / "w", whole)]
    assert protocols[0] == protocols[1]


def test_values_stay_while_a_method_that_the_study_has_gained_is_pending(
    whole, data, tmp_path, monkeypatch
):
    warehouse = shutil.copytree(whole, tmp_path / "w")
    gained = odometry_study(tmp_path, (*METHODS, "fixed_l7"), more="odometry = { score_every = 2 }")
    monkeypatch.setattr("dbcli.compute.pipeline.Runner.run", Mock(side_effect=KeyboardInterrupt))
    assert compute_sequences(warehouse, gained, data).exit_code == 130
    assert query(warehouse, "from pending where method = 'fixed_l7'")
    primary = "from measurements where setting = 'primary' order by all"
    assert query(warehouse, primary) == query(whole, primary)


def test_without_an_exposure_the_recorded_frames_are_the_input(whole, data, study, tmp_path):
    assert compute_sequences(tmp_path, study, data / "arc", exposure_ms=0).exit_code == 0
    scores = {row.pop("method"): row for row in query(tmp_path, SCORES)}
    [ceiling] = query(whole, f"from ({SCORES}) where method = 'sharp' and item_id = 'arc'")
    assert scores["blur"] | {"method": "sharp"} == ceiling
    assert "sharp" not in scores
    assert not query(tmp_path, "from measurements where metric = 'psnr'")
    assert not query(tmp_path, "from check_plan_covers_study")
    [row] = query(tmp_path, "from odometry_protocols join odometry_protocol using (study)")
    assert row["protocol_sha256"] == hashlib.sha256(row["protocol"].encode()).hexdigest()
    assert row["protocol_sha256"] != query(whole, "from odometry_protocol")[0]["protocol_sha256"]


def test_a_sequence_in_which_every_estimate_fails_is_reported(data, tmp_path):
    folder = shutil.copytree(data / "slide", tmp_path / "dark")
    for file in (folder / "rgb").iterdir():
        write_image(file, np.zeros((144, 192, 3), np.uint8))
    study = odometry_study(tmp_path, ("blur", "tensor_l5"), ("orb", "sift"))
    assert compute_sequences(tmp_path / "w", study, folder).exit_code == 0
    truth = [row["true_pose"][:3] for row in query(tmp_path / "w", "from sequence_frames")]
    rows = query(tmp_path / "w", SCORES)
    assert len(rows) == 4
    for row in rows:
        assert (row["pnp_failures"], row["init_failures"], row["coverage"]) == (5, 5, 0)
        assert row["ate_rmse_m"] == pytest.approx(np.sqrt(np.var(truth, axis=0).sum()))
    assert [row["ate_change_m"] for row in query(tmp_path / "w", "from paper_table_14")] == [0, 0]


def test_sideways_motion_before_a_wall_gives_the_blur_that_geometry_predicts(tmp_path):
    folder, speed_m_s, wall_m, fx = tmp_path / "wall", 4.0, 2.0, 200
    line = np.zeros((144, 192, 3), np.uint8)
    line[:, 90] = 225
    for name in "ab":
        write_image(folder / f"{name}.png", line)
    write_image(folder / "wall.png", np.full((144, 192), wall_m * 5000, np.uint16))
    (folder / "rgb.txt").write_text("0.02 a.png\n0.06 b.png")
    (folder / "depth.txt").write_text("0.02 wall.png\n0.06 wall.png")
    # The camera is turned about its axis, so that its right is the world's y.
    poses = (f"{t} 0 {speed_m_s * t} 0 0 0 {0.5**0.5} {0.5**0.5}\n" for t in (0, 0.1))
    (folder / "groundtruth.txt").write_text("".join(poses))
    compute_sequences(tmp_path / "w", odometry_study(tmp_path), folder, fx=fx)
    cli("export", "frames", "--warehouse", tmp_path / "w", "--out", tmp_path / "out")
    file = min((tmp_path / "out").rglob("*.png"))
    row = np.rint(decode_rgb(file.read_bytes(), file)[70, :, 0] * 255)
    lit = np.flatnonzero(row)
    assert np.ptp(lit) == fx * speed_m_s * 0.020 / wall_m == 8
    assert (lit.mean(), set(row[lit])) == (90, {225 / 9})


def test_a_built_in_branch_that_raises_falls_back_and_is_counted(data, tmp_path, monkeypatch):
    monkeypatch.setattr(sequences, "TASK_STEPS", 2)
    monkeypatch.setattr(directional.Solver, "solve", lambda *_: 1 / 0)
    study = odometry_study(tmp_path, ("blur", "fixed_l5"))
    assert compute_sequences(tmp_path / "w", study, data / "arc").exit_code == 0
    rows = query(tmp_path / "w", "from odometry_fallbacks order by method")
    assert [(row["fallbacks"], row["user_method"]) for row in rows] == [(0, False), (6, False)]
    assert query(tmp_path / "w", "from paper_table_14")[0]["ate_change_m"] == 0
    assert not query(tmp_path / "w", "from check_no_user_fallback")


FLAKY = """
from pathlib import Path

calls = []

def restore(image):
    calls.append(1)  # The first five are probes.
    if len(calls) == 6 and (marker := Path(__file__).with_name("fail")).exists():
        marker.unlink()
        raise RuntimeError("the device is busy")
    return image
"""


def test_a_users_fallback_fails_the_gate_until_the_next_run_mends_it(data, tmp_path, monkeypatch):
    monkeypatch.setattr(sequences, "TASK_STEPS", 2)
    (tmp_path / "flaky.py").write_text(FLAKY)
    (tmp_path / "fail").touch()
    warehouse, method = tmp_path / "w", f"--method=ours={tmp_path / 'flaky.py'}:restore"
    study = odometry_study(tmp_path, more="odometry = { score_every = 2 }")
    first = compute_sequences(warehouse, study, data / "arc", method)
    assert first.exit_code != 0
    assert "the device is busy" in first.stderr
    assert "integrity gate" in first.stderr
    assert [row["fallbacks"] for row in query(warehouse, "from check_no_user_fallback")] == [1]
    assert not query(warehouse, "from measurements where method = 'ours'")
    assert len(list((warehouse / "restored").iterdir())) == 5  # All but the one that failed.
    assert compute(warehouse).exit_code == 0
    assert not query(warehouse, "from check_no_user_fallback")
    effects = query(warehouse, "from effects where not ends_with(metric, '_ms')")
    assert {"psnr", "orb_ate_rmse_m"} <= {row["metric"] for row in effects}
    assert {row["mean"] for row in effects} == {0}
    assert "Computed" not in compute(warehouse).stdout


def test_a_bad_sequence_is_named_and_costs_only_its_own_results(data, tmp_path):
    root = shutil.copytree(data, tmp_path / "data")
    (root / "roll" / "groundtruth.txt").unlink()
    write_image(root / "slide" / "depth" / "100.180000.png", np.ones((144, 192), np.uint8))
    result = compute_sequences(tmp_path / "w", odometry_study(tmp_path), root)
    assert result.exit_code != 0
    assert "groundtruth.txt" in result.stderr
    assert "8-bit depth" in result.stderr
    assert [row["item_id"] for row in query(tmp_path / "w", SCORES)] == ["arc"]
    assert [row["item_id"] for row in query(tmp_path / "w", "from check_same_frames")] == ["slide"]


def test_streams_that_come_to_one_image_share_detection_and_pnp(data, tmp_path, monkeypatch):
    solved, solve = [], pnp.estimate_motion
    monkeypatch.setattr(
        pnp, "estimate_motion", lambda *a, **k: solved.append(a[2]) or solve(*a, **k)
    )
    never = "deconvolution = { confidence_threshold = 1 }"
    study = odometry_study(tmp_path, ("blur", "fallback", "fallback_printed"), more=never)
    assert compute_sequences(tmp_path / "w", study, data / "arc").exit_code == 0
    assert (len(solved), len(query(tmp_path / "w", "from stream_steps"))) == (5, 15)


PEAK = """
import sys, psutil
from dbcli.cli import main
from dbcli.compute import pipeline
pipeline.publish = lambda root: None  # Its peak would hide that of the frames.
main(sys.argv[1:], standalone_mode=False)
if sys.platform == "win32":
    print(psutil.Process().memory_info().peak_wset)
else:
    import resource
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def test_ten_times_the_frames_take_little_more_memory(tmp_path):
    """Holding the longer sequence's frames would take over 500 MB."""
    peaks, rng = [], np.random.default_rng(0)
    for frames in (7, 70):
        folder = tmp_path / f"s{frames}"
        write_image(folder / "depth.png", np.full((480, 640), 9000, np.uint16))
        for frame in range(frames):
            write_image(folder / f"{frame}.png", np.full((480, 640), rng.integers(255), np.uint8))
        for name, file in (("rgb", "{0}"), ("depth", "depth")):
            lines = (f"{i / 30} {file.format(i)}.png\n" for i in range(frames))
            (folder / f"{name}.txt").write_text("".join(lines))
        poses = (f"{i / 30} {i / 100} 0 0 0 0 0 1\n" for i in range(-1, frames + 1))
        (folder / "groundtruth.txt").write_text("".join(poses))
        arguments = ["compute", "--workers=0", f"--warehouse={folder}w", f"--data=tum={folder}"]
        command = [sys.executable, "-c", PEAK, *arguments, f"--study={odometry_study(tmp_path)}"]
        peaks.append(int(subprocess.check_output(command, text=True).split()[-1]))
        assert len(query(f"{folder}w", "from trajectories")) == frames
    assert peaks[1] < 1.3 * peaks[0]
