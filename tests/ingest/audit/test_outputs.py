"""Slips in methods' outputs, through the command. The clean value is PSNR worked out with NumPy."""

import cv2
import numpy as np
import pytest
import tifffile

import dbcli
from tests.helpers.support import cli, query, write_image, write_study
from tests.helpers.variations import data_of, output_findings, read, stored, turned
from tests.ingest.audit.runs import (
    PSNR_ONLY,
    mean_psnr,
    offered,
    plain_psnr,
    score,
    write_side,
)


def floats(image, white=1):
    return image * np.float32(white / 255)


def tiff(path, values):
    tifffile.imwrite(path, values, photometric="rgb", compression="zlib", predictor=True)


def as_files(tmp_path, images, write=write_image, suffix=".png"):
    return "--method", f"ours={write_side(tmp_path / 'out', images, write, suffix)}"


def assert_clean(tmp_path, sides):
    assert mean_psnr(tmp_path, "ours") == pytest.approx(plain_psnr(sides[2], sides[1]), abs=0.01)


@pytest.mark.parametrize(
    ("change", "write", "suffix"),
    [
        (floats, tiff, ".tif"),
        (floats, np.save, ".npy"),
        (lambda im: floats(im).astype(float).transpose(2, 0, 1)[None], np.save, ".npy"),
    ],
)
def test_floats_in_files_are_scored(change, write, suffix, sides, pairs, tmp_path):
    method = as_files(tmp_path, map(change, sides[2]), write, suffix)
    assert score(tmp_path, pairs, *method).exit_code == 0
    assert_clean(tmp_path, sides)


def test_arrays_beside_images_are_passed_over(sides, pairs, tmp_path):
    as_files(tmp_path, [np.zeros(3)] * 8, np.save, ".npy")
    assert score(tmp_path, pairs, *as_files(tmp_path, sides[2])).exit_code == 0


SLIPS = {
    "channel_order=bgr": (lambda im: im[..., ::-1], "red and blue are exchanged"),
    "bit_depth=8": (lambda im: im.astype(np.uint16), "hold no value above 255"),
    "bit_depth=10": (lambda im: np.rint(floats(im, 1023)).astype(np.uint16), "no value above"),
    "bit_depth=12": (lambda im: np.rint(floats(im, 4095)).astype(np.uint16), "no value above"),
    "output_range=255": (lambda im: floats(im, 255), "floats on a scale of 0 to 255"),
}


@pytest.mark.parametrize("option", SLIPS)
def test_a_folders_slip_is_named_and_its_option_gives_the_clean_value(
    option, sides, pairs, tmp_path
):
    change, cause = SLIPS[option]
    how = (np.save, ".npy") if "range" in option else ()
    method = as_files(tmp_path, map(change, sides[2]), *how)
    mending = offered(score(tmp_path, pairs, *method), cause)
    assert mending == ["--method-option", f"ours.{option}"]
    assert score(tmp_path, pairs, *method, *mending).exit_code == 0
    assert_clean(tmp_path, sides)


@pytest.mark.parametrize(
    ("save", "expected"),
    [
        (np.float32, [{"output_range": 255}]),
        (np.uint16, [{"bit_depth": 8}]),
        (lambda im: im / 127.5 - 1, [{}]),
        (np.uint8, []),
        (lambda im: im / 255, []),
        (lambda im: np.uint16(im) * 257, []),
    ],
)
def test_a_wrong_scale_is_found_though_the_brightness_fits_neither_side(save, expected, sides):
    dark = data_of([(blurred // 8, sharp) for blurred, sharp in zip(*sides[:2], strict=True)])
    found = output_findings(dark, [save(0.65 * each) for each in sides[2]])
    assert [each.options for each in found.values()] == expected


def test_an_option_changes_keys_unless_it_is_the_default(sides, pairs, tmp_path):
    method = as_files(tmp_path, [each[..., ::-1] for each in sides[2]])
    assert score(tmp_path, pairs, *method, "--confirm=ours.channel_order").exit_code == 0
    defaults = [f"--method-option=ours.{o}" for o in ("channel_order=rgb", "bit_depth=16")]
    assert "Nothing to compute" in score(tmp_path, pairs, *method, *defaults).stdout
    score(tmp_path, pairs, *method, "--method-option=ours.channel_order=bgr")
    assert_clean(tmp_path, sides)
    assert not query(tmp_path / "w", "from note_confirmed_findings")
    assert (
        "cannot be 'grb'"
        in score(tmp_path, pairs, *method, "--method-option=ours.channel_order=grb").stderr
    )


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        (lambda b, s, t: [each // 128 for each in t], "hold only 0 and 1"),
        (lambda b, s, t: s, "the output is a copy of the reference in 8 of 8"),
        (lambda b, s, t: t[1:] + t[:1], "fit another frame than their own"),
        (lambda b, s, t: [np.rot90(each) for each in t], "show another scene"),
    ],
)
def test_a_slip_without_an_option_is_scored_once_confirmed(outputs, cause, sides, pairs, tmp_path):
    method = as_files(tmp_path, outputs(*sides))
    done = score(tmp_path, pairs, *method)
    assert offered(done, cause) == []
    assert score(tmp_path, pairs, *method, *offered(done, cause, "--confirm")).exit_code == 0
    [row] = query(tmp_path / "w", "from note_confirmed_findings")
    assert (row["method"], cause in row["cause"]) == ("ours", True)


@pytest.mark.parametrize("step", [1, -1, 2])
def test_outputs_of_a_neighbour_in_real_video_are_found(step, samples):
    files = sorted(samples.glob("tum/*xyz/rgb/*.png"))[:24]
    sharp = [cv2.resize(read(f), (320, 240), interpolation=cv2.INTER_AREA) for f in files]
    data = data_of([(stored(cv2.blur(s, (9, 3))), stored(s)) for s in sharp], 24)
    good = [cv2.blur(each, (3, 1)) for each in sharp]
    moved = [good[np.clip(index + step, 0, 23)] for index in range(24)]
    assert list(output_findings(data, map(stored, moved))) == ["other_frames"]
    for honest in (good, good[:1] * 24, [turned(each, 0, shift=3 * step) for each in good]):
        assert not output_findings(data, map(stored, honest))


def test_outputs_that_were_numbered_in_the_order_of_text_are_found(sides):
    cut = [
        [np.rot90(image, turns) for image in triple]
        for turns in range(3)
        for triple in zip(*sides, strict=True)
    ]
    data = data_of([each[:2] for each in cut], len(cut))
    order = sorted(range(len(cut)), key=str)
    [finding] = output_findings(data, [cut[index][2] for index in order]).values()
    assert "fit another frame" in finding.cause


def run(tmp_path, pairs, function, **more):
    study = write_study(tmp_path, PSNR_ONLY)
    return dbcli.run(
        warehouse=tmp_path / "w", study=study, data={"set": pairs}, methods={"ours": function},
        workers=0, **more,
    )  # fmt: skip


@pytest.mark.parametrize(
    ("function", "option"),
    [
        (lambda image: image[..., ::-1], {"channel_order": "bgr"}),
        (lambda image: image / 255, {"input_range": 255}),
        (lambda image: np.rint(image * 1023).astype(np.uint16), {"bit_depth": 10}),
    ],
)
def test_a_functions_slip_is_named_and_mended(function, option, sides, pairs, tmp_path):
    with pytest.raises(
        dbcli.UserError, match="--method-option ours.{}={}".format(*option.popitem())
    ) as stop:
        run(tmp_path, pairs, function)
    key, value = str(stop.value).split("--method-option ours.")[1].split(",")[0].split("=")
    assert not run(tmp_path, pairs, function, method_options={"ours": {key: value}}).failures
    assert mean_psnr(tmp_path, "ours") == pytest.approx(plain_psnr(*sides[:2]), abs=0.01)


def test_a_function_of_another_scene_is_scored_once_confirmed(pairs, tmp_path):
    with pytest.raises(dbcli.UserError, match="show another scene"):
        run(tmp_path, pairs, np.rot90)
    assert run(tmp_path, pairs, np.rot90, confirm=["ours.other_frames"]).computed == 16


def test_a_function_keeps_an_argument_that_is_named_like_an_option(sides, pairs, tmp_path):
    def keeping(image, bit_depth):
        return image if bit_depth == 10 else None

    assert not run(tmp_path, pairs, keeping, method_options={"ours": {"bit_depth": 10}}).failures
    assert mean_psnr(tmp_path, "ours") == pytest.approx(plain_psnr(*sides[:2]), abs=1e-3)


@pytest.mark.parametrize("white", [1, 255])
def test_an_onnx_graph_that_takes_0_to_255(white, sides, pairs, tmp_path):
    onnx = pytest.importorskip("onnx")
    # It changes nothing from 0 to 255, and spoils values from 0 to 1.
    text = f"""<ir_version: 8, opset_import: ["" : 17]>
    g (float[1,3,H,W] x) => (float[1,3,H,W] y) <float k = {{{255 / white}}}, float c = {{9}}>
    {{ r = Round(x) s = Sub(x, r) a = Abs(s) b = Mul(a, c) t = Add(r, b) y = Div(t, k) }}"""
    onnx.save(onnx.parser.parse_model(text), tmp_path / "g.onnx")
    method = "--method", f"ours={tmp_path / 'g.onnx'}"
    mending = offered(score(tmp_path, pairs, *method), "inputs on a scale of 0 to 255")
    assert score(tmp_path, pairs, *method, *mending).exit_code == 0
    assert mean_psnr(tmp_path, "ours") == pytest.approx(plain_psnr(*sides[:2]), abs=1e-3)


@pytest.mark.parametrize(
    ("suffix", "quality", "lossy"), [(".jpg", 75, 8), (".webp", 75, 8), (".webp", 101, 0)]
)
def test_lossy_outputs_are_noted(suffix, quality, lossy, sides, pairs, tmp_path):
    def write(path, image):
        flag = cv2.IMWRITE_JPEG_QUALITY if suffix == ".jpg" else cv2.IMWRITE_WEBP_QUALITY
        path.write_bytes(cv2.imencode(suffix, image[..., ::-1], [flag, quality])[1].tobytes())

    assert score(tmp_path, pairs, *as_files(tmp_path, sides[2], write, suffix)).exit_code == 0
    rows = query(tmp_path / "w", "from note_lossy_outputs")
    assert sum(row["lossy_files"] for row in rows) == lossy
    if suffix == ".jpg":
        cli("report", "--warehouse", tmp_path / "w", "--out", tmp_path / "report")
        page = (tmp_path / "report/index.html").read_text(encoding="utf-8")
        assert "<span>ours</span> <small>(lossy files)</small>" in page
