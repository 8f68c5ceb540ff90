import numpy as np
import pytest
from hypothesis import given, strategies
from scipy import stats

from dbcli.stats.signflip import is_exact, leave_one_out_range, sign_flip_p


def p_value(means, resamples=200_000):
    return sign_flip_p(np.array([means], float), seed=1, resamples=resamples)[0]


def scipy_p(means, resamples):
    def size(x, axis):
        return np.abs(x.sum(axis))

    options = {"permutation_type": "samples", "alternative": "greater", "rng": 0}
    return stats.permutation_test((means,), size, n_resamples=resamples, **options).pvalue


def test_eleven_means_of_one_sign_give_the_papers_p_value():
    p = p_value(np.linspace(0.1, 0.9, 11))
    assert p == 2 / 2048
    assert round(p, 6) == 0.000977


@given(strategies.lists(strategies.integers(-5, 5), min_size=2, max_size=9))
def test_the_exact_test_agrees_with_scipy_though_tenths_tie_only_on_paper(tenths):
    assert p_value(np.array(tenths) / 10) == pytest.approx(scipy_p(np.array(tenths, float), np.inf))


def test_enumeration_goes_on_past_one_block():
    means = np.random.default_rng(1).normal(0.3, 1, 14)
    assert p_value(means) == pytest.approx(scipy_p(means, np.inf))


def test_monte_carlo_agrees_with_the_binomial_law_and_is_never_zero():
    assert is_exact(17, 200_000)
    assert not is_exact(18, 200_000)
    exact = stats.binomtest(32, 50).pvalue
    assert p_value([1] * 32 + [-1] * 18) == pytest.approx(exact, abs=4 * (exact / 200_000) ** 0.5)
    assert p_value([1] * 50, resamples=999) == 0.001


def test_no_change_gives_one():
    assert p_value([0] * 5) == p_value([0] * 50, resamples=100) == 1


def test_leave_one_out():
    assert leave_one_out_range(np.array([[1.0, 2, 9]])).tolist() == [[1.5, 5.5]]
