"""Curves: trajectories, a series of methods, and what a confidence threshold would do."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dbcli.arrays import Array
from dbcli.reports.drawing.plots import DASHES, EDGES, RULE, Axis, Plot, Style, chart
from dbcli.reports.drawing.sweeps import VERDICTS, verdict_marker
from dbcli.reports.marks import SERIES, Panel
from dbcli.warehouse.reader import Row

_DECISIONS = {
    # The false accepts often lie on the first, so that one is wide and pale.
    "n_accepted": ("Accepted", Style(SERIES[0], 6, opacity=0.4)),
    "false_accepts": ("False accepts", Style(SERIES[1], dashes=DASHES[1])),
    "false_rejects": ("False rejects", Style(SERIES[2], dashes=DASHES[2])),
}


class Paths(NamedTuple):
    """One recording's paths, each as (n, 3) positions. A row of NaN breaks a line."""

    #: In metres. Without it, the paths have no unit.
    truth: Array | None
    by_method: Mapping[str, Array]


def paths(title: str, recording: Paths, labels: Mapping[str, str]) -> Panel:
    """In the plane in which the truth, or else the first method's path, moves most."""
    truth, by_method = recording
    lines = [
        (label, Style(SERIES[index], 1.6, DASHES[index % len(DASHES)]), by_method[method])
        for index, (method, label) in enumerate(labels.items())
        if len(by_method.get(method, ()))
    ]
    if truth is not None:
        lines.insert(0, ("Ground truth", Style("ink", 3), truth))
    first = lines[0][2] if lines else np.zeros((1, 3))
    plane = np.sort(np.argsort(np.nanmax(first, axis=0) - np.nanmin(first, axis=0))[1:])
    x, y = (Axis(ticks={}) if truth is None else Axis(f"{'xyz'[i]} (m)") for i in plane)
    plot = Plot(y, 190)
    for _, style, points in lines:
        plot.add(points[:, plane[0]], points[:, plane[1]], style)
    plot.add(first[0, plane[0]], first[0, plane[1]], Style("ink", 0, marker="dot", size=8))
    return chart([plot], x, [(label, style) for label, style, _ in lines], title, same_scale=True)


def series_curves(by_metric: Mapping[str, Sequence[Row]], name: str, baseline_name: str) -> Panel:
    """A plot for each metric's label, from rows of `answers` with their `step` in the series."""
    line, baseline_line, plots = Style(SERIES[0]), Style("ink", dashes=DASHES[1]), []
    for metric, rows in by_metric.items():
        plot, steps = Plot(Axis(metric), 105), [row["step"] for row in rows]
        plot.add(steps, [row["value"] for row in rows], line)
        plot.add(steps, [row["baseline_value"] for row in rows], baseline_line)
        for row in (row for row in rows if row["verdict"]):
            plot.add(row["step"], row["value"], verdict_marker(row["verdict"], line.colour))
        plots.append(plot)
    key = [(name, line), (baseline_name, baseline_line)]
    key += [(verdict, verdict_marker(verdict, line.colour)) for verdict in VERDICTS]
    return chart(plots, Axis("#, the number in the label", integers=True), key)


def confidence(title: str, scores: Sequence[Row], curve: Sequence[Row], threshold: float) -> Panel:
    """From one data set's rows of `confidence_scores` and `confidence_curves`."""
    axes = Axis("ΔPSNR (dB)"), Axis("Images", integers=True), Axis("Gated ΔPSNR (dB)")
    changes, decisions, gated = plots = [Plot(axis, 110) for axis in axes]
    confidences = [row["confidence"] for row in scores]
    dots = Style("soft", 0, marker="dot", size=4, opacity=0.6)
    changes.add(confidences, [row["change"] for row in scores], dots)
    reach = 1.1 * max(*confidences, threshold, 0.01)
    curve = [row for row in curve if row["threshold"] <= reach]
    thresholds = [row["threshold"] for row in curve]
    for column, (_, style) in _DECISIONS.items():
        decisions.add(thresholds, [row[column] for row in curve], style)
    gated.add(thresholds, [row["gated_change"] for row in curve], Style())
    for plot in plots:
        plot.add(EDGES, 0, RULE)
        plot.add(threshold, EDGES, Style("soft", 1.2, DASHES[1]))
    x = Axis("Confidence, or its threshold", limits=(-0.02 * reach, reach))
    return chart(plots, x, list(_DECISIONS.values()), title)
