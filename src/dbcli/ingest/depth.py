"""Depth images: one 16-bit channel, in which zero means no measurement."""

import cv2
import numpy as np

from dbcli.arrays import Array
from dbcli.errors import UserError
from dbcli.ingest.images import ImageFile, decode


def read_depth(file: ImageFile, units_per_metre: float) -> Array:
    """(height, width) float64 metres."""
    units = decode(file.read_bytes(), file.path, cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
    if units.dtype != np.uint16 or units.ndim != 2:
        found = f"{8 * units.itemsize}-bit {'colour' if units.ndim == 3 else 'depth'}"
        raise UserError(f"{file.path} holds {found}; save depth as one 16-bit channel.")
    return units / units_per_metre
