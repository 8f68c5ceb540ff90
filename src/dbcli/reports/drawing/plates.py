"""Strips of panels as one figure, in SVG and PDF. JPEG files go into both as they are."""

import io
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from reportlab import rl_config
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from dbcli.reports.content import Figure, visible
from dbcli.reports.forms.page import templates
from dbcli.reports.lettering import font, lines_of, spelt, text_width
from dbcli.reports.marks import (
    COLOURS,
    PANEL_PX,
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

_GAP, _LINE, _MARGIN = 6, 16, 7
#: With this height, a sheet and its caption still fit a page.
_TALLEST = 980
POINTS_PER_PX = 2 / 3


def plate(
    name: str, title: str, caption: str, sql: str, caveat: str, strips: Sequence[Strip]
) -> Figure:
    template, sheets = templates().get_template("plate.svg"), _sheets(strips, caveat)
    svgs = [template.render(sheet=sheet, caveat=caveat).encode() for sheet in sheets]
    return Figure(name, title, caption, sql, svgs, pdf(sheets, title), strips)


def _sheets(strips: Sequence[Strip], caveat: str) -> list[Panel]:
    """A strip is divided between sheets only if it is `separate`, or taller than a sheet."""
    stacks: list[list[Panel]] = [[]]
    for strip in strips:
        heading, (first, *others) = _texts([strip.heading], "ink", bold=True), _rows(strip.panels)
        rows = [_stacked([heading, first]), *others]
        divided = strip.separate or _stacked(rows).height > _TALLEST
        for block in rows if divided else [_stacked(rows)]:
            if stacks[-1] and (strip.separate or _stacked([*stacks[-1], block]).height > _TALLEST):
                stacks.append([])
            stacks[-1].append(block)
    contents = (_stacked([*stack, _texts([caveat], "soft")]) for stack in stacks)
    return [
        Panel(PANEL_PX + 2 * _MARGIN, body.height + _GAP, marks=[Inset(_MARGIN, 0, 1, body.marks)])
        for body in contents
    ]


def _rows(panels: Sequence[Panel]) -> Iterator[Panel]:
    """Pictures stand in twos or threes, each under its title and note."""
    across = 1 if not panels[0].is_picture else 2 if len(panels) in (1, 2, 4) else 3
    pitch = (PANEL_PX + _GAP) / across
    for start in range(0, len(panels), across):
        row = panels[start : start + across]
        scale = (pitch - _GAP) / row[0].width
        drawings = Panel(PANEL_PX, scale * max(panel.height for panel in row) + 3 + _GAP)
        drawings.marks += [Inset(i * pitch, 3, scale, panel.marks) for i, panel in enumerate(row)]
        titles = _texts([panel.title for panel in row], "ink", across)
        yield _stacked([titles, _texts([panel.note for panel in row], "soft", across), drawings])


def _texts(cells: Sequence[str], colour: str, across: int = 1, bold: bool = False) -> Panel:
    """A row of texts, each wrapped to its column."""
    block, pitch = Panel(PANEL_PX, 0), (PANEL_PX + _GAP) / across
    for lines in zip_longest(*(lines_of(text, pitch - _GAP, bold) for text in cells)):
        block.height += _LINE
        block.marks += [
            Text(line, column * pitch, block.height - 4, colour, bold=bold)
            for column, line in enumerate(lines)
            if line
        ]
    return block


def _stacked(blocks: Sequence[Panel]) -> Panel:
    stack = Panel(PANEL_PX, 0)
    for block in blocks:
        stack.marks.append(Inset(0, stack.height, 1, block.marks))
        stack.height += block.height
    return stack


def pdf(sheets: Sequence[Panel], title: str) -> bytes:
    rl_config.useA85 = 0  # It would make each image a quarter larger.
    canvas = Canvas(io.BytesIO(), invariant=True, initialFontName=font().fontName)
    canvas.setTitle(visible(title))
    for sheet in sheets:
        size = sheet.width * POINTS_PER_PX, sheet.height * POINTS_PER_PX
        canvas.setPageSize(size)
        canvas.transform(POINTS_PER_PX, 0, 0, -POINTS_PER_PX, 0, size[1])
        canvas.setLineJoin(1)
        _draw(canvas, sheet.marks)
        canvas.showPage()
    return canvas.getpdfdata()


def _draw(canvas: Canvas, marks: Sequence[Mark]) -> None:
    """The canvas is upside down, so images and texts are turned back."""
    for mark in marks:
        canvas.saveState()
        match mark:
            case Inset(x, y, scale, inner):
                canvas.transform(scale, 0, 0, scale, x, y)
                _draw(canvas, inner)
            case Picture(content, x, y, width, height):
                canvas.transform(1, 0, 0, -1, x, y + height)
                canvas.drawImage(ImageReader(io.BytesIO(content)), 0, 0, width, height)
            case Box(x, y, width, height, colour, opacity):
                canvas.setFillColor(COLOURS[colour], opacity)
                canvas.rect(x, y, width, height, stroke=0, fill=1)
            case Lines(lines, colour, width, opacity, dashes, filled, rounded) if len(lines):
                canvas.setStrokeColor(COLOURS[colour], opacity)
                canvas.setFillColor(COLOURS[colour], opacity)
                canvas.setLineWidth(width)
                canvas.setLineCap(int(rounded))
                canvas.setDash(list(dashes))
                canvas.addLiteral(mark.path("{} {} m", "{} {} l") + (" f" if filled else " S"))
            case Text(text, x, y, colour, anchor, bold):
                share = ("start", "middle", "end").index(anchor) / 2
                canvas.transform(1, 0, 0, -1, x - share * text_width(text, bold), y)
                canvas.setFillColor(COLOURS[colour])
                canvas.setFont(font(bold).fontName, TEXT_PX)
                canvas.drawString(0, 0, spelt(visible(text)))
        canvas.restoreState()
