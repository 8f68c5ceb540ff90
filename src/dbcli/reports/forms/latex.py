"""Tables for pdflatex, XeLaTeX and LuaLaTeX. They need only `booktabs`."""

import re
from collections.abc import Iterable, Iterator, Sequence

from dbcli.reports.content import Table
from dbcli.reports.forms.latex_layout import (
    DAGGERS,
    GAP_PT,
    LINE_PT,
    PAGE_PT,
    Line,
    Piece,
    TableLayout,
    TableStyle,
    lay_out,
    spans,
)
from dbcli.reports.forms.latex_text import escape


def latex_table(table: Table, caveat: str) -> str:
    layout = lay_out(table, caveat)
    floats = ("\n".join(_float(table, caveat, layout, n)) for n in range(len(layout.floats)))
    return "% Needs \\usepackage{booktabs}.\n" + "\n\n".join(floats) + "\n"


def latex_document(tables: Sequence[Table]) -> str:
    """Compiles in the folder of the tables' files, and shows them all."""
    lines = [
        r"\documentclass[twocolumn]{article}",
        r"\usepackage{booktabs}",
        r"\begin{document}",
        *(rf"\input{{{table.name}}}\clearpage" for table in tables),
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"


def _float(table: Table, caveat: str, layout: TableLayout, number: int) -> Iterator[str]:
    title = re.sub(r"^Table \d+\. ", "", table.title)  # The user's paper has its own numbers.
    kind, style = "table*" if layout.wide else "table", layout.style
    yield rf"\begin{{{kind}}}[tp]"
    yield r"\centering"
    if number:
        yield rf"{escape(f'{title}, continued. {caveat}')}\par\smallskip"
    else:
        caption = f"{title}. {table.caption} {caveat}".strip()
        yield rf"\caption{{{escape(caption)}}}\label{{tab:{table.name}}}\smallskip"
    # \small and \footnotesize are under 8 pt in some journals' classes.
    yield rf"\fontsize{{{style.size_pt}}}{{{style.line_pt}}}\selectfont"
    yield rf"\setlength{{\tabcolsep}}{{{GAP_PT // 2}pt}}"
    if layout.wide:
        # In a one-column class, it may stand out into both margins alike.
        skip = f"0pt plus 1fil minus {(PAGE_PT - LINE_PT + 1) // 2}pt"
        yield rf"\ifdim\linewidth<{PAGE_PT}pt \leftskip={skip} \rightskip=\leftskip \fi"
    for index, piece in enumerate(layout.floats[number]):
        if index:
            yield r"\par\medskip"
        yield from _tabular(piece, style)
    if table.footnotes and number == len(layout.floats) - 1:
        yield rf"\par\smallskip\raggedright {escape(' '.join(table.footnotes))}\par"
    yield rf"\end{{{kind}}}"


def _tabular(piece: Piece, style: TableStyle) -> Iterator[str]:
    sides = ["r" if column.numeric else "l" for column in piece.columns]
    placed = list(zip(piece.columns, sides, strict=True))
    yield rf"\begin{{tabular}}{{@{{}}{''.join(sides)}@{{}}}}"
    yield r"\toprule"
    yield from _spans(piece, style)
    yield " & ".join(_stack(map(escape, c.heading), side, "b") for c, side in placed) + r" \\"
    yield r"\midrule"
    for row in piece.rows:
        cells = (_stack(map(_line, c.cells[row]), side, "t") for c, side in placed)
        yield " & ".join(cells) + (r" \\ \addlinespace" if piece.spaced else r" \\")
    yield r"\bottomrule"
    yield r"\end{tabular}"


def _spans(piece: Piece, style: TableStyle) -> Iterator[str]:
    cells, rules, first = [], [], 1
    for lines, width, _ in spans(piece.columns, style):
        last = first + width - 1
        side = ("@{}c" if first == 1 else "c") + ("@{}" if last == len(piece.columns) else "")
        cells.append(
            rf"\multicolumn{{{width}}}{{{side}}}{{{_stack(map(escape, lines), 'c', 'b')}}}"
        )
        trim = "l" if last == len(piece.columns) else "lr"
        if any(lines):
            rules.append(rf"\cmidrule({trim}){{{first}-{last}}}")
        first += width
    if rules:
        yield " & ".join(cells) + r" \\"
        yield "".join(rules)


def _line(line: Line) -> str:
    text = f"{{{line.latex}}}" if line.latex else escape(line.text)
    dagger = DAGGERS.get(line.notes.strip())
    notes = rf"\rlap{{$^{dagger}$}}" if dagger else escape(line.notes)
    return (rf"\textbf{{{text}}}" if line.bold else text) + notes


def _stack(lines: Iterable[str], side: str, anchor: str) -> str:
    first, *others = lines
    if not others:
        return first
    joined = r" \\ ".join([first, *others])
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{joined}\end{{tabular}}"
