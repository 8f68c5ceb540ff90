"""Tests and checks that treat each group's mean as one observation (sections 3.6 and 3.11)."""

from collections.abc import Iterator

import numpy as np

from dbcli.arrays import Array

_CONTRASTS_AT_ONCE = 64


def is_exact(groups: int, resamples: int) -> bool:
    return 2**groups <= resamples


def sign_flip_p(means: Array, *, seed: int, resamples: int, draws_at_once: int = 4096) -> Array:
    """Two-sided p-values for (contrasts, groups) group means, under symmetry about zero.

    Where there are no more sign assignments than `resamples`, all are enumerated. Otherwise
    `resamples` are drawn and the observed one is counted too, so that p is never zero.
    """
    groups = means.shape[1]
    # Sums that tie on paper differ by rounding, and must count as ties.
    least = np.abs(means.sum(axis=1)) - 1e-12 * np.abs(means).sum(axis=1)
    hits, total = np.zeros(len(means)), 0
    for signs in _assignments(groups, seed, resamples, draws_at_once):
        for start in range(0, len(means), _CONTRASTS_AT_ONCE):
            block = slice(start, start + _CONTRASTS_AT_ONCE)
            sums = np.abs(means[block] @ signs)
            hits[block] += np.count_nonzero(sums >= least[block, None], axis=1)
        total += signs.shape[1]
    return hits / total if is_exact(groups, resamples) else (hits + 1) / (total + 1)


def leave_one_out_range(means: Array) -> Array:
    """(contrasts, 2): the least and greatest mean of group means with one group left out."""
    without = (means.sum(axis=1, keepdims=True) - means) / (means.shape[1] - 1)
    return np.column_stack([without.min(axis=1), without.max(axis=1)])


def _assignments(groups: int, seed: int, resamples: int, at_once: int) -> Iterator[Array]:
    """Blocks of (groups, assignments) signs. Flipping all changes nothing, so half are enough."""
    exact = is_exact(groups, resamples)
    total = 2 ** (groups - 1) if exact else resamples
    rng = np.random.default_rng(seed)
    for start in range(0, total, at_once):
        numbers = np.arange(start, min(start + at_once, total))
        if exact:
            bits = numbers >> np.arange(groups)[:, None] & 1
        else:
            bits = rng.integers(0, 2, (groups, len(numbers)), dtype=np.int8)
        yield (1 - 2 * bits).astype(float)
