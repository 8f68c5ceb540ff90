"""Statistics of ranks, for many weightings of the items at once (sections 3.6 and 3.16).

Weights are (items, weightings) whole numbers. Each column gives what the plain statistic gives
with every item repeated that many times, ties included, and NaN where that is undefined.
"""

import numpy as np

from dbcli.arrays import Array
from dbcli.stats.replicates import quotient


def discrimination(scores: Array, positive: Array, weights: Array) -> Array:
    """(3, weightings): ROC-AUC, average precision and prevalence. The first two need both classes.

    Average precision is the mean over positives of the precision at their score, uninterpolated.
    """
    positive_weights, at = weights[positive], -scores[positive]
    _, true_accepts = _weight_up_to(-scores[positive], positive_weights, at)
    above, false_accepts = _weight_up_to(-scores[~positive], weights[~positive], at)
    positives, total = positive_weights.sum(axis=0), weights.sum(axis=0)
    pairs = positives * (total - positives)
    roc_auc = 1 - quotient(_dot(positive_weights, above + false_accepts) / 2, pairs)
    # Nothing is accepted only at the score of a positive that has no weight.
    precisions = _dot(positive_weights, true_accepts / np.maximum(true_accepts + false_accepts, 1))
    return np.stack([roc_auc, quotient(precisions, positives * (pairs > 0)), positives / total])


def spearman(x: Array, y: Array, weights: Array) -> Array:
    """(weightings,): the correlation of mid-ranks. It needs both variables to vary."""
    total = weights.sum(axis=0)
    # Twice the distance from the middle rank is a whole number, so a constant gives exact zeros.
    a, b = (np.add(*_weight_up_to(values, weights, values)) - total for values in (x, y))
    spread = np.sqrt(_dot(weights * a, a) * _dot(weights * b, b))
    return np.clip(quotient(_dot(weights * a, b), spread), -1, 1)


def _weight_up_to(values: Array, weights: Array, at: Array) -> tuple[Array, Array]:
    """The weight of the values below each of `at`, and of those at or below it."""
    order = np.argsort(values)
    sums = np.zeros((len(values) + 1, weights.shape[1]))
    np.cumsum(weights[order], axis=0, out=sums[1:])
    ordered = values[order]
    return sums[ordered.searchsorted(at, "left")], sums[ordered.searchsorted(at, "right")]


def _dot(a: Array, b: Array) -> Array:
    return np.einsum("iw,iw->w", a, b)
