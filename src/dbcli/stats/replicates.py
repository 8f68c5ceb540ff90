"""Any statistic of items under the cluster bootstrap: a replicate is a weighting of the items."""

from collections.abc import Callable

import numpy as np

from dbcli.arrays import Array
from dbcli.stats.bootstrap import draw_counts, percentile_interval

#: From (items, weightings) weights to values whose last axis is the weightings. NaN is undefined.
Statistic = Callable[[Array], Array]

_WEIGHTS_AT_ONCE = 250_000


def group_counts(groups: int, *, seed: int, replicates: int) -> Array:
    """(groups, 1 + replicates): the sample itself, then how often each replicate draws a group."""
    return np.column_stack([np.ones(groups), draw_counts(seed, replicates, groups).T])


def replicate(statistic: Statistic, group_of: Array, counts: Array) -> Array:
    """The statistic for each column of `counts`. `group_of` gives each item's row in it."""
    step = max(1, _WEIGHTS_AT_ONCE // len(group_of))
    starts = range(0, counts.shape[1], step)
    return np.concatenate([statistic(counts[group_of, s : s + step]) for s in starts], axis=-1)


def defined_interval(replicated: Array) -> tuple[float | None, float | None]:
    """The 95% percentile interval of the replicates that are defined."""
    if not len(defined := replicated[~np.isnan(replicated)]):
        return None, None
    low, high = percentile_interval(defined).tolist()
    return low, high


def quotient(numerator: Array, denominator: Array) -> Array:
    """NaN where the denominator is zero."""
    return numerator / np.where(denominator > 0, denominator, np.nan)
