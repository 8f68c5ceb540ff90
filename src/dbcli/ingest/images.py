"""Image files: what their headers say, and the one route from their bytes to RGB."""

import hashlib
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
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

_FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "WEBP", "PPM")
#: The axes to reverse for each EXIF orientation, after 5 to 8 have been transposed.
_FLIPS = {1: (), 2: (1,), 3: (0, 1), 4: (0,), 5: (), 6: (1,), 7: (0, 1), 8: (0,)}

# Pillow warns of images that are within our limit.
warnings.filterwarnings("ignore", category=Pillow.DecompressionBombWarning)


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

    def read(self, reader: object = None) -> Image:
        return decode_rgb(self.read_bytes(), self.path)


def upright_size(path: Path) -> tuple[int, int]:
    """Width and height after any EXIF rotation, of a file that is whole and opaque."""
    with _opened(path, path) as image:
        width, height = image.size[::-1] if _orientation(image) >= 5 else image.size
        if min(width, height) < MIN_SIDE_PX:
            raise UserError(
                f"{path} is {width}x{height}, too small for the measures; "
                f"each side needs {MIN_SIDE_PX} pixels."
            )
        if image.mode == "F":
            raise _wrong_type(path, "floating-point")
        if image.has_transparency_data:
            if np.array(image.convert("RGBA").getchannel("A")).min() < 255:
                raise UserError(f"{path} has transparent pixels; save it without transparency.")
        elif image.format == "PNG":
            image.verify()  # Its checksums tell, without decoding.
        else:
            # OpenCV would fill in a cut-off JPEG and say nothing.
            image.draft("L", (1, 1))
            image.load()
    return width, height


def decode_rgb(content: bytes, path: Path) -> Image:
    """Upright float32 RGB, scaled by the type's range. `path` is for messages."""
    with _opened(io.BytesIO(content), path) as image:
        orientation = _orientation(image)
        # Which formats OpenCV turns depends on its version, except for TIFF.
        unturned = 0 if image.format == "TIFF" else cv2.IMREAD_IGNORE_ORIENTATION
    pixels = decode(content, path, cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH | unturned)
    if pixels.dtype not in (np.uint8, np.uint16):
        raise _wrong_type(path, str(pixels.dtype))
    upright = np.flip(pixels.swapaxes(0, 1) if orientation >= 5 else pixels, _FLIPS[orientation])
    return to_unit_range(cv2.cvtColor(upright, cv2.COLOR_BGR2RGB))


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


@contextmanager
def _opened(source: Path | io.BytesIO, path: Path) -> Iterator[Pillow.Image]:
    """Only the header has been read when the pixel limit is applied."""
    try:
        with Pillow.open(source, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise TooLargeError(path)
            yield image
    except Pillow.DecompressionBombError:
        raise TooLargeError(path) from None
    except (UserError, MemoryError):
        raise
    except Exception:  # Pillow's parsers meet damage with errors of many types.
        raise _damaged(path) from None


def _orientation(image: Pillow.Image) -> int:
    """The EXIF orientation that is ours to apply. Both libraries turn a TIFF themselves."""
    # To look for EXIF after a PNG's pixels, Pillow would decode them.
    if image.format == "TIFF" or (image.format == "PNG" and "exif" not in image.info):
        return 1
    tag = image.getexif().get(ExifTags.Base.Orientation)
    return int(tag) if tag in _FLIPS else 1


def _wrong_type(path: Path, kind: str) -> UserError:
    return UserError(f"{path} holds {kind} values; save it with 8 or 16 bits a channel.")


def _damaged(path: Path) -> UserError:
    return UserError(f"{path} is empty, truncated or not an image; replace or remove it.")
