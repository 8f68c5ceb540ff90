"""The rule for under six groups against SciPy, cases worked by hand, and simulated nulls."""

from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from dbcli.compute.registry.declarations import declarations
from tests.helpers.support import study_row
from tests.sql.verdicts.rule import by_method, changed, judge, stretched

NET = {"metric": "sift_net_matches", "stage": "two_view"}


def evidence(values, **inputs):
    return by_method(values, view="endpoint_evidence", metric_declarations=declarations(), **inputs)


def test_p_values_are_those_of_scipys_permutation_test():
    rng = np.random.default_rng(0)
    samples = {f"m{n}": rng.normal(1.5 / n**0.5, size=n) for n in (6, 7, 9, 12, 16, 30, 200)}
    samples["tied"] = np.array([1.0, 1, 1, 0, -1, 2, 2, 0])
    rows = evidence([row for name, own in samples.items() for row in stretched(name, own, **NET)])
    for name, sample in samples.items():
        expected = stats.permutation_test(
            [sample], np.mean, permutation_type="samples", n_resamples=70_000, rng=1
        ).pvalue
        seeded = 0.01 if len(sample) > 17 else 1e-12
        assert rows[name]["p_value"] == pytest.approx(expected, abs=seeded)
        assert rows[name]["effect"] == rows[name]["mean"] == pytest.approx(sample.mean())
        assert (rows[name]["scope"], rows[name]["n_groups"]) == ("recordings", 1)
        assert (rows[name]["n_units"], rows[name]["ci_low"]) == (len(sample), None)


def test_each_condition_and_its_code():
    """The placebo's mean absolute change is 2, and its mean change 0."""
    cases = {
        "up": [[9] * 6],
        "down": [[-9] * 6],
        "in a third": [[60] * 7 + [1, -1] * 7],
        "five": [[90] * 5],
        "slight": [[1.9] * 20],
        "one spike": [[200] + [1, -1] * 5],
        "one recording loses": [[50] * 12, [-3] * 2],
        "one recording stands": [[50] * 12, [-1] * 2],
    }
    values = [row for name, own in cases.items() for row in stretched(name, *own, **NET)]
    rows = evidence(values + stretched("placebo", [1, -1, 3, -3] * 3, seed=1, **NET))
    assert {name: (row["verdict"], row["reason_code"]) for name, row in rows.items()} == {
        "up": ("helps", "better"),
        "down": ("hurts", "worse"),
        "in a third": ("helps", "better"),
        "five": ("inconclusive", "too_few_stretches"),
        "slight": ("inconclusive", "under_the_floor"),
        "one spike": ("inconclusive", "stretches_disagree"),
        "one recording loses": ("inconclusive", "recordings_disagree"),
        "one recording stands": ("helps", "better"),
        "placebo": ("inconclusive", "placebo"),
    }
    assert rows["in a third"]["reason"] == "7 of 21 stretches got better"
    assert rows["five"]["reason"].endswith(
        "not 5; the others move too little, or equal their reference"
    )
    short = evidence(stretched("m", [9] * 5, **NET))["m"]
    assert short["reason"].endswith("not 5; give 36 frames in a row")
    assert (rows["five"]["effect"], rows["up"]["noise_floor"]) == (90, 2)
    assert rows["one recording loses"]["worst_group"] == "r1"


def test_a_placebo_that_leans_one_way_raises_the_floor_but_not_that_of_a_psnr():
    values = stretched("m", [5] * 8, **NET) + stretched("placebo", [-3] * 8, seed=1, **NET)
    assert evidence(values)["m"]["noise_floor"] == 6
    psnr = {"metric": "psnr_rgb", "stage": "pixels"}
    values = stretched("placebo", [-3] * 8, seed=1, **psnr)
    values += stretched("over", [0.06] * 8, **psnr) + stretched("under", [0.04] * 8, **psnr)
    rows = evidence(values)
    assert (rows["over"]["verdict"], rows["under"]["verdict"]) == ("helps", "inconclusive")


def test_between_two_methods_a_count_also_has_to_beat_its_own_noise():
    """Eight pairs of 800 matches vary by 10, and the placebo moves the input's count by 1."""
    counts = {"old": 800, "alike": 791, "worse": 789}
    values = [row for name, count in counts.items() for row in stretched(name, [count] * 8, **NET)]
    values += stretched("placebo", [1, -1] * 4, seed=1, **NET)
    both = [{"study": "s", "method": a, "baseline": b} for a, b in permutations(counts, 2)]
    rows = judge(
        values, "endpoint_evidence", judged_contrasts=both, metric_declarations=declarations()
    )
    found = {(row["method"], row["baseline"]): row for row in rows}
    assert found["alike", "old"]["count_noise"] == 10
    assert found["alike", "old"]["verdict"] == found["old", "alike"]["verdict"] == "inconclusive"
    assert (found["worse", "old"]["verdict"], found["old", "worse"]["verdict"]) == (
        "hurts",
        "helps",
    )
    assert (found["worse", "old"]["baseline_value"], found["worse", "old"]["value"]) == (800, 789)


def test_every_frame_counts_once_and_stretches_are_never_scenes():
    frames = [1.0] * 60 + [13.0]
    row = evidence(stretched("m", frames, **NET), frames_in_a_stretch=10)["m"]
    assert (row["n_frames"], row["n_units"], row["n_groups"], row["n_items"]) == (61, 7, 1, 1)
    assert (row["scope"], row["effect"]) == ("recordings", pytest.approx(np.mean(frames)))
    row = evidence(stretched("m", *[[1, 2, 6]] * 6, **NET))["m"]
    assert (row["scope"], row["n_units"], row["effect"]) == ("scenes", 6, 3)
    assert evidence(changed("m", [9] * 5, **NET))["m"]["reason"].endswith("36 pairs in a row")


SYMMETRIC = {
    "normal": lambda rng, size: rng.normal(size=size),
    "heavy-tailed": lambda rng, size: rng.standard_cauchy(size),
    "tied": lambda rng, size: rng.choice([-1, 0, 1], size),
}


@pytest.mark.parametrize("null", SYMMETRIC.values(), ids=SYMMETRIC)
def test_at_most_five_percent_of_independent_symmetric_changes_get_a_verdict(null):
    """There is no placebo, so no floor helps. An exact 5% shows as 5% give or take chance."""
    rng, values = np.random.default_rng(2), []
    sizes = {(6, 1): 300, (10, 5): 300, (17, 2): 300, (60, 3): 200, (300, 4): 60, (2000, 1): 20}
    for (n_stretches, n_recordings), trials in sizes.items():
        for trial, sample in enumerate(null(rng, (trials, n_stretches))):
            recordings = np.array_split(sample, n_recordings)
            values += stretched(f"m{trial}", *recordings, dataset=str(n_stretches))
    rows = judge(values, studies=[study_row(statistics={"sign_flips": 2000})])
    assert None not in {row["p_value"] for row in rows}
    assert len(rows) == sum(sizes.values())
    assert np.mean([row["verdict"] != "inconclusive" for row in rows]) <= 0.05
    for (n_stretches, _), trials in sizes.items():
        false = sum(
            r["verdict"] != "inconclusive" for r in rows if r["dataset"] == str(n_stretches)
        )
        assert stats.binomtest(false, trials, 0.05, alternative="greater").pvalue > 0.01
