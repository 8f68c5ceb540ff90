"""A recording over time: its blur, motion, matches and lost steps, and each method's gains."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from dbcli.arrays import Array
from dbcli.reports.content import visible
from dbcli.reports.drawing.plots import DASHES, EDGES, RULE, Axis, Plot, Style, chart
from dbcli.reports.marks import SERIES, Panel
from dbcli.warehouse.reader import Row

#: With more stretches than this, the dots would merge.
_MOST_DOTS = 80
_HEIGHT_PX, _DESK_PX = 75, 940
_GAINS = {
    "matches_gain": "Gain in matches",
    "psnr_gain": "Gain in PSNR (dB)",
    "accuracy_gain": "Gain in accuracy",
}
_BROKEN = Style("soft", 0, marker="cross")


def timeline(
    by_method: Mapping[str, Sequence[Row]],
    by_tracker: Mapping[str, Sequence[Row]],
    labels: Mapping[str, str],
    marked: Sequence[Row],
) -> Panel:
    """From rows of `stretch_timeline` and `tracker_lapses`. `labels` has the user's methods."""
    styles = {"blur": Style("ink"), "sharp": Style("soft", dashes=DASHES[3])}
    styles |= {method: Style(colour) for method, colour in zip(labels, SERIES, strict=False)}
    scored = [method for method in labels if method in by_method]

    def plot_of(column: str, axis: Axis, methods: Sequence[str]) -> Plot:
        plot = Plot(axis, _HEIGHT_PX)
        for row in marked:
            plot.shade((row["start_s"], row["end_s"]), EDGES, "soft")
        if column != "blur_effect":
            plot.add(EDGES, 0, RULE)
        for method in (method for method in methods if method in by_method):
            _add_curve(plot, by_method[method], column, styles[method])
        return plot

    blur = plot_of("blur_effect", Axis("Blur (0 is sharp)"), ["blur"])
    if levels := [r["blur_effect"] for r in by_method["blur"] if r["blur_effect"] is not None]:
        middle = (min(levels) + max(levels)) / 2
        # The axis spans at least 0.1, so that a steady blur looks steady.
        blur.add(np.nan, [middle - 0.05, middle + 0.05], Style(width=0))
    tracked = any(row["lost_steps"] is not None for row in by_method["blur"])
    shares = Axis("Lost steps (share)", {0: "0", 0.5: "0.5", 1: "1"}, (-0.1, 1.25))
    lost = plot_of("lost_steps" if tracked else "lost_pairs", shares, ["blur", *scored])
    broken = {method: [row for row in by_method[method] if row["n_broken"]] for method in scored}
    for method, rows in broken.items():
        lost.add(_middles(rows), 1.13, _BROKEN._replace(colour=styles[method].colour))
    plots = [
        blur,
        plot_of("motion_px", Axis("Motion (px a frame)"), ["blur"]),
        plot_of("net_matches", Axis("Matches"), ["sharp", "blur", *scored]),
        lost,
    ]
    for column, label in _GAINS.items():
        if any(row[column] is not None for method in scored for row in by_method[method]):
            plots.append(plot_of(column, Axis(label), scored))
    plots += [_lapses(tracker, runs, styles) for tracker, runs in by_tracker.items()]
    present = {*by_method, *(run["method"] for runs in by_tracker.values() for run in runs)}
    names = {"blur": "Input", "sharp": "Sharp frames", **labels}
    key = [(name, styles[method]) for method, name in names.items() if method in present]
    if any(broken.values()):
        key.append(("Broken frames", _BROKEN))
    time = Axis("Time from the first frame (s)")
    return replace(chart(plots, time, key), wide=chart(plots, time, key, width=_DESK_PX))


def _add_curve(plot: Plot, rows: Sequence[Row], column: str, style: Style) -> None:
    """A line breaks where a value is missing, and where stretches are not scored."""
    breaks = np.flatnonzero(np.diff([row["stretch"] for row in rows]) > 1) + 1
    times = np.insert(_middles(rows), breaks, np.nan)
    values = np.insert(np.array([row[column] for row in rows], float), breaks, np.nan)
    missing = np.isnan(np.r_[np.nan, values, np.nan])
    dotted = (missing[:-2] & missing[2:]) | (len(rows) <= _MOST_DOTS)
    plot.add(times, values, style)
    plot.add(times[dotted], values[dotted], Style(style.colour, 0, marker="dot", size=4.5))


def _lapses(tracker: str, runs: Sequence[Row], styles: Mapping[str, Style]) -> Plot:
    """A thin line for each run, which is thick in the seconds without a pose."""
    runs = [run for method in styles for run in runs if run["method"] == method]
    axis = Axis(f"Where each run of {visible(tracker)} is lost", {}, (-1, len(runs)), falling=True)
    plot = Plot(axis, 6 * (len(runs) + 1))
    for place, run in enumerate(runs):
        for column, width in (("frames_s", 0.6), ("lapses_s", 4)):
            seconds = np.array(run[column])
            spans = np.split(seconds, np.flatnonzero(np.diff(seconds) > 1) + 1)
            ends = [(span[0], span[-1] + 1) for span in spans if len(span)]
            plot.add(ends, place, Style(styles[run["method"]].colour, width))
    return plot


def _middles(rows: Sequence[Row]) -> Array:
    return np.array([(row["start_s"] + row["end_s"]) / 2 for row in rows])
