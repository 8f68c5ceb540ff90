"""Image files: what their headers say, and the one route from their bytes to RGB."""

import hashlib
import io
import warnings
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags
from PIL import Image as Pillow

from dbcli.arrays import Array, Image
from dbcli.errors import UserError

SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"}
MAX_PIXELS = 100_000_000
MIN_SIDE_PX = 32


class TooLargeError(UserError):
    def __init__(self, path: Path):
        super().__init__(
            f"{path} has more than the limit of {MAX_PIXELS:,} pixels; scale it down or remove it."
        )


@dataclass(frozen=True)
class ImageFile:
    """A file as it was when it was registered."""

    path: Path
    digest: str

    def read_bytes(self) -> bytes:
        remedy = "name it again with --data or --method"
        try:
            content = self.path.read_bytes()
        except OSError as error:
            raise UserError(f"Cannot read {self.path} ({error.strerror}); {remedy}.") from None
        if hashlib.sha256(content).hexdigest() != self.digest:
            raise UserError(f"{self.path} has changed since it was registered; {remedy}.")
        return content

    def read_rgb(self) -> Image:
        return decode_rgb(self.read_bytes(), self.path)


def upright_size(path: Path) -> tuple[int, int]:
    """Width and height after any EXIF rotation, from the header alone."""
    with _open(path, path) as image:
        # To look for EXIF after a PNG's pixels, Pillow would decode them.
        tagged = image.format != "PNG" or "exif" in image.info
        turned = tagged and image.getexif().get(ExifTags.Base.Orientation, 1) in (5, 6, 7, 8)
        # Pillow reports a TIFF's size upright already.
        width, height = image.size[::-1] if turned and image.format != "TIFF" else image.size
        try:
            if image.format == "PNG":
                image.verify()
        except (OSError, SyntaxError, RuntimeError):
            raise _damaged(path) from None
    if min(width, height) < MIN_SIDE_PX:
        raise UserError(
            f"{path} is {width}x{height}, too small for the measures; "
            f"each side needs {MIN_SIDE_PX} pixels."
        )
    return width, height


def decode_rgb(content: bytes, path: Path) -> Image:
    """Upright float32 RGB, scaled by the type's range. `path` is for messages."""
    with _open(io.BytesIO(content), path) as image:
        try:
            if image.format in ("JPEG", "MPO"):  # OpenCV fills in a cut-off JPEG and says nothing.
                image.draft("L", (1, 1))
                image.load()
            if image.has_transparency_data and np.array(image.convert("RGBA"))[..., 3].min() < 255:
                raise UserError(f"{path} has transparent pixels; save it without transparency.")
        except (OSError, SyntaxError, ValueError):
            raise _damaged(path) from None
    pixels = decode(content, path, cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    if pixels.dtype not in (np.uint8, np.uint16):
        raise UserError(f"{path} holds {pixels.dtype} values; save it with 8 or 16 bits a channel.")
    return to_unit_range(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB))


def decode(content: bytes, path: Path, flags: int) -> Array:
    try:
        pixels = cv2.imdecode(np.frombuffer(content, np.uint8), flags)
    except cv2.error:
        pixels = None
    if pixels is None:
        raise _damaged(path)
    return pixels


def to_unit_range(pixels: Array) -> Image:
    return np.divide(pixels, np.iinfo(pixels.dtype).max, dtype=np.float32)


def encode_png(pixels: Array) -> bytes:
    """Integer RGB or single-channel pixels, without loss."""
    return cv2.imencode(".png", pixels[..., ::-1] if pixels.ndim == 3 else pixels)[1].tobytes()


def _open(source: Path | io.BytesIO, path: Path) -> Pillow.Image:
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Pillow.open(source)
    except Pillow.DecompressionBombError:
        raise TooLargeError(path) from None
    except (OSError, SyntaxError, ValueError):
        raise _damaged(path) from None
    if image.width * image.height > MAX_PIXELS:
        image.close()
        raise TooLargeError(path)
    return image


def _damaged(path: Path) -> UserError:
    return UserError(f"{path} is empty, truncated or not an image; replace or remove it.")
