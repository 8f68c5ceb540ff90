"""Whether two images show the same thing, whatever their brightness, tint and sharpness."""

import itertools

import cv2
import numpy as np

from dbcli.arrays import Array, Image

_SEARCH_SIDE_PX = 64
_TURNS_DEG = (0, -3, 3, -6, 6, -10, 10, -15, 15)
_ZOOMS = (1, 0.92, 1.08, 0.84, 1.18)


def shrink(image: Image, longer_side_px: int) -> Image:
    scale = min(1.0, longer_side_px / max(image.shape[:2]))
    size = [max(8, round(side * scale)) for side in image.shape[1::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def smooth(image: Image, sigma_px: float) -> Image:
    return cv2.GaussianBlur(image, (0, 0), sigma_px, borderType=cv2.BORDER_REFLECT)


def correlation(first: Array, second: Array) -> float:
    """Pearson's correlation, or 0 if either array is constant."""
    a, b = (image.ravel().astype(np.float64) for image in (first, second))
    a, b = a - a.mean(), b - b.mean()
    # With `@`, waking BLAS's threads can take a hundred times as long as these sums.
    norm = np.sqrt((a * a).sum() * (b * b).sum())
    return float((a * b).sum() / norm) if norm > 1e-18 else 0.0


def shifted_correlation(first: Image, second: Image, margin_px: int) -> float:
    """The best correlation of two grey images of one size, under shifts of up to `margin_px`."""
    return float(_correlations(first, second, margin_px).max())


def best_shift(first: Image, second: Image, margin_px: int) -> tuple[float, float]:
    """The length of the best of those shifts, and the share of 1 − correlation that it leaves."""
    gaps = 1 - _correlations(first, second, margin_px) + 1e-4
    if gaps.size == 1 or gaps.min() > 0.5:
        return 0, 1
    row, column = np.unravel_index(gaps.argmin(), gaps.shape)
    length = np.hypot(row - margin_px, column - margin_px)
    return float(length), float(gaps.min() / gaps[margin_px, margin_px])


def is_picture(grey: Image) -> bool:
    """Whether neighbouring pixels agree, as they do in a photograph and do not in noise."""
    return correlation(grey[:-1, :-1], grey[1:, 1:]) > 0.5


def has_details(grey: Image) -> bool:
    """Whether the image's details stand out from the rounding to 8 bits, and from faint noise."""
    return bool(_details(shrink(grey, _SEARCH_SIDE_PX)).std() > 1 / 255)


def same_scene(first: Image, second: Image, least: float) -> bool:
    """Whether the details of two grey images correlate, under a small shift, turn and zoom.

    A negative image counts, and so does one that has kept only the edges.
    """
    a = shrink(first, _SEARCH_SIDE_PX)
    b = cv2.resize(second, a.shape[::-1], interpolation=cv2.INTER_AREA)
    # Noise can drown faint details, and still leaves the broad pattern of brightness.
    near = np.abs(smooth(a - b, 4)).mean() < 0.04 * b.mean()
    if near or correlation(smooth(a, 2), smooth(b, 2)) > 0.9:
        return True
    if max(abs(correlation(_details(a), _details(b))), correlation(_edges(a), _edges(b))) > least:
        return True
    centre, margin, details = (np.array(a.shape[::-1]) - 1) / 2, min(a.shape) // 6, _details(b)
    for turn_deg, zoom in itertools.product(_TURNS_DEG, _ZOOMS):
        motion = cv2.getRotationMatrix2D(tuple(centre), turn_deg, zoom)
        moved = cv2.warpAffine(a, motion, a.shape[::-1], borderMode=cv2.BORDER_REFLECT)
        # The best of many tries is high by chance, so its threshold is higher.
        if shifted_correlation(_details(moved), details, margin) > (1 + least) / 2:
            return True
    return False


def _correlations(first: Image, second: Image, margin_px: int) -> Array:
    inner = first[margin_px:-margin_px, margin_px:-margin_px]
    if min(inner.std(), second.std()) < 1e-9:
        return np.zeros(1)
    standard = [((grey - grey.mean()) / grey.std()).astype(np.float32) for grey in (second, inner)]
    return cv2.matchTemplate(standard[0], standard[1], cv2.TM_CCOEFF_NORMED)


def _details(grey: Image) -> Image:
    """Filters out the slopes of brightness that any two photographs may share."""
    return smooth(grey, 1) - smooth(grey, 4)


def _edges(grey: Image) -> Image:
    strength = np.hypot(*np.gradient(grey))
    return _details(strength)
