import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from dbcli.stats.few_groups import sign_test_p, wild_intervals


@given(st.lists(st.integers(-2, 2), min_size=2, max_size=40))
def test_the_sign_test_equals_scipys_binomial_test(values):
    up, changed = sum(v > 0 for v in values), sum(v != 0 for v in values)
    expected = stats.binomtest(up, changed).pvalue if changed else 1
    assert np.isclose(sign_test_p(np.array([values]))[0], expected)


def test_the_wild_interval_equals_a_plain_bootstrap_t():
    means = np.random.default_rng(0).exponential(size=10)
    webb = np.sqrt([0.5, 1, 1.5])
    weights = np.random.default_rng(1).choice([*-webb, *webb], (200_000, 10))
    t = stats.ttest_1samp(weights * (means - means.mean()), 0, axis=1).statistic
    half_width = np.quantile(np.abs(t), 0.95) * stats.sem(means)
    [ends] = wild_intervals(means[None], seed=2, replicates=100_000)
    assert np.allclose(ends - means.mean(), [-half_width, half_width], rtol=0.02)


def test_the_wild_interval_covers_with_ten_groups():
    means = np.random.default_rng(0).normal(size=(1000, 10))
    low, high = wild_intervals(means, seed=1, replicates=1000).T
    assert 0.925 < np.mean((low < 0) & (high > 0)) < 0.975


def test_equal_means_give_a_point_and_two_groups_no_bound():
    ends = wild_intervals(np.array([[0.1, 0.1], [0.1, 0.3]]), seed=1, replicates=1000)
    assert ends.tolist() == [[0.1, 0.1], [-np.inf, np.inf]]
