"""The literature's PSNRs and SSIMs. benchmarks/conventions.py holds them against BasicSR itself."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dbcli.errors import UserError
from dbcli.ingest.images import to_unit_range
from dbcli.vision.conventions import conventional_scores, rounded_planes
from tests.helpers.plain_conventions import conventions
from tests.helpers.small import read
from tests.helpers.support import make_pair


def ours(first, second, border=0):
    return conventional_scores(*(rounded_planes(each, border) for each in (first, second)))


def assert_plain(first, second, tolerance=1e-5):
    found = ours(to_unit_range(first), to_unit_range(second))
    assert found == pytest.approx(conventions(first, second), abs=tolerance)


@given(st.integers(0, 2**32), st.integers(11, 40), st.integers(11, 70), st.integers(2, 255))
def test_any_size_and_any_noise(seed, height, width, noise):
    rng = np.random.default_rng(seed)
    first = rng.integers(0, 256, (height, width, 3), np.uint8)
    assert_plain(first, first + rng.integers(0, noise, first.shape, np.uint8))


@given(*[st.tuples(*[st.integers(0, 255)] * 3)] * 2)
def test_flat_images_where_float32_loses_most(one, other):
    first, second = (np.full((12, 12, 3), each, np.uint8) for each in (one, other))
    first[0, 0] = 255 - second[0, 0]
    assert_plain(first, second, 1e-4)


@pytest.mark.parametrize("network", ["dmphn", "restormer"])
def test_the_outputs_of_real_networks(samples, network):
    output = next((samples / f"{network}_outputs").rglob("GOPR0372_07_00-000051.png"))
    sharp = samples / "GOPRO_Large/train/GOPR0372_07_00/sharp/000051.png"
    assert_plain(*(np.rint(read(file) * 255).astype(np.uint8) for file in (output, sharp)))


@pytest.mark.parametrize("level", [0, 0.3, 1])
def test_an_exact_copy_has_an_ssim_of_1_and_the_highest_psnr(level):
    for image in (np.full((20, 30, 3), level, np.float32), to_unit_range(make_pair(0)[0])):
        assert ours(image, image) == {
            **dict.fromkeys(["psnr_8bit", "psnr_y"], 100),
            **dict.fromkeys(["ssim_gaussian", "ssim_y", "ssim_matlab"], 1),
        }


def test_floats_are_rounded_as_saving_them_would_and_the_border_is_cut():
    blurred, sharp = make_pair(1)
    noise = np.random.default_rng(0).uniform(-0.49, 0.49, blurred.shape)
    floats = np.float32((blurred + noise) / 255).clip(0, 1)
    expected = conventions(blurred[4:-4, 4:-4], sharp[4:-4, 4:-4])
    assert ours(floats, to_unit_range(sharp), 4) == pytest.approx(expected, abs=1e-5)


def test_a_border_that_leaves_too_little_is_named():
    with pytest.raises(UserError, match=r"40x32 is too small for SSIM.* border of 11 px"):
        rounded_planes(np.zeros((32, 40, 3), np.float32), 11)
