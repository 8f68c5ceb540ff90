"""Plots with axes, ticks and a key, as panels of marks.

Make a `Plot`, `add` points to it in the data's own units, and pass it to `chart`.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from dbcli.arrays import Array
from dbcli.reports.cells import number
from dbcli.reports.lettering import text_width, wrapped
from dbcli.reports.marks import LINE_PX, PANEL_PX, Lines, Mark, Panel, Text

Values = float | Sequence[float | None] | Sequence[Sequence[float]] | Array
#: As x or y, these are the two edges of a plot.
EDGES = (-np.inf, np.inf)
DASHES = ((), (7, 3), (9, 3, 2, 3), (2, 3))
#: Outlines within a square from −1 to 1. A closed one is filled.
_MARKERS = {
    "dot": [[(0, 0), (0, 0)]],
    "square": [[(-0.8, -0.8), (0.8, -0.8), (0.8, 0.8), (-0.8, 0.8), (-0.8, -0.8)]],
    "diamond": [[(0, -1.2), (1.2, 0), (0, 1.2), (-1.2, 0), (0, -1.2)]],
    "up": [[(0, -1), (1, 1), (-1, 1), (0, -1)]],
    "down": [[(0, 1), (1, -1), (-1, -1), (0, 1)]],
    "plus": [[(-1, 0), (1, 0)], [(0, -1), (0, 1)]],
    "cross": [[(-1, -1), (1, 1)], [(-1, 1), (1, -1)]],
    "bar": [[(0, -1), (0, 1)]],
}
_RIGHT_PX, _TICK_PX, _SYMBOL_PX = 12, 4, 26


class Style(NamedTuple):
    colour: str = "ink"
    #: Of the line through the points. With 0 there is none.
    width: float = 1.8
    dashes: Sequence[float] = ()
    #: What is drawn at each point: a key of `_MARKERS`, or `ring`.
    marker: str = ""
    size: float = 6
    opacity: float = 1
    #: Whether the points outline an area.
    filled: bool = False


RULE = Style("soft", 0.8)


class Axis(NamedTuple):
    label: str = ""
    #: Their texts by value. By default they are round numbers.
    ticks: Mapping[float, str] | None = None
    #: By default, those of the data with a margin.
    limits: tuple[float, float] | None = None
    falling: bool = False
    integers: bool = False
    grid: bool = False


@dataclass
class Plot:
    y: Axis
    height: float
    layers: list[tuple[Array, Style]] = field(default_factory=list)

    def add(self, x: Values, y: Values, style: Style) -> None:
        """`x` and `y` are broadcast. A line breaks at None and NaN, and each row is a new one."""
        points = np.stack(np.broadcast_arrays(np.array(x, float), np.array(y, float)), axis=-1)
        rows = np.pad(np.array(points, ndmin=3), ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
        self.layers.append((rows.reshape(-1, 2), style))

    def shade(self, x: Sequence[float], y: Sequence[float], colour: str) -> None:
        """The rectangle between two values of x and two of y."""
        corners = [x[0], x[1], x[1], x[0]], [y[0], y[0], y[1], y[1]]
        self.add(*corners, Style(colour, 0, opacity=0.13, filled=True))


def chart(
    plots: Sequence[Plot],
    x: Axis,
    key: Sequence[tuple[str, Style]] = (),
    title: str = "",
    *,
    width: float = PANEL_PX,
    same_scale: bool = False,
) -> Panel:
    """Plots one under another, on one x axis. `same_scale` keeps the shapes in a single plot."""
    x_limits = _limits(x, plots, 0)
    y_limits = [_limits(plot.y, [plot], 1) for plot in plots]
    if same_scale:  # 80 px leave room for the ticks' texts, which are not yet known.
        per_px = max(np.ptp(x_limits) / (width - 80), np.ptp(y_limits[0]) / plots[0].height)
        y_limits = [y_limits[0].mean() + np.array([-0.5, 0.5]) * per_px * plots[0].height]
    y_ticks = [
        _ticks(plot.y, limits, plot.height, upright=True)
        for plot, limits in zip(plots, y_limits, strict=True)
    ]
    texts = (line for ticks in y_ticks for text in ticks.values() for line in text.split("\n"))
    left, right = max(map(text_width, texts), default=0) + 2 * _TICK_PX, width - _RIGHT_PX
    if same_scale:
        x_limits = x_limits.mean() + np.array([-0.5, 0.5]) * per_px * (right - left)
    sides = (right, left) if x.falling else (left, right)
    x_ticks = _ticks(x, x_limits, right - left, upright=False)
    across = np.interp(list(x_ticks), x_limits, sides).tolist()
    panel = Panel(width, 0, title)
    _add_key(panel, key)
    for plot, limits, ticks in zip(plots, y_limits, y_ticks, strict=True):
        for line in wrapped(plot.y.label, width):
            panel.height += LINE_PX
            panel.marks.append(Text(line, 0, panel.height - 2))
        top = panel.height + 8
        bottom = top + plot.height
        ends = (top, bottom) if plot.y.falling else (bottom, top)
        down = np.interp(list(ticks), limits, ends).tolist()
        grid = [[(left, y), (right, y)] for y in down if plot.y.grid]
        grid += [[(place, top), (place, bottom)] for place in across if x.grid]
        frame = [[(left, top), (left, bottom), (right, bottom)]]
        frame += [[(left - _TICK_PX, y), (left, y)] for y in down]
        frame += [[(place, bottom), (place, bottom + _TICK_PX)] for place in across]
        panel.marks += [Lines(grid, "rule", 0.7), Lines(frame, "soft")]
        for text, y in zip(ticks.values(), down, strict=True):
            lines = text.split("\n")
            for index, line in enumerate(lines):
                baseline = y + 4 + LINE_PX * (index - (len(lines) - 1) / 2)
                panel.marks.append(Text(line, left - _TICK_PX - 3, baseline, anchor="end"))
        for points, style in plot.layers:
            placed = np.interp(points[:, 0], x_limits, sides), np.interp(points[:, 1], limits, ends)
            panel.marks += _marks(np.column_stack(placed), style)
        panel.height = bottom + _TICK_PX + 3
    _add_centred(panel, list(x_ticks.values()), across)
    _add_centred(panel, ["\n".join(wrapped(x.label, width))], [(left + right) / 2])
    panel.height += 6
    return panel


def _limits(axis: Axis, plots: Sequence[Plot], column: int) -> Array:
    if axis.limits:
        return np.array(axis.limits)
    layers = [points[:, column] for plot in plots for points, _ in plot.layers]
    values = np.concatenate([list(axis.ticks or ()), *layers])
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if len(values) else (0, 1)
    is_constant = math.isclose(low, high, abs_tol=1e-12)
    margin = 0.06 * (max(abs(high), 1) if is_constant else high - low)
    return np.array([low - margin, high + margin])


def _ticks(axis: Axis, limits: Array, length_px: float, upright: bool) -> Mapping[float, str]:
    """At the least step of 1, 2 or 5 times a power of ten that leaves room for their texts."""
    if axis.ticks is not None:
        return axis.ticks
    low, high = limits
    power = math.floor(math.log10((high - low) / 10))
    power = max(power, 0) if axis.integers else power
    ticks: dict[float, str] = {}
    for exponent, factor in ((power + more, f) for more in range(3) for f in (1, 2, 5)):
        step, spec = factor * 10.0**exponent, f",.{max(-exponent, 0)}f"
        values = (step * n for n in range(math.ceil(low / step), math.floor(high / step) + 1))
        finer, ticks = ticks, {value: number(value, spec) for value in values}
        if len(ticks) < 2 <= len(finer):  # One tick gives no scale.
            return {value: finer[value] for value in (min(finer), max(finer))}
        needed = LINE_PX if upright else max(map(text_width, ticks.values()), default=0) + 14
        if step / (high - low) * length_px >= max(needed, length_px / 7):
            break
    return ticks


def _marks(points: Array, style: Style) -> Iterator[Mark]:
    """From (n, 2) points in pixels, in which NaN breaks the line."""
    missing = np.isnan(points).any(axis=1)
    if style.width or style.filled:
        pieces = np.split(points, np.flatnonzero(missing))
        lines = [_thinned(piece[~np.isnan(piece).any(axis=1)]) for piece in pieces]
        lines = [line for line in lines if len(line) > 1]
        yield Lines(lines, style.colour, style.width, style.opacity, style.dashes, style.filled)
    if style.marker == "ring":
        yield from _marks(points, style._replace(width=0, marker="dot"))
        yield from _marks(points, Style("paper", 0, marker="dot", size=style.size - 3))
    elif style.marker:
        outline = np.array(_MARKERS[style.marker]) * style.size / 2
        lines = (points[~missing, None, None] + outline).reshape(-1, *outline.shape[1:])
        is_dot, filled = style.marker == "dot", outline.shape[1] > 2
        width = style.size if is_dot else 0 if filled else 1.6
        yield Lines(lines, style.colour, width, style.opacity, filled=filled, rounded=is_dot)


def _thinned(line: Array) -> Array:
    """Without points in the same half pixel as the one before. A ground truth has thousands."""
    moved = np.abs(np.diff(np.round(2 * line), axis=0, prepend=np.inf)).sum(axis=1) > 0
    moved[-1:] = True
    return line[moved]


def _add_key(panel: Panel, key: Sequence[tuple[str, Style]]) -> None:
    left, row_height = 0.0, 0
    for label, style in key:
        lines = wrapped(label, panel.width - _SYMBOL_PX)
        width = _SYMBOL_PX + max(map(text_width, lines), default=0)
        if left + width > panel.width:
            panel.height += row_height
            left, row_height = 0, 0
        symbol = np.array([(left, panel.height + 9), (left + _SYMBOL_PX - 6, panel.height + 9)])
        panel.marks += _marks(symbol, style._replace(marker=""))
        panel.marks += _marks(symbol.mean(axis=0, keepdims=True), style._replace(width=0))
        for index, line in enumerate(lines, 1):
            panel.marks.append(Text(line, left + _SYMBOL_PX, panel.height + index * LINE_PX - 2))
        left, row_height = left + width + 14, max(row_height, len(lines) * LINE_PX + 2)
    panel.height += row_height + 4 if key else 0


def _add_centred(panel: Panel, texts: Sequence[str], middles: Sequence[float]) -> None:
    """A row of texts at the panel's bottom. One that would stand out is moved inside."""
    for text, middle in zip(texts, middles, strict=True):
        for index, line in enumerate(text.splitlines(), 1):
            half = text_width(line) / 2
            x, y = min(max(middle, half), panel.width - half), panel.height + index * LINE_PX - 4
            panel.marks.append(Text(line, x, y, anchor="middle"))
    panel.height += LINE_PX * max((len(text.splitlines()) for text in texts), default=0)
