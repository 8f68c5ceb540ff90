"""Stored pictures side by side, as SVG. The JPEG files go in as they are, so a plate is small."""

import io
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from matplotlib import colormaps
from PIL import Image

from dbcli.reports.forms.page import templates
from dbcli.warehouse.reader import Row

_GAP, _LINE, _MARGIN = 6, 15, 22
_COLUMNS_PER_BAND = 8
_MOST_LINES = 20
_ERROR_COLOURS = (colormaps["magma"](np.arange(256))[:, :3] * 255).astype(np.uint8)


@dataclass
class Plate:
    width: int
    height: int = 0
    #: The JPEG file, x, y, width and height.
    images: list[tuple[bytes, float, float, float, float]] = field(default_factory=list)
    #: The text, x, y and its class in the template.
    texts: list[tuple[str, float, float, str]] = field(default_factory=list)
    #: The path's data and its class.
    paths: list[tuple[str, str]] = field(default_factory=list)

    def write(self, cells: Sequence[str], left: int, pitch: int, style: str = "") -> None:
        """Add a row of texts, each wrapped to its column."""
        wrapped = [
            textwrap.wrap(text, int(pitch / (8 if style == "name" else 6.8))) for text in cells
        ]
        for column, lines in enumerate(wrapped):
            self.texts += [
                (line, left + column * pitch, self.height + 12 + row * _LINE, style)
                for row, line in enumerate(lines)
            ]
        self.height += _LINE * max(map(len, wrapped)) + 2

    def show(self, images: Sequence[bytes | None], left: int, pitch: int, height: int) -> None:
        self.images += [
            (image, left + column * pitch, self.height, pitch - _GAP, height)
            for column, image in enumerate(images)
            if image
        ]
        self.height += height + _GAP

    def svg(self, caveat: str) -> bytes:
        if caveat:
            self.write([caveat], 0, self.width, "caveat")
        return templates().get_template("plate.svg").render(plate=self).encode()


def error_plate(columns: Sequence[tuple[str, str, Row]]) -> Plate:
    """Each column is a name, a note and a picture: the image, its centre and its error map."""
    first, across = columns[0][2], min(len(columns), _COLUMNS_PER_BAND)
    pitch = min(240, 1248 // across)
    side = pitch - _GAP
    height = round(side * first["height"] / first["width"])
    plate = Plate(_MARGIN + pitch * max(across, 3))
    for start in range(0, len(columns), across):
        names, notes, pictures = zip(*columns[start : start + across], strict=True)
        plate.write(names, _MARGIN, pitch, "name")
        plate.write(notes, _MARGIN, pitch)
        plate.paths.append((_detail_box(first, side, plate.height + height / 2), "box"))
        for name, images, own_height in (
            ("Image", [picture["image"] for picture in pictures], height),
            ("Centre", [picture["detail"] for picture in pictures], side),
            ("Error", [_coloured(picture["error_map"]) for picture in pictures], height),
        ):
            plate.texts.append((name, 14, plate.height + own_height / 2, "side"))
            plate.show(images, _MARGIN, pitch, own_height)
    plate.write(["Absolute error"], _MARGIN, 2 * pitch)
    ramp = _jpeg(np.tile(_ERROR_COLOURS, (8, 1, 1)))
    plate.show([ramp], _MARGIN, 2 * pitch, 10)
    plate.texts.append(("0.25 or more", _MARGIN + pitch + side, plate.height + 12, "end"))
    plate.write(["0"], _MARGIN, pitch)
    return plate


def match_plate(strips: Sequence[tuple[str, Sequence[str], Row, Row]]) -> Plate:
    """Each strip is a heading, three notes, and the input's and the output's pictures."""
    pitch = 300
    plate = Plate(3 * pitch)
    for heading, notes, blurred, output in strips:
        scale = min(pitch - _GAP, 260 * output["width"] / output["height"]) / output["width"]
        plate.write([heading], 0, plate.width, "name")
        plate.write(notes, 0, pitch)
        width, height, top = output["width"] * scale, output["height"] * scale, plate.height
        for column, image in enumerate((blurred["image"], output["reference"], output["image"])):
            plate.images.append((image, column * pitch, top, width, height))
        for picture, left, style in ((blurred, 0, "before"), (output, 2 * pitch, "after")):
            ends = np.reshape(picture["inlier_points"], (-1, 4)) * scale + np.array(
                [left, top, pitch, top]
            )
            dots = "".join(f"M{x:.0f} {y:.0f}h.1" for x, y, _, _ in ends)
            few = ends[:: len(ends) // _MOST_LINES + 1]
            lines = "".join("M{:.0f} {:.0f}L{:.0f} {:.0f}".format(*end) for end in few)
            plate.paths += [(lines, f"{style} lines"), (dots, f"{style} dots")]
        plate.height += round(height) + 2 * _GAP
    return plate


def judged_plate(strips: Sequence[tuple[str, Sequence[tuple[str, Row]]]]) -> Plate:
    """Each strip is a heading, and a note and a picture for the input and for the method."""
    pitch = 250
    plate = Plate(4 * pitch)
    for heading, sides in strips:
        first = sides[0][1]
        scale = min(pitch - _GAP, 260 * first["width"] / first["height"]) / first["width"]
        plate.write([heading], 0, plate.width, "name")
        plate.write([note for note, _ in sides], 0, 2 * pitch)
        width, height, top = first["width"] * scale, first["height"] * scale, plate.height
        for left, (_, picture) in zip((0, 2 * pitch), sides, strict=True):
            corners = np.array([left, top, left + width + 1, top])
            for x, side in zip(corners[::2], ("image", "reference"), strict=True):
                plate.images.append((picture[side], x, top, width, height))
            both = [np.reshape(picture[f"{kind}_points"], (-1, 4)) for kind in ("inlier", "wrong")]
            every = sum(map(len, both)) // (2 * _MOST_LINES) + 1
            for points, style in zip(both, ("after", "before"), strict=True):
                ends = points * scale + corners
                dots = "".join(f"M{x:.0f} {y:.0f}h.1" for x, y in ends.reshape(-1, 2))
                lines = "".join(
                    "M{:.0f} {:.0f}L{:.0f} {:.0f}".format(*end) for end in ends[::every]
                )
                plate.paths += [(lines, f"{style} lines"), (dots, f"{style} dots")]
        plate.height += round(height) + 2 * _GAP
    return plate


def _detail_box(picture: Row, side: int, middle: float) -> str:
    size = Image.open(io.BytesIO(picture["detail"])).size
    width, height = (each * side / picture["width"] for each in size)
    left, top = _MARGIN + (side - width) / 2, middle - height / 2
    return f"M{left:.1f} {top:.1f}h{width:.1f}v{height:.1f}h{-width:.1f}z"


def _coloured(error_map: bytes | None) -> bytes | None:
    return error_map and _jpeg(_ERROR_COLOURS[np.asarray(Image.open(io.BytesIO(error_map)))])


def _jpeg(pixels: np.ndarray) -> bytes:
    content = io.BytesIO()
    Image.fromarray(pixels).save(content, "JPEG", quality=80)
    return content.getvalue()
