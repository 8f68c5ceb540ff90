import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.transform import radon

from dbcli.vision.controls import placebo, random_angle
from dbcli.vision.deconvolution.radon import projections, radon_angle
from dbcli.vision.deconvolution.tensor import structure_tensor
from tests.helpers import plain

ANGLES = (-60, -45, -30, 30, 45, 60)


def axial_error(estimate, truth):
    return abs(plain.wrap(estimate - truth))


@pytest.fixture(scope="module", params=["wide", "tall"])
def known_blurs(request, gopro_pairs):
    frames = [plain.read_grey(sharp) for _, sharp in gopro_pairs.values()]
    if request.param == "tall":
        frames = [np.ascontiguousarray(np.rot90(frame)) for frame in frames]
    return [
        (angle, plain.convolve(frame, plain.kernel(19, angle)))
        for index, frame in enumerate(frames)
        for angle in ANGLES[index % 2 :: 2]
    ]


def mean_error(known_blurs, estimator):
    return np.mean([axial_error(estimator(image), angle) for angle, image in known_blurs])


def test_the_tensor_finds_a_known_angle_and_its_printed_form_does_not(known_blurs):
    assert mean_error(known_blurs, lambda image: structure_tensor(image).angle_deg()) < 12
    assert mean_error(known_blurs, lambda i: structure_tensor(i).angle_deg(printed=True)) > 37


def test_radon_finds_a_known_angle_and_its_printed_form_is_skewed(known_blurs):
    assert mean_error(known_blurs, radon_angle) < 4
    assert mean_error(known_blurs, lambda image: radon_angle(image, printed=True)) > 10


def test_estimates_equal_the_plain_ones_on_photographs(shaken_pairs):
    for index, (blurred, _) in enumerate(shaken_pairs):
        grey = plain.read_grey(blurred)
        ours, (angle, length, confidence) = structure_tensor(grey), plain.tensor(grey)
        assert ours.angle_deg(printed=True) == pytest.approx(angle, abs=1e-2)
        assert ours.angle_deg() == pytest.approx(-angle, abs=1e-2)
        assert ours.length_px(21) == length
        assert ours.confidence == pytest.approx(confidence, rel=1e-3)
        printed = bool(index % 2)
        assert radon_angle(grey, printed=printed) == plain.radon_angle(grey, pad=not printed)


@given(st.integers(2, 40), st.integers(2, 40), st.integers(0, 99))
def test_projections_equal_scikit_images(height, width, seed):
    image = np.random.default_rng(seed).random((height, width))
    assert np.abs(projections(image).T - radon(image, circle=False)).max() < 1e-9


def test_equation_15_by_hand():
    # Stripes of period 4 and height 1/2: anisotropy 1; the Laplacian is ±1/2, so its variance 1/4.
    stripes = np.tile(np.float32([0, 0, 0.5, 0.5]), (400, 100))
    stripes *= np.linspace(1, 1.001, 400, dtype=np.float32)[:, None]
    estimate = structure_tensor(stripes)
    assert estimate.laplacian_variance == pytest.approx(0.25, abs=0.01)
    assert axial_error(estimate.angle_deg(), 90) < 0.1
    assert (estimate.length_px(21), estimate.length_px(41)) == (21, 31)  # 5 + 16 + 8.9, made odd.
    assert estimate.confidence == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("level", [0.0, 0.5])
def test_a_flat_image_has_defined_estimates(level):
    flat = np.full((40, 50), level, np.float32)
    assert structure_tensor(flat).confidence == 0
    assert -90 <= structure_tensor(flat).angle_deg() < 90
    assert radon_angle(flat) == 0


@given(st.integers(0, 2**32), st.text(max_size=20))
def test_the_random_angle_is_the_stated_hash(seed, name):
    assert random_angle(seed, name) == pytest.approx(plain.random_angle(seed, name), abs=1e-9)


def test_the_placebo_moves_a_third_of_the_pixels_each_way_by_one_level():
    image = np.full((200, 200, 3), 100 / 255, np.float32)
    noisy = placebo(image, 1, "a/b/c")
    levels, counts = np.unique(np.rint(noisy * 255), return_counts=True)
    assert levels.tolist() == [99, 100, 101]
    assert counts / noisy.size == pytest.approx([1 / 3] * 3, abs=0.01)
    assert np.array_equal(noisy[..., 0], placebo(image[..., 0], 1, "a/b/c"))
    assert not np.array_equal(noisy, placebo(image, 2, "a/b/c"))
