"""`dbcli report --table`, and the leaderboards of the same warehouse."""

import re
from contextlib import closing

import cv2
import pytest

import dbcli
from dbcli.errors import UserError
from dbcli.ingest import demo_sequences
from dbcli.reports.chosen_table import Choice, _best_stage_of_each_metric, chosen_table
from dbcli.reports.confirmed import Confirmed
from dbcli.reports.content import Cell, Heading, Table, unfolded
from dbcli.reports.forms.latex import latex_table
from dbcli.reports.score_grid import ScoreGrid
from dbcli.reports.sections import leaderboard
from dbcli.reports.source import Source
from tests.helpers.plain_conventions import conventions
from tests.helpers.support import cli, make_pair, write_image, write_pairs, write_study
from tests.reports.conftest import LONG_SET
from tests.reports.typeset import assert_legible, needs_latex

STUDY = """
extends = "screen"
only_stages = ["rgb", "pixels", "two_view", "odometry"]
seeds.placebo = [1]
features.detectors = ["orb"]
two_view.matchers = ["orb"]
[stages]
rgb.methods = ["blur"]
pixels = { methods = ["blur"], repeat = false }
two_view = { methods = ["blur", "sharp"], repeat = false }
odometry = { methods = ["blur", "sharp"], repeat = false }
"""
SIZE, OURS = (128, 160), "o_u%r,s"
PAIRS = [make_pair([0, group, 0], SIZE) for group in range(2)]
OUTPUTS = [cv2.addWeighted(sharp, 0.7, blurred, 0.3, 0) for blurred, sharp in PAIRS]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    root = tmp_path_factory.mktemp("table")
    for group, output in enumerate(OUTPUTS):
        write_image(root / "outputs" / f"g{group}-0.png", output)
    demo_sequences.write_sequences(root / "walk", ("slide",), 4, 160)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dbcli.compute.pipeline.publish", lambda root: None)
        summary = dbcli.run(
            warehouse=root / "w",
            study=write_study(root, STUDY),
            data={
                "gopro": write_pairs(root / "a", 2, 1, SIZE),
                "lab": write_pairs(root / "b", 3, 1, SIZE, seed=1),
                "walk": root / "walk",
            },
            data_options={"walk": demo_sequences.options(160)},
            methods={f"{OURS}@gopro": root / "outputs", "dim": lambda image: image * 0.8},
            workers=0,
        )
    assert not summary.failures
    with closing(Source.open(root / "w", None)) as opened:
        yield opened


def cells(table):
    return {
        (row[0].text, str(heading)): cell
        for row in table.rows
        for heading, cell in zip(table.header, row, strict=True)
    }


def test_by_default_it_has_each_sets_convention_beside_the_geometry(source):
    table = chosen_table(source, Choice(), "t")
    found, headings = cells(table), list(map(str, table.header))
    assert [row[0].text for row in table.rows] == ["Blur input", "dim", OURS]
    assert headings[1:3] == ["GoPro: 8-bit PSNR ↑ (dB)", "GoPro: MATLAB SSIM ↑"]
    assert headings[3].startswith("GoPro: ORB net")
    assert {"lab: Gaussian SSIM ↑", "walk: Gaussian SSIM ↑", "walk: ORB ATE ↓ (m)"} < {*headings}
    each = [conventions(own, sharp) for own, (_, sharp) in zip(OUTPUTS, PAIRS, strict=True)]
    mean = (each[0]["ssim_matlab"] + each[1]["ssim_matlab"]) / 2
    assert found[OURS, headings[2]] == Cell(f"{mean:.3f}", tone="best")
    assert found[OURS, "lab: Gaussian SSIM ↑"].text == "absent"
    assert "as papers on GoPro have them, but of a partial set" in table.caption
    assert "MATLAB SSIM is MATLAB's" in " ".join(table.footnotes)
    assert "Richardson" not in " ".join(table.footnotes)


def test_by_default_no_column_holds_only_the_input(source, monkeypatch):
    def without_ate(rows):
        return _best_stage_of_each_metric(
            [r for r in rows if r["method"] == "blur" or "ate_" not in r["metric"]]
        )

    monkeypatch.setattr("dbcli.reports.chosen_table._best_stage_of_each_metric", without_ate)
    for metrics, n_columns in (([], 0), (["orb_ate_rmse_m"], 1)):
        table = chosen_table(source, Choice(datasets=["walk"], metrics=metrics), "t")
        assert sum("ATE" in heading.text for heading in table.header) == n_columns


def test_the_choice_gives_the_rows_and_columns_in_its_order(source):
    choice = Choice([OURS, "sharp, blur"], ["walk,gopro"], ["ssim_y", "orb_ate_rmse_m,psnr_y"])
    table = chosen_table(source, choice, "t")
    assert [row[0].text for row in table.rows] == [OURS, source.label("sharp"), "Blur input"]
    assert [(h.over, h.text.split()[1]) for h in table.header[1:]] == [
        *(("walk", "SSIM"), ("walk", "ATE"), ("walk", "PSNR")),
        *(("GoPro", "SSIM"), ("GoPro", "PSNR")),
    ]
    assert [cell.text for cell in table.rows[1]].count("n/a") == 4
    assert "best" not in {cell.tone for cell in table.rows[1]}


def test_ties_as_printed_share_the_bold_and_only_rivals_get_it(source):
    means = {"blur": 0.01234, "dim": 0.01226, OURS: 0.001, "sharp": 0.002}
    rows = [
        {"method": method, "mean": mean, "n_frames": 1 if method == OURS else 2}
        | {"all_items": method != OURS, "competes": method not in (OURS, "sharp")}
        for method, mean in means.items()
    ]
    grid = ScoreGrid(source, list(means), {("walk", "orb_ate_rmse_m"): rows})
    assert [(str(cell), cell.tone) for _, cell in grid.rows()] == [
        ("0.0123", "best"),
        ("0.0123", "best"),
        ("0.0010 (n = 1)", ""),
        ("0.0020", ""),
    ]
    assert "from other items" in " ".join(grid.footnotes(grid.rows()))


def test_a_column_that_rests_on_one_pair_has_no_best(source):
    common = {"n_frames": 1, "all_items": True, "competes": True}
    rows = [common | {"method": "blur", "mean": 1.0}, common | {"method": "dim", "mean": 2.0}]
    grid = ScoreGrid(source, ["blur", "dim"], {("lab", "orb_net_matches"): rows})
    assert [cell for _, cell in grid.rows()] == [Cell("1.0"), Cell("2.0")]
    assert "rests on one pair" in " ".join(grid.footnotes(grid.rows()))


def test_it_marks_what_the_rule_confirms_against_the_baseline(crowded, tmp_path):
    options = "--baseline", "e5", "--method", "blur,e1,e20", "--data", LONG_SET
    cli("report", "--warehouse", crowded.warehouse, "--table", tmp_path / "t.md", *options)
    text = (tmp_path / "t.md").read_text("utf-8")
    rows = [line.split(" | ") for line in text.splitlines() if line.startswith("| ")][2:]
    # Each is a mix of input and reference, so more of the reference wins in every scene.
    marks = {row[0][2:]: re.sub("[^†‡]", "", row[1]) for row in rows}
    assert marks == {"e5": "", "Blur input": "", "e1": "‡", "e20": "†"}
    assert "‡ worse than e5" in text


def test_a_mark_needs_the_printed_means_to_agree_with_it(crowded):
    with closing(Source.open(crowded.warehouse, None)) as opened:
        for mean, marks in ((31, ["†"]), (29, [])):
            means = {"blur": 30, "e20": mean}
            rows = [{"stage": "pixels", "method": m, "mean": v} for m, v in means.items()]
            confirmed = Confirmed(opened, {(LONG_SET, "psnr_8bit"): rows})
            assert list(confirmed.marks().values()) == marks
        assert "8-bit PSNR is tested as RGB PSNR." in confirmed.footnotes("the input")


def test_the_file_about_the_methods_gives_their_order_names_and_columns(source, tmp_path, capsys):
    about = tmp_path / "about.csv"
    lines = ["Method;Name;LaTeX;Params (M)", f"{OURS};A&B;;26,1", r"dim;;Dim$_2$;", "dimm;;;1"]
    about.write_text("\n".join(lines), "utf-8-sig")
    table = chosen_table(source, Choice(datasets=["gopro"], about=about), "t")
    assert table.header[1] == Heading("Params (M)", numeric=True)
    assert [[cell.text for cell in row[:2]] for row in table.rows] == [
        *(["Blur input", "–"], ["A&B", "26,1"], ["dim", "–"])
    ]
    assert re.search(r"(?s)A\\&B & 26,1 .*\n{Dim\$_2\$} & ", latex_table(table, ""))
    assert "did you mean 'dim'?" in capsys.readouterr().err
    about.write_text("method,name\ndim,A\ndim,B", "utf-8")
    with pytest.raises(UserError, match="two rows for dim"):
        chosen_table(source, Choice(about=about), "t")


def test_a_caption_counts_the_items_scored_and_names_a_metric_that_has_fewer(source):
    sizes = {"psnr_rgb": 14, "ssim_rgb": 14, "psnr_aligned": 9}
    grid = ScoreGrid(source, [], {("lab", m): [{"n_items": n}] for m, n in sizes.items()})
    assert grid.sizes() == "Scored: 14 pairs of lab (9 for Aligned PSNR)."


def test_the_leaderboard_names_its_conventions_and_folds_the_others_away(source):
    tables = {table.name: table for table in unfolded(leaderboard.section(source).blocks)}
    assert [str(heading) for heading in tables["scores"].header[1:]] == [
        *("GoPro: 8-bit PSNR ↑ (dB)", "GoPro: MATLAB SSIM ↑"),
        *("lab: 8-bit PSNR ↑ (dB)", "lab: Gaussian SSIM ↑"),
    ]
    assert len(tables["scores_conventions"].header) == 1 + 2 * 7
    assert {heading.over for heading in tables["scores_pixels"].header[1:]} == {
        "GoPro",
        "lab",
        "walk",
    }
    for table in tables.values():
        for heading in table.header:
            if label := re.match(r".*(PSNR|SSIM)", heading.text):
                assert f"{label[0]} is " in table.caption


@needs_latex
def test_the_command_writes_a_legible_table_and_replaces_only_its_own(source, tmp_path):
    file = tmp_path / "results.tex"
    line = ("report", "--warehouse", source.root, "--table", file)
    assert cli(*line, "--metric", "customary").exit_code == 0
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert cli(*line).exit_code == 0
    assert list(tmp_path.iterdir()) == [file]
    text = file.read_text("utf-8")
    assert "ATE" in text
    assert "not the official test set" in text
    assert r"\label{tab:results}" in text
    assert_legible(tmp_path, ["results"])
    assert_legible(tmp_path, ["results"], "onecolumn")
    file.write_text(edited := text.replace("Mean scores", "Ours wins"), "utf-8")
    refused = cli(*line)
    assert (refused.exit_code, file.read_text("utf-8")) == (2, edited)
    assert "was edited since" in refused.stderr


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--table t.tex --method dimm", "did you mean 'dim'?"),
        ("--table t.tex --data tum", "has no data set 'tum'"),
        ("--table t.tex --metric ssim_mat", "did you mean 'ssim_matlab'?"),
        ("--table t.tex --metric lpips_rgb", "have no lpips_rgb"),
        ("--table t.tex --data lab,walk --metric orb_ate_rmse_m", "no such score on lab"),
        ("--table t.csv", "name a file in .tex or .md"),
        ("--table t.tex --out here", "--out does not apply"),
        ("--data lab", "only to --table or --figure"),
        ("--table t.tex --figure f.pdf", "run them in turn"),
        ("--table t.tex --baseline dimm", "choose --baseline from"),
        ("--table t.tex --about none.csv", "Cannot read"),
    ],
)
def test_a_mistake_gets_one_sentence(source, tmp_path, monkeypatch, options, words):
    monkeypatch.chdir(tmp_path)
    result = cli("report", "--warehouse", source.root, *options.split())
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert words in result.stderr
    assert list(tmp_path.iterdir()) == []


@needs_latex
def test_a_table_of_any_size_is_split_and_loses_no_cell(tmp_path):
    shapes = {"narrow": (2, 3), "wide": (40, 4), "long": (3, 150), "both": (24, 60)}
    for name, (columns, rows) in shapes.items():
        header = [Heading(f"WWW MMM {c} ↑ (dB)", True, f"SET_{c // 4}" * 3) for c in range(columns)]
        body = [
            [
                Cell(f"{'Wm' * (r % 30)}#{r}"),
                *(Cell(f"7{r:03}.{c:02}", tone="best") for c in range(columns)),
            ]
            for r in range(rows)
        ]
        text = latex_table(Table(name, "T", "C.", "", None, [Heading("M"), *header], body), "")
        assert len(set(re.findall(r"7\d{3}\.\d\d", text))) == columns * rows
        assert ("table*" in text) == (name != "narrow")
        (tmp_path / f"{name}.tex").write_text(text, "utf-8")
    assert assert_legible(tmp_path, shapes) == {8, 9, 10}


@pytest.mark.usefixtures("unanalysed")
def test_rsblur_gets_the_aligned_scores_of_its_papers_and_a_crop_is_owned_up_to(tmp_path):
    text = 'extends = "screen"\nonly_stages = ["rgb"]\npixels.crop_border_px = 4'
    data = {name: write_pairs(tmp_path / name, 1, 1) for name in ("rsblur", "hide")}
    dbcli.run(warehouse=tmp_path / "w", study=write_study(tmp_path, text), data=data, workers=0)
    with closing(Source.open(tmp_path / "w", None)) as opened:
        table = leaderboard.section(opened).blocks[0]
    assert [str(h) for h in table.header[2::2]] == ["hide: MATLAB SSIM ↑", "rsblur: Aligned SSIM ↑"]
    for words in ("HIDE crop no border", "less a border of 4 px", "as papers on RSBlur have them"):
        assert words in table.caption
