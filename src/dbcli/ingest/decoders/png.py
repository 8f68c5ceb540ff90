"""PNG, through kornia-rs and imagecodecs. Both give OpenCV's pixels in less time."""

import logging
from pathlib import Path
from typing import BinaryIO

import imagecodecs
import kornia_rs
import numpy as np

from dbcli.ingest.decoders import opencv
from dbcli.ingest.decoders.levels import Levels, as_rgb, upright, white_of

# libpng warns of harmless things, such as interlacing.
logging.getLogger("imagecodecs").addHandler(logging.NullHandler())

header = opencv.header


def levels(file: BinaryIO, path: Path) -> Levels:
    with opencv.opened(file, path) as image:
        orientation, shape = opencv.exif_orientation(image), image.size[::-1]
        is_8_bit_rgb = image.tile[0].args == "RGB"
    file.seek(0)
    if is_8_bit_rgb:  # kornia-rs takes half the time, but misreads other kinds without an error.
        channels = kornia_rs.io.decode_image_png_u8(file.read(), shape, "rgb")
    else:
        channels = np.atleast_3d(imagecodecs.png_decode(file.read()))
    without_alpha = channels[..., : 3 if channels.shape[2] >= 3 else 1]
    values = np.ascontiguousarray(as_rgb(upright(without_alpha, orientation)))
    return Levels(values, white_of(values, path))
