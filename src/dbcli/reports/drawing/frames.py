"""Panels of stored pictures. A picture is a row of `example_pictures`."""

import io
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from dbcli.arrays import Array
from dbcli.reports.marks import Lines, Panel, Picture
from dbcli.warehouse.reader import Row

_SIDE, _GAP = 280, 4
_MOST_DOTS = 300


def whole_frame(picture: Row, title: str, note: str) -> Panel:
    """As high as a close-up, so that the two line up."""
    panel = Panel(_SIDE, _close_up_height(picture), title, note)
    _add_frame(panel, picture, _scale(picture, _SIDE, panel.height))
    return panel


def close_up(picture: Row, title: str, note: str) -> Panel:
    height = _close_up_height(picture)
    return Panel(
        _SIDE, height, title, note, [Picture(picture["detail"], 0, 0, _SIDE, height, True)]
    )


def frame_alone(picture: Row, title: str, note: str) -> Panel:
    scale = _scale(picture, _SIDE, _SIDE)
    size = picture["width"] * scale, picture["height"] * scale
    return Panel(_SIDE, size[1], title, note, [Picture(picture["image"], 0, 0, *size)])


def with_close_up(picture: Row, title: str, note: str) -> Panel:
    """The frame above its close-up."""
    scale = _scale(picture, _SIDE, _SIDE)
    top, height = picture["height"] * scale + _GAP, _close_up_height(picture)
    panel = Panel(_SIDE, top + height, title, note)
    _add_frame(panel, picture, scale)
    panel.marks.append(Picture(picture["detail"], 0, top, _SIDE, height, True))
    return panel


def matched(picture: Row, matches: Row | None, most: int, title: str, note: str) -> Panel:
    """Matches on the frame and its close-up. Panels with the same `most` show the same share."""
    panel, scale = with_close_up(picture, title, note), _scale(picture, _SIDE, _SIDE)
    top = panel.height - _close_up_height(picture)
    box = np.reshape(picture["detail_box"], (2, 2))
    if not matches:
        return panel
    for kind, column in (("correct", "inlier_points"), ("wrong", "wrong_points")):
        points = np.reshape(matches[column], (-1, 4))[:, :2] + 0.5
        shown = int(np.ceil(matches[f"n_{kind}"] * min(1, _MOST_DOTS / max(most, 1))))
        some = points[np.linspace(0, len(points) - 1, min(shown, len(points)), dtype=int)]
        inside = points[((points > box[0] + 1) & (points < box.sum(axis=0) - 1)).all(axis=1)]
        enlarged = (inside - box[0]) * _SIDE / box[1, 0] + (0, top)
        panel.marks += [*_spots(some * scale, kind, 1.6), *_spots(enlarged, kind, 2.8)]
    return panel


def with_errors(picture: Row, title: str, note: str) -> Panel:
    """The image, its centre and its error map or else that map's colours, one under another."""
    side = 200
    height = side * picture["height"] / picture["width"]
    size = np.array(Image.open(io.BytesIO(picture["detail"])).size) * side / picture["width"]
    panel = Panel(side, 2 * (height + _GAP) + side, title, note)
    panel.marks += [
        Picture(picture["image"], 0, 0, side, height),
        outline((side - size[0]) / 2, (height - size[1]) / 2, *size),
        Picture(picture["detail"], 0, height + _GAP, side, side, True),
    ]
    top = panel.height - height
    if picture["error_map"]:
        errors = np.asarray(Image.open(io.BytesIO(picture["error_map"])))
        panel.marks.append(Picture(_coloured(errors), 0, top, side, height))
    else:
        ramp = _coloured(np.tile(np.arange(256, dtype=np.uint8), (8, 1)))
        panel.marks.append(Picture(ramp, 0, top, side, 20))
    return panel


def _scale(picture: Row, width: float, height: float) -> float:
    return min(width / picture["width"], height / picture["height"])


def _close_up_height(picture: Row) -> float:
    _, _, width, height = picture["detail_box"]
    return _SIDE * height / width


def _add_frame(panel: Panel, picture: Row, scale: float) -> None:
    size = picture["width"] * scale, picture["height"] * scale
    box = (length * scale for length in picture["detail_box"])
    panel.marks += [Picture(picture["image"], 0, 0, *size), outline(*box)]


def outline(left: float, top: float, width: float, height: float) -> Lines:
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) * (width, height) + (left, top)
    return Lines([corners], "frame", 1.5, rounded=True)


def _spots(points: Array, kind: str, radius: float) -> Sequence[Lines]:
    """Dots for correct matches and crosses for wrong ones, with a dark edge to stand out."""
    ends, width = np.tile(points, 2), 2 * radius
    if kind == "wrong":
        arms = np.array([[[-1, -1, 1, 1]], [[-1, 1, 1, -1]]]) * (radius + 0.8)
        ends, width = (ends + arms).reshape(-1, 4), 0.7 + radius / 2.5
    spots = Lines(ends.reshape(-1, 2, 2), kind, width, rounded=True)
    return spots._replace(colour="halo", width=width + 1.2, opacity=0.55), spots


def _coloured(levels: Array) -> bytes:
    content = io.BytesIO()
    colours = cv2.applyColorMap(levels, cv2.COLORMAP_MAGMA)[..., ::-1]
    Image.fromarray(colours).save(content, "JPEG", quality=80)
    return content.getvalue()
