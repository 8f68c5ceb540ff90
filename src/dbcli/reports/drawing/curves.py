"""Curves: trajectories, a series of methods, and what a confidence threshold would do."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D

from dbcli.arrays import Array
from dbcli.reports.drawing.canvas import COLOURS, INK, SOFT, legend, panels, wrapped
from dbcli.reports.drawing.sweeps import VERDICTS, verdict_marker
from dbcli.warehouse.reader import Row

_DASHES = ("-", "--", "-.", ":")
_DECISIONS = {
    "n_accepted": "Accepted",
    "false_accepts": "False accepts",
    "false_rejects": "False rejects",
}


class Paths(NamedTuple):
    """One recording's, each as (n, 3) positions. A row of NaN breaks a line."""

    #: In metres. Without it, the paths have no unit.
    truth: Array | None
    by_method: Mapping[str, Array]


def paths(canvas: Canvas, by_title: Mapping[str, Paths], methods: Mapping[str, str]) -> None:
    """A panel for each recording, in the plane in which its truth or first path moves most."""
    styles: dict[str, Row] = {
        method: {"color": COLOURS[i], "linestyle": _DASHES[i % 4], "linewidth": 1.1}
        for i, method in enumerate(methods)
    }
    true_style: Row = {"color": INK, "linewidth": 2}
    alone = len(by_title) == 1
    made = panels(canvas, list(by_title), 2.4 if alone else 1.6, 2, 0.65 if alone else 0.28)
    for axes, (truth, by_method) in zip(made, by_title.values(), strict=True):
        lines = [(points, styles[method]) for method, points in by_method.items()]
        if truth is not None:
            lines.insert(0, (truth, true_style))
        first = lines[0][0]
        extents = np.ptp(first[~np.isnan(first[:, 0])], axis=0) if len(first) else np.zeros(3)
        plane = np.sort(np.argsort(extents)[1:])
        axes.plot(*first[:1, plane].T, "o", color=INK, zorder=3)
        for points, style in lines:
            axes.plot(*points[:, plane].T, **style)
        axes.set_aspect("equal", adjustable="datalim")
        if truth is None:
            axes.set(xticks=[], yticks=[])
        else:
            axes.set(xlabel=f"{'xyz'[plane[0]]} (m)", ylabel=f"{'xyz'[plane[1]]} (m)")
            axes.locator_params(nbins=2)
    keys = [(label, styles[method]) for method, label in methods.items()]
    if any(recording.truth is not None for recording in by_title.values()):
        keys.insert(0, ("Ground truth", true_style))
    legend(canvas, [Line2D([], [], **style) for _, style in keys], [label for label, _ in keys])


def series_curves(
    canvas: Canvas, by_metric: Mapping[str, Sequence[Row]], name: str, baseline_name: str
) -> None:
    """A panel for each metric's label, from rows of `answers` with their `step` in the series."""
    canvas.set_figheight(1.25 * len(by_metric) + 0.45)
    made = canvas.subplots(len(by_metric), sharex=True, squeeze=False)[:, 0]
    for axes, (metric, rows) in zip(made, by_metric.items(), strict=True):
        steps, values = [row["step"] for row in rows], [row["value"] for row in rows]
        handles = axes.plot(steps, values, color=COLOURS[0])
        baseline = [row["baseline_value"] for row in rows]
        handles += axes.plot(steps, baseline, color=INK, linestyle="--")
        for row in (row for row in rows if row["verdict"]):
            axes.plot(row["step"], row["value"], **verdict_marker(row["verdict"], COLOURS[0]))
        axes.set_ylabel(wrapped(metric, 0.28))
        axes.locator_params(axis="y", nbins=4)
        axes.locator_params(axis="x", nbins=6, integer=True)
    made[-1].set_xlabel("#, the number in the label")
    canvas.align_ylabels()
    handles += [Line2D([], [], **verdict_marker(verdict, COLOURS[0])) for verdict in VERDICTS]
    legend(canvas, handles, [name, baseline_name, *VERDICTS])


def confidence_panels(
    canvas: Canvas, title: str, scores: Sequence[Row], curve: Sequence[Row], threshold: float
) -> None:
    """From one data set's rows of `confidence_scores` and `confidence_curves`."""
    canvas.set_figheight(4.4)
    top, middle, bottom = canvas.subplots(3, sharex=True)
    columns = {name: np.array([row[name] for row in curve]) for name in curve[0]}
    points = np.array([(row["confidence"], row["change"]) for row in scores])
    top.plot(*points.T, ".", color=SOFT, alpha=0.6, rasterized=len(points) > 500)
    top.set(title=wrapped(title, 0.65), ylabel="ΔPSNR (dB)")
    handles = [
        middle.plot(columns["threshold"], columns[name], dashes, color=colour)[0]
        for name, dashes, colour in zip(_DECISIONS, _DASHES, COLOURS, strict=False)
    ]
    handles[0].set(linewidth=4, alpha=0.4)  # The false accepts often lie on it.
    middle.set_ylabel("Images")
    middle.locator_params(axis="y", integer=True)
    bottom.plot(columns["threshold"], columns["gated_change"], color=INK)
    bottom.set(xlabel="Confidence, or its threshold", ylabel="Gated ΔPSNR (dB)")
    reach = 1.1 * max(points[:, 0].max(), threshold, 0.01)
    for axes in (top, middle, bottom):
        axes.set_xlim(-0.02 * reach, reach)
        axes.locator_params(nbins=4)
        axes.axhline(0, color=SOFT, linewidth=0.6)
        axes.axvline(threshold, color=SOFT, linewidth=0.8, linestyle="--")
    legend(canvas, handles, list(_DECISIONS.values()))
