from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from dbcli.stats.runs import stratified_rank_test


@given(st.integers(2, 7), st.integers(2, 7), st.integers(0, 999))
def test_one_recording_is_scipys_exact_mann_whitney_test(first, second, seed):
    rng = np.random.default_rng(seed)
    method, baseline = rng.normal(1, size=first), rng.normal(size=second)
    expected = stats.mannwhitneyu(method, baseline, method="exact")
    p_value, higher = stratified_rank_test([(method, baseline)])
    assert p_value == pytest.approx(expected.pvalue)
    assert p_value > 0.99 or higher == (expected.statistic > first * second / 2)


@given(st.integers(0, 999))
def test_tied_runs_are_scipys_exact_permutation_test(seed):
    method, baseline = np.random.default_rng(seed).integers(0, 3, (2, 4))
    ranks = np.split(stats.rankdata(np.r_[method, baseline]), 2)
    expected = stats.permutation_test(ranks, lambda own, _: own.sum(), n_resamples=np.inf).pvalue
    assert stratified_rank_test([(method, baseline)])[0] == pytest.approx(expected)


@given(st.integers(0, 999))
def test_recordings_equal_a_count_over_every_deal(seed):
    recordings = np.random.default_rng(seed).integers(0, 5, (3, 2, 3))
    ranks = [stats.rankdata(each.ravel()) for each in recordings]
    sums = np.sum(list(product(*([sum(own) for own in combinations(r, 3)] for r in ranks))), axis=1)
    observed = sum(each[:3].sum() for each in ranks)
    expected = min(1, 2 * min((sums <= observed).mean(), (sums >= observed).mean()))
    assert stratified_rank_test(recordings)[0] == pytest.approx(expected)
