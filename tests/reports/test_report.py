"""`dbcli report` as a user runs it."""

import csv
import html
import io
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pyarrow as pa
import pytest

import dbcli
from dbcli.ingest import demo_sequences
from dbcli.reports.sections import checks
from dbcli.reports.sections.paper import published
from dbcli.reports.source import Source
from dbcli.warehouse.relations import relations
from dbcli.warehouse.store import open_store
from tests.helpers.support import cli, compute, query, write_pairs, write_study


def csv_rows(made, name):
    return list(csv.DictReader(io.StringIO(made.read(f"tables/{name}.csv"))))


def line_of(text, start):
    return next(line for line in text.splitlines() if line.startswith(start))


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_the_terminal_gives_the_answers_the_headline_table_and_the_page(made):
    answers = made.stdout.split("Table 4. Restoration over all pairs")[1].split("Question")[1]
    better, worse, same = (line_of(answers, label).split() for label in made.labels[:3])
    assert (better[2], worse[2], same[2]) == ("helps:", "hurts:", "inconclusive")
    assert same[4] == same[6]
    assert "=1+1 hurts at pixels on a." in answers
    assert "the study has no stage tracking" in " ".join(answers.split())
    assert line_of(made.stdout.split("Verdicts on <b>walk")[1], "=1+1").split()[1] == "absent"
    assert "Every check passed" in made.stdout
    *lines, last = made.stdout.splitlines()
    assert last == f"Wrote {made.out / 'index.html'}"
    assert max(map(len, lines)) <= 120


def test_every_table_of_the_paper_holds_its_views_rows(made, db):
    for number in (1, 4, 14):
        rows = [
            r
            for r in csv_rows(made, f"table_{number:02}")
            if r.pop("source", "measured") == "measured"
        ]
        view = db.sql(f"from paper_table_{number:02} order by row_order")
        printed = [["" if v is None else str(v) for v in row] for row in view.fetchall()]
        assert [list(r.values()) for r in rows] == printed
    assert all(csv_rows(made, f"table_{number:02}") for number in range(1, 17))


def test_a_printed_cell_is_the_effect_with_its_interval(made):
    sql = "from effects where method = 'tensor_l13' and metric = 'psnr' and baseline = 'blur'"
    [row] = query(made.warehouse, sql)
    cell = "{mean:+.3f} [{ci_low:+.3f}, {ci_high:+.3f}]".format(**row).replace("-", "−")
    assert cell in line_of(made.read("tables/table_04.md"), "| a | corrected")


def test_captions_come_from_the_settings_that_ran(made):
    assert "128 × 128 px" in made.read("tables/table_04.md")
    assert "means of 2 seeds" in made.read("tables/table_05.md")
    assert "LPIPS was not computed" in made.read("tables/table_05.md")
    assert "stand in for" in made.read("tables/table_01.md")
    assert "not expected to reproduce" in made.read("tables/table_11.md")
    assert "zero boundary" in line_of(made.read("tables/scores.tex"), r"\caption")


def test_an_inconclusive_cell_gives_its_reason_and_its_limits(made):
    grid = made.read("tables/verdicts-a.md")
    row = next(
        row
        for row in csv_rows(made, "verdicts-a")
        if row["metric"] == "orb_inliers" and row["mde"] and row["groups_needed"]
    )
    [letter] = re.findall(rf"\((\w)\) {row['reason']}", grid)
    [cell] = {cell for cell in grid.split(" | ") if f"MDE {float(row['mde']):.1f}," in cell}
    assert cell.startswith(
        f"○ inconclusive {float(row['effect']):+.1f} ({letter})".replace("-", "−")
    )
    assert cell.endswith(f"n ≈ {int(row['groups_needed']):,}")
    assert re.search(r"\| [\d.,]+ ms cpu \|", line_of(grid, "| Adaptive"))


def test_the_figures_are_drawn_without_the_images(made):
    names = {re.sub(r"-.*", "", path.stem) for path in (made.out / "figures").glob("*.svg")}
    numbered = {f"figure_0{number}" for number in range(2, 9)}
    others = {"ranks", "trajectories", "parameter_grid", "scenes", "frames_pixels", "blur"}
    assert names == numbered | others
    for path in (made.out / "figures").glob("*.pdf"):
        sheets = list(path.parent.glob(f"{path.stem}-[0-9].svg"))
        assert len(re.findall(rb"/Type /Page\b", path.read_bytes())) == 1 + len(sheets)


def test_what_did_not_run_takes_a_line(made):
    page = made.read("index.html")
    assert page.count("Stages not run: wiener.") == 1
    assert "not comparable with the published ones" in page
    supplement = [name for name, view in relations().items() if view.folder == "supplement"]
    shown = {name for name in supplement if name in page}
    assert all(csv_rows(made, name) for name in shown)
    assert {"odometry_frames", "grid_cells", "wiener_sensitivity"} - shown == {"wiener_sensitivity"}


def test_the_sql_that_a_table_shows_gives_its_rows(made, db):
    shown = re.findall(r'<article id="([^"]+)">.*?<pre>(.*?)</pre>', made.read("index.html"), re.S)
    sql = {name: html.unescape(text) for name, text in shown}
    for name in ("scores", "table_07", next(n for n in sql if n.startswith("verdicts-b_walk"))):
        assert len(db.sql(sql[name]).fetchall()) == len(csv_rows(made, name)) > 0


def test_labels_stay_text_in_spreadsheets_figures_and_file_names(made):
    assert "'=1+1" in {row["method"] for row in csv_rows(made, "scores")}
    for name in ("ranks-a", "figure_02", "figure_07"):
        texts = set(ElementTree.fromstring(made.read(f"figures/{name}.svg")).itertext())
        assert texts >= set(made.labels[:4])
        assert set(made.labels[4]) <= set("".join(texts))
        if shutil.which("pdftotext"):  # No font of ours has CJK, and a PDF would show boxes.
            text = subprocess.check_output(["pdftotext", made.out / f"figures/{name}.pdf", "-"])
            assert set(made.labels[:4]) <= set(text.decode().split())
            assert all(code in text for code in (b"[U+53BB]", b"[U+6A21]", b"[U+7CCA]"))
    assert all(re.fullmatch(r"[a-z0-9_.-]+", path.name) for path in made.out.rglob("*"))
    assert {path.name for path in made.out.parent.iterdir()} == {made.out.name, "w", "small.toml"}


def test_the_report_gives_away_no_path(made):
    folder = made.out.parent.name.encode()
    assert [name for name, content in contents(made.out).items() if folder in content] == []


def test_two_reports_are_identical(made, tmp_path):
    assert cli("report", "--warehouse", made.warehouse, "--out", tmp_path).exit_code == 0
    assert contents(tmp_path) == contents(made.out)


def test_an_incomplete_study_says_so_wherever_it_is_shown(made, tmp_path):
    warehouse = shutil.copytree(made.warehouse, tmp_path / "w")
    with open_store(warehouse) as store:
        for table in ("results", "facts", "match_facts", "pictures", "trajectory_facts"):
            store.delete_where(table, "key::varchar < '4'")
        store.commit()
    result = cli("report", "--warehouse", warehouse, "--out", tmp_path / "out")
    warning = "These results are incomplete."
    assert result.stdout.splitlines()[1].startswith(warning)
    assert "Every check passed" not in result.stdout
    assert "helps" not in line_of(result.stdout, made.labels[0])
    for path in (tmp_path / "out").rglob("*"):
        if path.suffix in (".html", ".md", ".tex", ".svg") and path.name != "all.tex":
            assert warning in path.read_text(encoding="utf-8"), path


@pytest.mark.parametrize("status", ["failed", "error"])
def test_a_check_that_does_not_pass_makes_the_results_unsound(made, status):
    source = Source.open(made.warehouse, None)
    standing = checks.standing(source, [checks.CheckResult("check_x", status, "Why.")])
    assert not standing.sound
    assert "check_x" in standing.details[0]
    assert "did not pass the checks" in standing.caveat(pa.table({"dataset": ["a"]}))


def test_the_demo_says_that_its_blur_is_simulated(made):
    source = Source.open(made.warehouse, None)
    source.datasets["a"]["simulated"] = True
    standing = checks.standing(source, [])
    assert standing.sound
    assert standing.details == ["Demo data: the blur is simulated."]
    for shown, caveat in ((["a", "<b>walk"], standing.details[0]), (["<b>walk"], "")):
        assert standing.caveat(pa.table({"dataset": shown})) == caveat


def test_a_part_of_an_official_set_is_named_as_such_on_every_table(tmp_path):
    data = f"gopro={write_pairs(tmp_path / 'a', groups=2, frames=1)}"
    compute(tmp_path / "w", "--study", write_study(tmp_path), "--data", data)
    result = cli("report", "--warehouse", tmp_path / "w", "--out", tmp_path / "out")
    label = "GoPro is not the official test set: it has 2 pairs in 2 scenes, not 1,111 in 11."
    assert label in result.stdout
    for name in ("index.html", "tables/scores.tex", "tables/scores.md"):
        assert label in (tmp_path / "out" / name).read_text(encoding="utf-8")


def test_a_column_has_one_protocol_and_times_on_crops_are_marked(made):
    # The placebo has a PSNR of whole frames only, and the other methods one of crops too.
    psnr = [row for row in csv_rows(made, "verdicts-a") if row["metric"] == "psnr"]
    assert {row["stage"] for row in psnr} == {"restoration"}
    assert "tensor_l13" in (methods := {row["method"] for row in psnr})
    assert "placebo" not in methods
    assert "on a crop" in line_of(made.stdout, "tensor_l13")
    assert "on a crop" not in line_of(made.stdout, "placebo")


def test_published_figures_stand_beside_ours_only_where_they_can_be_compared(made):
    source = Source.open(made.warehouse, None)
    source._prepared("from published_comparison").execute("""
        insert into published_comparison by name
        select 'small' as study, 'gopro' as dataset, -4.069 as published, -4.5 as measured,
            -5.25 as measured_low, -3 as measured_high, true as within_interval,
            unnest(['comparable', 'different sample', 'not comparable']) as comparability
    """)
    comparable, different, others = published.section(source).blocks
    [row], [sampled] = comparable.rows, different.blocks[0].rows
    assert [str(cell) for cell in row[-3:]] == ["−4.069", "−4.5 [−5.25, −3]", "yes"]
    assert sampled[-1].text == "different sample"
    assert "The other results are not comparable" in others.lines[0]


def test_the_study_is_the_last_computed_unless_it_is_named(tmp_path):
    warehouse, data = tmp_path / "w", f"a={write_pairs(tmp_path / 'a', groups=1, frames=1)}"
    for name in ("two", "one"):
        compute(warehouse, "--study", write_study(tmp_path, name=name), "--data", data)
    assert Source.open(warehouse, None).study == "one"
    options = "--out", tmp_path / "out", "--study", "two", "--full"
    result = cli("report", "--warehouse", warehouse, *options)
    assert result.stdout.startswith("Study two: a, 1 pair in 1 scene.")
    assert "Leaderboard: pixel scores" in result.stdout
    assert "needs six stretches" in result.stdout
    page = (tmp_path / "out" / "index.html").read_text(encoding="utf-8")
    assert "Table 4, Restoration over all pairs: it needs" in page
    assert "Table 14" not in page.split("Tables without data")[1].split("</div>")[0]


@pytest.mark.parametrize(
    ("option", "value", "words"),
    [
        ("--study", "smal", "did you mean 'small'?"),
        ("--baseline", "theirs", "from ../x, <i>o'b_%$, =1+1, _a|b$x^2$, blur, 去模糊."),
        ("--out", "file", "is a file"),
        ("--warehouse", "nothing", "There is no warehouse"),
    ],
)
def test_a_mistake_gets_one_sentence(made, tmp_path, monkeypatch, option, value, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").write_text("mine")
    given = {"--warehouse": made.warehouse, option: value}
    result = cli("report", *(word for pair in given.items() for word in pair))
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert words in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_failed_frames_and_sequences_give_away_no_path(tmp_path):
    write_pairs(tmp_path / "a", groups=2, frames=1)
    next((tmp_path / "a").rglob("*.png")).write_bytes(b"no image")
    demo_sequences.write_sequences(tmp_path / "walk", ("slide", "pan"), 4, 160)
    (tmp_path / "walk/pan/groundtruth.txt").write_text("1 2 3")

    calls = []

    def failing(image):
        calls.append(1)  # A method that fails on all of its probe frames is refused.
        if image.shape[1] == 160 and len(calls) > 5:
            raise OSError(f"Cannot open {tmp_path}")
        return image

    stages = 'only_stages = ["pixels", "odometry"]\nstages.odometry.methods = ["blur"]\n'
    summary = dbcli.run(
        warehouse=tmp_path / "w",
        study=write_study(tmp_path, f"seeds.placebo = [1]\n{stages}"),
        data={"a": tmp_path / "a", "walk": tmp_path / "walk"},
        data_options={"walk": demo_sequences.options(160)},
        methods={"ours": failing},
        workers=0,
    )
    assert any(str(tmp_path) in row["message"] for row in summary.failures)
    done = cli("report", "--warehouse", tmp_path / "w", "--out", tmp_path / "out")
    assert "are incomplete" in done.stdout
    folder = tmp_path.name.encode()
    assert [name for name, text in contents(tmp_path / "out").items() if folder in text] == []
