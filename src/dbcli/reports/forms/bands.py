"""A table that is too wide is set in bands of columns, each with the names of the rows."""

import heapq
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from dbcli.reports.content import Cell, Heading, Table
from dbcli.reports.lettering import text_width
from dbcli.reports.marks import TEXT_PX

#: In ems: what a screen of 1280 px holds, and a printed page at 6.5 pt.
_PAGE_WIDTH = 80
#: What a cell adds to its text, and what a long text needs once it is wrapped.
_PADDING, _WRAPPED = 1.3, 12
#: A text of more characters than this may wrap.
WRAP_AT = 20
#: The size of a cell's notes.
_SMALL = 0.88


class Band(NamedTuple):
    columns: list[int]
    #: How many of its first columns name a row.
    n_names: int
    #: In ems, with long texts wrapped.
    width: int
    #: The headings above neighbouring columns, each with the number of those.
    spans: list[tuple[str, int]]


def in_bands(
    width: Callable[[list[int]], float], overs: Sequence[str], n_names: int, most: float
) -> list[list[int]]:
    """As few bands as fit, of about equal `width`. `overs` has the heading above each column.

    Columns under one heading stay together where they fit.
    """
    names, parts = list(range(n_names)), list[list[int]]()
    for over, columns in groupby(range(n_names, len(overs)), overs.__getitem__):
        run = list(columns)
        parts += [run] if over and width([*names, *run]) <= most else [[index] for index in run]

    def filled(limit: float) -> list[list[int]]:
        bands = [names]
        for part in parts:
            if len(bands[-1]) > n_names and width([*bands[-1], *part]) > limit:
                bands.append(names)
            bands[-1] = [*bands[-1], *part]
        return bands

    least = len(filled(most))
    return next(b for share in range(10, 21) if len(b := filled(most * share / 20)) <= least)


def plain_bands(widths: Sequence[float], n_names: int, most: float) -> list[list[int]]:
    """For columns that have no headings above them."""
    return in_bands(lambda band: sum(widths[i] for i in band), [""] * len(widths), n_names, most)


def naming_columns(table: Table, widths: Sequence[float], most: float) -> int:
    """Those before the first number, and all that tell the rows apart, in at most this width."""
    room = max(1, sum(total <= most for total in accumulate(widths[:-1])))
    distinct = [len({tuple(row[:n]) for row in table.rows}) for n in range(1, room + 1)]
    texts = next((index for index, heading in enumerate(table.header) if heading.numeric), 0)
    return max(distinct.index(distinct[-1]) + 1, min(texts, room))


def page_bands(table: Table) -> list[Band]:
    widths = [_width(head, [row[i] for row in table.rows]) for i, head in enumerate(table.header)]
    n_names, bands = naming_columns(table, widths, _PAGE_WIDTH / 2), []
    above = [heading.over for heading in table.header]
    for columns in in_bands(lambda band: sum(widths[i] for i in band), above, n_names, _PAGE_WIDTH):
        overs = [above[index] for index in columns]
        spans = [(over, len(list(run))) for over, run in groupby(overs)] if any(overs) else []
        bands.append(Band(columns, n_names, round(sum(widths[i] for i in columns)), spans))
    return bands


def _width(heading: Heading, cells: Sequence[Cell]) -> float:
    texts = _widest(cell.text for cell in cells)
    notes = _SMALL * _widest(note for cell in cells for note in cell.notes)
    body = max(texts, notes) if heading.numeric else min(max(texts, notes), _WRAPPED)
    return _PADDING + max(body, min(_widest(heading.text.split(), bold=True), _WRAPPED))


def _widest(lines: Iterable[str], bold: bool = False) -> float:
    longest = heapq.nlargest(3, lines, key=len)
    return max((text_width(line[:60], bold) for line in longest), default=0) / TEXT_PX
