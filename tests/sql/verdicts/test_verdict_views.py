"""A few rows in, a few rows out."""

import pytest

from tests.helpers.support import key, study_row, view_rows
from tests.sql.verdicts.rule import SCOPE, changed, judge


def test_an_endpoints_rows_all_come_from_one_stage():
    values = [
        row for method in ("fixed_l13", "fixed_l5") for row in changed(method, [1] * 6, "psnr")
    ]
    values += changed("fixed_l13", [1] * 6, "psnr", stage="restoration")
    assert [(row["method"], row["stage"]) for row in judge(values)] == [
        ("fixed_l13", "restoration")
    ]


def test_groups_count_once_whatever_their_size():
    values = changed("m", [1, 2, 3, 4, 5, 20]) + changed("m", [3], item_id="g00/1")
    [row] = judge(values)
    assert (row["n_items"], row["n_groups"], row["effect"], row["mean"]) == (7, 6, 3.5, 6)


def test_ranks_follow_each_direction_within_one_stage():
    effects = {"psnr": (3, 2, 1), "orb_inliers": (5, 5, 9), "lpips": (-0.3, -0.2, -0.1)}
    values = [
        row
        for metric, own in effects.items()
        for method, effect in zip("abc", own, strict=True)
        for row in changed(
            method, [effect], metric, stage="restoration" if metric == "lpips" else "features"
        )
    ]
    values += changed("a", [-9], "psnr", stage="restoration")
    columns = ("study", "stage", "dataset", "method", "metric")
    scores = [{c: r[c] for c in columns} | {"mean": r["value"], "n_frames": 1} for r in values]
    methods = [{"study": "s", "method": method} for method in "abc"]
    rows = judge(values, "endpoint_ranks", scores=scores, study_methods=methods)

    def column(metric, name):
        return [row[name] for row in rows if row["metric"] == metric]

    assert column("psnr", "rank") == column("lpips", "rank") == [1, 2, 3]
    assert column("lpips", "swaps") == [0, 0, 0]
    assert column("orb_inliers", "rank") == [2, 2, 1]
    assert column("orb_inliers", "relative_rank") == [0.75, 0.75, 0]
    assert column("orb_inliers", "swaps") == [1, 1, 2]


def test_a_time_is_the_median_on_the_fullest_view():
    timed = [
        ("fixed_l5", "restoration", "cpu", 1),
        *(("fixed_l5", "features", "cpu", ms) for ms in (4, 5, 90)),
        ("wiener_l13", "restoration", "cpu", 2),
        *(("net", "restoration", "cuda:0", ms) for ms in (30, 40)),
        ("net", "restoration", "cpu", 900),
    ]
    plan, results, facts = [], [], []
    for number, (method, stage, device, ms) in enumerate(timed):
        own = {"key": key(number)}
        plan.append(SCOPE | own | {"method": method, "stage": stage, "setting": "primary"})
        results.append(own | {"device": device})
        facts.append(own | {"metric": "restore_ms", "value": ms})
    rows = view_rows(
        "method_times",
        plan=plan,
        results=results,
        facts=facts,
        studies=[study_row()],
        study_methods=[{"study": "s", "method": method} for method in ("net", "untimed")],
        study_datasets=[{"study": "s", "dataset": SCOPE["dataset"]}],
        timed_models=[
            {"dataset": SCOPE["dataset"], "method": method, "model": method, "pixels": 100}
            for method in ("net", "untimed")
        ],
        timings=[
            {"model": "net", "pixels": pixels, "device": "cuda:0", "restore_ms": ms}
            for pixels, ms in ((100, 3), (100, 4), (100, 44), (400, 900))
        ],
        sequence_frames=[
            {"dataset": SCOPE["dataset"], "item_id": "a", "frame": frame, "timestamp": time}
            for frame, time in enumerate([0, 0.05, 0.1, 9])
        ],
    )
    shown = "method", "restore_ms", "restore_p95_ms", "device", "timed_on", "keeps_up"
    assert [tuple(row[name] for name in shown) for row in rows] == [
        ("fixed_l5", 5, pytest.approx(81.5), "cpu", "whole grey frame", False),
        ("net", 4, pytest.approx(40), "cuda:0", "whole colour frame", True),
        ("untimed", None, None, None, "whole colour frame", None),
        ("wiener_l13", 2, 2, "cpu", "grey centre crop", True),
    ]
    assert [row["frame_interval_ms"] for row in rows] == pytest.approx([50] * 4)
