"""The published rows of Tables 4 and 14, and the cells and captions of the paper's study."""

import csv
import io
import re
import shutil
from contextlib import closing

import numpy as np
import pytest

import dbcli
from dbcli.reports.cells import number
from dbcli.reports.sections.paper import tables
from dbcli.reports.source import Source
from tests.helpers.support import make_pair, write_image, write_study
from tests.reports.typeset import assert_legible, needs_latex

STUDY = """
only_stages = ["restoration"]
stages.restoration = { methods = ["blur", "fixed_l13"], measures = ["psnr"], contrasts = [] }
"""


def rows_of(table):
    return [list(map(str, row)) for row in table.rows]


@pytest.mark.usefixtures("unpublished")
def test_on_a_tree_of_the_official_shape_the_published_row_is_comparable(samples, tmp_path):
    listed = (samples / "lists/GoPro_test_list.txt").read_text("utf-8").splitlines()
    blurred, sharp = make_pair(0, (300, 300))
    corners = np.random.default_rng(0).permutation(268 * 268)
    for line, corner in zip(listed, corners, strict=False):
        top, left = divmod(corner, 268)
        for path, image in zip(line.split(), (sharp, blurred), strict=True):
            write_image(tmp_path / "data" / path, image[top : top + 32, left : left + 32])
    study = write_study(tmp_path, STUDY)
    dbcli.run(warehouse=tmp_path / "w", study=study, data={"gopro": tmp_path / "data"}, workers=0)
    with closing(Source.open(tmp_path / "w", None)) as source:
        [table] = [b for b in tables.section(source).blocks if getattr(b, "name", "") == "table_04"]
    ours, published, corrected, *others = rows_of(table)
    assert ours[:4] == ["GoPro", "as printed", "measured", "n/a"]
    assert published[:5] == [
        *("GoPro", "as printed", "published (comparable)"),
        *("−7.277 [−8.883, −5.911]", "−4.069 [−5.402, −2.999]"),
    ]
    assert ours[4] == corrected[4] != published[4]
    assert [(row[0], row[2]) for row in others] == [
        ("RealBlur-J", "published (not comparable)"),
        ("RealBlur-R", "published (not comparable)"),
    ]
    assert "Table 4 of “Feature-Level Reliability" in " ".join(table.footnotes)
    assert table.data["source"].to_pylist() == [row[2] for row in rows_of(table)]


@pytest.mark.parametrize(
    ("reason", "words"),
    [
        ("the paper's sample is unknown", "which ten sequences"),
        ("not the complete official data", "not the complete official data"),
    ],
)
def test_table_14s_published_row_follows_ours_and_says_why_it_differs(made, reason, words):
    with closing(Source.open(made.warehouse, None)) as source:
        db = source._prepared("from published_comparison")
        db.execute("update published_comparison set reason = ? where dataset = 'tum'", [reason])
        result = source.query(
            "select * replace ('tum' as dataset) from paper_table_14 where method = 'fixed_l5'"
        )
        both = tables.beside.interleaved(source, "Table 14", result)
    assert len(both) == 1 + 18
    assert (both[1].row["label"], both[1].row["processed_ate_m"]) == ("Fixed RL, L = 5", 0.203)
    assert str(both[1].origin) == "published (not comparable)"
    assert words in " ".join(tables.beside.footnotes("Table 14", both))


def test_on_other_data_the_published_rows_keep_the_papers_digits(made):
    text = made.read("tables/table_14.md")
    row = "| SIFT | NAFNet | published (not comparable) | 0.152 | 0.144 | −0.008 [−0.025, +0.008] |"
    assert row in text
    latex = made.read("tables/table_14.tex")
    assert latex.count("NAFNet") == len(re.findall(r"NAFNet.*published", latex)) >= 2
    assert "(comparable)" not in text + made.read("tables/table_04.md")


def test_the_download_has_the_published_row_under_ours_whatever_the_datas_name(made):
    rows = list(csv.DictReader(io.StringIO(made.read("tables/table_14.csv"))))
    assert len(rows) == made.read("tables/table_14.md").count("\n| ") - 2
    ours, published = rows[:2]
    assert (ours["source"], ours["dataset"], ours["method"]) == ("measured", "<b>walk", "fixed_l5")
    assert [published[name] for name in ("source", "dataset", "method", "processed_ate_m")] == [
        *("published (not comparable)", "tum", "fixed_l5", "0.203")
    ]


def test_an_empty_table_names_what_it_lacks(made):
    with closing(Source.open(made.warehouse, None)) as source:
        source._prepared("from paper_table_12").execute(
            "create or replace view paper_table_12 as select '' as study, 1 as row_order"
        )
        [line] = (x for x in tables.section(source).blocks[-1].lines if x.startswith("Table 12"))
        assert "features has scored on pairs" in line
        del source.datasets["a"]
        source.stages_run = ["odometry"]
        lines = tables.section(source).blocks[-1].lines
    assert re.match(r"Not run for lack of a data set of pairs: .*features \(Tables .*12", lines[0])


def test_a_number_that_rounds_to_zero_has_no_minus(made):
    assert [number(x, "+.4f") for x in (-0.00004, -0.00006, 0.00004)] == [
        *("0.0000", "−0.0001", "+0.0000")
    ]
    assert (number(-1e-7), number(-0.0004, "+.1%")) == ("−1e−07", "0.0%")
    for path in (made.out / "tables").glob("*.md"):
        assert not re.search(r"−0\.0+(?!\d)", path.read_text("utf-8")), path.name


def test_the_as_printed_csv_holds_the_as_printed_methods(made):
    main, printed = (
        {row["method"] for row in csv.DictReader(io.StringIO(made.read(f"tables/{name}-a.csv")))}
        for name in ("verdicts", "verdicts_printed")
    )
    assert printed == {"tensor_printed_l13"}
    assert "tensor_l13" in main
    assert not main & printed


def test_a_cell_without_a_verdict_is_not_called_unmeasured_where_it_was_measured(made, db):
    sql = "select stage from scores where method = 'placebo' and metric = 'psnr'"
    assert db.sql(sql).fetchall() == [("features",)]
    header, _, *lines = (x for x in made.read("tables/verdicts-a.md").splitlines() if "|" in x[:1])
    [line] = (line for line in lines if line.startswith("| Placebo"))
    cells = dict(zip(header.split(" | "), line.split(" | "), strict=True))
    assert (cells["ΔPSNR (dB)"], cells["ΔSSIM"]) == ("no verdict scored in features", "n/a")


def test_every_table_of_psnrs_or_ssims_says_which(made):
    for path in (made.out / "tables").glob("*.md"):
        caption, grid, *_ = path.read_text("utf-8").split("\n\n")
        for kind in ("PSNR", "SSIM"):
            if kind in grid.splitlines()[0].upper():
                named = re.search(rf"(?i){kind}\S* is ", caption)
                assert named, path.name


@needs_latex
def test_every_table_of_the_report_is_legible_in_two_columns(made, tmp_path):
    folder = shutil.copytree(made.out / "tables", tmp_path / "tables")
    assert_legible(folder, [path.stem for path in folder.glob("*.tex") if path.stem != "all"])
