"""One real recording at a time. A blend of input and sharp frame stands in for a network."""

import cv2
import numpy as np
import pytest
from skimage.metrics import peak_signal_noise_ratio

from dbcli.compute.engine.plan import Planner
from dbcli.compute.stages.two_view import TwoViewStage
from dbcli.vision.controls import sharpen
from dbcli.vision.conversion import to_bytes
from tests.helpers import cheats
from tests.helpers.cheats import sequence_frames, write_outputs
from tests.helpers.clips import QUICK, answered, by_name, on_each, sets, write_clip
from tests.helpers.small import read
from tests.helpers.support import cli, query, write_image

pytestmark = pytest.mark.usefixtures("keypoints_once", "exposures_once")

MATCHES_ONLY = QUICK.replace('"pixels", "two_view", "tracking"', '"two_view"')


def blend(share):
    return lambda blurred, sharp: cv2.addWeighted(sharp, share, blurred, 1 - share, 0)


def unsharp(blurred, sharp):
    return to_bytes(sharpen(blurred.astype(np.float32) / 255))


@pytest.fixture(scope="module")
def reds(samples):
    files = sorted((samples / "reds_clip/blur").iterdir())
    return [
        [to_bytes(read(f.parents[1] / side / f.name)) for side in ("blur", "sharp")] for f in files
    ]


@pytest.mark.parametrize("reference", [True, False])
def test_ten_trims_change_no_verdict_to_its_opposite(run, reds, tmp_path, reference, monkeypatch):
    monkeypatch.setattr(TwoViewStage, "follow_up", Planner.follow_up)  # It draws the pictures.
    study = MATCHES_ONLY + 'two_view.measures = ["net_matches", "drift"]\n'
    methods = write_outputs(tmp_path, by_name(reds), half=blend(0.5), unsharp=unsharp)
    clip, half, mask = write_clip(tmp_path, reds, reference=reference), [], []
    for trim in range(10):
        found = answered(run(tmp_path, study, **sets(clip=clip), methods=methods))
        assert len(query(tmp_path / "w", "from stretches")) == 72 - trim
        half.append(found["clip", "half", "matches"])
        mask.append(found["clip", "unsharp", "matches"])
        for file in tmp_path.glob(f"**/{trim:04}.png"):
            file.unlink()
    assert {row["verdict"] for row in half} == {"helps"}
    assert not {"helps", "hurts"} <= {row["verdict"] for row in mask}
    # On a few sampled pairs, the mask's change ran over 35 matches and through zero.
    assert np.ptp([row["effect"] for row in mask]) < 12


@pytest.fixture(scope="module")
def short(run, reds, tmp_path_factory):
    """The clip's first 4, 24, 26 and 36 frames, with sharp ones; and the 36 as pairs, and alone."""
    folder, first = tmp_path_factory.mktemp("short"), reds[0][1]
    clips = {f"n{n}": write_clip(folder / f"n{n}", reds[:n]) for n in (4, 24, 26, 36)}
    clips["alone"] = write_clip(folder / "n36", reds[:36], reference=False)
    for name, pair in by_name(reds[:36]).items():
        for side, pixels in zip(("blur", "sharp"), pair, strict=True):
            write_image(folder / "pairs" / f"{name.replace('/', f'/{side}/')}.png", pixels)
    clips["pairs"] = folder / "pairs", {}
    odd = {id(blurred) for blurred, _ in reds[1::2]}
    methods = {"third": blend(0.3), "half": blend(0.5), "frozen": lambda *_: first}
    methods |= {"stamp": cheats.stamp, "copy": cheats.copy}
    methods["blinking"] = lambda b, sharp: b * 0 if id(b) in odd else blend(0.5)(b, sharp)
    outputs = write_outputs(folder, by_name(reds[:36]), **methods)
    confirmed = ["frozen.other_frames"]
    return run(folder, QUICK, **sets(**clips), methods=on_each(clips, outputs), confirm=confirmed)


def test_four_frames_are_too_few_and_36_of_a_30_percent_blend_help(short):
    found = answered(short)
    for question in ("pixels", "matches"):
        few = found["n4", "third", question]
        assert (few["verdict"], few["reason_code"]) == ("inconclusive", "too_few_stretches")
        assert few["effect"] > 0
        assert found["n36", "third", question]["verdict"] == "helps"
    assert found["alone", "third", "matches"]["verdict"] == "helps"


def test_a_stamp_a_frozen_frame_and_a_copy_never_help(short):
    rows = [r for (_, m, _), r in answered(short).items() if m in ("stamp", "frozen", "copy")]
    assert {row["verdict"] for row in rows} == {"hurts", "inconclusive", None}


def test_trimming_2_of_26_frames_changes_no_verdict(short):
    verdicts = [
        {key[1:]: row["verdict"] for key, row in answered(short).items() if key[0] == dataset}
        for dataset in ("n24", "n26")
    ]
    assert verdicts[0] == verdicts[1]
    assert len(verdicts[0]) == 20


def test_two_methods_differ_by_the_mean_of_every_pair(short):
    row = answered(short, "third")["n36", "half", "matches"]
    sql = "from timeline where dataset = 'n36' and method = $method order by frame"
    half, third = (
        [r["net_matches"] for r in query(short, sql, method=m)] for m in ("half", "third")
    )
    assert (row["n_frames"], row["verdict"]) == (18, "helps")
    assert row["effect"] == pytest.approx(np.mean(half) - np.mean(third))


@pytest.mark.parametrize("dataset", ["n4", "n36", "alone", "pairs"])
def test_a_model_whose_every_second_output_is_black_fails_the_gate(short, dataset):
    done = cli("gate", "--warehouse", short, "--data", dataset, "--method", "blinking")
    assert (done.exit_code, "FAIL  broken frames" in done.stdout) == (1, True)
    assert cli("gate", "--warehouse", short, "--data", dataset, "--method", "half").exit_code == 0


def test_the_same_frames_have_one_psnr_as_pairs_and_as_a_recording(short, reds):
    expected = np.mean([peak_signal_noise_ratio(sharp, blurred) for blurred, sharp in reds[:36]])
    pairs, clip = (answered(short)[name, "half", "pixels"] for name in ("pairs", "n36"))
    assert [pairs["baseline_value"], clip["baseline_value"]] == pytest.approx([expected] * 2)
    assert pairs["effect"] == pytest.approx(clip["effect"])
    assert (pairs["verdict"], pairs["n_units"], pairs["n_groups"]) == ("helps", 6, 1)


def test_sharp_frames_do_not_hurt_on_fr1_rpy(run, samples, tmp_path):
    data = {"tum": samples / "tum/rgbd_dataset_freiburg1_rpy"}
    row = answered(run(tmp_path, MATCHES_ONLY, data=data))["tum", "sharp", "matches"]
    assert (row["effect"] > 0, row["n_frames"] >= 9) == (True, True)
    assert row["reason_code"] == "too_few_stretches"


def test_a_gain_in_a_third_of_a_recording_is_found(run, samples, tmp_path):
    named = {"data": {"tum": samples / "tum_long"}, "data_options": {"tum": {"exposure_ms": 60}}}
    study = QUICK + 'two_view.measures = ["net_matches"]\n'
    frames = sequence_frames(run(tmp_path, study, **named, stages=["pixels"]), "tum")
    rng, third = np.random.default_rng(0), len(frames) // 3
    rescued = {id(blurred) for blurred, _ in list(frames.values())[third : 2 * third]}

    def partly(blurred, sharp):
        noisy = blurred + rng.integers(-1, 2, (*blurred.shape[:2], 1))
        return (
            blend(0.9)(blurred, sharp)
            if id(blurred) in rescued
            else noisy.clip(0, 255).astype(np.uint8)
        )

    found = answered(run(tmp_path, study, methods=write_outputs(tmp_path, frames, partly=partly)))
    for question in ("matches", "trajectory"):
        row = found["tum", "partly", question]
        assert (row["verdict"], row["better_units"] < 0.6 * row["n_units"]) == ("helps", True)
