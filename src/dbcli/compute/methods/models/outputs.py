"""A model's output for one frame, packed for the workers that measure it."""

import io
from dataclasses import dataclass

import numpy as np

from dbcli.arrays import Array


@dataclass(frozen=True)
class RestoredFrame:
    #: uint16 RGB. 8-bit levels survive exactly, so an identity method changes nothing.
    pixels: Array
    restore_ms: float
    overshoot: float
    device: str

    def pack(self) -> bytes:
        packed = io.BytesIO()
        np.savez(packed, **vars(self))
        return packed.getvalue()


def unpack(packed: bytes) -> RestoredFrame:
    with np.load(io.BytesIO(packed)) as stored:
        numbers = float(stored["restore_ms"]), float(stored["overshoot"])
        return RestoredFrame(stored["pixels"], *numbers, str(stored["device"]))
