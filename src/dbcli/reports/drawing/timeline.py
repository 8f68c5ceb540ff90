"""A recording over time: its blur, motion, matches and lost steps, and each method's gains."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D

from dbcli.arrays import Array
from dbcli.reports.content import visible
from dbcli.reports.drawing.canvas import COLOURS, INK, SOFT, legend, wrapped
from dbcli.warehouse.reader import Row

MOST_METHODS = len(COLOURS)
#: With more stretches than this, the dots would merge.
_MOST_DOTS = 80
_OF_INPUT = {"blur_effect": "Blur\n(0 is sharp)", "motion_px": "Motion\n(px a frame)"}
_GAINS = {
    "matches_gain": "Gain in\nmatches",
    "psnr_gain": "Gain in\nPSNR (dB)",
    "accuracy_gain": "Gain in\naccuracy",
}


def timeline(
    canvas: Canvas,
    by_method: Mapping[str, Sequence[Row]],
    by_tracker: Mapping[str, Sequence[Row]],
    labels: Mapping[str, str],
    marked: Sequence[Row],
) -> None:
    """From rows of `stretch_timeline` and `tracker_lapses`. `labels` has the user's methods."""
    tracked = any(row["lost_steps"] is not None for row in by_method["blur"])
    lost = "lost_steps" if tracked else "lost_pairs"
    panels = [(column, title, ["blur"]) for column, title in _OF_INPUT.items()]
    panels.append(("net_matches", "Matches", [*by_method.keys() & {"sharp"}, "blur", *labels]))
    panels.append((lost, "Lost steps\n(share)", ["blur", *labels]))
    for column, title in _GAINS.items():
        if any(row[column] is not None for method in labels for row in by_method[method]):
            panels.append((column, title, list(labels)))
    styles: dict[str, Row] = {"blur": {"color": INK}, "sharp": {"color": SOFT, "linestyle": ":"}}
    styles |= {method: {"color": colour} for method, colour in zip(labels, COLOURS, strict=False)}
    runs = {
        tracker: [run for method in styles for run in rows if run["method"] == method]
        for tracker, rows in by_tracker.items()
    }
    heights = [0.95] * len(panels) + [max(0.95, 0.05 * len(rows)) for rows in runs.values()]
    canvas.set_figheight(sum(heights) + 0.4)
    made = list(canvas.subplots(len(heights), sharex=True, height_ratios=heights))
    for axes, (tracker, rows) in zip(made[len(panels) :], runs.items(), strict=True):
        _lapses(axes, tracker, rows, styles)
    for axes, (column, title, methods) in zip(made, panels, strict=False):
        for method in methods:
            _curve(axes, by_method[method], column, styles[method])
        for row in marked:
            axes.axvspan(row["start_s"], row["end_s"], color=SOFT, alpha=0.15, linewidth=0)
        if column == "blur_effect":  # A steady blur should look steady.
            low, high = axes.get_ylim()
            margin = max(0.1 - (high - low), 0) / 2
            axes.set_ylim(low - margin, high + margin)
        else:
            axes.axhline(0, color=SOFT, linewidth=0.6)
        axes.set_ylabel(title)
        axes.locator_params(axis="y", nbins=3)
        if column == lost:
            axes.set_ylim(-0.1, 1.25)
            axes.set_yticks([0, 0.5, 1])
            for method in labels:
                _mark_broken(axes, by_method[method], styles[method])
    made[-1].set_xlabel("Time from the first frame (s)")
    canvas.align_ylabels()
    names = {"blur": "Input"}
    if "sharp" in by_method or any(r["method"] == "sharp" for rows in runs.values() for r in rows):
        names["sharp"] = "Sharp frames"
    handles = [Line2D([], [], **styles[method]) for method in (*names, *labels)]
    texts = [*names.values(), *labels.values()]
    if any(row["n_broken"] for method in labels for row in by_method[method]):
        handles.append(Line2D([], [], color=SOFT, marker="x", linestyle="none"))
        texts.append("Broken frames")
    legend(canvas, handles, texts)


def _curve(axes: Axes, rows: Sequence[Row], column: str, style: Row) -> None:
    """A line breaks where a value is missing, and where stretches are not scored."""
    values = np.array([row[column] for row in rows], float)
    breaks = np.flatnonzero(np.diff([row["stretch"] for row in rows]) > 1) + 1
    times, values = (np.insert(each, breaks, np.nan) for each in (_middles(rows), values))
    beside = np.isnan(np.r_[np.nan, values, np.nan])
    dots = (beside[:-2] & beside[2:]) | (len(rows) <= _MOST_DOTS)
    axes.plot(times, values, marker="o", markersize=2.5, markevery=dots.tolist(), **style)


def _lapses(axes: Axes, tracker: str, runs: Sequence[Row], styles: Mapping[str, Row]) -> None:
    """A thin line for each run, which is thick in the seconds without a pose."""
    for column, width in (("frames_s", 0.4), ("lapses_s", 2.4)):
        for place, run in enumerate(runs):
            seconds, colour = np.array(run[column]), styles[run["method"]]["color"]
            if len(seconds):
                spans = np.split(seconds, np.flatnonzero(np.diff(seconds) > 1) + 1)
                starts, ends = [span[0] for span in spans], [span[-1] + 1 for span in spans]
                axes.hlines([place] * len(spans), starts, ends, color=colour, linewidth=width)
    axes.set(ylim=(len(runs), -1), yticks=[], ylabel=wrapped(f"Lost by\n{visible(tracker)}", 0.25))


def _mark_broken(axes: Axes, rows: Sequence[Row], style: Row) -> None:
    times = _middles([row for row in rows if row["n_broken"]])
    axes.plot(times, np.full(len(times), 1.13), "x", **style)


def _middles(rows: Sequence[Row]) -> Array:
    return np.array([(row["start_s"] + row["end_s"]) / 2 for row in rows])
