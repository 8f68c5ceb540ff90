"""Tables for pdflatex, XeLaTeX and LuaLaTeX. They need only `booktabs` and `graphicx`."""

import re
import string
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

from dbcli.reports.content import Cell, Heading, Table, visible

#: A float cannot break across pages, so a longer table continues in further floats.
_LINES_PER_FLOAT = 40
#: Text columns with longer cells than this are set as paragraphs.
_WRAP_AT = 45
_MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_ACCENTS = dict(zip(_MARKS, "`'^~=u.\"rHvc", strict=True))
_MATHS = {
    "−": "-", "<": "<", ">": ">", "|": "|", "×": r"\times", "±": r"\pm", "°": r"^\circ",
    "·": r"\cdot", "≈": r"\approx", "≥": r"\geq", "≤": r"\leq", "→": r"\rightarrow", "²": "^2",
    "↑": r"\uparrow", "↓": r"\downarrow", "▲": r"\bigtriangleup", "▼": r"\bigtriangledown",
    "○": r"\circ", "†": r"\dagger", "Δ": r"\Delta", "α": r"\alpha", "λ": r"\lambda",
    "ρ": r"\rho", "σ": r"\sigma", "τ": r"\tau", "θ": r"\theta", "\\": r"\backslash",
    "{": r"\{", "}": r"\}", "$": r"\$",
}  # fmt: skip
_SPELT = {
    **{c: f"\\{c}" for c in "&%#_"},
    **{c: f"{{{c}}}" for c in "[]*"},  # After `\\`, these would be read as its arguments.
    **{c: f"${name}$" for c, name in _MATHS.items()},
    "~": r"\~{}", "^": r"\^{}", "`": r"\`{}", '"': r"\texttt{\char34}", "–": "--{}", "—": "---{}",
    "ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "æ": r"\ae{}",
    "’": "'", "‘": "`{}", "“": "``", "”": "''", "…": r"\dots{}",
}  # fmt: skip


def escape(text: str) -> str:
    # Pairs of these would join into a dash or a quotation mark.
    parts = re.split(r"(?<=-)(?=-)|(?<=')(?=')", unicodedata.normalize("NFC", visible(text)))
    return r"\kern0pt{}".join("".join(map(_character, part)) for part in parts)


def latex_table(table: Table, caveat: str) -> str:
    lines = max((1 + len(c.notes) for row in table.rows for c in row), default=1)
    size = _LINES_PER_FLOAT // (lines if table.stacked or _wrapped(table) else 1)
    starts = range(0, max(len(table.rows), 1), size)
    floats = ("\n".join(_float(table, caveat, start, start + size)) for start in starts)
    return "% Needs \\usepackage{booktabs,graphicx}.\n" + "\n\n".join(floats) + "\n"


def latex_document(tables: Sequence[Table]) -> str:
    """Compiles in the folder of the tables' files, and shows them all."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage{booktabs,graphicx}",
        r"\addtolength{\textwidth}{5cm}\addtolength{\oddsidemargin}{-2.5cm}",
        r"\addtolength{\textheight}{4cm}\addtolength{\topmargin}{-2.5cm}",
        r"\begin{document}",
        *(rf"\input{{{table.name}}}\clearpage" for table in tables),
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"


def _character(character: str) -> str:
    if character in _SPELT or character.isascii():
        return _SPELT.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    if parts[0] in string.ascii_letters and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
    # pdflatex stops at a character that it has no font for, so it is given the code point.
    return rf"\ifdefined\Umathchar {character}\else{{[U+{ord(character):04X}]}}\fi{{}}"


def _float(table: Table, caveat: str, start: int, end: int) -> Iterator[str]:
    title = re.sub(r"^Table \d+\. ", "", table.title)  # The user's paper has its own numbers.
    yield r"\begin{table}[htbp]"
    yield r"\centering"
    if start:
        yield rf"{escape(f'{title}, continued. {caveat}')}\par\smallskip"
    else:
        caption = f"{title}. {table.caption} {caveat}".strip()
        yield rf"\caption{{{escape(caption)}}}\label{{tab:{table.name}}}\smallskip"
    yield r"\small\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    wrapped = _wrapped(table)
    paragraph = f"p{{{min(0.6, 0.9 / max(len(wrapped), 1)):.2f}\\linewidth}}"
    kinds = (
        paragraph if i in wrapped else "r" if h.numeric else "l" for i, h in enumerate(table.header)
    )
    yield rf"\begin{{tabular}}{{{''.join(kinds)}}}"
    yield r"\toprule"
    yield from _spans(table)
    yield " & ".join(escape(heading.text) for heading in table.header) + r" \\"
    yield r"\midrule"
    for row in table.rows[start:end]:
        ending = r" \\ \addlinespace" if table.stacked else r" \\"
        cells = (_cell(*each, table.stacked) for each in zip(row, table.header, strict=True))
        yield " & ".join(cells) + ending
    yield r"\bottomrule"
    yield r"\end{tabular}}"
    if table.footnotes:
        yield rf"\par\smallskip\raggedright\footnotesize {escape(' '.join(table.footnotes))}\par"
    yield r"\end{table}"


def _wrapped(table: Table) -> set[int]:
    texts = ((index, cell.text) for row in table.rows for index, cell in enumerate(row))
    return {index for index, text in texts if len(text) > _WRAP_AT and " " in text}


def _spans(table: Table) -> Iterator[str]:
    cells, rules, first = [], [], 1
    for over, own in groupby(heading.over for heading in table.header):
        width = len(list(own))
        cells.append(rf"\multicolumn{{{width}}}{{c}}{{{escape(over)}}}")
        rules += [rf"\cmidrule(lr){{{first}-{first + width - 1}}}"] if over else []
        first += width
    if rules:
        yield " & ".join(cells) + r" \\"
        yield "".join(rules)


def _cell(cell: Cell, heading: Heading, stacked: bool) -> str:
    text = escape(cell.text)
    if cell.tone in ("best", "helps", "hurts"):
        text = rf"\textbf{{{text}}}"
    parts = [text, *map(escape, cell.notes)]
    if stacked and cell.notes:
        side, lines = "r" if heading.numeric else "l", r" \\ ".join(parts)
        return rf"\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}{lines}\end{{tabular}}"
    return " ".join(parts)
