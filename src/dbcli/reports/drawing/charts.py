"""Charts of the methods' effects: with a row for each, or at two questions at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dbcli.reports.drawing.plots import EDGES, RULE, Axis, Plot, Style, chart
from dbcli.reports.lettering import wrapped
from dbcli.reports.marks import LINE_PX, PANEL_PX, SERIES, Panel
from dbcli.warehouse.reader import Row

_MARKERS = ("dot", "square", "diamond", "up", "down", "plus")


@dataclass(frozen=True)
class Estimate:
    row: str
    series: str
    mean: float
    low: float | None
    high: float | None
    #: The group means behind it.
    dots: Sequence[float] = ()


def gain_plot(points: Mapping[str, Sequence[Row]], x_label: str, y_label: str) -> Panel:
    """For each label, its two rows of `answers`. A key names them, so no line crosses a name."""
    plot = Plot(Axis(y_label), 160)
    plot.shade((0, np.inf), (0, np.inf), "gain")
    plot.shade((-np.inf, 0), (-np.inf, 0), "loss")
    plot.add(EDGES, 0, RULE)
    plot.add(0, EDGES, RULE)
    key = [(label, _series_style(index, 8)) for index, label in enumerate(points)]
    for (across, up), (_, style) in zip(points.values(), key, strict=True):
        interval = Style(style.colour, opacity=0.6)
        plot.add([across["ci_low"], across["ci_high"]], up["effect"], interval)
        plot.add(across["effect"], [up["ci_low"], up["ci_high"]], interval)
        plot.add(across["effect"], up["effect"], style)
    return chart([plot], Axis(x_label), key)


def forest(
    title: str,
    x_label: str,
    estimates: Sequence[Estimate],
    labels: Mapping[str, str],
    series: Sequence[str],
) -> Panel:
    """Means with intervals. `labels` has each row's, from the top down."""
    plot, places = _rows(labels)
    key = [(name, _series_style(index, 6)) for index, name in enumerate(series)]
    for index, (name, style) in enumerate(key):
        shift = (index - (len(series) - 1) / 2) * LINE_PX / len(series)
        for estimate in (estimate for estimate in estimates if estimate.series == name):
            y = places[estimate.row] + shift
            plot.add(estimate.dots, y, Style("soft", 0, marker="bar", size=13, opacity=0.5))
            plot.add([estimate.low, estimate.high], y, Style(style.colour, 2.4))
            plot.add(estimate.mean, y, style)
    return chart([plot], Axis(x_label), key if len(key) > 1 else (), title)


def boxes(title: str, spreads: Sequence[Row], labels: Mapping[str, str]) -> Panel:
    """Rows of the view `psnr_spread`."""
    plot, places = _rows(labels)
    for row in spreads:
        y = places[row["method"]]
        plot.add([row["p05"], row["p95"]], y, Style("soft", 1.2))
        plot.add([row["p25"], row["p75"]], y, Style("gain", 13, opacity=0.45))
        plot.add(row["median"], y, Style("ink", 0, marker="bar", size=13))
        plot.add(row["mean"], y, Style("loss", 0, marker="diamond", size=5))
    return chart([plot], Axis("ΔPSNR (dB)"), title=title)


def run_dots(
    title: str, runs: Sequence[Row], labels: Mapping[str, str], score: str, x_label: str
) -> Panel:
    """The column `score` of one recording's rows of `tracker_runs`. `labels` has each method's."""
    lost = [run["method"] for run in runs if run["lost"]]
    counted = {method: f"{labels[method]}\n{lost.count(method)} lost" for method in lost}
    plot, places = _rows({**labels, **counted})
    for method, y in places.items():
        values = [run[score] for run in runs if run["method"] == method and not run["lost"]]
        shifts = (np.arange(len(values)) - (len(values) - 1) / 2) * 13 / max(len(values), 5)
        plot.add(values, y + shifts, Style(SERIES[0], 0, marker="dot", opacity=0.8))
    most = max((run[score] or 0 for run in runs if not run["lost"]), default=0)
    return chart([plot], Axis(x_label, limits=(0, 1.05 * most or 1)), title=title)


def _rows(labels: Mapping[str, str]) -> tuple[Plot, dict[str, float]]:
    """A plot whose rows are as high as their labels, and the y of each row, in pixels."""
    lines = [wrapped(label, PANEL_PX / 2) for label in labels.values()]
    heights = np.array([LINE_PX * len(label) + 8 for label in lines])
    middles, height = (np.cumsum(heights) - heights / 2).tolist(), heights.sum()
    ticks = dict(zip(middles, map("\n".join, lines), strict=True))
    plot = Plot(Axis("", ticks, (0, height), falling=True, grid=True), height)
    plot.add(0, EDGES, Style("ink", 1.2))
    return plot, dict(zip(labels, middles, strict=True))


def _series_style(index: int, size: float) -> Style:
    """No two of the first 36 have the same colour and marker."""
    lap, place = divmod(index, len(SERIES))
    return Style(SERIES[place], 0, marker=_MARKERS[(place + lap) % len(_MARKERS)], size=size)
