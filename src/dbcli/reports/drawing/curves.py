"""Curves: trajectories over their ground truth, and what a confidence threshold would do."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D

from dbcli.reports.drawing.canvas import COLOURS, INK, SOFT, legend, panels, wrapped
from dbcli.warehouse.reader import Row

_DASHES = ("-", "--", "-.", ":")
_DECISIONS = {
    "n_accepted": "Accepted",
    "false_accepts": "False accepts",
    "false_rejects": "False rejects",
}


def paths(
    canvas: Canvas, by_title: Mapping[str, Sequence[Row]], methods: Mapping[str, str]
) -> None:
    """Each row has a `method`, and its `estimate` and `truth` as lists of points in metres."""
    styles: dict[str, Row] = {
        method: {"color": COLOURS[i], "linestyle": _DASHES[i % 4], "linewidth": 1.1}
        for i, method in enumerate(methods)
    }
    made = panels(canvas, list(by_title), (2.7, 2.5), columns=4)
    for axes, rows in zip(made, by_title.values(), strict=True):
        truth = np.array(rows[0]["truth"])
        plane = np.sort(np.argsort(np.ptp(truth, axis=0))[1:])
        axes.plot(*truth[:, plane].T, color=INK, linewidth=2, marker="o", markevery=[0])
        for row in rows:
            axes.plot(*np.array(row["estimate"])[:, plane].T, **styles[row["method"]])
        axes.set(xlabel=f"{'xyz'[plane[0]]} (m)", ylabel=f"{'xyz'[plane[1]]} (m)")
        axes.set_aspect("equal", adjustable="datalim")
        axes.locator_params(nbins=4)
    handles = [Line2D([], [], **own) for own in ({"color": INK, "linewidth": 2}, *styles.values())]
    legend(canvas, handles, ["Ground truth", *methods.values()])


def confidence_panels(
    canvas: Canvas, by_title: Mapping[str, tuple[Sequence[Row], Sequence[Row]]], threshold: float
) -> None:
    """A column for each data set, from its rows of `confidence_scores` and `confidence_curves`."""
    across = min(3, len(by_title))
    down = 3 * math.ceil(len(by_title) / across)
    canvas.set_size_inches(max(5.6, 3.1 * across), 1.75 * down)
    grid, handles = canvas.add_gridspec(down, across), []
    for index, (title, (scores, curve)) in enumerate(by_title.items()):
        band, column = divmod(index, across)
        top, middle, bottom = (canvas.add_subplot(grid[3 * band + i, column]) for i in range(3))
        own = {name: np.array([row[name] for row in curve]) for name in curve[0]}
        points = np.array([(row["confidence"], row["change"]) for row in scores])
        top.plot(*points.T, ".", color=SOFT, alpha=0.6, rasterized=len(points) > 500)
        top.set(title=wrapped(title, 34), ylabel="ΔPSNR (dB)")
        handles = [
            middle.plot(own["threshold"], own[name], dashes, color=colour)[0]
            for name, dashes, colour in zip(_DECISIONS, _DASHES, COLOURS, strict=False)
        ]
        handles[0].set(linewidth=4, alpha=0.4)  # The false accepts often lie on it.
        middle.set_ylabel("Images")
        middle.locator_params(axis="y", integer=True)
        bottom.plot(own["threshold"], own["gated_change"], color=INK)
        bottom.set(xlabel="Confidence, or its threshold", ylabel="Gated ΔPSNR (dB)")
        reach = 1.1 * max(points[:, 0].max(), threshold, 0.01)
        for axes in (top, middle, bottom):
            axes.set_xlim(-0.02 * reach, reach)
            axes.locator_params(nbins=4)
            axes.axhline(0, color=SOFT, linewidth=0.6)
            axes.axvline(threshold, color=SOFT, linewidth=0.8, linestyle="--")
    legend(canvas, handles, list(_DECISIONS.values()))
