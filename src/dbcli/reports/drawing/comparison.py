"""A frame with a box above that box's crops. Every pixel goes into the file as it is."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Rectangle

from dbcli.arrays import Array, Box
from dbcli.reports.drawing.canvas import LINE, WIDTH, saved, styled_canvas, wrapped
from dbcli.reports.marks import COLOURS

#: In inches: between two crops, and between a crop and its text.
_GAP = 0.03
_LEAST_DPI = 300


class Crop(NamedTuple):
    name: str
    scores: Sequence[str]
    #: The whole frame, as 8-bit RGB.
    image: Array


def comparison(crops: Sequence[Crop], box: Box, caveat: str, kind: str) -> bytes:
    """The first crop's frame is shown whole. `kind` is `pdf` or `png`."""
    (left, top, width, height), frame = box, crops[0].image
    across = len(crops) if len(crops) <= 4 else 3 if len(crops) in (5, 6, 9) else 4
    # In a PNG file, each of a crop's pixels is then a square of whole pixels.
    side = (WIDTH - (across - 1) * _GAP) / across
    least_dpi = max(_LEAST_DPI, frame.shape[1] / WIDTH)
    dpi = math.ceil(least_dpi * side / width) * width / side
    texts = ["\n".join(wrapped(t, side / WIDTH) for t in (c.name, *c.scores)) for c in crops]
    below = _GAP + LINE * max(text.count("\n") + 1 for text in texts) + _GAP
    frame_height = min(WIDTH * frame.shape[0] / frame.shape[1], WIDTH)
    frame_width, crop_height = frame_height * frame.shape[1] / frame.shape[0], side * height / width
    pitch, warning = crop_height + below, wrapped(caveat, 1)
    bottom = frame_height + _GAP + pitch * math.ceil(len(crops) / across)
    with styled_canvas() as canvas:
        canvas.set_layout_engine(None)
        canvas.set_figheight(bottom + LINE * len(warning.splitlines()))
        axes = _place(canvas, frame, ((WIDTH - frame_width) / 2, 0, frame_width, frame_height), dpi)
        corner = left - 0.5, top - 0.5
        axes.add_patch(Rectangle(corner, width, height, fill=False, color=COLOURS["frame"]))
        for index, (crop, text) in enumerate(zip(crops, texts, strict=True)):
            x, y = index % across * (side + _GAP), frame_height + _GAP + index // across * pitch
            pixels = crop.image[top : top + height, left : left + width]
            _place(canvas, pixels, (x, y, side, crop_height), dpi)
            _write(canvas, text, x + side / 2, y + crop_height + _GAP)
        _write(canvas, warning, WIDTH / 2, bottom)
        return saved(canvas, kind, dpi)


def _place(canvas: Canvas, pixels: Array, inches: Sequence[float], dpi: float) -> Axes:
    """`inches` are its left, top, width and height. They are rounded to the file's pixels."""
    left, top, width, height = np.round(np.multiply(inches, dpi)) / dpi
    whole_width, whole_height = canvas.get_size_inches()
    bottom = math.floor(whole_height * dpi) / dpi - top - height
    axes = canvas.add_axes(
        (left / whole_width, bottom / whole_height, width / whole_width, height / whole_height)
    )
    axes.imshow(pixels, interpolation="none", aspect="auto")
    axes.set_axis_off()
    return axes


def _write(canvas: Canvas, text: str, middle: float, top: float) -> None:
    canvas.text(middle / WIDTH, 1 - top / canvas.get_figheight(), text, ha="center", va="top")
