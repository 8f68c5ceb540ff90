import numpy as np
import pytest
from hypothesis import given, strategies
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score, roc_auc_score

from dbcli.stats.ranking import discrimination, spearman

#: Two values and a weight for each item. So few levels make ties, constants and one-class cases.
ITEMS = strategies.lists(
    strategies.tuples(*(strategies.integers(0, most) for most in (4, 3, 3))),
    min_size=1,
    max_size=25,
).filter(lambda items: any(weight for *_, weight in items))


@given(ITEMS)
def test_auc_and_average_precision_are_scikit_learns_on_the_repeated_items(items):
    scores, levels, weights = np.array(items).T
    found = discrimination(scores / 4, levels > 1, weights[:, None].astype(float))[:, 0]
    gains, repeated = np.repeat(levels > 1, weights), np.repeat(scores, weights)
    expected = [np.nan, np.nan]
    if 0 < gains.mean() < 1:
        expected = [roc_auc_score(gains, repeated), average_precision_score(gains, repeated)]
    np.testing.assert_allclose(found, [*expected, gains.mean()], atol=1e-12)


def test_a_tie_counts_a_half():
    scores, gains = np.array([0.9, 0.5, 0.5, 0.1]), np.array([True, True, False, False])
    found = discrimination(scores, gains, np.ones((4, 1)))[:, 0]
    assert found.tolist() == pytest.approx([3.5 / 4, (1 + 2 / 3) / 2, 0.5])


@given(ITEMS)
def test_spearman_is_scipys_on_the_repeated_items(items):
    x, y, weights = np.array(items).T
    found = spearman(x / 3, -y / 7, weights[:, None].astype(float))
    a, b = np.repeat(x, weights), np.repeat(-y, weights)
    expected = spearmanr(a, b).statistic if np.ptp(a) and np.ptp(b) else np.nan
    np.testing.assert_allclose(found, [expected], atol=1e-12)
