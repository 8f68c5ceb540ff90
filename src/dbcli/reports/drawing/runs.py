"""The ATE of each run of a user's tracker, with a panel for each recording."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import MaxNLocator

from dbcli.reports.drawing.canvas import COLOURS, margin_for, panels, row_height, wrapped
from dbcli.warehouse.reader import Row


def run_dots(
    canvas: Canvas, by_recording: Mapping[str, Sequence[Row]], labels: Mapping[str, str]
) -> None:
    """The rows are those of `tracker_runs`, and `labels` has each method's, from the top down."""
    names = [wrapped(label, 32) for label in labels.values()]
    size = 2.6, 0.6 + len(names) * row_height(names, 0.28)
    made = panels(canvas, list(by_recording), size, margin=margin_for(names), share_y=True)
    for axes, runs in zip(made, by_recording.values(), strict=True):
        for place, method in enumerate(labels):
            own = [run for run in runs if run["method"] == method]
            kept = [run["ate_rmse_m"] for run in own if not run["lost"]]
            apart = (np.arange(len(kept)) - (len(kept) - 1) / 2) * 0.5 / max(len(kept), 5)
            axes.plot(kept, place + apart, "o", color=COLOURS[0], alpha=0.8)
            if lost := len(own) - len(kept):
                beside = axes.get_yaxis_transform()
                axes.text(
                    1.02, place, f"{lost} lost", transform=beside, color=COLOURS[1], va="center"
                )
        most = max((run["ate_rmse_m"] for run in runs if not run["lost"]), default=0)
        axes.set(xlim=(0, 1.05 * most or 1), ylim=(len(names) - 0.5, -0.5), xlabel="ATE (m)")
        axes.set_yticks(range(len(names)), names)
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.grid(axis="y")
