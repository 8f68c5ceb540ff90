"""Natural order, a series of labels, the gain by blur, and measures beside the answers'."""

import re
from contextlib import closing

import numpy as np
import pytest
from skimage.metrics import peak_signal_noise_ratio

from dbcli.reports.chosen_table import Choice, chosen_table
from dbcli.reports.questions import all_answers
from dbcli.reports.source import Source
from dbcli.reports.summary import summary
from tests.helpers.small import read
from tests.helpers.support import query, view_rows
from tests.reports.conftest import EPOCHS, LONG, LONG_SET


def test_labels_sort_as_people_count(crowded):
    rows = query(crowded.warehouse, "from report_methods where own order by method_order")
    assert [row["method"] for row in rows] == [*(f"e{epoch}" for epoch in EPOCHS), LONG]


def test_a_series_is_five_labels_that_differ_in_their_last_number():
    labels = [
        *(f"w64_e{n}_ema" for n in (1, 2, 3, 4, 10)),
        *("w32_e1_ema", "v1", "v2", "v3", "v4", "ours"),
        *(f"lr0.{n}" for n in (1, 2, 3, 4, 5)),
        *("s1", "s01", "s2", "s3", "s4"),
    ]
    rows = view_rows("method_series", study_methods=[{"study": "s", "method": m} for m in labels])
    assert sorted((row["series"], row["step"], row["is_last"]) for row in rows) == [
        ("w64_e#_ema", n, n == 10) for n in (1, 2, 3, 4, 10)
    ]


def test_a_series_is_one_curve_and_one_row_unless_a_member_is_named(crowded):
    page = (crowded.out / "index.html").read_text("utf-8")
    assert set(re.findall(r"<h2>(e\d+)</h2>", page)) == {"e20"}
    assert "e1 to e20 are a series of 5" in crowded.stdout
    assert "e10" not in crowded.stdout
    assert len(list(crowded.out.glob("figures/series-*.pdf"))) == 1
    with closing(Source.open(crowded.warehouse, None)) as source:
        source.singled_out = ["e10", "e2"]
        assert list(all_answers(source)[-1].rows) == ["e2", "e10", "e20", LONG]


def test_pairs_are_banded_by_the_inputs_psnr(crowded):
    def psnrs(frame):
        blurred, sharp = crowded.pairs[frame]
        restored = read(crowded.root / "e10" / f"{frame}.png").astype(float)
        return peak_signal_noise_ratio(sharp, blurred), peak_signal_noise_ratio(
            sharp / 255, restored
        )

    ranked = np.array(sorted(map(psnrs, crowded.pairs), reverse=True))
    bands = np.split(ranked, [4, 8, 11, 15, 19])
    sql = "from gain_by_blur where method = 'e10' and question = 'pixels' order by band"
    found = [[row["blur"], row["change"], row["n_frames"]] for row in query(crowded.warehouse, sql)]
    wanted = [[np.median(b[:, 0]), np.mean(b[:, 1] - b[:, 0]), len(b)] for b in bands]
    assert np.array(found) == pytest.approx(np.array(wanted), abs=1e-4)
    assert len(list(crowded.out.glob("figures/blur-handheld*.svg"))) == 2


@pytest.mark.parametrize(
    ("declared", "start"),
    [
        ("direction = -1", "hurts: 0."),
        ("direction = null, verdict_place = null, question = null", "not tested: 0."),
    ],
)
def test_whatever_is_declared_and_was_run_gets_a_line_and_a_column(crowded, declared, start):
    """The SSIM's values stand in for those of a measure that the report has never heard of."""
    with closing(Source.open(crowded.warehouse, None)) as source:
        source._prepared("from facts join metrics").execute(f"""
            alter table facts rename to stored;
            create view facts as
            select * replace (replace(metric, 'ssim_rgb', 'edge') as metric) from stored;
            update metrics set metric = 'edge', quantity = 'edge', label = 'Edges', {declared}
            where metric = 'ssim_rgb'
        """)
        lines = [row[2:] for row in summary(source)[0].rows if row[1] == "e20"]
        table = chosen_table(source, Choice(datasets=[LONG_SET]), "t")
    assert dict(lines)["  Edges"].startswith(start)
    assert sum(heading.text.startswith("Edges") for heading in table.header) == 1
