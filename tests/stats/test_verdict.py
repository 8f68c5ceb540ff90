import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.verdict_rule import CELLS, EFFECTS, LEVEL, NULLS, any_verdict, chosen_rule, simulate
from dbcli.stats import verdict
from dbcli.stats.verdict import GroupMeans

METHODS = 3000
#: 5%, and two standard errors of the simulation.
MOST = 0.05 + 2 * np.sqrt(0.05 * 0.95 / METHODS)


def of(*means):
    return GroupMeans.of(np.array([means], float))


def false_rate(null, groups, unequal):
    means = simulate(NULLS[null], METHODS * CELLS, groups, unequal=unequal, seed=1)
    return any_verdict(chosen_rule(means))


@pytest.mark.parametrize("unequal", [False, True])
@pytest.mark.parametrize(
    "null",
    [
        "normal",
        "heavy tails (t, 3 df)",
        "zero variance",
        "sparse ±1 (10% each)",
        "skewness 1 (gamma)",
    ],
)
def test_at_most_5_percent_of_null_methods_get_any_verdict(null, unequal):
    for groups in (3, 5, 6, 11, 50):
        assert false_rate(null, groups, unequal) <= MOST, groups


def test_the_rule_holds_on_an_exponential_null_where_students_t_fails():
    for groups in (20, 50):
        means = simulate(NULLS["skewness 2 (exponential)"], METHODS * CELLS, groups, unequal=False)
        assert any_verdict(stats.ttest_1samp(means, 0, axis=1).pvalue <= LEVEL) > 0.12
        assert any_verdict(chosen_rule(means)) <= MOST


@pytest.mark.parametrize(
    ("effect", "groups", "least"),
    [
        ("near a ceiling, mean 4 SD", 7, 0.8),
        ("normal, mean 3 SD", 11, 0.9),
        ("ATE halved", 10, 0.6),
    ],
)
def test_a_clear_effect_is_usually_found(effect, groups, least):
    assert chosen_rule(simulate(EFFECTS[effect], 2000, groups, unequal=False)).mean() >= least


def test_a_symmetric_sample_worked_by_hand():
    # Mean 5, standard error sqrt(7.5 / 9), no skew: the error widens by exp(1.5 / 3).
    sample, error = of(*range(1, 10)), np.sqrt(7.5 / 9) * np.exp(0.5)
    assert verdict.p_values(sample) == pytest.approx(2 * stats.t.sf(5 / error, 8))
    assert verdict.intervals(sample, 0.05)[0] == pytest.approx(stats.t.interval(0.95, 8, 5, error))


def test_the_summary_is_scipys():
    means = np.random.default_rng(0).gamma(2, size=(5, 9))
    sample = GroupMeans.of(means)
    assert sample.spread == pytest.approx(means.std(axis=1, ddof=1))
    assert sample.skewness == pytest.approx(stats.skew(means, axis=1, bias=False))


@given(st.integers(0, 10**6), st.integers(6, 60), st.floats(-4, 4), st.floats(1e-6, 1e6))
def test_the_interval_agrees_with_the_test_in_any_unit_and_direction(seed, groups, shift, unit):
    means = np.random.default_rng(seed).gamma(2, size=(50, groups)) - 2 + shift
    sample, mirrored = GroupMeans.of(means), GroupMeans.of(-unit * means)
    p, ends = verdict.p_values(sample), verdict.intervals(sample, LEVEL)
    assert ((p <= LEVEL) == (ends[:, 0] * ends[:, 1] > 0)).all()
    assert verdict.p_values(mirrored) == pytest.approx(p, rel=1e-6)
    assert verdict.intervals(mirrored, LEVEL) == pytest.approx(-unit * ends[:, ::-1], rel=1e-6)


@given(st.integers(0, 10**6), st.integers(6, 60))
def test_an_undetected_effect_is_below_the_detectable_one_and_needs_more_groups(seed, groups):
    sample = GroupMeans.of(np.random.default_rng(seed).gamma(2, size=(3, groups)) - 1.5)
    missed = verdict.p_values(sample) > LEVEL
    assert (verdict.detectable_effects(sample, LEVEL, 0.8) > np.abs(sample.mean))[missed].all()
    assert not (verdict.groups_needed(sample, LEVEL, 0.8) <= groups)[missed].any()


@pytest.mark.parametrize("groups", [11, 50])
def test_the_detectable_effect_is_found_about_as_often_as_promised(groups):
    [effect] = verdict.detectable_effects(
        GroupMeans(groups, np.ones(1), np.ones(1), np.zeros(1)), LEVEL, 0.8
    )
    means = np.random.default_rng(0).normal(effect, 1, (4000, groups))
    assert chosen_rule(means).mean() == pytest.approx(0.8, abs=0.1)


def test_the_groups_needed_find_the_effect_about_as_often_as_promised():
    [needed] = verdict.groups_needed(
        GroupMeans(7, np.array([0.6]), np.ones(1), np.zeros(1)), LEVEL, 0.8
    )
    means = np.random.default_rng(0).normal(0.6, 1, (4000, int(needed)))
    assert chosen_rule(means).mean() == pytest.approx(0.8, abs=0.05)


@pytest.mark.parametrize("groups", [1, 2, 5])
def test_too_few_groups_give_no_test_and_no_interval(groups):
    sample = of(*(100 + np.arange(groups)))
    for numbers in (
        verdict.p_values(sample),
        verdict.intervals(sample, LEVEL),
        verdict.detectable_effects(sample, LEVEL, 0.8),
    ):
        assert np.isnan(numbers).all()
    [needed] = verdict.groups_needed(sample, LEVEL, 0.8)
    assert np.isnan(needed) if groups == 1 else needed == verdict.LEAST_GROUPS


def test_groups_that_all_changed_alike_take_the_sign_test():
    sample = of(*[0.1 + 0.2] * 4, *[0.3] * 3)
    assert verdict.p_values(sample) == pytest.approx(stats.binomtest(7, 7).pvalue)
    assert np.isnan(verdict.intervals(sample, LEVEL)).all()
    assert verdict.groups_needed(sample, LEVEL, 0.8) == 9


def test_no_change_has_a_p_value_of_one():
    assert verdict.p_values(of(*[0] * 8)) == 1
    assert np.isnan(verdict.groups_needed(of(*[0] * 8), LEVEL, 0.8))


def test_one_smaller_gain_does_not_hide_a_large_one():
    # PSNR gains of lightly smoothed references on seven GoPro sequences: skewed towards zero.
    assert verdict.p_values(of(14.29, 8.38, 13.14, 14.78, 15.47, 15.3, 14.08)) < LEVEL
