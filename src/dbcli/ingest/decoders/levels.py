"""What every decoder gives, and what it refuses."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from dbcli.arrays import Array
from dbcli.errors import UserError

MAX_PIXELS = 100_000_000

#: The axes to reverse for each EXIF or TIFF orientation, after 5 to 8 have been transposed.
_FLIPS = {2: (1,), 3: (0, 1), 4: (0,), 6: (1,), 7: (0, 1), 8: (0,)}


class Header(NamedTuple):
    #: Both after any rotation that the file declares.
    width: int
    height: int
    #: Whether its compression discards detail.
    lossy: bool = False
    floats: bool = False
    #: Whether OpenCV alone would misread the file. How it is read is then part of its keys.
    revised: bool = False


class Levels(NamedTuple):
    #: Upright (height, width, 3) RGB, in the file's own type.
    values: Array
    #: The value that the file declares as white.
    white: float


class TooLargeError(UserError):
    def __init__(self, path: Path):
        super().__init__(
            f"{path} has more than the limit of {MAX_PIXELS:,} pixels; scale it down or remove it."
        )


def refuse_too_large(width: int, height: int, path: Path) -> None:
    if width * height > MAX_PIXELS:
        raise TooLargeError(path)


def transparent(path: Path) -> UserError:
    return UserError(f"{path} has transparent pixels; save it without transparency.")


def damaged(path: Path) -> UserError:
    return UserError(f"{path} is empty, truncated or not an image; replace or remove it.")


def white_of(values: Array, path: Path) -> float:
    """The white of a type, where the file declares no other."""
    if values.dtype.kind == "f":
        if not np.isfinite(values).all():
            raise UserError(f"{path} holds NaN or infinite values; replace or remove it.")
        return 1.0
    if values.dtype.kind != "u" or values.itemsize > 2:
        raise UserError(f"{path} holds {values.dtype} values; save it with 8 or 16 bits a channel.")
    return float(np.iinfo(values.dtype).max)


def as_rgb(values: Array) -> Array:
    """From grey or RGB, with or without an axis of channels."""
    return np.broadcast_to(np.atleast_3d(values), (*values.shape[:2], 3))


def upright(values: Array, orientation: int) -> Array:
    turned = values.swapaxes(0, 1) if 5 <= orientation <= 8 else values
    return np.flip(turned, _FLIPS.get(orientation, ()))
