"""Wiener deconvolution with circular boundaries (section 3.9)."""

import numpy as np

from dbcli.arrays import Array, Image


def wiener(blurred: Image, kernel: Array, balance: float) -> Image:
    """scikit-image's filter on a grey image, or on each channel of an RGB one, clipped."""
    from skimage import restoration  # A second to import, and most workers never need it.

    if blurred.ndim == 3:
        return np.dstack([wiener(c, kernel, balance) for c in np.moveaxis(blurred, 2, 0)])
    return np.clip(restoration.wiener(blurred, kernel, balance, clip=False), 0, 1)
