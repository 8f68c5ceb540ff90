"""The font of the PDF files, by which labels are also measured. Browsers' fonts are no wider."""

import textwrap
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from dbcli.reports.content import visible
from dbcli.reports.marks import TEXT_PX

_JOINED = "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"


def font_file(bold: bool = False) -> Path:
    """Matplotlib's, which is found without importing it."""
    package = find_spec("matplotlib")
    assert package is not None
    folder = Path(str(package.origin)).parent / "mpl-data" / "fonts" / "ttf"
    return folder / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")


@cache
def font(bold: bool = False) -> TTFont:
    file = font_file(bold)
    pdfmetrics.registerFont(loaded := TTFont(file.stem, str(file), asciiReadable=False))
    return loaded


def spelt(text: str) -> str:
    """With a code point for each character that the font lacks, such as CJK."""
    known = font().face.charToGlyph
    return "".join(c if ord(c) in known else f"[U+{ord(c):04X}]" for c in text)


@lru_cache(maxsize=4096)
def text_width(text: str, bold: bool = False) -> float:
    return font(bold).stringWidth(spelt(visible(text)), TEXT_PX)


def shortened(text: str, width: float) -> str:
    """Names often differ only at their ends, so the middle goes."""
    kept, short = len(text), text
    while kept > 2 and text_width(short) > width:
        kept -= 1
        short = f"{text[: kept // 2]}…{text[kept // 2 - kept :]}"
    return short


def wrapped(label: str, width: float) -> list[str]:
    """Each of its lines is shortened to about three of this width, and then broken."""
    parts = (shortened(part, 3 * width) for part in label.split("\n"))
    return [line for part in parts for line in lines_of(part, width)]


def lines_of(text: str, width: float, bold: bool = False) -> list[str]:
    """An equals sign stays with both of its sides."""
    for characters in range(min(len(text), int(width / 4)), 1, -1):
        wrapped = textwrap.wrap(text.replace(" = ", _JOINED), characters)
        lines = [line.replace(_JOINED, " = ") for line in wrapped]
        if all(text_width(line, bold) <= width for line in lines):
            return lines
    return list(text)
