"""The answers in the terminal and on the page, another baseline, and a report without pictures."""

import base64
import html
import re
import shutil
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dbcli.reports.content import file_stem
from dbcli.reports.drawing.gains import scene_bars
from dbcli.reports.forms.bands import plain_bands
from dbcli.reports.marks import Box, Text
from dbcli.reports.questions import Answers
from dbcli.reports.sentences import findings
from dbcli.warehouse.sharing import without_paths
from tests.helpers.support import cli, query


def words(text):
    return " ".join(text.split())


def page_text(out):
    return words(html.unescape(re.sub("<[^>]*>", "", (out / "index.html").read_text("utf-8"))))


def test_the_terminal_is_short_and_has_a_line_for_each_answer_and_a_sentence(two):
    patchy, stamped = two.labels
    [row] = query(
        two.warehouse,
        "from answers where verdict = 'hurts' and question = 'pixels' and baseline = 'blur'",
    )
    change = f"{row['baseline_value']:.2f} → {row['value']:.2f} dB, worse in 6 of 6 scenes"
    median = f"median {row['effect']:+.2f} [".replace("-", "−")
    sentence = f"{stamped} hurts at pixels ({change}; {median}"
    assert f"hurts: {change}" in two.stdout
    assert sentence in words(two.stdout)
    assert sentence in page_text(two.out)
    lines = two.stdout.splitlines()
    assert [sum(line.startswith(label) for line in lines) for label in two.labels] == [3, 3]
    assert len(lines) <= 24
    assert f"against {patchy}" not in two.stdout
    assert "the data has no poses" in two.stdout


def test_the_page_has_its_sections_in_order_and_no_richardson_lucy_where_none_ran(two):
    text = (two.out / "index.html").read_text("utf-8")
    titles = [html.unescape(each) for each in re.findall("<h2>(.*)</h2>", text)]
    assert (titles[:3], titles[-1]) == (["Answers", *two.labels], "Supplement")
    assert "Richardson" not in text + two.stdout
    assert not re.search(r"Table \d|published|without data", text)
    assert list(two.out.glob("tables/table_*")) == []


def test_the_worst_frame_is_the_one_that_lost_most_and_no_other_is_called_so(two):
    text = page_text(two.out)
    assert re.search(r"Worst: gravel/1 loses \d+\.\d\d dB\. Frames that lose: 1 of 12\.", text)
    assert "None of the 6 frames loses. At worst," in text
    assert "No frame gains. At best," in text


def test_another_baseline_changes_the_answers_the_scenes_and_the_pictures(two, tmp_path):
    patchy, stamped = two.labels
    done = cli("report", "--warehouse", two.warehouse, "--out", tmp_path, "--baseline", stamped)
    sql = "from answers where baseline = $baseline and question = 'matches'"
    [row] = query(two.warehouse, sql, baseline=stamped)
    assert f"{patchy}, against {stamped}, " in done.stdout
    assert f"helps: {row['baseline_value']:.1f} → {row['value']:.1f} matches" in done.stdout
    assert "blurred input" not in done.stdout + page_text(tmp_path)
    assert f"helps {row['effect']:+.0f} " in (tmp_path / "tables/verdicts-a.md").read_text("utf-8")
    sheets = tmp_path.glob(f"figures/{file_stem('frames_matches', 'a', patchy)}*.svg")
    drawn = "".join(sheet.read_text("utf-8") for sheet in sheets)
    assert html.unescape(drawn).count(f"{stamped} (baseline)") == 2
    assert drawn.count("<image") == 2 * 4 * 2
    sql = "select method, rank, effect from ranks_against($baseline) where metric = $metric"
    assert query(two.warehouse, f"{sql} order by rank", baseline=stamped, metric=row["metric"]) == [
        {"method": patchy, "rank": 1, "effect": pytest.approx(row["mean"])},
        {"method": stamped, "rank": 2, "effect": 0},
    ]


def test_pairs_without_the_stage_rgb_have_a_pixel_leaderboard(two):
    scores = (two.out / "tables/scores.md").read_text("utf-8")
    [row] = query(two.warehouse, "from scores where metric = 'psnr_rgb' and method = 'blur'")
    assert f"| Blur input | {row['mean']:.2f} |" in scores


def holds_a_picture(path):
    content = path.read_bytes()
    inside = map(base64.b64decode, re.findall(rb"base64,([\w+/=]+)", content))
    return any(b"JFIF" in each or b"image/jpeg" in each for each in (content, *inside))


def test_without_pictures_no_file_holds_one_not_even_from_an_earlier_report(two, tmp_path):
    out = shutil.copytree(two.out, tmp_path / "out")
    command = "report", "--warehouse", two.warehouse, "--out", out, "--no-pictures"
    pictures = sorted(filter(holds_a_picture, out.rglob("*.*")))
    assert {path.suffix for path in pictures} == {".html", ".svg", ".pdf"}

    edited = pictures[0]
    edited.write_bytes(edited.read_bytes() + b"\n")
    refused = cli(*command)
    assert (refused.exit_code, edited.name in refused.stderr, edited.exists()) == (2, True, True)
    edited.unlink()
    assert cli(*command).exit_code == 0
    assert list(filter(holds_a_picture, out.rglob("*.*"))) == []
    assert "the gain in each scene" in page_text(out)


def test_no_file_and_no_download_names_a_folder(two):
    for path in two.out.rglob("*.*"):
        inside = map(base64.b64decode, re.findall(rb"base64,([\w+/=]+)", path.read_bytes()))
        for content in (path.read_bytes(), *inside):
            assert not re.search(rb"secret.name|site-packages", content), path


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("cannot open /home/ann lee/data/a.png; try again", "cannot open [path]; try again"),
        (r'IO Error: "C:\Users\o\'brien\w\x.parquet" is gone', 'IO Error: "[path]" is gone'),
        (r"at \\server\ann\runs", "at [path]"),
        ("weights=~/ck/30.pth", "weights=[path]"),
        ("GOPR0384/000001 and a/b/c, ±1/255, H / A / B, ../x/y, https://a.org/b/c",) * 2,
    ],
)
def test_paths_are_taken_out_of_free_text(text, clean):
    assert without_paths(text) == clean


def said(*places):
    """Each place is a data set, its exposure, its scope, and verdicts by question and tracker."""
    found = []
    for name, exposure_ms, scope, verdicts in places:
        common = {"scope": scope, "reason": "the data has no reference"}
        own = {
            key: common | {"question": key[0], "tracker": key[1], "verdict": verdict}
            for key, verdict in verdicts.items()
        }
        further = bool(exposure_ms and exposure_ms > 20)
        found.append(Answers(name, name, exposure_ms, further, "95%", None, {}, {"m": own}))
    source = SimpleNamespace(is_users=bool, order=str, baseline="blur", datasets={})
    return [str(each) for each in findings(source, found)]


def test_a_sentence_gathers_data_sets_exposures_and_trackers():
    pixels, matches, slam = ("pixels", None), ("matches", None), ("trajectory", "slam")
    assert said(
        ("a", None, "scenes", {pixels: "hurts", matches: "helps"}),
        ("b", None, "scenes", {pixels: "hurts", matches: "inconclusive"}),
    ) == [
        "m helps at matches on a; it hurts at pixels on both data sets; it is inconclusive at "
        "matches on b."
    ]
    sweep = {20: "inconclusive", 40: "helps", 80: "helps"}
    assert said(
        *(("tum", ms, "recordings", {pixels: None, matches: v, slam: v}) for ms, v in sweep.items())
    ) == [
        "m helps at matches and trajectory by slam on tum at 40 and 80 ms (on these recordings "
        "only); "
        "it is inconclusive at matches and trajectory by slam on tum at 20 ms "
        "(on these recordings only)."
    ]
    assert said(
        ("a", None, "scenes", {slam: "hurts"}), ("b", None, "recordings", {slam: "hurts"})
    ) == ["m hurts at trajectory by slam on a and b (on these recordings)."]
    assert said(("video", None, None, {pixels: None})) == [
        "m has no answer: the data has no reference."
    ]


@given(st.lists(st.integers(3, 40), min_size=3, max_size=30))
def test_bands_hold_every_column_once_beside_the_names_and_fit(widths):
    bands = plain_bands(widths, 2, 124)
    assert [index for band in bands for index in band[2:]] == list(range(2, len(widths)))
    assert all(band[:2] == [0, 1] and sum(widths[i] for i in band) <= 124 for band in bands)


changes = st.integers(-90_000, 90_000).map(lambda each: each / 100)


@given(st.lists(changes, min_size=1, max_size=60))
def test_bars_are_in_proportion_and_name_the_best_and_the_worst_scene(means):
    rows = [{"group_id": f"g{i}", "mean": m, "gain": m} for i, m in enumerate(sorted(means)[::-1])]
    panel = scene_bars(rows, "+.2f", "", "")
    bars = [mark for mark in panel.marks if isinstance(mark, Box)]
    scale = max(bar.width for bar in bars) / (max(map(abs, means)) or 1)
    assert [bar.width for bar in bars] == pytest.approx([abs(r["mean"]) * scale for r in rows])
    assert {"g0", rows[-1]["group_id"]} <= {m.text for m in panel.marks if isinstance(m, Text)}
    assert panel.height < 400
