"""Whole stages as a careful script would write them: plain calls, and no work done twice."""

from itertools import product
from pathlib import Path

import cv2
import numpy as np
from skimage.metrics import peak_signal_noise_ratio, structural_similarity
from skimage.restoration import wiener

from dbcli.vision.deconvolution.tiles import blend_tiles, tile_windows
from tests.helpers import plain


def restoration(blurred_file: Path, sharp_file: Path) -> list[tuple[float, float]]:
    """PSNR and SSIM of each distinct image among the paper study's branches."""
    blurred, sharp = (plain.crop(plain.read_grey(path)) for path in (blurred_file, sharp_file))

    def solve(image, length, angle, iterations=5):
        return plain.richardson_lucy(image, plain.kernel(length, angle), iterations, "zero")

    angle, length, _ = plain.tensor(blurred)
    angles = [0, angle, -angle, plain.radon_angle(blurred)]
    angles += [plain.random_angle(20260701 + seed, blurred_file.name) for seed in range(10)]
    # The fallbacks are the input or the adaptive branches, and on a square both Radons are one.
    lines = {*((13, each) for each in angles), (length, angle), (length, -angle)}
    outputs = [blurred, solve(blurred, 13, 0, 20), *(solve(blurred, *line) for line in lines)]
    outputs.append(wiener(blurred, plain.kernel(13, 0), 0.015).clip(0, 1))
    tiles = [np.ascontiguousarray(blurred[window]) for window in tile_windows(blurred.shape, 64)]
    estimates = [plain.tensor(tile) for tile in tiles]
    for sign in (1, -1):
        solved = [solve(t, e[1], sign * e[0]) for t, e in zip(tiles, estimates, strict=True)]
        outputs.append(blend_tiles(solved, blurred.shape, 64))
    return [
        (
            peak_signal_noise_ratio(sharp, output, data_range=1),
            structural_similarity(sharp, output, data_range=1),
        )
        for output in outputs
    ]


def oracle(blurred_file: Path, sharp_file: Path) -> list[float]:
    blurred, sharp = (plain.crop(plain.read_grey(path)) for path in (blurred_file, sharp_file))
    kernels = (plain.kernel(*line) for line in product((5, 9, 13, 17, 21), range(-90, 90)))
    outputs = (plain.richardson_lucy(blurred, kernel) for kernel in kernels)
    return [peak_signal_noise_ratio(sharp, output, data_range=1) for output in outputs]


def aligned(candidate: np.ndarray, reference: np.ndarray) -> tuple[float, float]:
    """RealBlur's protocol with the library calls of its script: ECC never stops early."""
    scaled = candidate * (np.sum(candidate * reference) / np.sum(candidate**2))
    greys = (cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in (reference, scaled))
    start, stop = np.eye(3, dtype="f4"), (cv2.TERM_CRITERIA_COUNT, 100, 0)
    _, motion = cv2.findTransformECC(*greys, start, cv2.MOTION_HOMOGRAPHY, stop, None, 5)
    moved, mask = (
        cv2.warpPerspective(
            image, motion, image.shape[1::-1], None, how | cv2.WARP_INVERSE_MAP, border
        )
        for image, how, border in (
            (scaled, cv2.INTER_CUBIC, cv2.BORDER_REFLECT),
            (np.ones_like(scaled), cv2.INTER_NEAREST, cv2.BORDER_CONSTANT),
        )
    )
    pair = moved * mask, reference * mask
    window = {"gaussian_weights": True, "use_sample_covariance": False}
    _, similarity = structural_similarity(*pair, channel_axis=2, data_range=1, full=True, **window)
    error = np.sum(np.subtract(*pair) ** 2, dtype=float) / mask.sum(dtype=float)
    return -10 * np.log10(error), similarity[5:-5, 5:-5][mask[5:-5, 5:-5] > 0].mean(dtype=float)
