"""Grey and RGB TIFF, through tifffile. Beyond 8 bits, OpenCV ignores planes and polarity."""

import logging
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from tifffile import EXTRASAMPLE, PHOTOMETRIC, PLANARCONFIG, TiffFile

from dbcli.errors import UserError
from dbcli.ingest.decoders import opencv
from dbcli.ingest.decoders.levels import (
    Header,
    Levels,
    as_rgb,
    damaged,
    refuse_too_large,
    transparent,
    upright,
    white_of,
)

_CHANNELS = {PHOTOMETRIC.MINISWHITE: 1, PHOTOMETRIC.MINISBLACK: 1, PHOTOMETRIC.RGB: 3}

# A damaged file is reported by our error message, so tifffile's log is silenced.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


def header(file: BinaryIO, path: Path) -> Header:
    with TiffFile(file) as tiff:
        if _needs_converting(page := tiff.pages.first):
            return opencv.header(file, path)
        values = _levels(tiff, path).values
        planes = page.planarconfig == PLANARCONFIG.SEPARATE and page.samplesperpixel > 1
        inverted = page.photometric == PHOTOMETRIC.MINISWHITE
        floats = values.dtype.kind == "f"
        bits = page.bitspersample
        revised = not floats and bits > 8 and (planes or inverted or bits != 16)
        return Header(values.shape[1], values.shape[0], floats=floats, revised=revised)


def levels(file: BinaryIO, path: Path) -> Levels:
    with TiffFile(file) as tiff:
        if _needs_converting(tiff.pages.first):
            return opencv.levels(file, path)
        return _levels(tiff, path)


def _needs_converting(page: Any) -> bool:
    """Palettes, CMYK, JPEG and fewer than 8 bits, which OpenCV's libtiff turns into RGB."""
    plain = page.photometric in _CHANNELS and "JPEG" not in str(
        getattr(page.compression, "name", "")
    )
    return page.bitspersample < 8 or (page.bitspersample == 8 and not plain)


def _levels(tiff: TiffFile, path: Path) -> Levels:
    page: Any = tiff.pages.first
    refuse_too_large(page.imagewidth, page.imagelength, path)
    channels = _CHANNELS.get(page.photometric)
    if not channels or page.samplesperpixel - channels not in (0, 1) or page.imagedepth > 1:
        raise UserError(f"{path} is neither grey nor RGB; save it as RGB.")
    # tifffile would fill in what is cut off with zeros.
    ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))
    if max(ends) > tiff.filehandle.size:
        raise damaged(path)
    values = page.asarray(maxworkers=1)
    values = (
        np.moveaxis(values, page.axes.index("S"), -1) if "S" in page.axes else values[..., None]
    )
    white = white_of(values, path)
    if values.dtype.kind == "u":
        white = float(2**page.bitspersample - 1)
    alpha = {EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA} & set(page.extrasamples)
    if values.shape[2] > channels and (alpha or not page.extrasamples):  # noqa: SIM102
        if values[..., channels].min() < white:
            raise transparent(path)
    values = values[..., :channels]
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        values = values.dtype.type(white) - values
    return Levels(as_rgb(upright(values, page.tags.valueof("Orientation", 1))), white)
