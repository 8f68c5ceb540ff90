"""The answers on few recordings, which rest on their stretches."""

import re

import numpy as np
import pytest

from dbcli.ingest import demo_sequences
from tests.helpers import cheats
from tests.helpers.cheats import (
    STUDY,
    WITH_THE_PAPERS,
    answers,
    sequence_frames,
    verdicts_of,
    write_outputs,
)
from tests.helpers.clips import QUICK
from tests.helpers.support import cli, query

pytestmark = pytest.mark.usefixtures("keypoints_once", "exposures_once")

WIDTH = 224


def walk(run, folder, study, exposure_ms, methods, names=("pan", "slide")):
    """`methods` gives the methods by label, from all the frames."""
    demo_sequences.write_sequences(folder / "walk", names, 32, WIDTH)
    options = {"walk": demo_sequences.options(WIDTH) | {"exposure_ms": exposure_ms}}
    named = {"data": {"walk": folder / "walk"}, "data_options": options}
    frames = sequence_frames(run(folder, study, **named, stages=["pixels"]), "walk")
    return run(folder, study, methods=write_outputs(folder, frames, **methods(frames)))


@pytest.fixture(scope="module")
def blurred(run, tmp_path_factory):
    def methods(frames):
        first = next(iter(frames.values()))[1]
        own = {name: getattr(cheats, name) for name in ("good", "stamp", "copy", "black")}
        return own | {"frozen": lambda *_: first}

    study = WITH_THE_PAPERS.replace("[stages]", "odometry.score_every = 3\n[stages]")
    return walk(run, tmp_path_factory.mktemp("blurred"), study, 60, methods)


def test_only_the_method_that_helps_is_said_to(blurred):
    found = answers(blurred)
    assert verdicts_of(found, "good") == ("helps",) * 3
    assert verdicts_of(found, "copy") == ("inconclusive",) * 3
    assert verdicts_of(found, "black") == ("hurts",) * 3
    assert verdicts_of(found, "frozen") == ("hurts",) * 3
    assert "helps" not in verdicts_of(found, "stamp")
    assert {(row["scope"], row["ci_low"]) for row in found.values()} == {("recordings", None)}
    assert {found["copy", question]["effect"] for question in ("matches", "trajectory")} == {0}


def test_the_change_is_that_of_the_scores(blurred):
    sql = "from scores where stage = 'pixels' and metric = 'psnr_rgb'"
    psnr = {row["method"]: row["mean"] for row in query(blurred, sql)}
    assert answers(blurred)["good", "pixels"]["mean"] == pytest.approx(psnr["good"] - psnr["blur"])


def test_a_lost_step_scores_zero_and_a_frozen_picture_as_no_motion(blurred):
    scores = {(r["method"], r["metric"]): r["mean"] for r in query(blurred, "from scores")}
    assert scores["black", "orb_step_accuracy"] == scores["black", "sift_pose_auc_20"] == 0
    assert scores["frozen", "orb_pnp_success"] == 1
    assert scores["frozen", "orb_step_accuracy"] == pytest.approx(
        scores["frozen", "orb_still_accuracy"], abs=0.005
    )
    assert scores["sharp", "sift_pose_auc_20"] > scores["sharp", "sift_pose_auc_5"] > 0
    assert "frozen" in {row["method"] for row in query(blurred, "from method_faults")}


def test_the_papers_measures_get_the_rule_too_and_an_ate_needs_six_recordings(blurred):
    rows = {r["metric"]: r for r in query(blurred, "from verdicts where method = 'good'")}
    assert rows["orb_inliers"]["verdict"] == "helps"
    ate = rows["orb_ate_rmse_m"]
    assert (ate["reason_code"], ate["p_value"]) == ("too_few_recordings", None)


def test_every_printed_verdict_names_its_scope(blurred, tmp_path):
    done = cli("report", "--warehouse", blurred, "--out", tmp_path, "--full")
    assert "Every check passed" in done.stdout
    assert done.stdout.count("against the blurred input, on these recordings only") == 1
    assert re.search(
        r"good helps at pixels .* and trajectory .* on these recordings",
        " ".join(done.stdout.split()),
    )
    assert not re.search(r"(helps|hurts) [+−]", done.stdout)
    assert (tmp_path / "figures/frames_trajectory-walk-good.pdf").exists()
    for name in ("answers", "verdicts"):
        table = (tmp_path / f"tables/{name}-walk.md").read_text("utf-8")
        assert sum(map(table.count, "▲▼○")) == table.count(" on these recordings") > 0


def test_without_a_reference_the_inputs_give_the_truth_and_drift_is_caught(run, tmp_path):
    def methods(frames):
        return {"turned": cheats.turned, "stamp": cheats.stamp, "black": cheats.black}

    warehouse = walk(run, tmp_path, STUDY, 0, methods, ["pan"])
    found = answers(warehouse)
    assert verdicts_of(found, "black") == (None, "hurts", "hurts")
    assert found["black", "pixels"]["reason"] == "the data has no reference"
    assert "helps" not in verdicts_of(found, "stamp") + verdicts_of(found, "turned")
    faults = query(warehouse, "select method from method_faults where question = 'matches'")
    assert {"turned"} <= {row["method"] for row in faults} <= {"turned", "black"}
    assert cli("check", "--warehouse", warehouse).exit_code == 0


def test_a_blur_that_sharp_frames_do_not_beat_is_called_too_mild(run, tmp_path):
    warehouse = walk(run, tmp_path, STUDY, 0.05, lambda _: {"copy": cheats.copy}, ["arc"])
    for question in ("matches", "trajectory"):
        row = answers(warehouse)["copy", question]
        assert ("too mild" in row["reason"], row["recovered"]) == (True, None)


@pytest.fixture(scope="module")
def rpy(run, samples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rpy")
    study = QUICK.replace('"tracking"]', '"tracking", "odometry"]')
    study += 'two_view.measures = ["net_matches", "drift"]\n'
    study += 'odometry = { methods = ["blur"], measures = ["estimates"], repeat = false }\n'
    return run(
        folder,
        study,
        data={"tum": samples / "tum_long"},
        data_options={"tum": {"exposure_ms": 60, "share": 0.4}},
        methods={"black": np.zeros_like, "same": np.copy},
    )


@pytest.mark.parametrize("metric", ["sift_net_matches", "orb_step_accuracy"])
def test_sharp_frames_beat_60_ms_of_real_rotation(rpy, metric):
    [row] = query(rpy, "from answers where method = 'sharp' and metric = $metric", metric=metric)
    assert (row["verdict"], row["n_units"] >= 8) == ("helps", True)


def test_black_frames_hurt_although_their_ate_is_the_best(rpy):
    assert verdicts_of(answers(rpy), "black") == ("hurts",) * 3
    [ate] = query(rpy, "from verdicts where method = 'black' and metric = 'orb_ate_rmse_m'")
    assert ate["effect"] < 0
    assert (ate["verdict"], ate["reason_code"]) == ("inconclusive", "too_few_recordings")


def test_a_dead_model_fails_the_gate_and_a_copy_of_the_input_passes(rpy):
    dead = cli("gate", "--warehouse", rpy, "--method", "black", "--tolerance", "trajectory=1")
    assert dead.exit_code == 1
    assert [line.split()[0] for line in dead.stdout.splitlines()] == ["FAIL"] * 4
    assert "is newly lost" in dead.stdout
    for baseline in ("blur", "black"):
        copy = cli("gate", "--warehouse", rpy, "--method", "same", "--baseline", baseline)
        assert copy.exit_code == 0
        assert [line.split()[0] for line in copy.stdout.splitlines()] == ["PASS"] * 3
