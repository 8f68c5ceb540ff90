import cv2
import numpy as np
import pytest
from scipy.special import kl_div

from dbcli.vision.deconvolution.kernel import line_kernel
from dbcli.vision.deconvolution.stopping import (
    noise_sigma,
    poisson_deviance,
    stopped_estimates,
    tv_gradient,
)
from tests.helpers import plain
from tests.helpers.support import make_pair

RNG = np.random.default_rng(0)
SHARP = cv2.cvtColor(make_pair(3)[1] / np.float32(300) + np.float32(0.1), cv2.COLOR_RGB2GRAY)
BLURRED = plain.convolve(SHARP, plain.kernel(5, 30)) + RNG.normal(0, 0.002, SHARP.shape)
BLURRED = BLURRED.astype(np.float32)
LIMITS = {"min_iterations": 2, "max_iterations": 12, "boundary": "reflect"}


def test_the_noise_estimate_ignores_a_ramp_and_an_edge():
    scene = np.linspace(0, 0.4, 300) + 0.4 * (np.arange(300)[:, None] > 150)
    noisy = (scene + RNG.normal(0, 0.01, scene.shape)).astype(np.float32)
    assert noise_sigma(noisy) == pytest.approx(0.01, rel=0.03)


def test_the_deviance_is_twice_the_mean_kl_divergence_of_the_counts():
    observed = np.where(RNG.random(SHARP.shape) < 0.1, np.float32(0), BLURRED)
    expected = 2 * kl_div(500.0 * observed.astype(float), 500.0 * SHARP.astype(float)).mean()
    assert poisson_deviance(observed, SHARP, 500) == pytest.approx(expected, rel=1e-6)


def test_the_tv_term_is_the_gradient_of_total_variation():
    def variation(image):
        dx, dy = np.diff(image, append=image[:, -1:]), np.diff(image, axis=0, append=image[-1:])
        return np.sqrt(dx**2 + dy**2 + 1e-8).sum()

    image = RNG.random((5, 6))
    steps = 1e-6 * np.eye(30).reshape(30, 5, 6)
    numeric = [(variation(image + step) - variation(image - step)) / 2e-6 for step in steps]
    assert tv_gradient(image.astype(np.float32)).ravel() == pytest.approx(numeric, abs=1e-3)


def test_each_multiplier_stops_at_the_first_iteration_that_meets_it():
    psf, counts = plain.kernel(5, 30), BLURRED.mean() / noise_sigma(BLURRED) ** 2
    path = {t: plain.richardson_lucy(BLURRED, psf, t) for t in range(2, 13)}
    deviance = {
        t: poisson_deviance(BLURRED, plain.convolve(e, psf), counts) for t, e in path.items()
    }
    expected = {1e9: 2, (deviance[5] + deviance[6]) / 2: 6, 1e-9: 12}
    stops = stopped_estimates(
        BLURRED, line_kernel(5, 30), tv_weight=0, multipliers=list(expected), **LIMITS
    )
    assert {tau: iteration for tau, (iteration, _) in stops.items()} == expected
    for iteration, image in stops.values():
        assert np.abs(image - path[iteration]).max() < 1e-5


def test_rl_tv_is_equation_19_and_smooths():
    psf, estimate = plain.kernel(5, 30), BLURRED
    for _ in range(2):
        correction = plain.convolve(BLURRED / plain.convolve(estimate, psf), psf[::-1, ::-1].copy())
        estimate = estimate * correction / (1 + 0.002 * tv_gradient(estimate))
    stops = stopped_estimates(BLURRED, psf, tv_weight=0.002, multipliers=[1e9], **LIMITS)
    assert np.abs(stops[1e9][1] - estimate.clip(0, 1)).max() < 1e-4
    roughness = [
        np.abs(np.diff(i)).sum() for i in (estimate, plain.richardson_lucy(BLURRED, psf, 2))
    ]
    assert roughness[0] < roughness[1]
