"""Drawings made of a few kinds of mark. Lengths are in pixels, from the top left.

Every figure is made of these. The page sets its panels as the width allows, and in the page's own
colours. The SVG and PDF files have them on sheets as wide as a paper's column.

Matplotlib is not used, since it takes many times as long and cannot keep a JPEG file as it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from dbcli.arrays import Array

#: The size of all text, and the distance from one line of it to the next.
TEXT_PX, LINE_PX = 12, 15
#: The width of a panel with text. It fits a phone, and has over 7 pt in a paper's column.
PANEL_PX = 360
#: Each colour on white. `page.css` gives those that change in dark mode.
COLOURS = {
    "ink": "#1c2430", "soft": "#566070", "rule": "#d9dee5", "gain": "#2b7bc4", "loss": "#d9620f",
    "correct": "#19e0ff", "wrong": "#ff7a00", "frame": "#ffd400", "halo": "#000000",
    "paper": "#ffffff", "blue": "#0072b2", "red": "#d55e00", "green": "#009e73", "pink": "#cc79a7",
    "yellow": "#e69f00", "sky": "#56b4e9",
}  # fmt: skip
#: Okabe and Ito's colours, which stay apart for colour-blind readers.
SERIES = ("blue", "red", "green", "pink", "yellow", "sky")


class Picture(NamedTuple):
    #: An image file. For the page and SVG files it must be a JPEG file.
    content: bytes
    x: float
    y: float
    width: float
    height: float
    #: Whether it is enlarged, and shows its pixels as they are.
    crisp: bool = False


class Lines(NamedTuple):
    #: Each line's points, as x and y.
    lines: Array | Sequence[Array] | Sequence[Sequence[tuple[float, float]]]
    colour: str
    width: float = 1
    opacity: float = 1
    #: The lengths of dashes and gaps, in turn.
    dashes: Sequence[float] = ()
    #: Whether the lines outline areas.
    filled: bool = False
    #: Whether their ends are round, which makes a dot of a line without length.
    rounded: bool = False

    def path(self, move: str, draw: str) -> str:
        """In a format's own words, which have a place for x and one for y."""
        return " ".join(
            (draw if index else move).format(x, y)
            for line in self.lines
            for index, (x, y) in enumerate(np.round(line, 1).tolist())
        )


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: str
    opacity: float = 1


class Text(NamedTuple):
    text: str
    x: float
    y: float
    colour: str = "ink"
    anchor: Literal["start", "middle", "end"] = "start"
    bold: bool = False


class Inset(NamedTuple):
    x: float
    y: float
    scale: float
    marks: Sequence["Mark"]


Mark = Picture | Lines | Box | Text | Inset


@dataclass
class Panel:
    width: float
    height: float
    title: str = ""
    note: str = ""
    marks: list[Mark] = field(default_factory=list)
    #: What a large screen shows in its place.
    wide: "Panel | None" = None

    @property
    def is_picture(self) -> bool:
        """Such a panel holds no text, and so may be shrunk."""
        return any(isinstance(mark, Picture) for mark in self.marks)


@dataclass(frozen=True)
class Strip:
    panels: Sequence[Panel]
    heading: str = ""
    #: Whether each panel gets a sheet of its own in the files.
    separate: bool = False
