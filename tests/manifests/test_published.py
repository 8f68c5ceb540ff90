"""The stored figures are the paper's, number for number."""

import re
from itertools import groupby, takewhile

import pytest

from dbcli.manifests.loading import load_study
from dbcli.manifests.paper.published import has_paper_settings, published_figures
from dbcli.warehouse.reader import Snapshot
from tests.helpers.support import write_study

NAMES = {"gopro": "GoPro", "realblur_j": "RealBlur-J", "realblur_r": "RealBlur-R"}
NUMBER = re.compile(r"[+-]?\d+(?:\.\d+)?")


@pytest.fixture(scope="module")
def paper(samples):
    if not (path := samples.parent / "paper.txt").is_file():
        pytest.skip("The paper's text does not lie beside the samples")
    text = path.read_text(encoding="utf-8").replace("−", "-")
    return re.sub(r"(?<=\d),(?=\d{3})", "", text).splitlines()


def numbers(text):
    return [float(found) for found in NUMBER.findall(text)]


def figures_of(source):
    return [figure for figure in published_figures() if figure.source == source]


@pytest.mark.parametrize("table", [1, *range(4, 17)])
def test_a_table_is_stored_whole_and_in_order(paper, table):
    caption = next(n for n, line in enumerate(paper) if line.startswith(f"Table {table}. "))
    printed = [line.split("\t") for line in takewhile(str.strip, paper[caption + 3 :])]
    stored = [list(row) for _, row in groupby(figures_of(f"Table {table}"), lambda f: f.where)]
    assert len(stored) == len(printed)
    for row, cells in zip(stored, printed, strict=True):
        labels = list(takewhile(lambda cell: cell[0].isalpha(), cells))
        assert [x for figure in row for x in figure.numbers] == numbers(
            " ".join(cells[len(labels) :])
        )
        if labels[0].startswith(tuple(NAMES.values())):
            assert labels.pop(0).split()[0] == NAMES[row[0].where["dataset"]]
        assert not labels or row[0].row_label == "; ".join(labels[:2])


def test_results_in_the_text_stand_in_their_sections(paper):
    in_text = [figure for figure in published_figures() if figure.source.startswith("Section")]
    assert in_text
    for figure in in_text:
        heading = figure.source.removeprefix("Section ") + ". "
        start = next(n for n, line in enumerate(paper) if line.startswith(heading))
        lines = takewhile(lambda line: not re.match(r"\d\.\d+\. ", line), paper[start + 1 :])
        found = numbers(" ".join(line for line in lines if "\t" not in line))
        size = len(figure.numbers)
        assert figure.numbers in {tuple(found[n : n + size]) for n in range(len(found))}, figure


def test_every_figure_names_columns_that_its_view_has(tmp_path):
    empty = Snapshot(tmp_path, {})
    columns = {
        view: set(empty.arrow(f"from {view} limit 0").column_names)
        for view in {figure.view for figure in published_figures()}
    }
    for figure in published_figures():
        assert {*figure.where, *figure.columns[: len(figure.numbers)]} <= columns[figure.view]


@pytest.mark.parametrize(
    ("change", "unchanged"),
    [
        ('stages.restoration.methods = ["blur", "fixed_l13"]', {"restoration", "features"}),
        ("features.cap = 500", {"restoration"}),
        ('stages.restoration.boundary = "reflect"', {"features"}),
        ('only_stages = ["features"]', {"features"}),
        ("deconvolution.iterations = 6", set()),
        ('extends = "screen"', set()),
    ],
)
def test_a_changed_setting_touches_only_the_stages_that_use_it(tmp_path, change, unchanged):
    study = load_study(write_study(tmp_path, change)).study
    assert {s for s in ("restoration", "features") if has_paper_settings(study, s)} == unchanged
