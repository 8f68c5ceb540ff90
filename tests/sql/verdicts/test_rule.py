"""The verdict rule against SciPy, cases worked by hand, and simulated nulls."""

from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from dbcli.compute.registry.declarations import declarations
from tests.helpers.support import key, view_rows
from tests.sql.verdicts.rule import SCOPE, by_method, changed, judge

UNCHECKED = ", with no truth to check it"
FEW = "a verdict needs six stretches with a score, not 5; give six scenes, or 36 pairs in a row"


def test_p_values_and_intervals_are_scipys():
    rng = np.random.default_rng(0)
    sizes = [*range(6, 31), 50, 137, 600]
    samples = {f"m{n}": rng.normal(rng.uniform(-1, 1), size=n) for n in sizes}
    values = [row for name, own in samples.items() for row in changed(name, own)]
    for name, row in by_method(values, datasets=[{"n_groups": 600}]).items():
        sample = samples[name]
        p = stats.binomtest(int((sample > 0).sum()), len(sample)).pvalue
        ends = stats.quantile_test(sample).confidence_interval(0.95)
        assert (row["p_value"], row["effect"]) == pytest.approx((p, np.median(sample)), rel=1e-9)
        assert (row["ci_low"], row["ci_high"]) == pytest.approx((ends.low, ends.high))
        decided = p <= 0.05 and np.median(sample) * sample.mean() > 0
        assert (row["verdict"] != "inconclusive", row["scope"]) == (decided, "scenes")


def test_each_reason_and_direction():
    cases = {
        "more": [3, 4, 5, 6, 7, 8, 90],
        "fewer": [-3] * 7,
        "one tie": [2, 3, 4, 5, 6, 7, 8],
        "noise": [1, -2, 2, 0, 1, 1, 1],
        "disaster": [3] * 19 + [-100],
        "windfall": [-3] * 19 + [100],
    }
    values = [row for name, own in cases.items() for row in changed(name, own)]
    values += changed("placebo", [1, -2, 3] * 7, seed=1) + changed("placebo", [-2] * 21, seed=2)
    values += changed("nearer", [-1] * 6, "orb_ate_rmse_m", stage="odometry")
    rows = by_method(values + changed("few", [9] * 5, dataset="small"))
    assert {name: (row["verdict"], row["reason"]) for name, row in rows.items()} == {
        "more": ("helps", "7 of 7 scenes got better" + UNCHECKED),
        "fewer": ("hurts", "7 of 7 scenes got worse"),
        "nearer": ("helps", "6 of 6 scenes got better" + UNCHECKED),
        "one tie": ("inconclusive", "too few scenes changed the same way by more than noise"),
        "noise": ("inconclusive", "no scene changed by more than noise"),
        "disaster": ("inconclusive", "the losses outweigh the gains"),
        "windfall": ("inconclusive", "the gains outweigh the losses"),
        "few": ("inconclusive", FEW),
        "placebo": ("inconclusive", "this is the control for noise"),
    }
    assert (rows["more"]["effect"], rows["more"]["jitter"]) == (6, 2)
    assert (rows["disaster"]["worst_group"], rows["disaster"]["mean"]) == ("g19", -43 / 20)
    assert rows["one tie"]["p_value"] == pytest.approx(stats.binomtest(6, 7).pvalue)
    assert (rows["few"]["ci_low"], rows["few"]["groups_needed"]) == (None, None)


def test_the_limits_of_an_inconclusive_cell():
    sample = np.array([-3, -1, 2, 3, 4, 5, 6, 7, 8, 9.0])
    row = by_method(changed("m", sample))["m"]

    def power(n):
        critical = min(k for k in range(n + 1) if 2 * stats.binom.sf(k - 1, n, 0.5) <= 0.05)
        return stats.binom.sf(critical - 1, n, 0.8)

    assert row["groups_needed"] == next(n for n in range(6, 99) if power(n) >= 0.8)
    shifted = changed("short", sample + row["mde"] - 0.01) + changed(
        "past", sample + row["mde"] + 0.01
    )
    assert {name: own["verdict"] for name, own in by_method(shifted).items()} == {
        "short": "inconclusive",
        "past": "helps",
    }


def test_holm_adjusts_within_a_question_and_decides_nothing():
    samples = {"orb_inliers": [1] * 8, "sift_inliers": [1] * 7, "orb_success": [1] * 7 + [-1]}
    values = [row for metric, own in samples.items() for row in changed("m", own, metric)]
    rows = {row["metric"]: row for row in judge(values + changed("m", [1] * 6, "ssim"))}
    assert {metric: row["p_adjusted"] * 128 for metric, row in rows.items()} == pytest.approx(
        {"orb_inliers": 3, "sift_inliers": 4, "orb_success": 9, "ssim": 4}
    )


def test_no_method_loses_to_one_that_wins_by_shifting_its_frames():
    counts = {"honest": (10, 50), "shifted": (30, -50)}
    values = [
        row
        for method, own in counts.items()
        for metric, count in zip(("sift_net_matches", "sift_net_anchored"), own, strict=True)
        for row in changed(method, [count] * 7, metric, stage="two_view")
    ]
    both = [{"study": "s", "method": a, "baseline": b} for a, b in permutations(counts)]
    rows = judge(
        values, "endpoint_evidence", judged_contrasts=both, metric_declarations=declarations()
    )
    assert {
        (row["method"], row["baseline"]): (row["verdict"], row["reason"])
        for row in rows
        if row["metric"] == "sift_net_matches"
    } == {
        ("honest", "blur"): ("helps", "7 of 7 scenes got better"),
        ("shifted", "blur"): ("inconclusive", "it hurts at SIFT net anchored"),
        ("shifted", "honest"): ("inconclusive", "it hurts at SIFT net anchored"),
        ("honest", "shifted"): (
            "inconclusive",
            "as for its baseline, it hurts at SIFT net anchored",
        ),
    }


def test_where_the_input_cannot_be_aligned_no_output_is():
    found = {
        "blur": {"psnr_rgb": 20, "alignment_success": 0},
        "m": {"psnr_rgb": 21, "psnr_aligned": 30, "alignment_success": 1},
    }
    values = [
        SCOPE | {"setting": "primary", "method": method, "metric": metric, "value": value}
        for method, own in found.items()
        for metric, value in own.items()
    ]
    rows = view_rows("judged_values", cell_values=values, metric_declarations=declarations())
    aligned = [(row["method"], row["value"]) for row in rows if row["metric"] == "psnr_aligned"]
    assert sorted(aligned) == [("blur", 20), ("m", 21)]


@pytest.mark.parametrize(
    ("missing", "undecided"), [("a", {"a"}), ("blur", {"a", "b"}), ("placebo", {"a", "b"})]
)
def test_a_missing_result_withholds_only_the_verdicts_that_need_it(missing, undecided):
    plan = [SCOPE | {"method": missing, "setting": "primary", "measure": "m", "key": key(1)}]
    rows = by_method(changed("a", [1] * 6) + changed("b", [1] * 6), plan=plan, enrolments=[SCOPE])
    assert {m for m, row in rows.items() if row["verdict"] == "inconclusive"} == undecided
    assert {m for m, row in rows.items() if row["reason"] == "results incomplete"} == undecided


NULLS = {
    "normal": lambda rng, size: rng.normal(size=size),
    "skewed": lambda rng, size: rng.lognormal(size=size) - 1,
    "heavy-tailed": lambda rng, size: rng.standard_cauchy(size),
    "tied": lambda rng, size: rng.choice([-1, 0, 1], size, p=[0.3, 0.4, 0.3]),
    # Most groups do not change, and the rest all gain: the median is still zero.
    "tied and lopsided": lambda rng, size: rng.choice([0, 1], size, p=[0.55, 0.45]),
}


@pytest.mark.parametrize("null", NULLS.values(), ids=NULLS)
def test_at_most_five_percent_of_nulls_get_a_verdict(null):
    rng, trials = np.random.default_rng(1), 500
    values = [
        row
        for groups in (6, 7, 10, 20, 50)
        for trial, sample in enumerate(null(rng, (trials, groups)))
        for row in changed(f"m{trial}", sample, dataset=str(groups))
    ]
    rows = judge(values)
    for groups in {row["dataset"] for row in rows}:
        false = [row["verdict"] != "inconclusive" for row in rows if row["dataset"] == groups]
        assert (len(false), np.mean(false) <= 0.05) == (trials, True), (groups, np.mean(false))
