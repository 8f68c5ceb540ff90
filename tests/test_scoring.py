"""`dbcli.score` and `dbcli.score_matches`, and the same metrics in a warehouse."""

import subprocess
import sys

import cv2
import numpy as np
import pytest
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

import dbcli
from tests.helpers.plain_conventions import conventions, matlab_ssim
from tests.helpers.support import make_pair, query, write_image, write_pairs, write_study

OUTPUT, REFERENCE = make_pair([0, 0, 0], (48, 64))
FORMS = {
    "uint16": lambda x: x.astype(np.uint16) * 257,
    "float32": lambda x: x.astype(np.float32) / 255,
    "float64": lambda x: x / 255,
    "channels first": lambda x: x.transpose(2, 0, 1),
    "Fortran order": np.asfortranarray,
    "a batch of one": lambda x: x[None],
    "a batch, channels first": lambda x: np.stack([x, x]).transpose(0, 3, 1, 2) / 255,
    "opaque RGBA": lambda x: np.dstack([x, np.full_like(x[..., 0], 255)]),
}


def test_the_values_are_those_of_the_plain_calls():
    found = dbcli.score(OUTPUT, REFERENCE)
    expected = conventions(OUTPUT, REFERENCE) | {
        "psnr_rgb": peak_signal_noise_ratio(REFERENCE, OUTPUT),
        "ssim_rgb": structural_similarity(OUTPUT, REFERENCE, channel_axis=-1),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-5)
    assert {type(value) for value in found.values()} == {float}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_the_same_pixels_in_any_form_get_the_same_scores(form):
    expected = dbcli.score(OUTPUT, REFERENCE)
    assert dbcli.score(form(OUTPUT), REFERENCE if len(form(OUTPUT)) > 2 else form(REFERENCE)) == (
        expected
    )
    assert dbcli.score(form(OUTPUT), form(REFERENCE)) == expected


def test_grey_counts_as_three_equal_channels():
    first, second = OUTPUT[..., 0], REFERENCE[..., 0]
    found = dbcli.score(first, second[None])
    assert found == dbcli.score(np.dstack([first] * 3), np.dstack([second] * 3))
    assert found["ssim_matlab"] == pytest.approx(matlab_ssim(first, second), abs=1e-5)


def test_a_batch_gets_the_mean_of_its_images_and_overshoot_is_clipped():
    outputs = np.stack([OUTPUT / 255, OUTPUT / 200 - 0.1])
    before = outputs.copy()
    each = [dbcli.score(output.clip(0, 1), REFERENCE) for output in outputs]
    means = {name: (each[0][name] + each[1][name]) / 2 for name in each[0]}
    assert dbcli.score(outputs, np.stack([REFERENCE] * 2)) == pytest.approx(means)
    assert (outputs == before).all()


def test_tensors_with_gradients_and_in_half_precision():
    torch = pytest.importorskip("torch")
    output, reference = (torch.from_numpy(x).permute(2, 0, 1)[None] for x in (OUTPUT, REFERENCE))
    expected = dbcli.score(OUTPUT, REFERENCE)
    assert dbcli.score((output / 255).requires_grad_() * 1, reference) == expected
    for kind in (torch.float16, torch.bfloat16):
        assert dbcli.score((output / 255).to(kind), reference) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    ("output", "reference", "words"),
    [
        (OUTPUT * 1.0, REFERENCE, "output has floats on a 0-255 scale"),
        (OUTPUT * 1.0, REFERENCE * 1.0, r"reference has floats from .* to 2\d\d"),
        (OUTPUT / 127.5 - 1, REFERENCE, "output has floats on a scale of -1 to 1"),
        (OUTPUT / 127.5 - 1, REFERENCE / 127.5 - 1, "reference has floats from -"),
        (OUTPUT * np.nan, REFERENCE, "output has NaN"),
        (OUTPUT, REFERENCE * np.nan, "reference has NaN"),
        (OUTPUT.astype(np.int64), REFERENCE, "int64 values"),
        (OUTPUT.astype(np.uint16), REFERENCE, "output has uint16 values no larger"),
        (OUTPUT, REFERENCE.astype(np.uint16) * 4, "reference has uint16 values no larger"),
        (OUTPUT[1:], REFERENCE, "1 RGB image of 64x47 but the reference is 1 RGB image of 64x48"),
        (OUTPUT[..., 0], REFERENCE, "1 grey image"),
        (np.stack([OUTPUT] * 2), REFERENCE, "2 RGB images"),
        (np.zeros((5, 48, 64)), REFERENCE, r"the shape \(5, 48, 64\)"),
        (np.zeros((4, 48, 64)), REFERENCE, "no opaque alpha"),
        (np.zeros((0, 3, 48, 64)), REFERENCE, "the shape"),
        (OUTPUT[:10], REFERENCE[:10], "too small for SSIM"),
        ("output.png", REFERENCE, "is a str"),
    ],
)
def test_wrong_or_ambiguous_input_gets_one_sentence(output, reference, words):
    with pytest.raises(dbcli.UserError, match=words) as caught:
        dbcli.score(output, reference)
    assert ". " not in str(caught.value)


@pytest.mark.parametrize(
    ("options", "words"),
    [({"crop_border_px": -1}, "whole number"), ({"lpips": True}, "switched off")],
)
def test_a_wrong_option_gets_one_sentence(options, words):
    with pytest.raises(dbcli.UserError, match=words):
        dbcli.score(OUTPUT, REFERENCE, **options)


def panned(shift_px):
    """Two blurred and two sharp frames of a scene that moves to the left."""
    sides = make_pair(3, (160, 260))
    return [[side[:, left:][:, :200].copy() for left in (0, shift_px)] for side in sides]


def test_matches_are_those_that_opencv_and_the_known_shift_give():
    outputs, truth = panned(20)
    greys = [cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in outputs]
    (first, query_), (second, train) = (cv2.SIFT.create().detectAndCompute(g, None) for g in greys)
    errors = [
        np.hypot(*np.subtract(first[best.queryIdx].pt, second[best.trainIdx].pt) - (20, 0))
        for best, rival in cv2.BFMatcher().knnMatch(query_, train, k=2)
        if best.distance < 0.75 * rival.distance
    ]
    scores = dbcli.score_matches(outputs, truth)
    assert scores["sift_correct_matches"] == pytest.approx(sum(e <= 3 for e in errors), rel=0.05)
    assert scores["sift_correct_matches"] > 30
    batch = np.stack(outputs).transpose(0, 3, 1, 2) / 255
    assert dbcli.score_matches(batch, tuple(truth)) == scores
    frozen = dbcli.score_matches([outputs[0]] * 2, truth)
    assert frozen["sift_correct_matches"] == 0
    assert frozen["sift_net_matches"] == -frozen["sift_wrong_matches"] < -30


@pytest.mark.parametrize(
    ("outputs", "truth", "words"),
    [
        (*panned(2), "further apart"),
        (panned(20)[0], [panned(20)[1][0], np.full((160, 200, 3), 99, np.uint8)], "overlap"),
        (panned(20)[0][0], panned(20)[1], "two images as the outputs, not 1"),
        ([OUTPUT] * 2, panned(20)[1], "the same size"),
        (np.stack(panned(20)[0]) * 1.0, panned(20)[1], "0-255 scale"),
    ],
)
def test_frames_that_cannot_be_matched_get_one_sentence(outputs, truth, words):
    with pytest.raises(dbcli.UserError, match=words):
        dbcli.score_matches(outputs, truth)


@pytest.mark.usefixtures("unanalysed")
def test_a_run_returns_the_same_matches_and_keeps_its_own_rows(tmp_path):
    inputs, truth = panned(20)
    for side, frames in {"blur": inputs, "sharp": truth}.items():
        for number, frame in enumerate(frames):
            write_image(tmp_path / "a" / "scene" / side / f"{number}.png", frame)
    text = 'extends = "screen"\nonly_stages = ["two_view"]\nstages.two_view.methods = ["blur"]'
    given = {"warehouse": tmp_path / "w", "study": write_study(tmp_path, text), "workers": 0}
    methods = {"same": lambda image: image, "dark@a": lambda image: image * 0.8}
    first = dbcli.run(**given, data={"a": tmp_path / "a"}, methods=methods)
    second = dbcli.run(**given, methods={"same": lambda image: image * 0.5})
    stored = dict(first.scores.filter(method="same").select("metric", "mean").iter_rows())
    expected = dbcli.score_matches(inputs, truth)
    assert {name: stored[name] for name in expected} == expected
    assert set(first.scores["method"]) == {"same", "dark"}
    assert second.answers.select("method", "baseline", "question").rows() == [
        ("same", baseline, question)
        for baseline in ("blur", "dark")
        for question in ("pixels", "matches", "trajectory")
    ]
    second.parts["facts"][0].unlink()
    with pytest.raises(dbcli.UserError, match="only a day"):
        _ = second.scores


def test_it_imports_neither_the_warehouse_nor_torch():
    code = "import sys, dbcli; dbcli.score; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"duckdb", "pyarrow", "polars", "pydantic", "torch", "dbcli.compute"}


@pytest.mark.usefixtures("unanalysed")
def test_screen_stores_the_same_values(tmp_path, samples):
    pytest.importorskip("lpips")
    trunk = next((samples / "lpips").glob("alex*"))
    text = 'extends = "screen"\nonly_stages = ["rgb", "restoration", "pixels"]\n'
    dbcli.run(
        warehouse=tmp_path / "w",
        study=write_study(tmp_path, f"{text}pixels.crop_border_px = 4\nseeds.placebo = [1]"),
        data={"gopro": write_pairs(tmp_path / "a", 1, 1, (48, 64))},
        methods={"ours": lambda image: image * 1.1},
        lpips_weights=trunk,
        workers=0,
    )
    rows = query(tmp_path / "w", "from measurements where method = 'ours'")
    stored = {row["metric"]: row["value"] for row in rows if row["setting"] == "primary"}
    output = OUTPUT.astype(np.float32) / 255 * 1.1
    found = dbcli.score(output, REFERENCE, crop_border_px=4, lpips=trunk)
    assert found.pop("lpips_rgb") == pytest.approx(stored["lpips_rgb"], abs=1e-6)
    assert found == {name: stored[name] for name in found}
    saved = np.rint(output.clip(0, 1) * 255).astype(np.uint8)
    expected = conventions(saved[4:-4, 4:-4], REFERENCE[4:-4, 4:-4])
    assert {name: stored[name] for name in expected} == pytest.approx(expected, abs=1e-4)
    assert {row["setting"] for row in rows} == {"primary"}
