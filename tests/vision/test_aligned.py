import cv2
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from benchmarks import plain_stages
from benchmarks.samples import real_pairs
from dbcli.ingest.images import decode_rgb
from dbcli.vision.aligned import align, aligned_psnr_and_ssim
from dbcli.vision.pixels import psnr
from tests.helpers.support import compute, make_pair, query, write_image, write_pairs, write_study

BLURRED, SHARP = (image.astype(np.float32) / 255 for image in make_pair(3))


def moved(image, right, down):
    shift = np.float32([[1, 0, right], [0, 1, down]])
    return cv2.warpAffine(image, shift, image.shape[1::-1], borderMode=cv2.BORDER_REFLECT)


def test_a_gain_and_a_shift_cost_almost_nothing():
    candidate = 0.7 * moved(SHARP, 2, -1)
    aligned_psnr, aligned_ssim = aligned_psnr_and_ssim(candidate, SHARP)
    assert psnr(candidate, SHARP) < 20
    assert aligned_psnr > 33
    assert aligned_ssim > 0.99


def test_only_covered_pixels_count():
    candidate = moved(BLURRED, 3, 0)
    image, covered = align(candidate, SHARP)
    assert not covered[:, -2:].any()
    assert covered[2:-2, 2:-5].all()

    x, y = (each.astype(float) * covered[..., None] for each in (image, SHARP))
    mx, my, xx, yy, xy = (
        gaussian_filter(each, (1.5, 1.5, 0), truncate=3.5) for each in (x, y, x * x, y * y, x * y)
    )
    ssim = (2 * mx * my + 1e-4) * (2 * (xy - mx * my) + 9e-4)
    ssim /= (mx**2 + my**2 + 1e-4) * (xx - mx**2 + yy - my**2 + 9e-4)
    expected = (
        10 * np.log10(3 * covered.sum() / ((x - y) ** 2).sum()),
        ssim[5:-5, 5:-5][covered[5:-5, 5:-5]].mean(),
    )
    assert aligned_psnr_and_ssim(candidate, SHARP) == pytest.approx(expected)


def test_it_gives_the_official_scripts_figures(samples):
    """The figures are from RealBlur's evaluation_RealBlur_ecc.py, on the same two crops."""
    folder = samples / "GOPRO_Large/train/GOPR0372_07_00"
    files = (folder / side / "000051.png" for side in ("blur", "sharp"))
    blurred, sharp = (decode_rgb(file.read_bytes(), file) for file in files)
    found = aligned_psnr_and_ssim(0.8 * blurred[202:402, 503:743], sharp[200:400, 500:740])
    assert found == pytest.approx((22.7246, 0.6403), abs=2e-3)


@pytest.mark.parametrize("candidate", [0 * SHARP, 0 * SHARP + 0.5, 1 - SHARP])
def test_what_cannot_be_aligned_has_no_value(candidate):
    assert aligned_psnr_and_ssim(candidate, SHARP) is None


def test_screen_aligns_baseline_and_method_alike_where_it_is_asked_to(tmp_path, unanalysed):
    data = write_pairs(tmp_path / "data", groups=2, frames=1)
    write_image(tmp_path / "out/g0/0.png", make_pair([0, 0, 0])[1] // 2)
    write_image(tmp_path / "out/g1/0.png", np.zeros((96, 128, 3), np.uint8))
    sets = [f"--data={name}={data}" for name in ("mine", "plain", "realblur_mine", "gopro")]
    sets += ["--data-option", "mine.aligned_metrics=true"]
    method = ("--method", f"ours@mine={tmp_path / 'out'}")
    done = compute(tmp_path / "w", "--study", "screen", "--stage", "rgb", *sets, *method)
    assert done.exit_code == 0
    rows = query(tmp_path / "w", "from measurements where metric like '%align%'")
    assert {row["dataset"] for row in rows} == {"mine", "realblur_mine"}
    rows = [row for row in rows if row["dataset"] == "mine"]
    found = {(row["method"], row["group_id"], row["metric"]): row["value"] for row in rows}
    assert found["ours", "g0", "psnr_aligned"] > 45 > found["blur", "g0", "psnr_aligned"]
    assert found["ours", "g1", "alignment_success"] == 0
    assert ("ours", "g1", "psnr_aligned") not in found


def test_a_study_that_lists_the_measure_gets_it_but_not_on_gopro(tmp_path, unanalysed):
    study = write_study(tmp_path, '[stages.rgb]\nmethods = ["blur"]\nmeasures = ["aligned"]\n')
    data = write_pairs(tmp_path / "data", groups=1, frames=1)
    sets = [f"--data={name}={data}" for name in ("mine", "gopro")]
    assert compute(tmp_path / "w", "--study", study, "--stage", "rgb", *sets).exit_code == 0
    assert query(tmp_path / "w", "select distinct dataset from scores") == [{"dataset": "mine"}]


def test_stopping_early_gives_what_all_hundred_iterations_give(gopro_pairs, monkeypatch):
    for files in list(gopro_pairs.values())[::3]:
        blurred, sharp = (decode_rgb(file.read_bytes(), file) for file in files)
        pair = 0.8 * blurred[202:402, 503:743], sharp[200:400, 500:740]
        early = aligned_psnr_and_ssim(*pair)
        with monkeypatch.context() as patch:
            patch.setattr("dbcli.vision.aligned._SETTLED_PX", 0.0)
            full = aligned_psnr_and_ssim(*pair)
        assert early[0] == pytest.approx(full[0], abs=1e-3)
        assert early[1] == pytest.approx(full[1], abs=1e-5)


def test_a_swing_between_two_homographies_ends_early_on_the_scripts_side(samples, monkeypatch):
    files = real_pairs(samples)[10]
    blurred, sharp = (decode_rgb(file.read_bytes(), file) for file in files)
    pair = 0.9 * blurred[2:671, 303:1064], sharp[:669, 300:1061].copy()
    expected, calls, ecc = plain_stages.aligned(*pair), [], cv2.findTransformECC
    monkeypatch.setattr(cv2, "findTransformECC", lambda *a: calls.append(1) or ecc(*a))
    assert aligned_psnr_and_ssim(*pair) == pytest.approx(expected, abs=1e-5)
    assert len(calls) <= 6


def test_a_grey_stage_is_refused(tmp_path):
    study = write_study(tmp_path, '[stages.restoration]\nmeasures = ["aligned"]')
    data = write_pairs(tmp_path / "data", groups=1, frames=1)
    done = compute(tmp_path / "w", "--study", study, "--stage", "restoration", f"--data=d={data}")
    assert done.exit_code == 2
    assert "needs colour" in done.stderr


def test_rsblurs_aligned_image_is_clipped_as_its_script_clips_it(tmp_path, unanalysed):
    blurred, sharp = make_pair(3)
    blurred //= 2
    blurred[40:44, 60:64] = 255  # The gain takes this light beyond white.
    for side, image in {"blur": blurred, "sharp": sharp}.items():
        write_image(tmp_path / "data" / "g" / side / "0.png", image)
    sets = [f"--data={name}={tmp_path / 'data'}" for name in ("rsblur", "realblur_mine")]
    assert compute(tmp_path / "w", "--study=screen", "--stage=pixels", *sets).exit_code == 0
    image, covered = align(blurred / np.float32(255), sharp / np.float32(255))
    errors = [np.mean((each - sharp / 255)[covered] ** 2) for each in (image, image.clip(0, 1))]
    sql = "from measurements where method = 'blur' and metric = 'psnr_aligned' order by dataset"
    found = [row["value"] for row in query(tmp_path / "w", sql)]
    assert found == pytest.approx(-10 * np.log10(errors), abs=1e-3)
    assert found[1] > found[0] + 0.02
