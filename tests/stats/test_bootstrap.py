import numpy as np
import pytest
from hypothesis import given, strategies
from scipy import stats

from dbcli.stats.bootstrap import cluster_intervals, draw_counts, percentile_interval, slot_uniforms


def interval(groups, seed=1, replicates=2000):
    totals, sizes = (np.array([[f(group) for group in groups]], float) for f in (np.sum, len))
    return cluster_intervals(totals, sizes, seed=seed, replicates=replicates)[0]


def clustered(seed, groups=11):
    rng = np.random.default_rng(seed)
    return [rng.normal(rng.normal(), 1, rng.integers(1, 20)) for _ in range(groups)]


def test_it_equals_a_plain_resampling_of_whole_groups():
    groups = clustered(0)
    uniforms = np.column_stack([slot_uniforms(1, slot, 2000) for slot in range(11)]).astype(float)
    means = [np.concatenate([groups[int(u * 11)] for u in row]).mean() for row in uniforms]
    np.testing.assert_allclose(interval(groups), np.percentile(means, [2.5, 97.5]), atol=1e-12)


@pytest.mark.parametrize("count", [11, 50])
def test_it_agrees_with_scipy_within_monte_carlo_error(count):
    groups = clustered(count, count)
    theirs = stats.bootstrap(
        ([group.sum() for group in groups], [len(group) for group in groups]),
        lambda totals, sizes, axis: totals.sum(axis) / sizes.sum(axis),
        paired=True,
        n_resamples=50_000,
        method="percentile",
        rng=0,
    )
    ours = interval(groups, replicates=50_000)
    np.testing.assert_allclose(ours, theirs.confidence_interval, atol=0.06 * theirs.standard_error)


@given(strategies.integers(0, 1000), strategies.integers(2, 50))
def test_repeating_every_frame_does_not_narrow_the_interval(seed, times):
    groups = clustered(seed)
    repeated = [np.repeat(group, times) for group in groups]
    np.testing.assert_allclose(interval(repeated), interval(groups), atol=1e-12)


def test_draws_are_uniform_and_more_replicates_keep_the_earlier_ones():
    counts = draw_counts(3, 10_000, 7)
    assert (counts.sum(axis=1) == 7).all()
    assert stats.chisquare(counts.sum(axis=0)).pvalue > 0.01
    np.testing.assert_array_equal(draw_counts(3, 100, 7), counts[:100])


def test_a_contrast_gets_the_same_interval_among_many():
    totals = np.random.default_rng(0).normal(size=(450, 5))
    sizes = np.ones_like(totals)
    together = cluster_intervals(totals, sizes, seed=1, replicates=10_000)
    alone = cluster_intervals(totals[-1:], sizes[-1:], seed=1, replicates=10_000)
    np.testing.assert_allclose(together[-1:], alone, atol=1e-14)


@given(strategies.lists(strategies.floats(-1e3, 1e3), min_size=1, max_size=50))
def test_percentiles_are_numpys(values):
    ends = percentile_interval(np.array(values))
    np.testing.assert_allclose(ends, np.percentile(values, [2.5, 97.5]), atol=1e-9)
