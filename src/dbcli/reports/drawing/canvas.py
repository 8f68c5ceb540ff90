"""Matplotlib figures that look the same for every user, and treat every label as text."""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.text import Text

from dbcli.reports.content import Figure
from dbcli.reports.drawing.lettering import spelt

INK, SOFT, RULE = "#1c2430", "#566070", "#d9dee5"
#: Okabe and Ito's colours, which stay apart for colour-blind readers. Markers differ too.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
MARKERS = "osD^vP"
_PX_PER_INCH = 108
_STYLE = {
    "text.parse_math": False,
    "font.size": 8.5,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "axes.titlesize": 10,  # Not bold: each further font face adds 0.2 s to every PDF.
    "axes.edgecolor": SOFT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "grid.color": RULE,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "legend.frameon": False,
    "svg.fonttype": "none",  # The viewer's fonts then cover every script.
    "svg.hashsalt": "dbcli",
    "pdf.fonttype": 42,
}


def drawn(
    name: str, title: str, caption: str, sql: str, caveat: str, draw: Callable[[Canvas], None]
) -> Figure:
    """A PDF holds its own fonts, so it spells out the characters that they lack."""
    with (
        matplotlib.style.context(["default", _STYLE]),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always")
        canvas = Canvas(layout="constrained")
        draw(canvas)
        if caveat:
            _stamp(canvas, caveat)
        files = {"svg": _saved(canvas, "svg", {"Date": None})}
        if any("missing from font" in str(warning.message) for warning in caught):
            _spell_out(canvas)
        else:
            canvas.set_layout_engine(None)
        files["pdf"] = _saved(canvas, "pdf", {"CreationDate": None})
    return Figure(name, title, caption, sql, files, round(canvas.get_figwidth() * _PX_PER_INCH))


def panels(
    canvas: Canvas,
    titles: Sequence[str],
    size: tuple[float, float],
    *,
    columns: int = 3,
    margin: float = 0.3,
    share_y: bool = False,
) -> list[Axes]:
    """A panel of `size` inches for each title, with a `margin` for the labels on the left."""
    columns = min(columns, len(titles))
    rows = math.ceil(len(titles) / columns)
    canvas.set_size_inches(max(5.6, margin + size[0] * columns), size[1] * rows + 0.4)
    made: list[Axes] = []
    for index, title in enumerate(titles):
        axes = canvas.add_subplot(rows, columns, index + 1)
        axes.set_title(wrapped(title, int(size[0] * 10)))
        axes.tick_params(labelleft=not share_y or index % columns == 0)
        made.append(axes)
    return made


def legend(canvas: Canvas, handles: Sequence[Artist], labels: Sequence[str]) -> None:
    """The labels are set afterwards, since a legend leaves out any that starts with `_`."""
    labels = [wrapped(label) for label in labels]
    columns = max(1, int(canvas.get_figwidth() / (margin_for(labels) + 0.6)))
    made = canvas.legend(handles, ["x"] * len(labels), loc="outside upper center", ncols=columns)
    for text, label in zip(made.get_texts(), labels, strict=True):
        text.set_text(label)
    canvas.set_figheight(canvas.get_figheight() + 0.2 * math.ceil(len(labels) / columns))


def wrapped(label: str, width: int = 48) -> str:
    return "\n".join(textwrap.fill(line, width) for line in label.split("\n"))


def margin_for(labels: Sequence[str]) -> float:
    """The inches that the longest line of these labels needs."""
    return 0.2 + 0.068 * max(len(line) for label in labels for line in label.split("\n"))


def row_height(labels: Sequence[str], least: float) -> float:
    return max(least, 0.15 * max(label.count("\n") + 1 for label in labels) + 0.04)


def _stamp(canvas: Canvas, caveat: str) -> None:
    lines = wrapped(caveat, int(canvas.get_figwidth() * 16))
    canvas.supxlabel(lines, x=0.005, ha="left", fontsize=7, color=SOFT)


def _spell_out(canvas: Canvas) -> None:
    for axis in (axis for axes in canvas.axes for axis in (axes.xaxis, axes.yaxis)):
        labels = [label.get_text() for label in axis.get_ticklabels()]
        if (own := list(map(spelt, labels))) != labels:  # Drawing would set their texts anew.
            axis.set_ticks(axis.get_ticklocs(), own)
    for text in canvas.findobj(Text):
        text.set_text(spelt(text.get_text()))


def _saved(canvas: Canvas, kind: str, metadata: dict[str, Any]) -> bytes:
    content = io.BytesIO()
    canvas.savefig(content, format=kind, metadata=metadata, dpi=144)
    return content.getvalue()
