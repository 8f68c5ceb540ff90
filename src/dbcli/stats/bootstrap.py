"""The percentile cluster bootstrap (section 3.6), for many contrasts at once."""

from functools import lru_cache

import numpy as np

from dbcli.arrays import Array

_VALUES_AT_ONCE = 2_000_000


def slot_uniforms(seed: int, slot: int, replicates: int) -> Array:
    """One slot's float32 uniforms. More slots or replicates never change the earlier ones."""
    return np.random.default_rng([seed, slot]).random(replicates, dtype=np.float32)


@lru_cache(maxsize=2)
def draw_counts(seed: int, replicates: int, groups: int) -> Array:
    """(replicates, groups): how often each replicate draws each group, in sorted order."""
    counts = np.zeros((replicates, groups))
    rows = np.arange(replicates)
    for slot in range(groups):
        uniforms = slot_uniforms(seed, slot, replicates).astype(np.float64)
        counts[rows, (uniforms * groups).astype(np.intp)] += 1
    counts.flags.writeable = False
    return counts


def cluster_intervals(totals: Array, sizes: Array, *, seed: int, replicates: int) -> Array:
    """(contrasts, 2): the 95% interval of the mean over all items of the drawn groups.

    `totals` and `sizes` are (contrasts, groups): each group's sum and number of items.
    """
    counts = draw_counts(seed, replicates, totals.shape[1]).T
    ends = np.empty((len(totals), 2))
    step = max(1, _VALUES_AT_ONCE // replicates)
    for start in range(0, len(totals), step):
        block = slice(start, start + step)
        ends[block] = percentile_interval((totals[block] @ counts) / (sizes[block] @ counts))
    return ends


def percentile_interval(replicated: Array) -> Array:
    """The 2.5% and 97.5% points along the last axis, which becomes an axis of two."""
    # Sorting first is several times quicker than the partition that `quantile` would do alone.
    ordered = np.sort(replicated, axis=-1)
    at = np.array([0.025, 0.975]) * (ordered.shape[-1] - 1)
    below, above = ordered[..., np.floor(at).astype(int)], ordered[..., np.ceil(at).astype(int)]
    return below + (at % 1) * (above - below)
