"""How much an output differs from its input, which reveals a black or exploded frame."""

import cv2
import numpy as np

from dbcli.arrays import Image
from dbcli.vision.conversion import to_grey

_CELLS_ACROSS = 32
#: A cell has changed where it differs by more than this share of the input thumbnail's range.
_CHANGE = 0.15
#: Under this range, about ten grey levels, that share would be no more than rounding and noise.
_LEAST_RANGE = 0.04


def changed_cells(output: Image, blurred: Image) -> float | None:
    """The share of a grey thumbnail's cells in which the output shows something else.

    The output is first given the input's histogram, so that brightness and contrast do not count.
    None for an input with hardly any range.
    """
    from skimage.exposure import match_histograms  # A run with nothing to do never needs it.

    before, after = _thumbnail(blurred), _thumbnail(output)
    if (span := np.ptp(before)) < _LEAST_RANGE:
        return None
    # One grey level would be matched to the input's brightest, and so pass on a white wall.
    if np.ptp(after) < 1e-4:
        return 1.0
    matched = match_histograms(after, before)
    return float(np.mean(np.abs(matched - before) > _CHANGE * span))


def _thumbnail(image: Image) -> Image:
    height, width = image.shape[:2]
    size = _CELLS_ACROSS, max(1, round(_CELLS_ACROSS * height / width))
    return cv2.resize(to_grey(image), size, interpolation=cv2.INTER_AREA)
