import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from dbcli.vision.conversion import centre_crop, to_bytes
from dbcli.vision.pixels import interior_and_border, psnr, ssim
from tests.helpers import plain


@pytest.mark.parametrize("read", [plain.read_grey, plain.read_rgb])
def test_psnr_and_ssim_agree_with_scikit_image_on_photographs(shaken_pairs, read):
    for files in shaken_pairs:
        blurred, sharp = map(read, files)
        axis = 2 if sharp.ndim == 3 else None
        # In float32, scikit-image's own rounding exceeds the tolerance.
        exact = blurred.astype(float), sharp.astype(float)
        expected = structural_similarity(*exact, data_range=1, channel_axis=axis)
        assert ssim(blurred, sharp) == pytest.approx(expected, abs=1e-6)
        expected = peak_signal_noise_ratio(sharp, blurred, data_range=1)
        assert psnr(blurred, sharp) == pytest.approx(expected, abs=1e-6)


@given(st.integers(11, 40), st.integers(11, 40), st.sampled_from([3, 7, 11]), st.integers(0, 99))
def test_ssim_agrees_at_any_size_and_window(height, width, window, seed):
    first, second = np.random.default_rng(seed).random((2, height, width), np.float32)
    exact = structural_similarity(
        first.astype(float), second.astype(float), data_range=1, win_size=window
    )
    assert ssim(first, second, window) == pytest.approx(exact, abs=1e-10)


def test_a_copy_scores_the_stated_maximum():
    image = np.random.default_rng(0).random((20, 20), np.float32)
    assert (psnr(image, image), ssim(image, image)) == (100, pytest.approx(1))


def test_interior_and_border_by_hand():
    candidate = np.full((30, 40), 0.5, np.float32)
    candidate[10:-10, 10:-10] = 0.1
    assert interior_and_border(candidate, np.zeros_like(candidate), 10) == pytest.approx((20, 0.5))


def test_the_crop_starts_at_half_the_spare_pixels_and_keeps_a_short_side():
    image = np.arange(4 * 11).reshape(4, 11)
    assert np.array_equal(centre_crop(image, 6), image[:, 2:8])


def test_every_grey_level_survives_the_round_trip():
    levels = np.arange(256, dtype=np.uint8).reshape(16, 16)
    assert np.array_equal(to_bytes(levels / np.float32(255)), levels)
