"""Text stays text in Markdown, LaTeX, figures and file names."""

import html
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pyarrow as pa
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from dbcli.reports.cells import Column, decimals, number
from dbcli.reports.content import Cell, Heading, Table, file_stem
from dbcli.reports.drawing.plates import plate
from dbcli.reports.drawing.plots import Axis, Plot, Style, chart
from dbcli.reports.forms.latex import latex_document, latex_table
from dbcli.reports.forms.markdown import markdown_table
from dbcli.reports.marks import Strip
from tests.reports.typeset import compiled, needs_latex

AWKWARD = [
    *("<i>o'b_%$", "=1+1", "../x", "a|b", "_x_", "去模糊", r"\input{x}", "[a](b)", "*a*", "`a`"),
    *("a&amp;b", "~^#{}", "a--b", '"q"', "Zoë Ørsted", r"a\|b", "🙂", "!`", "<http://a.b>"),
]


def table_of(labels):
    rows = [[Cell(label), Cell("−1.0", ("[−2.0, +0.5]",))] for label in labels]
    header = [Heading(labels[0]), Heading("x", True, over=labels[0])]
    return Table("t", labels[0], " ".join(labels), "", pa.table({}), header, rows, labels[:1])


@given(st.lists(st.text("ab1_*`[]()<>|\\&;#~!$:", min_size=1), min_size=1, max_size=3))
@example(AWKWARD)
def test_a_markdown_reader_gives_every_label_back(labels):
    reader = MarkdownIt().enable(["table", "strikethrough"])
    page = reader.render(markdown_table(table_of(labels), ""))
    cells = re.findall(r'<td style="text-align:left">([^<]*)</td>', page)
    assert list(map(html.unescape, cells)) == labels


@needs_latex
def test_the_reports_latex_tables_compile_and_fit_the_page(made, tmp_path):
    folder = shutil.copytree(made.out / "tables", tmp_path / "tables")
    log = compiled(folder, "all")
    assert "Float too large" not in log
    spelt = {
        chr(int(code, 16))
        for path in folder.glob("*.tex")
        for code in re.findall(r"U\+(\w+)", path.read_text("utf-8"))
    }
    assert spelt == set(made.labels[-1]), "our own words need no code points"


@needs_latex
def test_latex_prints_every_label(tmp_path):
    table = table_of([*AWKWARD, *map(chr, range(33, 400))])
    (tmp_path / "t.tex").write_text(latex_table(table, "Mind this."), encoding="utf-8")
    (tmp_path / "all.tex").write_text(latex_document([table]), encoding="utf-8")
    compiled(tmp_path, "all")
    if not shutil.which("pdftotext"):
        pytest.skip("it compiles, but there is no pdftotext to read it")
    text = subprocess.check_output(["pdftotext", "all.pdf", "-"], cwd=tmp_path).decode()
    for printed in ("<i>o’b", "%$", "=1+1", "a|b", r"\input{x}", "[U+53BB]", "a--b", "continued"):
        assert printed in text.replace(" ", "")


def test_a_chart_keeps_underscores_and_dollars():
    key = [("_x", Style()), ("$a$", Style())]
    panel = chart([Plot(Axis(), 100)], Axis(), key, r"$\nonsense$")
    figure = plate("f", "", "", "", "", [Strip([panel])])
    texts = set(ElementTree.fromstring(figure.svgs[0]).itertext())
    assert texts >= {"_x", "$a$", r"$\nonsense$"}
    assert b"/FontFile2" in figure.pdf, "publishers refuse Type 3 fonts"


@given(st.lists(st.tuples(*[st.text("aA_-./图", max_size=3)] * 2), unique=True))
def test_file_names_are_plain_and_distinct_on_any_system(names):
    stems = {file_stem("f", *pair) for pair in names}
    assert len(stems) == len(names)
    assert all(re.fullmatch(r"[a-z0-9_-]+", stem) for stem in stems)


def test_a_missing_number_is_never_zero_and_a_small_one_keeps_its_sign():
    column = Column("x", ["{x:+.1f}"])
    assert str(column.cell({"x": None})) == number(float("nan")) == "n/a"
    assert str(column.cell({"x": -0.0, "x_low": None, "x_high": None})) == "+0.0"
    assert str(column.cell({"x": -1.26, "x_low": -2, "x_high": 0.5})) == "−1.3 [−2.0, +0.5]"
    assert [decimals(2, value) for value in (0, 1.5, 0.004, 1e-9)] == [2, 2, 3, 4]
