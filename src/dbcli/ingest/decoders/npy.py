"""One image in NumPy's `.npy` format, as arrays and tensors are saved. No pickle is read."""

import math
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy

from dbcli.errors import UserError
from dbcli.ingest.decoders.levels import Header, Levels, as_rgb, refuse_too_large, white_of


def header(file: BinaryIO, path: Path) -> Header:
    values = levels(file, path).values
    return Header(values.shape[1], values.shape[0], floats=values.dtype.kind == "f")


def levels(file: BinaryIO, path: Path) -> Levels:
    first = npy.read_magic(file) == (1, 0)
    shape, _, kind = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(file)
    sides = [side for side in shape if side != 1]
    channels_first = len(sides) == 3 and sides[0] == 3
    if len(sides) == 3 and 3 in (sides[0], sides[2]):
        sides.remove(3)
    if len(sides) != 2 or kind.kind not in "fiub":
        raise UserError(
            f"{path} holds {kind} of the shape {shape}; save one image as numbers, of the shape "
            "(height, width, 3) or (3, height, width)."
        )
    refuse_too_large(math.prod(sides), 1, path)
    file.seek(0)
    values = npy.read_array(file, allow_pickle=False).squeeze().astype(kind.newbyteorder("="))
    values = np.moveaxis(values, 0, -1) if channels_first else values
    return Levels(as_rgb(values), white_of(values, path))
