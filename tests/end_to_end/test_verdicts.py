"""Folders of outputs, from the command line to their verdicts."""

import shutil
from unittest.mock import patch

import cv2
import numpy as np
import pytest

from dbcli.ingest import demo_sequences
from tests.helpers.support import compute, make_pair, query, write_image, write_pairs, write_study

GROUPS, SIZE = 10, (160, 200)
STUDY = """
extends = "screen"
only_stages = ["restoration", "features"]
seeds.placebo = [1, 2]
stages.restoration.methods = ["blur", "placebo"]
stages.features.methods = ["blur", "placebo", "fixed_l5"]
stages.features.measures = ["matches", "estimates"]
"""
BETTER = "<i>o'b_%$"
OUTPUTS = {
    BETTER: lambda blurred, sharp: cv2.addWeighted(sharp, 0.95, blurred, 0.05, 0),
    "worse": lambda blurred, sharp: cv2.GaussianBlur(blurred, (0, 0), 4),
    "same": lambda blurred, sharp: blurred,
}
ALL = "from verdicts order by method, endpoint_order"


def method(folder, label):
    outputs = folder / f"outputs{list(OUTPUTS).index(label)}"
    for group in range(GROUPS):
        pixels = OUTPUTS[label](*make_pair([0, group, 0], SIZE))
        write_image(outputs / f"g{group}" / "0.png", pixels)
    return "--method", f"{label}={outputs}"


@pytest.fixture(scope="module")
def grown(tmp_path_factory):
    """A warehouse that grew by a stage and then by two methods, with its verdicts at each step."""
    folder = tmp_path_factory.mktemp("verdicts")
    data = write_pairs(folder / "pairs", GROUPS, frames=1, size=SIZE)
    study = "--study", write_study(folder, STUDY)
    steps = []
    for arguments in (
        ("--data", f"a={data}", *method(folder, BETTER), "--stage", "features"),
        ("--stage", "restoration"),
        (*method(folder, "worse"), *method(folder, "same")),
    ):
        with patch("dbcli.compute.pipeline.publish"):
            assert compute(folder / "w", *study, *arguments).exit_code == 0
        steps.append(query(folder / "w", ALL))
    return folder, steps


def test_better_worse_and_identical_methods(grown):
    _, steps = grown
    found = {(row["method"], row["metric"]): row["verdict"] for row in steps[-1]}
    assert len(found) == len(steps[-1])
    for metric in ("psnr", "ssim", "orb_q_distinct", "sift_inliers"):
        labels = (BETTER, "worse", "same", "placebo")
        assert [found[label, metric] for label in labels] == [
            "helps",
            "hurts",
            "inconclusive",
            "inconclusive",
        ], metric
    same = [row for row in steps[-1] if row["method"] == "same"]
    assert {(row["effect"], row["reason"]) for row in same} == {
        (0, "no scene changed by more than noise")
    }


def test_adding_a_stage_or_a_method_changes_no_earlier_row(grown):
    _, (first, second, third) = grown
    assert 0 < len(first) < len(second) < len(third)
    assert [row for row in second if row["stage"] == "features"] == first
    assert [row for row in third if row["method"] not in ("worse", "same")] == second


def test_the_evidence_matches_the_measurements(grown):
    folder, steps = grown
    rows = query(folder / "w", "from measurements where metric = 'sift_inliers' order by item_id")

    def changes(label, seed=None):
        own, blurred = (
            [row["value"] for row in rows if (row["method"], row["seed"]) == which]
            for which in ((label, seed), ("blur", None))
        )
        return np.subtract(own, blurred)

    [cell] = [r for r in steps[-1] if (r["method"], r["metric"]) == (BETTER, "sift_inliers")]
    assert cell["effect"] == pytest.approx(np.median(changes(BETTER)))
    assert cell["mean"] == pytest.approx(np.mean(changes(BETTER)))
    assert cell["jitter"] == pytest.approx(np.median(np.abs(changes("placebo", 1))))


def test_folders_have_no_time(grown):
    times = query(grown[0] / "w", "from method_times order by method")
    assert [(row["method"], row["device"]) for row in times] == [
        ("fixed_l5", "cpu"),
        ("placebo", "cpu"),
    ]


@pytest.mark.usefixtures("unpublished")
def test_a_broken_output_withholds_only_that_methods_verdicts(grown, tmp_path):
    folder, steps = grown
    shutil.copytree(folder / "w", tmp_path / "w")
    broken = shutil.copytree(folder / "outputs0", tmp_path / "broken")
    (broken / "g3" / "0.png").write_bytes(b"")
    compute(tmp_path / "w", "--study", folder / "quick.toml", "--method", f"broken={broken}")
    rows = query(tmp_path / "w", ALL)
    own = {(r["verdict"], r["reason"], r["n_groups"]) for r in rows if r["method"] == "broken"}
    assert own == {("inconclusive", "results incomplete", GROUPS - 1)}
    assert [row for row in rows if row["method"] != "broken"] == steps[-1]


@pytest.mark.usefixtures("unpublished")
def test_sequences_get_every_endpoint_from_odometry(tmp_path):
    root, width = tmp_path / "walks", 192
    demo_sequences.write_sequences(root, list(demo_sequences.SHOTS)[:6], frames=3, width=width)
    text = 'only_stages = ["odometry"]\nseeds.placebo = [1]\n'
    text += 'stages.odometry.methods = ["blur", "sharp", "placebo", "fixed_l13"]'
    options = [f"--data-option=a.{k}={v}" for k, v in demo_sequences.options(width).items()]
    study = write_study(tmp_path, text)
    assert compute(tmp_path / "w", "--study", study, "--data", f"a={root}", *options).exit_code == 0
    rows = query(tmp_path / "w", ALL)
    metrics = query(
        tmp_path / "w",
        "from endpoints where metric != 'lpips' and not truth_checked "
        "and not regexp_matches(metric, '_rgb|_aligned') order by endpoint_order",
    )
    assert [(row["stage"], row["method"], row["metric"]) for row in rows] == [
        ("odometry", label, each["metric"])
        for label in ("fixed_l13", "placebo")
        for each in metrics
    ]
    for row in rows:
        assert row["complete"]
        assert row["jitter"] is not None
        assert row["p_value"] <= row["p_adjusted"] <= 1
