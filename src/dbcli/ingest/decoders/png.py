"""PNG, through imagecodecs. It gives OpenCV's pixels in three quarters of the time."""

import logging
from pathlib import Path
from typing import BinaryIO

import imagecodecs
import numpy as np

from dbcli.ingest.decoders import opencv
from dbcli.ingest.decoders.levels import Levels, as_rgb, upright, white_of

# libpng warns of harmless things, such as interlacing.
logging.getLogger("imagecodecs").addHandler(logging.NullHandler())

header = opencv.header


def levels(file: BinaryIO, path: Path) -> Levels:
    with opencv.opened(file, path) as image:
        orientation = opencv.exif_orientation(image)
    file.seek(0)
    channels = np.atleast_3d(imagecodecs.png_decode(file.read()))
    without_alpha = channels[..., : 3 if channels.shape[2] >= 3 else 1]
    values = np.ascontiguousarray(as_rgb(upright(without_alpha, orientation)))
    return Levels(values, white_of(values, path))
