"""Image files: what their headers say, and the one route from their bytes to RGB."""

import hashlib
import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import BinaryIO

import cv2
import numpy as np

from dbcli.arrays import Array, Image
from dbcli.digests import digest, keyed
from dbcli.errors import UserError
from dbcli.ingest.decoders.levels import Header, Levels, damaged

SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"}
#: Only methods' outputs may be arrays. Beside a data set's images, these are kernels or events.
ARRAY_SUFFIX = ".npy"
MIN_SIDE_PX = 32

#: The decoder for a file's first two bytes. OpenCV decodes all other files.
_DECODERS = {b"\x89P": "png", b"II": "tiff", b"MM": "tiff", b"\x93N": "npy"} | dict.fromkeys(
    (b"P2", b"P3", b"P5", b"P6"), "netpbm"
)


@keyed("Reading")
class Reading:
    """The options for reading a file, which decide its pixels together with its bytes."""

    #: See `Header.revised`.
    revised: bool = False
    #: The bits that are in use in a 16-bit file.
    bit_depth: int | None = None
    #: The value of white in a file of floats.
    float_white: float = 1.0
    bgr: bool = False

    @classmethod
    def of(cls, stored: str | None) -> "Reading":
        return cls(**json.loads(stored)) if stored else PLAIN

    def stored(self) -> str | None:
        """The fields that differ from their defaults, as JSON for a table's column."""
        changed = {k: v for k, v in asdict(self).items() if v != getattr(PLAIN, k)}
        return json.dumps(changed) if changed else None

    def key(self, sha256: str) -> str:
        return sha256 if self == PLAIN else digest(sha256, self)

    def apply(self, levels: Levels, name: object) -> Levels:
        values, white = levels
        if values.dtype.kind == "f":
            white = self.float_white
        elif self.bit_depth and white == 65535:
            white = float(2**self.bit_depth - 1)
            if (top := values.max()) > white:
                raise UserError(
                    f"{name} has values up to {top}, more than {self.bit_depth} bits hold; correct "
                    "the option bit_depth."
                )
        return Levels(values[..., ::-1] if self.bgr else values, white)


PLAIN = Reading()


@dataclass(frozen=True)
class ImageFile:
    """A file as it was when it was registered."""

    path: Path
    sha256: str
    reading: Reading = PLAIN

    @property
    def digest(self) -> str:
        return self.reading.key(self.sha256)

    def read_bytes(self) -> bytes:
        remedy = "name it again with --data or --method"
        try:
            content = self.path.read_bytes()
        except OSError as error:
            raise UserError(f"Cannot read {self.path} ({error.strerror}); {remedy}.") from None
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise UserError(f"{self.path} has changed since it was registered; {remedy}.")
        return content

    def levels(self) -> Levels:
        return self.reading.apply(decode_levels(self.read_bytes(), self.path), self.path)

    def read(self, reader: object = None) -> Image:
        return to_image(self.levels())


def read_header(path: Path) -> Header:
    """Refuses a file that is damaged, transparent or too small."""
    with _decoding(path), path.open("rb") as file:
        header: Header = _decoder(file).header(file, path)
    if min(header.width, header.height) < MIN_SIDE_PX:
        raise UserError(
            f"{path} is {header.width}x{header.height}, too small for the measures; "
            f"each side needs {MIN_SIDE_PX} pixels."
        )
    return header


def decode_levels(content: bytes, path: Path) -> Levels:
    """Decodes a file's bytes. `path` is only used in error messages."""
    with _decoding(path), io.BytesIO(content) as file:
        return _decoder(file).levels(file, path)


def decode_rgb(content: bytes, path: Path) -> Image:
    """Upright float32 RGB, scaled by the range that the file declares."""
    return to_image(decode_levels(content, path))


def to_image(levels: Levels) -> Image:
    """Floats are clipped and rounded to 16 bits, as those that a function returns are."""
    image = np.divide(levels.values, levels.white, dtype=np.float32, order="C")
    if levels.values.dtype.kind == "f":
        return to_unit_range(np.rint(np.clip(image, 0, 1) * 65535).astype(np.uint16))
    return image


def to_unit_range(pixels: Array) -> Image:
    return np.divide(pixels, np.iinfo(pixels.dtype).max, dtype=np.float32)


def encode_png(pixels: Array) -> bytes:
    """Integer RGB or single-channel pixels, without loss."""
    return cv2.imencode(".png", pixels[..., ::-1] if pixels.ndim == 3 else pixels)[1].tobytes()


def _decoder(file: BinaryIO) -> ModuleType:
    name = _DECODERS.get(file.read(2), "opencv")
    file.seek(0)
    return import_module(f"dbcli.ingest.decoders.{name}")


@contextmanager
def _decoding(path: Path) -> Iterator[None]:
    try:
        yield
    except (UserError, MemoryError, ImportError):
        raise
    except Exception:  # The parsers meet damage with errors of many types.
        raise damaged(path) from None
