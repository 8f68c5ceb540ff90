import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dbcli.vision.deconvolution.kernel import line_kernel, wrap_angle
from dbcli.vision.deconvolution.richardson_lucy import RichardsonLucy, richardson_lucy
from dbcli.vision.deconvolution.tiles import blend_tiles, tile_windows
from tests.helpers import plain
from tests.helpers.support import make_pair

BOUNDARIES = ("zero", "reflect")
RGB = make_pair(1, (48, 61))[0] / np.float32(255) * 0.9 + np.float32(0.05)
GREY = cv2.cvtColor(RGB, cv2.COLOR_RGB2GRAY)
angles = st.floats(-90, 90, exclude_max=True)
lengths = st.sampled_from(range(1, 22, 2))


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("length", range(1, 22, 2))
def test_agrees_with_filter2d_at_every_whole_angle(length, boundary):
    for angle in range(-90, 90):
        ours = richardson_lucy(GREY, line_kernel(length, angle), 5, boundary=boundary)
        theirs = plain.richardson_lucy(GREY, plain.kernel(length, angle), 5, boundary)
        assert np.abs(ours - theirs).max() < 1e-5, angle


@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_agrees_with_filter2d_on_photographs(shaken_pairs, boundary):
    for index, (blurred, _) in enumerate(shaken_pairs):
        grey = plain.read_grey(blurred)
        length, angle = 21 - 2 * index, 23.7 * index - 88
        ours = richardson_lucy(grey, line_kernel(length, angle), 5, boundary=boundary)
        theirs = plain.richardson_lucy(grey, plain.kernel(length, angle), 5, boundary)
        assert np.abs(ours - theirs).max() < 1e-5


@given(lengths, angles, st.integers(4, 48), st.integers(4, 61), st.sampled_from(BOUNDARIES))
def test_agrees_at_any_angle_and_size_even_below_the_kernels(
    length, angle, height, width, boundary
):
    image = GREY[:height, :width].copy()
    ours = richardson_lucy(image, line_kernel(length, angle), 3, boundary=boundary)
    theirs = plain.richardson_lucy(image, plain.kernel(length, angle), 3, boundary)
    assert np.abs(ours - theirs).max() < 1e-5


def test_the_adjoint_is_the_flipped_kernel():
    lopsided = np.zeros((21, 21), np.float32)
    lopsided[10, 10], lopsided[8, 13], lopsided[11, 10] = 0.5, 0.3, 0.2
    ours = richardson_lucy(GREY, lopsided, 4, boundary="reflect")
    assert np.abs(ours - plain.richardson_lucy(GREY, lopsided, 4)).max() < 1e-5


def test_channels_are_restored_independently():
    ours = richardson_lucy(RGB, line_kernel(9, 30), 5, boundary="reflect")
    assert np.abs(ours - plain.richardson_lucy(RGB, plain.kernel(9, 30))).max() < 1e-5


def test_a_flat_start_is_scikit_images():
    from skimage.restoration import richardson_lucy as theirs

    kernel = line_kernel(7, 20)
    ours = richardson_lucy(GREY, kernel, 5, boundary="zero", start="flat")
    assert np.abs(ours - theirs(GREY, kernel, 5)).max() < 1e-5


def test_reblurred_is_the_estimate_convolved():
    state = RichardsonLucy(GREY, line_kernel(5, 40), "reflect")
    state.advance(2)
    expected = plain.convolve(state.estimate.copy(), plain.kernel(5, 40))
    assert np.abs(state.reblurred() - expected).max() < 1e-6


@given(lengths, angles, st.sampled_from([0.0, 0.3, 1.0]))
def test_a_constant_image_stays_constant_under_reflection(length, angle, level):
    flat = np.full((32, 40), level, np.float32)
    restored = richardson_lucy(flat, line_kernel(length, angle), 20, boundary="reflect")
    assert np.abs(restored - level).max() < 1e-5


def test_a_positive_angle_rises_to_the_right():
    kernel = line_kernel(13, 45)
    assert kernel.sum() == pytest.approx(1)
    assert kernel[7, 13] > 0
    assert kernel[13, 13] == 0


@given(st.floats(-1e4, 1e4))
def test_wrapping_keeps_the_axis(angle):
    wrapped = wrap_angle(angle)
    assert -90 <= wrapped < 90
    assert np.sin(np.radians(wrapped - angle)) == pytest.approx(0, abs=1e-9)


@given(st.integers(32, 48), st.integers(32, 61), st.integers(2, 200), st.sampled_from([RGB, GREY]))
def test_blending_unchanged_tiles_leaves_no_seam(height, width, overlap, image):
    image = image[:height, :width]
    tiles = [image[window] for window in tile_windows(image.shape, overlap)]
    assert np.abs(blend_tiles(tiles, image.shape, overlap) - image).max() < 1e-6


def test_blending_ramps_across_the_overlap():
    shape = (40, 40)
    windows = tile_windows(shape, 10)
    tiles = [np.full((25, 25), level, np.float32) for level in (0, 1, 0, 1)]
    assert windows[3] == (slice(15, 40), slice(15, 40))
    assert blend_tiles(tiles, shape, 10)[20, 14:26] == pytest.approx(
        [0, *np.arange(0.05, 1, 0.1), 1], abs=1e-6
    )
