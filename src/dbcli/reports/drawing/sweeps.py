"""Each question against how blurred the input is: its values above, and the changes below."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np

from dbcli.reports.drawing.plots import DASHES, EDGES, Axis, Plot, Style, chart
from dbcli.reports.marks import SERIES, Panel

_YARDSTICKS = {"blur": Style("ink"), "sharp": Style("soft", dashes=DASHES[1])}
#: Each verdict's marker.
VERDICTS = {"helps": "up", "hurts": "down", "inconclusive": "ring"}


class Point(NamedTuple):
    method: str
    x: float
    #: None where it is missing, which breaks the line.
    value: float | None
    change: float | None
    verdict: str | None = None


class Sweep(NamedTuple):
    title: str
    metric: str
    points: Sequence[Point]


def curves(sweep: Sweep, labels: Mapping[str, str], x: Axis, baseline: str) -> Panel:
    """`labels` has the methods', in the key's order. Where `x` has ticks, all points are at one."""
    against = "the input" if baseline == "blur" else "the baseline"
    values = Plot(Axis(sweep.metric, grid=True), 130)
    changes = Plot(Axis(f"Change from {against}", grid=True), 130)
    changes.add(EDGES, 0, Style("ink", 1.2))
    places = _places(sorted(x.ticks)) if x.ticks else {}
    key = []
    for method, style in _styles(labels).items():
        points = sorted((p for p in sweep.points if p.method == method), key=lambda p: p.x)
        if all(point.value is None for point in points):
            continue
        key.append((labels[method], style))
        across, dotted = (
            [places.get(p.x, p.x) for p in points],
            style._replace(marker="dot", size=4),
        )
        values.add(across, [point.value for point in points], dotted)
        if method != baseline:
            changes.add(across, [point.change for point in points], dotted)
        for place, point in zip(across, points, strict=True):
            if point.verdict and point.change is not None:
                changes.add(place, point.change, verdict_marker(point.verdict, style.colour))
    verdicts = {point.verdict for point in sweep.points}
    key += [
        (verdict, verdict_marker(verdict, "ink")) for verdict in VERDICTS if verdict in verdicts
    ]
    ticks = {places[value]: text for value, text in x.ticks.items()} if x.ticks else None
    return chart([values, changes], x._replace(ticks=ticks, grid=True), key, sweep.title)


def verdict_marker(verdict: str, colour: str) -> Style:
    return Style(colour, 0, marker=VERDICTS[verdict], size=10)


def _styles(labels: Mapping[str, str]) -> dict[str, Style]:
    others = cycle(Style(colour, dashes=DASHES[index]) for index in (0, 2, 3) for colour in SERIES)
    return {method: _YARDSTICKS.get(method) or next(others) for method in labels}


def _places(ticks: Sequence[float]) -> dict[float, float]:
    """The scale is linear or logarithmic, whichever keeps these rising values further apart."""
    linear = np.array(ticks)
    logarithmic = np.log2(np.maximum(linear, linear[linear > 0].min() / 2))
    scale = max(linear, logarithmic, key=lambda x: round(np.diff(x).min() / np.ptp(x), 9))
    return dict(zip(ticks, scale.tolist(), strict=True))
