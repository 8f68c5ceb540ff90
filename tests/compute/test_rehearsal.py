from pathlib import Path

import pytest

from dbcli.compute import rehearsal
from dbcli.compute.matchers.learned import Learned
from dbcli.compute.measures.net_matches import NetMatches
from dbcli.compute.methods.models.sharing import Place
from tests.helpers.small import write
from tests.helpers.support import compute, key, study_row, with_inputs, write_study
from tests.sql.rows import rows, usual

SCOPES = [["s", stage, "d"] for stage in ("rgb", "features", "pixels")]


def connected(macro, *cells, done=()):
    plan = [
        row | {"study": "s", "dataset": "d", "follow_up": False}
        for row in usual("stage unit key cost_ms", *cells)
    ]
    results = rows("key", *((each,) for each in done))
    return with_inputs(macro, plan=plan, results=results, studies=[study_row()])


def test_each_kind_of_task_goes_at_its_own_pace_and_shared_work_counts_once():
    cells = [
        *(("rgb", f"light{n}", key(n), 100) for n in range(10)),
        *(("pixels", f"light{n}", key(n), 100) for n in range(10)),
        *(("rgb", f"heavy{n}", key(20 + n), 100) for n in range(2)),
        *(("features", f"heavy{n}", key(30 + n), 1000) for n in range(2)),
        ("features", "alone", key(40), 1000),
    ]
    timed = rows("key elapsed_ms", (key(0), 200), (key(20), 50), (key(30), 3000))
    with connected("rehearsed_time", *cells, done=[key(9)]) as db:
        sql = "select stage, core_seconds from rehearsed_time($scopes, $timed)"
        found = dict(db.execute(sql, {"scopes": SCOPES, "timed": timed}).fetchall())
    assert found == pytest.approx({"rgb": 9 * 0.2 + 2 * 0.05, "features": 3 * 3.0})


def test_the_sample_has_each_kind_by_its_share_and_no_task_far_over_the_budget():
    cells = [
        *(("rgb", f"light{n}", key(n), 10) for n in range(40)),
        *(("features", f"heavy{n}", key(100 + n), 40) for n in range(10)),
        ("pixels", "endless", key(200), 1000),
    ]
    with connected("rehearsal_units", *cells) as db:
        sample = db.execute("select unit from rehearsal_units($1, 160)", [SCOPES]).fetchall()
    assert sorted(unit[:5] for (unit,) in sample) == ["heavy"] * 2 + ["light"] * 8


def test_a_dry_run_times_the_measures_but_calls_nothing_of_the_users(small, monkeypatch):
    noting = "open('calls', 'a').write('.')"
    write("m.py", f"def restore(image):\n    {noting}\n    return image")
    write("k.py", f"def match(first, second):\n    {noting}\n    return [[1, 2]], [[1, 2]]")
    study = write_study(".", 'extends = "screen"\nonly_stages = ["two_view"]')
    named = "--study", study, "--data=a=a", "--method=ours=m.py:restore", "--matcher=k=k.py:match"
    timings, real = [], rehearsal._timings

    def watched(*given):
        calls = Path("calls").read_text()  # A matcher is examined as it is registered.
        timings.append(real(*given))
        assert Path("calls").read_text() == calls
        return [row | {"elapsed_ms": 60_000} for row in timings[-1]]

    monkeypatch.setattr(rehearsal, "_timings", watched)
    monkeypatch.setattr(rehearsal, "LEAST_SECONDS", 0)
    monkeypatch.setattr(rehearsal, "_SHARE", 2)
    done = compute("w", *named, "--dry-run")
    assert not Path("w").exists()
    timed = {row["key"] for row in timings[-1]}
    planned = int(done.stdout.splitlines()[2].split()[4])
    assert 0 < len(timed) < planned
    assert f"About {(1.1 * 60 * len(timed) + 7) / 3600:.1f} h in all" in done.stdout


@pytest.mark.parametrize(
    ("name", "weights", "device", "timed"),
    [
        ("aliked", Path("own.pth"), "cpu", True),
        ("aliked", Path("own.pth"), "cuda", False),
        ("aliked", None, "cpu", False),
        ("aliked_lightglue", Path("own.pth"), "cpu", False),
    ],
)
def test_a_network_is_timed_only_on_a_cpu_and_without_a_download(name, weights, device, timed):
    matcher = Learned(name, "digest", 2000, 0.75, weights, Place(device))
    assert NetMatches(name, matcher).can_be_rehearsed == timed
