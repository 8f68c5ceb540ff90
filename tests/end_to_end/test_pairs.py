"""The answers on pairs, for methods that help, do nothing and cheat."""

import re

import cv2
import numpy as np
import pytest

from dbcli.compute.matchers.sift import Sift
from dbcli.ingest.photographs import photograph
from tests.helpers import cheats, plain
from tests.helpers.cheats import STUDY, WITH_THE_PAPERS, answers, verdicts_of, write_outputs
from tests.helpers.support import cli, make_pair, query, write_image

PHOTOGRAPHS = ("astronaut", "brick", "camera", "coffee", "gravel", "ihc", "motorcycle_left")
SHIFT = np.array([21, 6])


def write_set(root, pairs):
    for frame_id, pair in pairs.items():
        group, frame = frame_id.split("/")
        for side, pixels in zip(("blur", "sharp"), pair, strict=True):
            write_image(root / group / side / f"{frame}.png", pixels)
    return {"a": root}


def panned(name, frame):
    """The view of a camera that moves by `SHIFT` from each frame to the next."""
    left, top = 60 + frame * SHIFT
    sharp = np.rint(photograph(f"{name}.png")[top : top + 200, left : left + 256] * 255)
    return cv2.blur(sharp, (9, 5)).round().astype(np.uint8), sharp.astype(np.uint8)


@pytest.fixture(scope="module")
def pans(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pans")
    # Frame 10 follows frame 9, although its name sorts first.
    pairs = {f"{name}/{9 + n}": panned(name, n) for name in PHOTOGRAPHS for n in range(2)}
    methods = {name: getattr(cheats, name) for name in ("good", "turned", "stamp", "copy", "black")}
    outputs = write_outputs(folder, pairs, **methods)
    return run(folder, WITH_THE_PAPERS, data=write_set(folder / "a", pairs), methods=outputs)


def test_only_the_method_that_helps_is_said_to(pans):
    found = answers(pans)
    assert verdicts_of(found, "good") == ("helps", "helps", None)
    assert verdicts_of(found, "copy") == ("inconclusive", "inconclusive", None)
    assert verdicts_of(found, "black")[0] == verdicts_of(found, "stamp")[0] == "hurts"
    for method in ("turned", "stamp", "black"):
        assert "helps" not in verdicts_of(found, method)
    good = found["good", "matches"]
    assert (good["metric"], good["scope"], good["better_groups"]) == (
        "sift_net_matches",
        "scenes",
        7,
    )
    assert good["recovered"] == pytest.approx(good["effect"] / found["sharp", "matches"]["effect"])
    assert found["copy", "matches"]["effect"] == 0
    assert found["good", "trajectory"]["reason"] == "the data has no poses"


def test_turned_outputs_help_at_none_of_the_papers_measures(pans):
    rows = query(pans, "from verdicts where method = 'turned' and stage = 'features'")
    assert "helps" not in {row["verdict"] for row in rows}
    assert any(row["reason"].startswith("it hurts at") for row in rows)


def test_each_method_is_set_against_each_other_one(pans):
    against_stamp, against_good = answers(pans, "stamp"), answers(pans, "good")
    assert {method for method, _ in against_stamp} == {"good", "turned", "copy", "black"}
    assert verdicts_of(against_stamp, "good") == ("helps", "helps", None)
    assert verdicts_of(against_good, "stamp") == ("hurts", "hurts", None)
    assert against_stamp["good", "pixels"]["effect"] == -against_good["stamp", "pixels"]["effect"]


def test_the_counts_are_those_of_opencvs_matches_under_the_known_shift(pans):
    images = (panned("gravel", n)[1] for n in range(2))
    grey = [cv2.cvtColor(each / np.float32(255), cv2.COLOR_RGB2GRAY) for each in images]
    (first, a), (second, b) = (plain.detect(each, "sift") for each in grey)
    passed = [
        best for best, other in plain.neighbours(a, b) if best.distance < 0.75 * other.distance
    ]
    starts = np.array([first[match.queryIdx].pt for match in passed])
    errors = np.linalg.norm(
        [second[match.trainIdx].pt for match in passed] - starts + SHIFT, axis=1
    )
    in_view = (starts >= SHIFT).all(axis=1)
    rows = query(pans, "from measurements where method = 'sharp' and item_id = 'gravel/9'")
    found = {row["metric"]: row["value"] for row in rows}
    assert found["sift_correct_matches"] == (errors[in_view] <= 3).sum() > 300
    assert found["sift_wrong_matches"] == (errors[in_view] > 8).sum()


def test_the_checks_pass_and_the_report_shows_answers_and_matches(pans, tmp_path):
    done = cli("report", "--warehouse", pans, "--out", tmp_path)
    assert "Every check passed" in done.stdout
    assert re.search(r"good helps at pixels \([\d.]+ → [\d.]+ dB, in 7 of 7 scenes", done.stdout)
    assert (tmp_path / "figures/frames_matches-a-stamp.svg").read_text("utf-8").count(
        "<image"
    ) == 12
    [shown] = query(pans, "from example_pictures where method = 'stamp' and n_wrong > 0 limit 1")
    assert shown["wrong_points"]


@pytest.mark.usefixtures("unanalysed")
def test_keypoints_are_extracted_once_an_image(run, tmp_path, monkeypatch):
    seen, detect = [], Sift.detect
    monkeypatch.setattr(
        Sift, "detect", lambda self, grey: seen.append(grey.tobytes()) or detect(self, grey)
    )
    monkeypatch.setattr("dbcli.compute.stages.batches._MOST_FRAMES", 4)
    pairs = {f"g/{n}": panned("gravel", n) for n in range(7)}
    warehouse = run(tmp_path, STUDY, data=write_set(tmp_path / "a", pairs), stages=["two_view"])
    # The input, the sharp frame and the placebo.
    assert len(seen) == len(set(seen)) == 7 * 3
    rows = query(warehouse, "from measurements where setting = 'primary' and method = 'blur'")
    assert sum(row["metric"] == "sift_net_matches" for row in rows) == 5


@pytest.mark.parametrize("ruined", [False, True], ids=["one black pair", "a rare disaster"])
def test_small_gains_on_80_pairs(ruined, run, tmp_path):
    pairs = {f"g{n // 4}/{n}": make_pair([5, n], (48, 48)) for n in range(80)}
    pairs["g0/0"] = (np.zeros((48, 48, 3), np.uint8),) * 2

    def slight(blurred, sharp):
        return cv2.addWeighted(sharp, 0.05, blurred, 0.95, 1 - bool(sharp.any()))

    outputs = write_outputs(tmp_path, pairs, ours=slight)
    if ruined:
        write_outputs(tmp_path, {k: v for k, v in pairs.items() if "g7/" in k}, ours=cheats.black)
    data = write_set(tmp_path / "a", pairs)
    row = answers(run(tmp_path, STUDY, data=data, methods=outputs, stages=["pixels"]))[
        "ours", "pixels"
    ]
    assert (row["n_items"], row["n_left_out"]) == (79, 1)
    if ruined:
        assert (row["verdict"], row["reason"]) == ("inconclusive", "the losses outweigh the gains")
        assert (row["worst_group"], row["better_groups"]) == ("g7", 19)
    else:
        assert row["verdict"] == "helps"


@pytest.mark.parametrize(
    ("folder", "said"), [("a", {"unaligned": "true"}), ("RealBlur_J/test", {})]
)
def test_unaligned_pairs_are_aligned_and_a_failed_alignment_still_counts(
    folder, said, run, tmp_path
):
    views = {f"{name}/0": panned(name, 0) for name in PHOTOGRAPHS[:6]}
    pairs = {
        name: (blurred[:96, 5:133], sharp[:96, :128]) for name, (blurred, sharp) in views.items()
    }
    inputs = {
        name: (blurred[:96, 5:133], sharp[:96, 5:133]) for name, (blurred, sharp) in views.items()
    }
    outputs = write_outputs(tmp_path, inputs, good=cheats.good, black=cheats.black)
    options = {"data_options": {"a": said}, "stages": ["pixels"]}
    data = write_set(tmp_path / folder, pairs)
    found = answers(
        run(tmp_path, "seeds.placebo = [1]\n" + STUDY, data=data, methods=outputs, **options)
    )
    good, black = found["good", "pixels"], found["black", "pixels"]
    assert (good["metric"], good["verdict"]) == ("psnr_aligned", "helps")
    assert (black["verdict"], black["n_items"]) == ("hurts", 6)


@pytest.fixture(scope="module")
def gopro(run, samples, gopro_pairs, tmp_path_factory):
    """The real test pairs, with a trained network's outputs as they are, turned, and mixed up."""
    folder, given = tmp_path_factory.mktemp("gopro"), samples / "dmphn_outputs"
    files = {item: next(given.rglob(f"{item.replace('/', '-')}.png")) for item in gopro_pairs}
    made = {item: cv2.imread(str(file))[..., ::-1] for item, file in files.items()}
    methods = write_outputs(folder, {k: (v, v) for k, v in made.items()}, turned=cheats.turned)
    others = dict(zip(made, np.roll(list(made.values()), 3, axis=0), strict=True))
    methods |= write_outputs(folder, {k: (v, v) for k, v in others.items()}, other=cheats.copy)
    study = WITH_THE_PAPERS.replace('["pixels",', '["restoration", "pixels",').replace(
        '["orb"]', '["orb", "sift"]'
    )
    study = "seeds.placebo = [1]\n" + study + 'restoration.methods = ["blur", "placebo"]'
    data = {"gopro": samples / "GOPRO_Large"}
    return run(
        folder, study, data=data, methods=methods | {"dmphn": given}, confirm=["other.other_frames"]
    )


def test_a_trained_network_helps_on_the_real_pairs(gopro):
    found = answers(gopro)
    assert verdicts_of(found, "dmphn") == ("helps", "helps", None)
    assert found["dmphn", "pixels"]["effect"] == pytest.approx(5.6, abs=0.1)
    assert found["dmphn", "matches"]["metric"] == "sift_net_anchored"  # Most groups have one frame.
    rows = query(gopro, "from verdicts where method = 'dmphn' and stage = 'restoration'")
    assert {row["metric"]: row["verdict"] for row in rows} == {"psnr": "helps", "ssim": "helps"}


@pytest.mark.parametrize("method", ["turned", "other"])
def test_its_outputs_turned_or_of_another_scene_help_nowhere(gopro, method):
    assert verdicts_of(answers(gopro), method) == ("hurts", "hurts", None)
    rows = query(gopro, "from verdicts where method = $method", method=method)
    assert {"orb_inliers", "sift_q_distinct", "sift_success"} <= {row["metric"] for row in rows}
    assert "helps" not in {row["verdict"] for row in rows}
