"""Charts with a row for each method or contrast, and a panel for each data set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D

from dbcli.reports.drawing.canvas import (
    COLOURS,
    INK,
    MARKERS,
    SOFT,
    legend,
    margin_for,
    panels,
    row_height,
    wrapped,
)
from dbcli.warehouse.reader import Row


@dataclass(frozen=True)
class Estimate:
    row: str
    series: str
    mean: float
    low: float | None
    high: float | None
    #: The group means behind it.
    dots: Sequence[float] = ()


@dataclass(frozen=True)
class Tile:
    row: str
    column: str
    #: What decides its colour.
    value: float
    text: str


def forest(
    canvas: Canvas,
    by_panel: Mapping[tuple[str, str], Sequence[Estimate]],
    rows: Mapping[str, str],
    series: Sequence[str],
    columns: int,
) -> None:
    """Means with intervals. `by_panel` is keyed by title and axis label, `rows` gives labels."""
    places, step = {row: place for place, row in enumerate(rows)}, 0.7 / len(series)
    made = _row_panels(canvas, list(by_panel), rows, 0.15 + 0.07 * len(series), columns)
    for axes, estimates in zip(made, by_panel.values(), strict=True):
        for index, name in enumerate(series):
            shift, colour = (index - (len(series) - 1) / 2) * step, COLOURS[index]
            own = [(places[e.row] + shift, e) for e in estimates if e.series == name]
            dots = [(dot, y) for y, e in own for dot in e.dots]
            axes.plot(*np.reshape(dots, (-1, 2)).T, "|", color=SOFT, alpha=0.5, markersize=9)
            bars = [(y, e.low, e.high) for y, e in own if e.low is not None]
            axes.hlines(*np.reshape(np.array(bars), (-1, 3)).T, color=colour, linewidth=1.6)
            axes.plot([e.mean for _, e in own], [y for y, _ in own], MARKERS[index], color=colour)
    if len(series) > 1:
        handles = [Line2D([], [], color=COLOURS[i], marker=MARKERS[i]) for i in range(len(series))]
        legend(canvas, handles, series)


def boxes(
    canvas: Canvas, by_panel: Mapping[tuple[str, str], Sequence[Row]], rows: Mapping[str, str]
) -> None:
    """Rows of the view `psnr_spread`."""
    places = {row: place for place, row in enumerate(rows)}
    made = _row_panels(canvas, list(by_panel), rows, 0.24, 3)
    for axes, spreads in zip(made, by_panel.values(), strict=True):
        y = [places[row["method"]] for row in spreads]
        own = {name: [row[name] for row in spreads] for name in spreads[0]}
        axes.hlines(y, own["p05"], own["p95"], color=SOFT, linewidth=0.9)
        axes.hlines(y, own["p25"], own["p75"], color="#a9cdea", linewidth=9)
        axes.plot(own["median"], y, "|", color=INK, markersize=9, markeredgewidth=1.6)
        axes.plot(own["mean"], y, "D", color=COLOURS[1], markersize=3)


def heat(
    canvas: Canvas,
    by_title: Mapping[str, Sequence[Tile]],
    rows: Mapping[str, str],
    columns: Mapping[str, str],
    scale: ScalarMappable,
    scale_label: str = "",
) -> None:
    """Panels, one under another, in which every tile also prints its value."""
    labels, heads = [wrapped(r) for r in rows.values()], [wrapped(c, 20) for c in columns.values()]
    longest = max(len(tile.text) for tiles in by_title.values() for tile in tiles)
    pitch = max(0.07 * longest + 0.08, margin_for(heads) - 0.12)
    height = row_height(labels, 0.24) * len(rows) + row_height(heads, 0) + 0.4
    size, margin = (pitch * len(columns), height), margin_for(labels) + 0.9 * bool(scale_label)
    made = panels(canvas, [""] * len(by_title), size, columns=1, margin=margin)
    ys, xs = ({name: place for place, name in enumerate(names)} for names in (rows, columns))
    for axes, (title, tiles) in zip(made, by_title.items(), strict=True):
        axes.set_title(wrapped(title))
        values = np.full((len(rows), len(columns)), np.nan)
        for tile in tiles:
            x, y = xs[tile.column], ys[tile.row]
            values[y, x] = tile.value
            dark = np.dot(scale.to_rgba(np.array(tile.value))[:3], (0.3, 0.59, 0.11)) < 0.55
            ink = "white" if dark else INK
            text = axes.text(x, y, tile.text, ha="center", va="center", color=ink, size=7.5)
            text.set_in_layout(False)
        edges = (np.arange(count + 1) - 0.5 for count in values.shape[::-1])
        low, high = scale.get_clim()
        axes.pcolormesh(*edges, values, cmap=scale.cmap, vmin=low, vmax=high, edgecolors="white")
        axes.set_xticks(range(len(columns)), heads)
        axes.set_yticks(range(len(rows)), labels)
        axes.invert_yaxis()
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        axes.spines[:].set_visible(False)
    if scale_label:
        canvas.colorbar(scale, ax=made, label=scale_label, aspect=10 * height * len(made))


def _row_panels(
    canvas: Canvas,
    titles: Sequence[tuple[str, str]],
    rows: Mapping[str, str],
    least_height: float,
    columns: int,
) -> list[Axes]:
    labels = [wrapped(label) for label in rows.values()]
    size = 2.6, row_height(labels, least_height) * len(rows) + 0.9
    names = [title for title, _ in titles]
    made = panels(canvas, names, size, columns=columns, margin=margin_for(labels), share_y=True)
    for axes, (_, axis_label) in zip(made, titles, strict=True):
        axes.set_yticks(range(len(rows)), labels)
        axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel=axis_label)
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.locator_params(axis="x", nbins=4)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        axes.grid(axis="y", linewidth=0.5)
        axes.set_axisbelow(True)
    return made
