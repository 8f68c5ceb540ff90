"""Depth images: one 16-bit channel, or floats in a bag. Zero means no measurement."""

from dataclasses import dataclass

import cv2
import numpy as np

from dbcli.arrays import Array
from dbcli.errors import UserError
from dbcli.ingest.containers import Contained
from dbcli.ingest.decoders.opencv import decode
from dbcli.ingest.images import ImageFile


@dataclass(frozen=True, slots=True)
class DepthFile:
    file: ImageFile | Contained
    units_per_metre: float

    @property
    def digest(self) -> str:
        return self.file.digest

    def read(self, reader: object = None) -> Array:
        """(height, width) float64 metres."""
        path = self.file.path
        if isinstance(self.file, Contained):
            units = self.file.values()
            if units.dtype.kind == "f" and units.ndim == 2:
                measured = np.isfinite(units) & (units > 0)
                return np.where(measured, units, 0).astype(np.float64) / self.units_per_metre
        else:
            units = decode(self.file.read_bytes(), path, cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
        if units.dtype != np.uint16 or units.ndim != 2:
            content = f"{8 * units.itemsize}-bit {'colour' if units.ndim == 3 else 'depth'}"
            raise UserError(f"{path} holds {content}; save depth as one 16-bit channel.")
        return units / self.units_per_metre
