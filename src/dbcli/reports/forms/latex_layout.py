"""Fits a table to a page by breaking its lines and splitting it. Its type is never under 8 pt."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from dbcli.reports.content import Cell, Table
from dbcli.reports.forms.bands import in_bands, naming_columns
from dbcli.reports.forms.latex_text import width_pt, words, wrapped

#: The narrowest usual column of a two-column paper, line of a one-column one, and two-column page.
COLUMN_PT, LINE_PT, PAGE_PT = 220, 345, 450
GAP_PT = 8
#: The most that one float may take of a page's height, with its caption and notes.
_HEIGHT_PT = 470
_RULES_PT, _ROW_GAP_PT = 32, 5
#: Notes that are set as superscripts, and stand out of their column so that the digits line up.
DAGGERS = {"†": r"\dagger", "‡": r"\ddagger"}
_BOLD_TONES = ("best", "helps", "hurts")


class TableStyle(NamedTuple):
    size_pt: int
    #: The room for a cell's line.
    cell_pt: float
    wrap_headings: bool = True
    #: Whether each note of a cell gets a line of its own.
    stacked: bool = False

    @property
    def line_pt(self) -> int:
        return self.size_pt + 2


_PLAIN = (TableStyle(9, 200, wrap_headings=False), TableStyle(9, 200), TableStyle(8, 150))
_TIGHT = (TableStyle(8, 150, stacked=True), TableStyle(8, 100, stacked=True))


class Line(NamedTuple):
    text: str
    bold: bool = False
    #: What follows on the same line, never in bold.
    notes: str = ""
    #: The user's own LaTeX for the text.
    latex: str = ""


@dataclass(frozen=True)
class TypesetColumn:
    over: str
    numeric: bool
    heading: list[str]
    cells: list[list[Line]]
    width_pt: float


@dataclass(frozen=True)
class Piece:
    """One tabular: some of the columns, and some of the rows."""

    columns: Sequence[TypesetColumn]
    rows: range
    #: Whether its rows have several lines, and so need space between them.
    spaced: bool


@dataclass(frozen=True)
class TableLayout:
    style: TableStyle
    #: Whether it spans both columns of a two-column paper.
    wide: bool
    floats: list[list[Piece]]


def lay_out(table: Table, caveat: str) -> TableLayout:
    style, bands = _fit(table)
    caption_pt, others_pt = (
        1.1 * width_pt(" ".join(texts), 10)
        for texts in ([table.caption], [table.title, caveat, *table.footnotes])
    )
    wordy = caption_pt + others_pt > 20 * COLUMN_PT
    wide = wordy or len(bands) > 1 or _width(bands[0], style) > COLUMN_PT
    per_pt = 12 / (PAGE_PT if wide else COLUMN_PT)
    room = max(_HEIGHT_PT - others_pt * per_pt, _HEIGHT_PT / 3)
    return TableLayout(style, wide, _floats(bands, style, room, caption_pt * per_pt))


def spans(
    columns: Sequence[TypesetColumn], style: TableStyle
) -> Iterator[tuple[list[str], int, float]]:
    """For each run of columns under one heading: its lines, the columns' number and their width."""
    for over, run in groupby(columns, lambda column: column.over):
        widths = [column.width_pt + GAP_PT for column in run]
        room = max(sum(widths) - GAP_PT, _longest_word(over, style))
        yield wrapped(over, room, style.size_pt), len(widths), room


def _fit(table: Table) -> tuple[TableStyle, list[list[TypesetColumn]]]:
    """The first style in which it fits the least room. Failing that, bands of its columns."""
    styles = [s._replace(stacked=s.stacked or table.stacked) for s in (*_PLAIN, *_TIGHT)]
    made: dict[TableStyle, list[TypesetColumn]] = {}
    for room in (COLUMN_PT, LINE_PT, PAGE_PT):
        for style in styles if room == PAGE_PT else styles[: len(_PLAIN)]:
            if style not in made:
                made[style] = [_column(table, index, style) for index in range(len(table.header))]
            if _width(made[style], style) <= room:
                return style, [made[style]]
    columns = made[style]
    widths = [column.width_pt + GAP_PT for column in columns]
    n_names = naming_columns(table, widths, PAGE_PT - style.cell_pt)
    overs = [column.over for column in columns]
    bands = in_bands(
        lambda band: _width([columns[i] for i in band], style), overs, n_names, PAGE_PT
    )
    return style, [[columns[index] for index in band] for band in bands]


def _column(table: Table, index: int, style: TableStyle) -> TypesetColumn:
    heading, size = table.header[index], style.size_pt
    cells = [_lines(row[index], style) for row in table.rows]
    widths = [
        width_pt(line.text, size, line.bold)
        + (0 if line.notes.strip() in DAGGERS else width_pt(line.notes, size))
        for cell in cells
        for line in cell
    ]
    least = _longest_word(heading.text, style) if style.wrap_headings else style.cell_pt
    lines = wrapped(heading.text, max([least, *widths]), size)
    width = max([*widths, *(width_pt(line, size) for line in lines)])
    return TypesetColumn(heading.over, heading.numeric, lines, cells, width)


def _lines(cell: Cell, style: TableStyle) -> list[Line]:
    bold, size, room = cell.tone in _BOLD_TONES, style.size_pt, style.cell_pt
    notes = "".join(f" {note}" for note in cell.notes)
    if cell.latex:  # Its width is taken to be that of its letters, with a citation as [00].
        letters = re.sub(r"\\[a-zA-Z]+|[{}$^_]", "", re.sub(r"\\cite\w*{.*?}", "[00]", cell.latex))
        return [Line(letters, bold, notes, cell.latex)]
    if notes.strip() in DAGGERS or (not style.stacked and width_pt(str(cell), size, bold) <= room):
        return [Line(cell.text, bold, notes)]
    return [
        *(Line(text, bold) for text in wrapped(cell.text, room, size, bold)),
        *(Line(text) for note in cell.notes for text in wrapped(note, room, size)),
    ]


def _longest_word(text: str, style: TableStyle) -> float:
    return min(style.cell_pt, max(width_pt(word, style.size_pt) for word in words(text)))


def _width(columns: Sequence[TypesetColumn], style: TableStyle) -> float:
    return sum(room + GAP_PT for _, _, room in spans(columns, style)) - GAP_PT


def _floats(
    bands: list[list[TypesetColumn]], style: TableStyle, room: float, used: float
) -> list[list[Piece]]:
    """A float cannot break across pages, so what is too long goes on in further floats.

    `room` is each one's height, of which the caption has `used` some in the first.
    """
    floats: list[list[Piece]] = [[]]
    for band in bands:
        lines = [max(map(len, row)) for row in zip(*(c.cells for c in band), strict=True)]
        spaced = max(lines, default=1) > 1
        heights = [n_lines * style.line_pt + (_ROW_GAP_PT if spaced else 0) for n_lines in lines]
        above = max(len(heading) for heading, _, _ in spans(band, style))
        head = _RULES_PT + style.line_pt * (above + max(len(column.heading) for column in band))
        if floats[-1] and used + head + sum(heights) > room:
            floats, used = [*floats, []], 0
        start, used = 0, used + head
        for row, height in enumerate(heights):
            if row > start and used + height > room:
                floats[-1].append(Piece(band, range(start, row), spaced))
                floats, start, used = [*floats, []], row, head
            used += height
        floats[-1].append(Piece(band, range(start, len(heights)), spaced))
    return floats
