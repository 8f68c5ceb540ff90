"""PPM and PGM, whose header says which value is white."""

from pathlib import Path
from typing import BinaryIO

from netpbmfile import NetpbmFile

from dbcli.ingest.decoders.levels import Header, Levels, as_rgb, damaged, refuse_too_large


def header(file: BinaryIO, path: Path) -> Header:
    values, white = levels(file, path)
    return Header(values.shape[1], values.shape[0], revised=white not in (255, 65535))


def levels(file: BinaryIO, path: Path) -> Levels:
    with NetpbmFile(file) as image:
        refuse_too_large(image.width, image.height, path)
        values = image.asarray().reshape(-1, image.height, image.width, image.depth)[0]
    if not 0 < image.maxval < 2**16 or values.max() > image.maxval:
        raise damaged(path)
    return Levels(as_rgb(values.astype(values.dtype.newbyteorder("="))), float(image.maxval))
