"""Richardson–Lucy with a TV term and a discrepancy stop (equations 19 and 20)."""

from collections.abc import Sequence

import cv2
import numpy as np

from dbcli.arrays import Array, Image
from dbcli.vision.deconvolution.richardson_lucy import RichardsonLucy

_LEAST_SIGMA = 1e-4
_FLAT_GRADIENT = np.float32(1e-8)
_MAD_PER_SIGMA = 0.6744897501960817


def noise_sigma(grey: Image) -> float:
    """The median absolute response to a unit-norm second difference along both axes, as a σ."""
    taps = np.array([1, -2, 1], np.float32) / np.float32(np.sqrt(6))
    response = cv2.sepFilter2D(grey, -1, taps, taps)[1:-1, 1:-1]
    return max(float(np.median(np.abs(response))) / _MAD_PER_SIGMA, _LEAST_SIGMA)


def poisson_deviance(observed: Image, predicted: Image, counts_per_unit: float) -> float:
    """Equation 20, with intensities scaled to counts. A pixel with no counts adds its mean."""
    from dbcli.vision.deconvolution.taps import EPSILON  # It imports Numba.

    y, mu = observed.astype(np.float64), predicted.astype(np.float64) + EPSILON
    terms = y * cv2.log(np.maximum(y, EPSILON) / mu) - y + mu
    return 2 * counts_per_unit * float(terms.mean())


def tv_gradient(image: Image) -> Image:
    """-div(∇I / |∇I|), by forward differences and their adjoint. It lies within ±4."""
    dx, dy = np.zeros_like(image), np.zeros_like(image)
    np.subtract(image[:, 1:], image[:, :-1], out=dx[:, :-1])
    np.subtract(image[1:], image[:-1], out=dy[:-1])
    magnitude = np.sqrt(dx * dx + dy * dy + _FLAT_GRADIENT)
    dx /= magnitude
    dy /= magnitude
    gradient = -dx - dy
    gradient[:, 1:] += dx[:, :-1]
    gradient[1:] += dy[:-1]
    return gradient


def stopped_estimates(
    blurred: Image,
    kernel: Array,
    *,
    tv_weight: float,
    multipliers: Sequence[float],
    min_iterations: int,
    max_iterations: int,
    boundary: str,
    start: str = "blurred",
) -> dict[float, tuple[int, Image]]:
    """For each multiplier τ, the first iteration whose deviance is at most τ, and its estimate."""
    counts_per_unit = float(blurred.mean(dtype=np.float64)) / noise_sigma(blurred) ** 2
    state = RichardsonLucy(blurred, kernel, boundary, start)
    stopped: dict[float, tuple[int, Image]] = {}
    for iteration in range(1, max_iterations + 1):
        penalty = 1 + np.float32(tv_weight) * tv_gradient(state.estimate) if tv_weight else 1
        state.advance()
        state.estimate /= penalty
        if iteration < min_iterations:
            continue
        last = iteration == max_iterations
        deviance = 0 if last else poisson_deviance(blurred, state.reblurred(), counts_per_unit)
        if reached := [tau for tau in multipliers if tau not in stopped and deviance <= tau]:
            stopped |= dict.fromkeys(reached, (iteration, state.result()))
        if len(stopped) == len(multipliers):
            break
    return stopped
