"""Each question against how blurred the input is: its values above, and the changes below."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D

from dbcli.reports.drawing.canvas import COLOURS, INK, SOFT, legend, wrapped
from dbcli.warehouse.reader import Row

_YARDSTICKS: dict[str, Row] = {
    "blur": {"color": INK},
    "sharp": {"color": SOFT, "linestyle": "--"},
}
_DASHES = ("-", "-.", ":")
#: A verdict's marker, and whether it is filled.
VERDICTS = {"helps": ("^", True), "hurts": ("v", True), "inconclusive": ("o", False)}


class Point(NamedTuple):
    method: str
    x: float
    #: None where it is missing, which breaks the line.
    value: float | None
    change: float | None
    verdict: str | None = None


class Panel(NamedTuple):
    title: str
    metric: str
    points: Sequence[Point]


def curves(
    canvas: Canvas,
    panel: Panel,
    methods: Mapping[str, str],
    x_label: str,
    ticks: Mapping[float, str] | None = None,
    baseline: str = "blur",
    falling: bool = False,
) -> None:
    """`methods` has the labels, in the legend's order. `falling` is for an axis of sharpness."""
    canvas.set_figheight(3.6)
    top, bottom = canvas.subplots(2, sharex=True)
    against = "the input" if baseline == "blur" else "the baseline"
    top.set(title=wrapped(panel.title, 0.65), ylabel=wrapped(panel.metric, 0.36))
    bottom.set(xlabel=x_label, ylabel=wrapped(f"Change from {against}", 0.36))
    bottom.axhline(0, color=INK, linewidth=0.8)
    drawn = {point.method for point in panel.points if point.value is not None}
    styles = {method: style for method, style in _styles(methods).items() if method in drawn}
    for method, style in styles.items():
        _draw(top, bottom, [p for p in panel.points if p.method == method], style, baseline)
    for axes in (top, bottom):
        axes.grid(linewidth=0.5)
        axes.locator_params(nbins=5)
    if ticks:
        _set_ticks(bottom, ticks)
    bottom.xaxis.set_inverted(falling)
    verdicts = [v for v in VERDICTS if any(point.verdict == v for point in panel.points)]
    handles = [Line2D([], [], **style) for style in styles.values()]
    handles += [Line2D([], [], **verdict_marker(verdict, INK)) for verdict in verdicts]
    canvas.align_ylabels()
    if handles:
        legend(canvas, handles, [*(methods[method] for method in styles), *verdicts])


def _styles(methods: Mapping[str, str]) -> dict[str, Row]:
    others = cycle({"color": c, "linestyle": dashes} for dashes in _DASHES for c in COLOURS)
    return {method: _YARDSTICKS.get(method) or next(others) for method in methods}


def _draw(top: Axes, bottom: Axes, points: Sequence[Point], style: Row, baseline: str) -> None:
    points = sorted(points, key=lambda point: point.x)
    x, values, changes = np.array([(p.x, p.value, p.change) for p in points], float).T
    top.plot(x, values, marker=".", **style)
    if points[0].method != baseline:
        bottom.plot(x, changes, marker=".", **style)
    for point in points:
        if point.verdict and point.change is not None:
            bottom.plot(point.x, point.change, **verdict_marker(point.verdict, style["color"]))


def verdict_marker(verdict: str, colour: str) -> Row:
    shape, filled = VERDICTS[verdict]
    own = {"marker": shape, "markersize": 6.5 if filled else 5, "linestyle": "none", "zorder": 3}
    return own | {"color": colour, "markerfacecolor": colour if filled else "white"}


def _set_ticks(axes: Axes, ticks: Mapping[float, str]) -> None:
    """The scale is linear or logarithmic, whichever keeps the ticks further apart."""
    places = np.array(sorted(ticks))
    least = places[places > 0].min()
    spread = np.log2(np.maximum(places, least / 2))
    if np.diff(spread).min() / np.ptp(spread) > np.diff(places).min() / np.ptp(places) + 1e-9:
        axes.set_xscale("symlog", base=2, linthresh=least, linscale=0.5)
    axes.set_xticks(places, [ticks[place] for place in places])
    axes.minorticks_off()
    ends = axes.xaxis.get_transform().transform(places[[0, -1]])
    margin = 0.08 * np.ptp(ends) * np.array([-1, 1])
    axes.set_xlim(*axes.xaxis.get_transform().inverted().transform(ends + margin))
