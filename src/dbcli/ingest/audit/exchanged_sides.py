"""Pairs whose blurred side is the sharp one."""

import cv2
import numpy as np

from dbcli.arrays import Array, Image
from dbcli.ingest.audit.evidence import Data, Finding, overlap, tally
from dbcli.vision.likeness import correlation, smooth

#: The Gaussians between which each band of detail lies, from the finest to the coarsest.
_SIGMAS_PX = (0.7, 1.4, 2.8, 5.6, 11.2)
_BLOCK_PX = 16
_LEAST_RATIO = 1.15


def check_data(data: Data) -> Finding | None:
    ratios = [
        ratio
        for _, blurred, reference in data.recorded
        if reference and (ratio := _detail_ratio(*overlap(blurred.patch, reference.patch)))
    ]
    votes = [ratio > _LEAST_RATIO for ratio in ratios]
    if not votes or sum(votes) < 0.7 * len(votes) or 3 * len(votes) < len(data.recorded):
        return None
    cause = f"the blurred image is sharper than its reference {tally(votes)}"
    if data.frames[0].time_s is not None:
        return Finding(cause, advice="exchange the recording and its reference")
    return Finding(
        cause, {"sides": "as_named" if data.options.sides == "exchanged" else "exchanged"}
    )


def _detail_ratio(blurred: Image, reference: Image) -> float | None:
    """The ratio of their fine detail. Dividing by the coarse detail cancels any gain."""
    first, second = (
        np.diff([smooth(image, sigma) for sigma in _SIGMAS_PX], axis=0)
        for image in (blurred, reference)
    )
    if correlation(first[-1], second[-1]) < 0.7:
        return None
    exposure, coarse = np.sum(first[-1] * second[-1]) / np.sum(second[-1] ** 2), second[-1].std()
    ratios = [
        _detail(band / (exposure * coarse)) / (float(np.mean((other / coarse) ** 2)) + 1e-12)
        for band, other in zip(first[:2], second[:2], strict=True)
    ]
    return max(*ratios, 1e-6)


def _detail(band: Array) -> float:
    """The band's power minus that of noise, which is estimated in the calmest blocks."""
    blocks = [max(2, side // _BLOCK_PX) for side in band.shape[::-1]]
    power = cv2.resize(band**2, blocks, interpolation=cv2.INTER_AREA)
    return float(power.mean() - 1.5 * np.quantile(power, 0.1))
