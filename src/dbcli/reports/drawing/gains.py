"""Panels of the methods' gains: a bar for each scene, and tiles that print their values."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dbcli.reports.cells import number
from dbcli.reports.forms.bands import plain_bands
from dbcli.reports.lettering import shortened, text_width, wrapped
from dbcli.reports.marks import LINE_PX, PANEL_PX, Box, Lines, Panel, Text
from dbcli.warehouse.reader import Row

_ROW = 17
#: With more scenes than this, the bars get thinner and only some are named.
_MOST_NAMED = 20


class Tile(NamedTuple):
    row: str
    column: str
    text: str
    #: From −1 for strong orange to 1 for strong blue.
    shade: float


def scene_bars(rows: Sequence[Row], spec: str, title: str, note: str) -> Panel:
    """Rows of `scene_gains`, from the best to the worst."""
    pitch = _ROW * min(1, _MOST_NAMED / len(rows))
    named = np.linspace(0, len(rows) - 1, len(rows) if pitch == _ROW else 10).round().astype(int)
    names = {index: shortened(rows[index]["group_id"], 150) for index in named.tolist()}
    values = {index: number(rows[index]["mean"], spec) for index in names}
    left = max(map(text_width, names.values())) + max(map(text_width, values.values())) + 18
    means = [0, *(row["mean"] for row in rows)]
    place = _scale(min(means), max(means), left, PANEL_PX - 4)
    margin = (_ROW - pitch) / 2
    panel = Panel(PANEL_PX, pitch * len(rows) + 2 * margin, title, note)
    for index, row in enumerate(rows):
        middle, (start, end) = margin + (index + 0.5) * pitch, sorted(map(place, (0, row["mean"])))
        thickness, colour = pitch - 5 * (pitch / _ROW) ** 2, "gain" if row["gain"] > 0 else "loss"
        panel.marks.append(Box(start, middle - thickness / 2, end - start, thickness, colour))
        if index in names:
            panel.marks.append(Text(names[index], 0, middle + 4, "soft"))
            panel.marks.append(Text(values[index], left - 8, middle + 4, anchor="end"))
    panel.marks.append(Lines([[(place(0), 0), (place(0), panel.height)]], "ink", 0.8))
    return panel


def tile_panels(
    tiles: Sequence[Tile], rows: Mapping[str, str], columns: Mapping[str, str], title: str = ""
) -> Iterator[Panel]:
    """`rows` and `columns` give the labels. Columns that do not fit go into further panels."""
    names = {row: wrapped(label, 140) for row, label in rows.items()}
    heads = [wrapped(label, 66) for label in columns.values()]
    left = 8 + max(text_width(line) for lines in names.values() for line in lines)
    texts = [*(tile.text for tile in tiles), *(line for lines in heads for line in lines)]
    pitch, keys = 6 + max(map(text_width, texts)), list(columns)
    by_place = {(tile.row, tile.column): tile for tile in tiles}
    for _, *band in plain_bands([left, *[pitch] * len(keys)], 1, PANEL_PX):
        panel = Panel(PANEL_PX, LINE_PX * max(map(len, heads)) + 4, title)
        xs = {keys[index - 1]: left + pitch * place for place, index in enumerate(band)}
        for index, x in zip(band, xs.values(), strict=True):
            panel.marks += [
                Text(line, x + pitch / 2, panel.height - 7 - LINE_PX * up, "soft", "middle")
                for up, line in enumerate(reversed(heads[index - 1]))
            ]
        for row, lines in names.items():
            if not any((row, column) in by_place for column in xs):
                continue
            top, height = panel.height, LINE_PX * len(lines) + 5
            panel.marks += [Text(line, 0, top + LINE_PX * n - 1) for n, line in enumerate(lines, 1)]
            for column, x in xs.items():
                if tile := by_place.get((row, column)):
                    colour, opacity = "loss" if tile.shade < 0 else "gain", 0.6 * abs(tile.shade)
                    panel.marks += [
                        Box(x, top, pitch - 2, height - 2, colour, 0.05 + opacity),
                        Text(tile.text, x + pitch / 2 - 1, top + height / 2 + 3, anchor="middle"),
                    ]
            panel.height += height
        yield panel


def _scale(low: float, high: float, start: float, end: float) -> Callable[[float], float]:
    return lambda value: start + (value - low) / (high - low or 1) * (end - start)
