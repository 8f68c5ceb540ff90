"""Drawings made of a few kinds of mark. Lengths are in pixels, from the top left.

The page sets a drawing's panels as its width allows, and in its own colours. The files have them
on sheets as wide as a paper's column. Charts with axes are Matplotlib's: see `drawing.canvas`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from dbcli.arrays import Array

TEXT_PX = 12
#: The width of a panel with text. It fits a phone, and has over 7 pt in a paper's column.
PANEL_PX = 360
#: Each colour on white. `page.css` gives those that change in dark mode.
COLOURS = {
    "ink": "#1c2430", "soft": "#566070", "rule": "#d9dee5", "gain": "#2b7bc4", "loss": "#d9620f",
    "correct": "#19e0ff", "wrong": "#ff7a00", "frame": "#ffd400", "halo": "#000000",
}  # fmt: skip


class Picture(NamedTuple):
    jpeg: bytes
    x: float
    y: float
    width: float
    height: float
    #: Whether it is enlarged, and shows its pixels as they are.
    crisp: bool = False


class Lines(NamedTuple):
    #: (n, 4): x and y of each line's two ends. One without length is a dot.
    ends: Array
    colour: str
    width: float = 1
    opacity: float = 1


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

    @property
    def is_picture(self) -> bool:
        """Such a panel holds no text, and so may be shrunk."""
        return any(isinstance(mark, Picture) for mark in self.marks)


@dataclass(frozen=True)
class Strip:
    panels: Sequence[Panel]
    heading: str = ""
