"""The straight-line point-spread function (section 3.2)."""

from functools import lru_cache

import cv2
import numpy as np

from dbcli.arrays import Array


def wrap_angle(angle_deg: float) -> float:
    """The same axis as an angle in [-90, 90)."""
    return float((angle_deg + 90.0) % 180.0 % 180.0 - 90.0)  # -1e-17 % 180 is 180 in floats.


@lru_cache(maxsize=2048)
def line_kernel(length_px: int, angle_deg: float, support_px: int = 21) -> Array:
    """A centred line of odd length and unit sum, turned counter-clockwise on screen.

    The array is float32, (support_px, support_px), and read-only because it is shared.
    """
    centre = support_px // 2
    line = np.zeros((support_px, support_px), np.float32)
    line[centre, centre - length_px // 2 : centre + length_px // 2 + 1] = 1
    rotation = cv2.getRotationMatrix2D((centre, centre), angle_deg, 1.0)
    kernel: Array = cv2.warpAffine(line, rotation, line.shape, flags=cv2.INTER_LINEAR)
    kernel /= kernel.sum()
    kernel.flags.writeable = False
    return kernel
