"""Charts of the methods' effects: with a row for each, or at two questions at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D

from dbcli.reports.drawing.canvas import (
    COLOURS,
    INK,
    MARKERS,
    SOFT,
    legend,
    panels,
    row_height,
    series_style,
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


def gain_plot(canvas: Canvas, points: Mapping[str, Sequence[Row]], across: str, up: str) -> None:
    """For each label, its two rows of `answers`. A legend names them, so no line crosses a name."""
    canvas.set_figheight(2.1)
    axes, handles = canvas.add_subplot(xlabel=wrapped(across, 0.75), ylabel=wrapped(up, 0.45)), []
    for index, (first, second) in enumerate(points.values()):
        x, y, style = first["effect"], second["effect"], series_style(index)
        if first["ci_low"] is not None:
            axes.plot([first["ci_low"], first["ci_high"]], [y, y], color=style["color"], alpha=0.6)
        if second["ci_low"] is not None:
            ends = [second["ci_low"], second["ci_high"]]
            axes.plot([x, x], ends, color=style["color"], alpha=0.6)
        handles += axes.plot(x, y, linestyle="none", markersize=6, zorder=3, **style)
    axes.update_datalim([(0, 0)])
    axes.margins(0.1)
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    axes.set(xlim=(left, right), ylim=(bottom, top))
    axes.fill_between([0, right], top, color=COLOURS[0], alpha=0.1, linewidth=0)
    axes.fill_between([left, 0], bottom, color=COLOURS[1], alpha=0.1, linewidth=0)
    axes.axhline(0, color=SOFT, linewidth=0.6)
    axes.axvline(0, color=SOFT, linewidth=0.6)
    axes.locator_params(nbins=5)
    legend(canvas, handles, list(points))


def forest(
    canvas: Canvas,
    title: str,
    axis_label: str,
    estimates: Sequence[Estimate],
    rows: Mapping[str, str],
    series: Sequence[str],
) -> None:
    """Means with intervals. `rows` gives the labels."""
    [axes], places = row_panels(canvas, [title], axis_label, rows)
    for index, name in enumerate(series):
        shift, colour = (index - (len(series) - 1) / 2) * 0.15 / len(series), COLOURS[index]
        placed = [(places[e.row] + shift, e) for e in estimates if e.series == name]
        dots = [(dot, y) for y, e in placed for dot in e.dots]
        axes.plot(*np.reshape(dots, (-1, 2)).T, "|", color=SOFT, alpha=0.5, markersize=9)
        bars = [(y, e.low, e.high) for y, e in placed if e.low is not None]
        axes.hlines(*np.reshape(np.array(bars), (-1, 3)).T, color=colour, linewidth=1.6)
        axes.plot([e.mean for _, e in placed], [y for y, _ in placed], MARKERS[index], color=colour)
    if len(series) > 1:
        legend(canvas, [Line2D([], [], **series_style(i)) for i in range(len(series))], series)


def boxes(canvas: Canvas, title: str, spreads: Sequence[Row], rows: Mapping[str, str]) -> None:
    """Rows of the view `psnr_spread`."""
    [axes], places = row_panels(canvas, [title], "ΔPSNR (dB)", rows)
    y = [places[row["method"]] for row in spreads]
    columns = {name: [row[name] for row in spreads] for name in spreads[0]}
    axes.hlines(y, columns["p05"], columns["p95"], color=SOFT, linewidth=0.9)
    axes.hlines(y, columns["p25"], columns["p75"], color="#a9cdea", linewidth=9)
    axes.plot(columns["median"], y, "|", color=INK, markersize=9, markeredgewidth=1.6)
    axes.plot(columns["mean"], y, "D", color=COLOURS[1], markersize=3)


def row_panels(
    canvas: Canvas, titles: Sequence[str], axis_label: str, rows: Mapping[str, str]
) -> tuple[list[Axes], dict[str, float]]:
    """Panels with these rows, each as high as its label, and the place of each row's middle."""
    labels = [wrapped(label, 0.5) for label in rows.values()]
    heights = np.array([row_height([label]) + 0.03 for label in labels])
    middles = np.cumsum(heights) - heights / 2
    made = panels(canvas, titles, heights.sum() + 0.65, share=0.38)
    for axes in made:
        axes.set_yticks(middles, labels)
        axes.set(ylim=(heights.sum(), 0), xlabel=wrapped(axis_label, 0.42))
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.locator_params(axis="x", nbins=2)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        axes.grid(axis="y", linewidth=0.5)
        axes.set_axisbelow(True)
    return made, dict(zip(rows, middles, strict=True))
