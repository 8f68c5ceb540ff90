"""JPEG, BMP, WebP and the rarer TIFFs: Pillow reads the header, and OpenCV the pixels."""

import warnings
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import ExifTags
from PIL import Image as Pillow

from dbcli.arrays import Array
from dbcli.ingest.decoders.levels import (
    Header,
    Levels,
    TooLargeError,
    damaged,
    refuse_too_large,
    transparent,
    upright,
    white_of,
)

_FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "WEBP", "PPM")

# Pillow warns of images that are within our limit.
warnings.filterwarnings("ignore", category=Pillow.DecompressionBombWarning)


def header(file: BinaryIO, path: Path) -> Header:
    with opened(file, path) as image:
        width, height = image.size[::-1] if 5 <= exif_orientation(image) <= 8 else image.size
        if image.has_transparency_data:
            if np.array(image.convert("RGBA").getchannel("A")).min() < 255:
                raise transparent(path)
        elif image.format == "PNG":
            image.verify()  # Its checksums tell, without decoding.
        else:
            # OpenCV would fill in a cut-off JPEG and say nothing.
            image.draft("L", (1, 1))
            image.load()
        jpeg = image.format in ("JPEG", "MPO") or "jpeg" in str(image.info.get("compression"))
        return Header(width, height, jpeg or (image.format == "WEBP" and _lossy_webp(file)))


def levels(file: BinaryIO, path: Path) -> Levels:
    with opened(file, path) as image:
        orientation = exif_orientation(image)
        # Which formats OpenCV turns depends on its version, except for TIFF.
        unturned = 0 if image.format == "TIFF" else cv2.IMREAD_IGNORE_ORIENTATION
    file.seek(0)
    values = decode(file.read(), path, cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH | unturned)
    white = white_of(values, path)
    return Levels(cv2.cvtColor(upright(values, orientation), cv2.COLOR_BGR2RGB), white)


def decode(content: bytes, path: Path, flags: int) -> Array:
    try:
        values = cv2.imdecode(np.frombuffer(content, np.uint8), flags)
    except cv2.error:
        values = None
    if values is None:
        raise damaged(path)
    return values


def opened(file: BinaryIO, path: Path) -> Pillow.Image:
    """Only the header has been read when the pixel limit is applied."""
    try:
        image = Pillow.open(file, formats=_FORMATS)
    except Pillow.DecompressionBombError:
        raise TooLargeError(path) from None
    refuse_too_large(*image.size, path)
    return image


def exif_orientation(image: Pillow.Image) -> int:
    """The EXIF orientation that is ours to apply. Both libraries turn a TIFF themselves."""
    # To look for EXIF after a PNG's pixels, Pillow would decode them.
    if image.format == "TIFF" or (image.format == "PNG" and "exif" not in image.info):
        return 1
    tag = image.getexif().get(ExifTags.Base.Orientation, 1)
    return int(tag) if tag in range(1, 9) else 1


def _lossy_webp(file: BinaryIO) -> bool:
    """The name of the chunk that holds the pixels tells, and Pillow does not pass it on."""
    file.seek(12)
    while (chunk := file.read(8)) and chunk[:4] not in (b"VP8 ", b"VP8L"):
        size = int.from_bytes(chunk[4:], "little")
        file.seek(size + size % 2, 1)
    return chunk[:4] == b"VP8 "
