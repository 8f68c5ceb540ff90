"""A table that is too wide is set in bands of columns, each with the names of the rows."""

from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from dbcli.reports.content import Cell, Heading, Table

#: In characters: what a screen of 1280 px holds, and a printed page at 7 pt.
_PAGE_WIDTH = 124
#: A text of more characters than this may wrap.
WRAP_AT = 20


class Band(NamedTuple):
    columns: list[int]
    #: How many of its first columns name a row.
    n_names: int
    #: In characters, with long texts wrapped.
    width: int
    #: The headings above neighbouring columns, each with the number of those.
    spans: list[tuple[str, int]]


def in_bands(widths: Sequence[float], n_names: int, most: float) -> list[list[int]]:
    """As few bands as fit, of about equal width."""

    def filled(limit: float) -> list[list[int]]:
        bands = [list(range(n_names))]
        for index in range(n_names, len(widths)):
            if len(bands[-1]) > n_names and sum(widths[i] for i in [*bands[-1], index]) > limit:
                bands.append(list(range(n_names)))
            bands[-1].append(index)
        return bands

    least = len(filled(most))
    return next(b for share in range(10, 21) if len(b := filled(most * share / 20)) <= least)


def naming_columns(table: Table, widths: Sequence[float], most: float) -> int:
    """The first columns that tell the rows apart, as far as they fit in half of the width."""
    room = max(1, sum(total <= most / 2 for total in accumulate(widths[:-1])))
    distinct = [len({tuple(row[:n]) for row in table.rows}) for n in range(1, room + 1)]
    return distinct.index(distinct[-1]) + 1


def page_bands(table: Table) -> list[Band]:
    widths = [_width(head, [row[i] for row in table.rows]) for i, head in enumerate(table.header)]
    n_names, bands = naming_columns(table, widths, _PAGE_WIDTH), []
    for columns in in_bands(widths, n_names, _PAGE_WIDTH):
        overs = [table.header[index].over for index in columns]
        spans = [(over, len(list(own))) for over, own in groupby(overs)] * any(overs)
        bands.append(Band(columns, n_names, round(sum(widths[i] for i in columns)), spans))
    return bands


def _width(heading: Heading, cells: Sequence[Cell]) -> float:
    lines = [line for cell in cells for line in (cell.text, *cell.notes)]
    texts = (len(line) if heading.numeric else min(len(line), WRAP_AT) for line in lines)
    words = (min(len(word), WRAP_AT) * 1.1 for word in heading.text.split())
    return 2 + max([0, *texts, *words])
