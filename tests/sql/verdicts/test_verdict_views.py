"""A few rows in, a few rows out."""

import pytest

from tests.support import key, study_row, view_rows

SCOPE = {"study": "s", "stage": "features", "dataset": "d"}
CLEAR = {"n_groups": 10, "least_groups": 6, "alpha": 0.05, "p_adjusted": 0.01, "ci_low": 1}


def cell(method, effect, metric="orb_inliers", **more):
    return SCOPE | CLEAR | {"method": method, "metric": metric, "effect": effect} | more


def verdicts(*cells, **inputs):
    rows = view_rows("verdicts", endpoint_tests=cells, studies=[study_row()], **inputs)
    assert len({(row["method"], row["metric"]) for row in rows}) == len(rows)
    return {row["method"]: row for row in rows}


def test_each_reason_and_direction():
    rows = verdicts(
        cell("placebo", 2, seed_effect=3),
        cell("more", 4),
        cell("fewer", -4),
        cell("nearer", -1, "orb_ate_rmse_m", stage="odometry"),
        cell("jittery", -3, mde=1, groups_needed=6),
        cell("unsure", 4, p_adjusted=0.06, mde=5, groups_needed=14),
        cell("few", 9, n_groups=5, p_adjusted=None, ci_low=None, groups_needed=6),
        cell("same", 0, p_adjusted=1, ci_low=None),
        cell("alike", 5, p_adjusted=0.14, ci_low=None, groups_needed=9),
    )
    shown = ("verdict", "reason", "mde", "groups_needed")
    assert {method: tuple(row[n] for n in shown) for method, row in rows.items()} == {
        "placebo": ("inconclusive", "the placebo sets the jitter", None, None),
        "more": ("helps", "the interval excludes zero", None, None),
        "fewer": ("hurts", "the interval excludes zero", None, None),
        "nearer": ("helps", "the interval excludes zero", None, None),
        "jittery": ("inconclusive", "within the placebo's jitter", 3, None),
        "unsure": ("inconclusive", "the interval includes zero", 5, 14),
        "few": ("inconclusive", "too few groups: 5 of at least 6", None, 6),
        "same": ("inconclusive", "no change in any group", None, None),
        "alike": ("inconclusive", "too few groups, all changed alike", None, 9),
    }


@pytest.mark.parametrize(
    ("missing", "undecided"), [("a", {"a"}), ("blur", {"a", "b"}), ("placebo", {"a", "b"})]
)
def test_a_missing_result_withholds_only_the_verdicts_that_need_it(missing, undecided):
    plan = [SCOPE | {"method": missing, "setting": "primary", "key": key(1)}]
    rows = verdicts(cell("a", 4), cell("b", 4), plan=plan)
    assert {m for m, row in rows.items() if row["verdict"] == "inconclusive"} == undecided
    assert {m for m, row in rows.items() if row["reason"] == "results incomplete"} == undecided


def test_psnr_comes_from_features_only_for_methods_that_restoration_does_not_define():
    methods = ("fixed_l13", "fixed_l5", "ours", "later")
    rows = verdicts(
        *(cell(method, 1, "psnr") for method in methods),
        *(cell(method, 1, "psnr", stage="restoration") for method in ("fixed_l13", "ours")),
        study_methods=[{"study": "s", "method": method} for method in ("ours", "later")],
    )
    stages = {method: row["stage"] for method, row in rows.items()}
    assert stages == {"fixed_l13": "restoration", "ours": "restoration", "fixed_l5": "features"}


def test_groups_count_once_and_the_jitter_is_the_largest_seed():
    shared = SCOPE | {"baseline": "blur", "setting": "primary", "metric": "psnr"}
    by_seed = {1: (1, 3, 4), 2: (-5, -3, -4)}
    differences = [
        shared
        | {"method": method, "seed": seed, "group_id": item[0], "item_id": item, "difference": x}
        for method in ("placebo", "sharp")
        for seed, own in by_seed.items()
        for item, x in zip(("a/1", "a/2", "b/1"), own, strict=True)
    ]
    [row] = view_rows("endpoint_groups", paired_differences=differences)
    assert (row["method"], row["n_items"], row["means"]) == ("placebo", 3, [-1, 0])
    assert row["seed_effect"] == 4


def test_ranks_follow_each_direction_within_one_stage():
    effects = {"psnr": (3, 2, 1), "orb_inliers": (5, 5, 9), "lpips": (-0.3, -0.2, -0.1)}
    cells = [
        cell(method, effect, metric, stage="restoration" if metric == "lpips" else "features")
        for metric, own in effects.items()
        for method, effect in zip("abc", own, strict=True)
    ]
    rows = view_rows(
        "endpoint_ranks", endpoint_tests=[*cells, cell("a", -9, "psnr", stage="restoration")]
    )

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
        study_methods=[{"study": "s", "method": "net"}],
    )
    assert [(r["method"], r["restore_ms"], r["device"], r["timed_on"]) for r in rows] == [
        ("fixed_l5", 5, "cpu", "whole grey frame"),
        ("net", 35, "cuda:0", "whole colour frame"),
        ("wiener_l13", 2, "cpu", "grey centre crop"),
    ]
