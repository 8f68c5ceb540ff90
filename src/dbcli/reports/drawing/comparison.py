"""A frame with a box above that box's crops. Every pixel goes into the file as it is."""

import io
import math
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from dbcli.arrays import Array, Box
from dbcli.reports.drawing.frames import outline
from dbcli.reports.drawing.plates import POINTS_PER_PX, pdf
from dbcli.reports.lettering import font_file, spelt, wrapped
from dbcli.reports.marks import COLOURS, LINE_PX, PANEL_PX, TEXT_PX, Lines, Panel, Picture, Text

#: Between two crops, and between a crop and its text.
_GAP_PX = 3
#: A PNG file has at least so many pixels for each of the panel's, which is over 300 dpi.
_LEAST_ZOOM = 3


class Crop(NamedTuple):
    name: str
    scores: Sequence[str]
    #: The whole frame, as 8-bit RGB.
    image: Array


def comparison(crops: Sequence[Crop], box: Box, caveat: str, kind: str) -> bytes:
    """The first crop's frame is shown whole. `kind` is `pdf` or `png`."""
    (left, top, width, height), (rows, columns, _) = box, crops[0].image.shape
    across = len(crops) if len(crops) <= 4 else 3 if len(crops) in (5, 6, 9) else 4
    side, scale = (PANEL_PX - (across - 1) * _GAP_PX) / across, PANEL_PX / max(rows, columns)
    indent, crop_height = (PANEL_PX - scale * columns) / 2, side * height / width
    panel = Panel(PANEL_PX, scale * rows + _GAP_PX)
    panel.marks += [
        Picture(_lossless(crops[0].image), indent, 0, scale * columns, scale * rows),
        outline(indent + scale * left, scale * top, scale * width, scale * height),
    ]
    texts = [wrapped("\n".join([crop.name, *crop.scores]), side) for crop in crops]
    pitch = crop_height + LINE_PX * max(map(len, texts)) + 2 * _GAP_PX
    for index, (crop, lines) in enumerate(zip(crops, texts, strict=True)):
        x, y = index % across * (side + _GAP_PX), panel.height + index // across * pitch
        pixels = crop.image[top : top + height, left : left + width]
        panel.marks.append(Picture(_lossless(pixels), x, y, side, crop_height))
        panel.marks += _centred(lines, x + side / 2, y + crop_height)
    panel.height += pitch * math.ceil(len(crops) / across)
    warning = wrapped(caveat, PANEL_PX)
    panel.marks += _centred(warning, PANEL_PX / 2, panel.height - _GAP_PX)
    panel.height += LINE_PX * len(warning)
    if kind == "pdf":
        return pdf([panel], "")
    # Each of a crop's pixels becomes a square of whole pixels.
    return _png(panel, math.ceil(max(_LEAST_ZOOM, 1 / scale) * side / width) * width / side)


def _centred(lines: Sequence[str], middle: float, top: float) -> list[Text]:
    return [
        Text(line, middle, top + n * LINE_PX, anchor="middle") for n, line in enumerate(lines, 1)
    ]


def _lossless(pixels: Array) -> bytes:
    content = io.BytesIO()
    Image.fromarray(pixels).save(content, "BMP")
    return content.getvalue()


def _png(panel: Panel, zoom: float) -> bytes:
    sheet = Image.new("RGB", (round(zoom * panel.width), round(zoom * panel.height)), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.truetype(font_file(), zoom * TEXT_PX)
    for mark in panel.marks:
        match mark:
            case Picture(content, x, y, width, height):
                size = round(zoom * width), round(zoom * height)
                image = Image.open(io.BytesIO(content)).resize(size, Image.Resampling.NEAREST)
                sheet.paste(image, (round(zoom * x), round(zoom * y)))
            case Lines([corners], colour, width):
                points = [(zoom * x, zoom * y) for x, y in corners]
                pen.line(points, COLOURS[colour], round(zoom * width), joint="curve")
            case Text(text, x, y, colour):
                pen.text((zoom * x, zoom * y), spelt(text), COLOURS[colour], font, anchor="ms")
    file, dpi = io.BytesIO(), zoom * 72 / POINTS_PER_PX
    sheet.save(file, "PNG", dpi=(dpi, dpi))
    return file.getvalue()
