"""Matplotlib figures that look the same for every user, and treat every label as text.

Each sheet of a figure is as wide as a paper's column, in which its type has over 7 pt.
"""

import io
import math
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure as Canvas
from matplotlib.text import Text

from dbcli.reports.content import Figure
from dbcli.reports.drawing.lettering import lines_of, shortened, spelt, text_width
from dbcli.reports.marks import PANEL_PX

INK, SOFT, RULE = "#1c2430", "#566070", "#d9dee5"
#: Okabe and Ito's colours, which stay apart for colour-blind readers. Markers differ too.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
MARKERS = "osD^vP"
#: In inches: a sheet's width, a line of text's height, and the width that a desk's screen shows.
WIDTH, LINE, _DESK_WIDTH = 3.45, 0.135, 9
_MOST_LINES = 4
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_STYLE = {
    "text.parse_math": False,
    "font.size": 8,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "axes.titlesize": 9,  # Not bold: each further font face adds 0.2 s to every PDF.
    "axes.edgecolor": SOFT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "grid.color": RULE,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "legend.frameon": False,
    "legend.columnspacing": 1,
    "legend.handletextpad": 0.5,
    "svg.fonttype": "none",  # The viewer's fonts then cover every script.
    "svg.hashsalt": "dbcli",
    "pdf.fonttype": 42,
}


Draw = Callable[[Canvas], None]


def drawn(
    name: str, title: str, caption: str, sql: str, caveat: str, *draws: Draw, wide: bool = False
) -> Figure:
    """A sheet for each of `draws`. With `wide`, a large screen gets the first at its own width."""
    svgs, pdf, wide_svg = [], io.BytesIO(), b""
    # The fonts are embedded when the file is closed, which takes as long as drawing a sheet.
    with _style(), PdfPages(pdf, metadata=_UNDATED["pdf"]) as pages:
        for draw in draws:
            with styled_canvas() as canvas:
                svgs.append(_svg(canvas, draw, caveat))
                if not _spell_out(canvas):
                    canvas.set_layout_engine(None)  # It would only come to the same again.
                pages.savefig(canvas, dpi=144)
    if wide:
        with styled_canvas(_DESK_WIDTH) as canvas:
            wide_svg = _svg(canvas, draws[0], caveat)
    return Figure(name, title, caption, sql, svgs, pdf.getvalue(), wide_svg=wide_svg)


def _style() -> AbstractContextManager:
    return matplotlib.style.context(["default", _STYLE])


@contextmanager
def styled_canvas(width: float = WIDTH) -> Iterator[Canvas]:
    with _style(), warnings.catch_warnings():
        # The viewer's fonts show an SVG file's text, and other files spell such characters out.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield Canvas((width, 1), layout="constrained")


def panels(
    canvas: Canvas, titles: Sequence[str], height: float, columns: int = 1, share: float = 0.65
) -> list[Axes]:
    """A panel of `height` inches under each title, which takes at most `share` of the width."""
    columns = min(columns, len(titles))
    rows = math.ceil(len(titles) / columns)
    titles = [wrapped(title, share) for title in titles]
    canvas.set_figheight(rows * (height + row_height(titles)))
    return [canvas.add_subplot(rows, columns, n, title=title) for n, title in enumerate(titles, 1)]


def legend(canvas: Canvas, handles: Sequence[Artist], labels: Sequence[str]) -> None:
    """The labels are set afterwards, since a legend leaves out any that starts with `_`."""
    labels = [wrapped(label, 0.85) for label in labels]
    widest = max(text_width(line) for label in labels for line in label.split("\n"))
    columns = max(1, int(canvas.get_figwidth() / WIDTH * PANEL_PX / (widest + 42)))
    made = canvas.legend(handles, ["x"] * len(labels), loc="outside upper center", ncols=columns)
    for text, label in zip(made.get_texts(), labels, strict=True):
        text.set_text(label)
    rows = math.ceil(len(labels) / columns)
    canvas.set_figheight(canvas.get_figheight() + rows * row_height(labels) + 0.1)


def split(by_title: Mapping[str, Any], size: int) -> list[dict[str, Any]]:
    """Panels' contents, so many for each sheet."""
    items = list(by_title.items())
    return [dict(items[start : start + size]) for start in range(0, len(items), size)]


def series_style(index: int) -> dict[str, Any]:
    """No two of the first 36 have the same colour and marker."""
    lap, place = divmod(index, len(COLOURS))
    return {"color": COLOURS[place], "marker": MARKERS[(place + lap) % len(MARKERS)]}


def wrapped(label: str, share: float) -> str:
    """In lines that take at most this share of a sheet's width."""
    width = share * PANEL_PX
    parts = (shortened(part, (_MOST_LINES - 1) * width) for part in label.split("\n"))
    return "\n".join(line for part in parts for line in lines_of(part, width))


def row_height(labels: Sequence[str]) -> float:
    return LINE * max(label.count("\n") + 1 for label in labels) + 0.05


def saved(canvas: Canvas, kind: str, dpi: float = 144) -> bytes:
    """A PDF or PNG file has only our font, so it spells out the characters which that lacks."""
    if kind != "svg":
        _spell_out(canvas)
    content = io.BytesIO()
    canvas.savefig(content, format=kind, metadata=_UNDATED.get(kind), dpi=dpi)
    return content.getvalue()


def _svg(canvas: Canvas, draw: Draw, caveat: str) -> bytes:
    draw(canvas)
    if caveat:
        lines = lines_of(caveat, canvas.get_figwidth() / WIDTH * PANEL_PX)
        canvas.supxlabel("\n".join(lines), x=0.005, ha="left", fontsize=8, color=SOFT)
        canvas.set_figheight(canvas.get_figheight() + LINE * len(lines))
    return saved(canvas, "svg")


def _spell_out(canvas: Canvas) -> bool:
    """Says whether any text has changed."""
    texts = [text for text in canvas.findobj(Text) if spelt(text.get_text()) != text.get_text()]
    for axis in (axis for axes in canvas.axes for axis in (axes.xaxis, axes.yaxis)):
        labels = [label.get_text() for label in axis.get_ticklabels()]
        if (printable := list(map(spelt, labels))) != labels:  # Drawing would set them anew.
            axis.set_ticks(axis.get_ticklocs(), printable)
    for text in texts:
        text.set_text(spelt(text.get_text()))
    return bool(texts)
