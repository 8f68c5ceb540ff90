import numpy as np
import pytest
from scipy import ndimage

from dbcli.vision.distortion import DistortionReference
from dbcli.vision.edges import edge_agreement, edge_map
from tests.helpers.support import make_pair

SETTINGS = {"border_px": 10, "edge_quantile": 0.85, "dilation_px": 2, "envelope_px": 5}


def steps(*columns):
    """Vertical edges at these columns."""
    image = np.zeros((40, 60), np.uint8)
    for column in columns:
        image[:, column:] = 200 - image[:, column:]
    return edge_map(image, 50, 150)


def test_edge_agreement_by_hand():
    # Of two candidate edges, one lies two pixels from the reference's only edge.
    assert edge_agreement(steps(22, 45), steps(20), 2) == pytest.approx((1 / 2, 1, 2 / 3))
    assert edge_agreement(steps(22, 45), steps(20), 1) == (0, 0, 0)
    assert edge_agreement(steps(), steps(20), 3) == (0, 0, 0)
    assert edge_agreement(steps(20), steps(), 3) is None


def test_distortions_equal_a_scipy_implementation():
    blurred, sharp = (image[..., 1] / np.float32(255) for image in make_pair(5))
    candidate = (3 * sharp - 2 * blurred).clip(0, 1)
    inside = np.s_[10:-10, 10:-10]

    def gradient(image):
        return np.hypot(ndimage.sobel(image, 0), ndimage.sobel(image, 1))[inside]

    edges = gradient(sharp) > np.percentile(gradient(sharp), 85)
    band = ndimage.binary_dilation(edges, np.ones((5, 5)))
    above = (candidate - ndimage.maximum_filter(sharp, 5)).clip(0)
    below = (ndimage.minimum_filter(sharp, 5) - candidate).clip(0)
    laplacians = [ndimage.laplace(image)[inside][band] for image in (candidate, sharp)]

    ours = DistortionReference(sharp, **SETTINGS)
    assert ours.envelope_violation(candidate) == pytest.approx(
        (above + below)[inside][band].mean(), rel=1e-4
    )
    assert ours.gradient_distortion(candidate) == pytest.approx(
        np.abs(gradient(candidate) - gradient(sharp)).mean() / gradient(sharp).mean(), rel=1e-4
    )
    assert ours.laplacian_residual(candidate) == pytest.approx(
        np.abs(laplacians[0] - laplacians[1]).mean() / np.abs(laplacians[1]).mean(), rel=1e-4
    )


def test_a_flat_reference_has_no_distortion_to_measure():
    flat = np.full((40, 40), 0.5, np.float32)
    ours = DistortionReference(flat, **SETTINGS)
    measures = (ours.envelope_violation, ours.gradient_distortion, ours.laplacian_residual)
    assert [measure(flat) for measure in measures] == [None] * 3
