"""Strips of panels as one figure, in SVG and PDF. JPEG files go into both as they are."""

import io
from collections.abc import Sequence
from itertools import zip_longest

from reportlab import rl_config
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from dbcli.reports.content import Figure, visible
from dbcli.reports.drawing.lettering import font, lines_of, spelt, text_width
from dbcli.reports.forms.page import templates
from dbcli.reports.marks import (
    COLOURS,
    TEXT_PX,
    Box,
    Inset,
    Lines,
    Mark,
    Panel,
    Picture,
    Strip,
    Text,
)

_GAP, _LINE, _WIDEST = 10, 16, 1700
_POINTS_PER_PX = 0.75


def plate(
    name: str, title: str, caption: str, sql: str, caveat: str, strips: Sequence[Strip]
) -> Figure:
    sheet = _sheet(strips, caveat)
    svg = templates().get_template("plate.svg").render(sheet=sheet, caveat=caveat).encode()
    files = {"svg": svg, "pdf": _pdf(sheet, title)}
    return Figure(name, title, caption, sql, files, round(sheet.width), strips)


def _sheet(strips: Sequence[Strip], caveat: str) -> Panel:
    pitch = max(panel.width for strip in strips for panel in strip.panels) + _GAP
    across = max(1, min(int(_WIDEST // pitch), max(len(strip.panels) for strip in strips)))
    sheet = Panel(across * pitch + _GAP, _GAP / 2)
    for strip in strips:
        _write(sheet, [strip.heading], across * pitch, "ink", bold=True)
        for start in range(0, len(strip.panels), across):
            row = strip.panels[start : start + across]
            _write(sheet, [panel.title for panel in row], pitch, "ink")
            _write(sheet, [panel.note for panel in row], pitch, "soft")
            top = sheet.height + 3
            sheet.marks += [Inset(_GAP + i * pitch, top, p.marks) for i, p in enumerate(row)]
            sheet.height = top + max(panel.height for panel in row) + _GAP
    _write(sheet, [caveat], across * pitch, "soft")
    sheet.height += _GAP / 2
    return sheet


def _write(
    sheet: Panel, cells: Sequence[str], pitch: float, colour: str, bold: bool = False
) -> None:
    """Add a row of texts, each wrapped to its column."""
    for lines in zip_longest(*(lines_of(text, pitch - _GAP, bold) for text in cells)):
        sheet.height += _LINE
        sheet.marks += [
            Text(line, _GAP + column * pitch, sheet.height - 4, colour, bold=bold)
            for column, line in enumerate(lines)
            if line
        ]


def _pdf(sheet: Panel, title: str) -> bytes:
    rl_config.useA85 = 0  # It would make each image a quarter larger.
    size = sheet.width * _POINTS_PER_PX, sheet.height * _POINTS_PER_PX
    canvas = Canvas(io.BytesIO(), size, invariant=True, initialFontName=font().fontName)
    canvas.setTitle(visible(title))
    canvas.transform(_POINTS_PER_PX, 0, 0, -_POINTS_PER_PX, 0, size[1])
    canvas.setLineCap(1)
    _draw(canvas, sheet.marks)
    return canvas.getpdfdata()


def _draw(canvas: Canvas, marks: Sequence[Mark]) -> None:
    """The canvas is upside down, so images and texts are turned back."""
    for mark in marks:
        canvas.saveState()
        match mark:
            case Inset(x, y, inner):
                canvas.translate(x, y)
                _draw(canvas, inner)
            case Picture(jpeg, x, y, width, height):
                canvas.transform(1, 0, 0, -1, x, y + height)
                canvas.drawImage(ImageReader(io.BytesIO(jpeg)), 0, 0, width, height)
            case Box(x, y, width, height, colour, opacity):
                canvas.setFillColor(COLOURS[colour], opacity)
                canvas.rect(x, y, width, height, stroke=0, fill=1)
            case Lines(ends, colour, width, opacity) if len(ends):
                canvas.setStrokeColor(COLOURS[colour], opacity)
                canvas.setLineWidth(width)
                path = ("{:.1f} {:.1f} m {:.1f} {:.1f} l".format(*end) for end in ends.tolist())
                canvas.addLiteral(f"{' '.join(path)} S")
            case Text(text, x, y, colour, anchor, bold):
                share = ("start", "middle", "end").index(anchor) / 2
                canvas.transform(1, 0, 0, -1, x - share * text_width(text, bold), y)
                canvas.setFillColor(COLOURS[colour])
                canvas.setFont(font(bold).fontName, TEXT_PX)
                canvas.drawString(0, 0, spelt(visible(text)))
        canvas.restoreState()
