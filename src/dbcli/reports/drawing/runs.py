"""The score of each run of a user's tracker, with a panel for each recording."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure as Canvas

from dbcli.reports.drawing.canvas import COLOURS
from dbcli.reports.drawing.charts import row_panels
from dbcli.reports.questions import TRACKER_SCORES
from dbcli.warehouse.reader import Row


def run_dots(
    canvas: Canvas, by_recording: Mapping[str, Sequence[Row]], labels: Mapping[str, str]
) -> None:
    """The rows are those of `tracker_runs`, and `labels` has each method's, from the top down."""
    score = next(iter(by_recording.values()))[0]["judged_by"]
    made, places = row_panels(canvas, list(by_recording), TRACKER_SCORES[score], labels)
    for axes, runs in zip(made, by_recording.values(), strict=True):
        beside = axes.get_yaxis_transform()
        for method, place in places.items():
            of_method = [run for run in runs if run["method"] == method]
            kept = [run[score] for run in of_method if not run["lost"]]
            apart = (np.arange(len(kept)) - (len(kept) - 1) / 2) * 0.12 / max(len(kept), 5)
            axes.plot(kept, place + apart, "o", color=COLOURS[0], alpha=0.8)
            if lost := len(of_method) - len(kept):
                text = f"{lost} lost"
                axes.text(1.04, place, text, transform=beside, color=COLOURS[1], va="center")
        most = max((run[score] or 0 for run in runs if not run["lost"]), default=0)
        axes.set_xlim(0, 1.05 * most or 1)
