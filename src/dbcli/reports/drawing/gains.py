"""Panels of the methods' gains: scene by scene, pixels against matches, and as ranks."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dbcli.reports.cells import number
from dbcli.reports.drawing.lettering import lines_of, shortened, text_width
from dbcli.reports.marks import Box, Lines, Panel, Text
from dbcli.warehouse.reader import Row

_WIDTH, _ROW = 370, 17
#: With more scenes than this, the bars get thinner and only some are named.
_MOST_NAMED = 20


class Point(NamedTuple):
    label: str
    #: Each is a row of `answers`.
    across: Row
    up: Row


def scene_bars(rows: Sequence[Row], spec: str, title: str, note: str) -> Panel:
    """Rows of `scene_gains`, from the best to the worst."""
    pitch = _ROW * min(1, _MOST_NAMED / len(rows))
    named = np.linspace(0, len(rows) - 1, len(rows) if pitch == _ROW else 10).round().astype(int)
    names = {index: shortened(rows[index]["group_id"], 150) for index in named.tolist()}
    values = {index: number(rows[index]["mean"], spec) for index in names}
    left = max(map(text_width, names.values())) + max(map(text_width, values.values())) + 18
    means = [0, *(row["mean"] for row in rows)]
    place = _scale(min(means), max(means), left, _WIDTH - 12)
    margin = (_ROW - pitch) / 2
    panel = Panel(_WIDTH, pitch * len(rows) + 2 * margin, title, note)
    for index, row in enumerate(rows):
        middle, (start, end) = margin + (index + 0.5) * pitch, sorted(map(place, (0, row["mean"])))
        thickness, colour = pitch - 5 * (pitch / _ROW) ** 2, "gain" if row["gain"] > 0 else "loss"
        panel.marks.append(Box(start, middle - thickness / 2, end - start, thickness, colour))
        if index in names:
            panel.marks.append(Text(names[index], 0, middle + 4, "soft"))
            panel.marks.append(Text(values[index], left - 8, middle + 4, anchor="end"))
    panel.marks.append(_line(place(0), 0, place(0), panel.height, "ink"))
    return panel


def gain_plot(points: Sequence[Point], across: str, up: str) -> Panel:
    """Each method's effect at two questions, with its intervals."""
    panel = Panel(_WIDTH + 30, 250 + 14 * max(0, len(points) - 5))
    left, right, top, bottom = 44, panel.width - 14, 24, panel.height - 38
    x, x_ticks = _axis([point.across for point in points], left, right)
    y, y_ticks = _axis([point.up for point in points], bottom, top)
    panel.marks += [
        Box(x(0), top, right - x(0), y(0) - top, "gain", 0.1),
        Box(left, y(0), x(0) - left, bottom - y(0), "loss", 0.1),
        Text(shortened(f"↑ {up}", panel.width), 0, 12),
        Text(shortened(f"{across} →", panel.width), right, panel.height - 4, anchor="end"),
    ]
    for tick in x_ticks:
        panel.marks.append(_line(x(tick), top, x(tick), bottom, "soft" if tick == 0 else "rule"))
        panel.marks.append(Text(_tick(tick), x(tick), bottom + 15, "soft", "middle"))
    for tick in y_ticks:
        panel.marks.append(_line(left, y(tick), right, y(tick), "soft" if tick == 0 else "rule"))
        panel.marks.append(Text(_tick(tick), left - 5, y(tick) + 4, "soft", "end"))
    centres = [(x(point.across["effect"]), y(point.up["effect"])) for point in points]
    taken = [(a - 5, b - 5, a + 5, b + 5) for a, b in centres]
    labels = []
    for index, (point, (a, b)) in enumerate(zip(points, centres, strict=True)):
        colour = f"series-{index % 6}"
        if point.across["ci_low"] is not None:
            ends = x(point.across["ci_low"]), b, x(point.across["ci_high"]), b
            panel.marks.append(Lines(np.array([ends]), colour, 1.4, 0.6))
        if point.up["ci_low"] is not None:
            ends = a, y(point.up["ci_low"]), a, y(point.up["ci_high"])
            panel.marks.append(Lines(np.array([ends]), colour, 1.4, 0.6))
        panel.marks.append(Lines(np.array([[a, b, a, b]]), colour, 9))
        label = shortened(point.label, 160)
        taken.append(box := _free_place(a, b, text_width(label), taken, (left, top, right, bottom)))
        if not box[1] - 20 < b < box[3] + 20:
            panel.marks.append(_line(a, b, min(max(a, box[0]), box[2]), box[1] + 7, colour))
        labels.append(Text(label, box[0], box[3] - 3, colour))
    panel.marks += labels
    return panel


def rank_tiles(rows: Sequence[Row], labels: Mapping[str, str]) -> Panel:
    """Rows of `endpoint_ranks`, as methods by endpoints."""
    pitch, names = 72, {method: shortened(label, 300) for method, label in labels.items()}
    heads = {
        row["metric"]: [*lines_of(row["endpoint"], pitch - 4), f"of {row['n_methods']}"]
        for row in rows
    }
    left, top = max(map(text_width, names.values())) + 10, 14 * max(map(len, heads.values())) + 6
    xs = {metric: left + pitch * place for place, metric in enumerate(heads)}
    ys = {method: top + 22 * place for place, method in enumerate(names)}
    panel = Panel(left + pitch * len(xs), top + 22 * len(ys))
    panel.marks += [Text(names[method], 0, y + 15) for method, y in ys.items()]
    for metric, lines in heads.items():
        panel.marks += [
            Text(line, xs[metric] + pitch / 2, top - 8 - 14 * place, "soft", "middle")
            for place, line in enumerate(reversed(lines))
        ]
    for row in rows:
        x, y = xs[row["metric"]], ys[row["method"]]
        panel.marks.append(Box(x, y, pitch - 2, 20, "gain", 0.7 - 0.65 * row["relative_rank"]))
        panel.marks.append(Text(str(row["rank"]), x + pitch / 2, y + 15, anchor="middle"))
    return panel


def _scale(low: float, high: float, start: float, end: float) -> Callable[[float], float]:
    return lambda value: start + (value - low) / (high - low or 1) * (end - start)


def _axis(
    rows: Sequence[Row], start: float, end: float
) -> tuple[Callable[[float], float], list[float]]:
    """A scale that holds zero and every interval, and its round ticks."""
    values = [0, *(row[name] or 0 for row in rows for name in ("effect", "ci_low", "ci_high"))]
    span = max(values) - min(values) or 1
    low, high = min(values) - 0.08 * span, max(values) + 0.08 * span
    power = 10.0 ** math.floor(math.log10(span / 6))
    step = next(each * power for each in (1, 2, 5, 10) if each * power >= span / 6)
    ticks = [each * step for each in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return _scale(low, high, start, end), ticks


def _tick(value: float) -> str:
    return number(value, "+g") if value else "0"


def _line(x1: float, y1: float, x2: float, y2: float, colour: str) -> Lines:
    return Lines(np.array([[x1, y1, x2, y2]]), colour, 0.8)


Bounds = tuple[float, float, float, float]


def _free_place(x: float, y: float, width: float, taken: Sequence[Bounds], area: Bounds) -> Bounds:
    """The nearest place for a point's label that lies in the area, and covers least."""

    def covered(box: Bounds) -> int:
        outside = box[1] < area[1] - 6 or box[3] > area[3]
        return 9 * outside + sum(
            box[0] < b[2] and b[0] < box[2] and box[1] < b[3] and b[1] < box[3] for b in taken
        )

    lefts = [min(max(each, area[0]), area[2] - width) for each in (x + 6, x - 6 - width)]
    lefts.sort(key=lambda left: left < x < left + width)
    tops = (top for n in range(12) for top in (y - 17 - 14 * n, y + 3 + 14 * n))
    return min(((a, b, a + width, b + 14) for b in tops for a in lefts), key=covered)
