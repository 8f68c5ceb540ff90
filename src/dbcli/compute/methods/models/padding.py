"""Frames as networks take them."""

import numpy as np

from dbcli.arrays import Array, Image


def reflect_to(image: Image, height: int, width: int) -> Array:
    """Grow at the bottom and right by reflection, as Restormer's test script does."""
    grow = (0, height - image.shape[0]), (0, width - image.shape[1]), (0, 0)
    return np.pad(image, grow, mode="reflect")
