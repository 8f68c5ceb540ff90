"""A plot's points stand where its ticks say."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dbcli.reports.drawing.plots import Axis, Plot, Style, chart
from dbcli.reports.lettering import text_width
from dbcli.reports.marks import Lines, Text

DOTS = Style("blue", 0, marker="dot")


def drawn_lines(panel):
    return [
        np.array(line)
        for mark in panel.marks
        if isinstance(mark, Lines) and mark.colour == "blue"
        for line in mark.lines
    ]


def ticks(panel, anchor):
    """Each one's value as it is printed, and its text."""
    texts = [mark for mark in panel.marks if isinstance(mark, Text) and mark.anchor == anchor]
    return [float(mark.text.replace("−", "-").replace(",", "")) for mark in texts], texts


@given(st.integers(0, 10**6), st.integers(-5, 4), st.booleans(), st.booleans())
def test_the_data_can_be_read_back_from_the_ticks(seed, power, falling, same_scale):
    rng = np.random.default_rng(seed)
    points = (rng.normal(size=(6, 2)) + rng.normal(0, 5, 2)) * 10.0**power
    plot = Plot(Axis(), 130)
    plot.add(*points.T, DOTS)
    panel = chart([plot], Axis(falling=falling), same_scale=same_scale)
    placed = np.array([line[0] for line in drawn_lines(panel)])
    (x_values, x_texts), (y_values, y_texts) = ticks(panel, "middle"), ticks(panel, "end")
    (x_slope, x_start), (y_slope, y_start) = (
        np.polyfit(points[:, i], placed[:, i], 1) for i in (0, 1)
    )
    assert placed == pytest.approx(points * (x_slope, y_slope) + (x_start, y_start))
    assert min(len(x_values), len(y_values)) >= 2
    assert (x_slope < 0, y_slope < 0) == (falling, True)
    for value, text in zip(x_values, x_texts, strict=True):
        last_place = panel.width - text_width(text.text) / 2
        assert text.x == pytest.approx(min(x_slope * value + x_start, last_place))
    assert [text.y - 4 for text in y_texts] == pytest.approx(y_slope * np.array(y_values) + y_start)
    if same_scale:
        assert abs(x_slope) == pytest.approx(abs(y_slope))


def test_a_missing_value_breaks_the_line_and_is_not_drawn_as_zero():
    plot = Plot(Axis(), 100)
    plot.add(range(6), [5, 6, None, 7, 6, 5], Style("blue"))
    panel = chart([plot], Axis())
    assert list(map(len, drawn_lines(panel))) == [2, 3]
    assert min(ticks(panel, "end")[0]) == 5


@pytest.mark.parametrize("values", [[], [None], [0, 0], [-3e6, -3e6], [1, 1 + 1e-15]])
def test_constant_or_absent_values_still_get_ticks(values):
    plot = Plot(Axis(), 100)
    plot.add(values, values, DOTS)
    assert len(ticks(chart([plot], Axis()), "end")[0]) >= 2
