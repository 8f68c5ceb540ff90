"""Pixel fidelity (sections 3.5, 3.7 and 3.10). Intensities are in [0, 1]."""

import math

import cv2
import numpy as np

from dbcli.arrays import Array, Image
from dbcli.vision.compiling import njit

#: An exact copy has an infinite PSNR. It counts as this, so that means stay finite.
MAX_PSNR_DB = 100.0


def psnr_of(mean_squared_error: float) -> float:
    return -10 * math.log10(max(mean_squared_error, 10 ** (-MAX_PSNR_DB / 10)))


def psnr(candidate: Image, reference: Image) -> float:
    return psnr_of(_squared_error(candidate, reference) / reference.size)


def interior_and_border(candidate: Image, reference: Image, border_px: int) -> tuple[float, float]:
    """The PSNR inside a border, and the root mean square error on that border."""
    inside = (slice(border_px, -border_px),) * 2
    border = np.ones(reference.shape[:2], bool)
    border[inside] = False
    residual = candidate[border].astype(np.float64) - reference[border]
    return psnr(candidate[inside], reference[inside]), math.sqrt(np.mean(residual**2))


def ssim(candidate: Image, reference: Image, window_px: int = 7) -> float:
    """scikit-image's default SSIM with `data_range=1`; for RGB, the mean over the channels."""
    if reference.ndim == 3:
        channels = zip(cv2.split(candidate), cv2.split(reference), strict=True)
        return sum(ssim(first, second, window_px) for first, second in channels) / 3
    reach = (0,) * (window_px // 2)
    return _ssim(np.ascontiguousarray(candidate), np.ascontiguousarray(reference), reach)


def _squared_error(candidate: Image, reference: Image) -> float:
    return cv2.norm(candidate, reference, cv2.NORM_L2SQR)


@njit(cache=True, nogil=True, error_model="numpy")
def _ssim(first: Array, second: Array, reach: tuple[int, ...]) -> float:
    """One pass down the image, with running column sums of x, y, x² + y² and xy in float64.

    `reach` is as long as the window's radius. A tuple's length is known when this is compiled,
    so the sums across the window are unrolled.
    """
    (height, width), window = first.shape, 2 * len(reach) + 1
    inner, n = width - window + 1, window * window
    columns, totals = np.zeros((4, width)), np.zeros(inner)
    sum_a, sum_b, sum_squares, sum_products = columns[0], columns[1], columns[2], columns[3]
    per_pixel, unbiased = 1 / n, n / (n - 1)
    for y in range(height):
        _add_row(columns, first[y], second[y], 1.0)
        if y >= window:
            _add_row(columns, first[y - window], second[y - window], -1.0)
        if y < window - 1:
            continue
        for x in range(inner):
            a, b = _box(sum_a, x, reach) * per_pixel, _box(sum_b, x, reach) * per_pixel
            squares, product = a * a + b * b, a * b
            variances = unbiased * (_box(sum_squares, x, reach) * per_pixel - squares)
            covariance = unbiased * (_box(sum_products, x, reach) * per_pixel - product)
            numerator = (2 * product + 0.01**2) * (2 * covariance + 0.03**2)
            totals[x] += numerator / ((squares + 0.01**2) * (variances + 0.03**2))
    return totals.sum() / (inner * (height - window + 1))


@njit(cache=True, nogil=True, inline="always")
def _box(column: Array, x: int, reach: tuple[int, ...]) -> float:
    total = column[x]
    for pair in range(len(reach)):
        total += column[x + 2 * pair + 1] + column[x + 2 * pair + 2]
    return total


@njit(cache=True, nogil=True, inline="always")
def _add_row(columns: Array, first: Array, second: Array, sign: float) -> None:
    sum_a, sum_b, sum_squares, sum_products = columns[0], columns[1], columns[2], columns[3]
    for x in range(len(first)):
        a, b = np.float64(first[x]), np.float64(second[x])
        sum_a[x] += sign * a
        sum_b[x] += sign * b
        sum_squares[x] += sign * (a * a + b * b)
        sum_products[x] += sign * (a * b)
