"""The test for a user's tracker: do a method's runs rank above the baseline's on each recording?"""

from collections.abc import Sequence

import numpy as np
import scipy

from dbcli.arrays import Array


def stratified_rank_test(recordings: Sequence[tuple[Array, Array]]) -> tuple[float, bool]:
    """The exact two-sided p-value of the sum of the method's ranks within each recording, and
    whether that sum is high.

    Each recording gives the method's runs and the baseline's. Under the null, every way of dealing
    a recording's runs out to the two is equally likely. Equal values share their mean rank.
    """
    chances, observed = np.ones(1), 0
    for method, baseline in recordings:
        ranks = np.rint(2 * scipy.stats.rankdata(np.r_[method, baseline])).astype(int)
        observed += int(ranks[: len(method)].sum())
        chances = np.convolve(chances, _sum_chances(ranks, len(method)))
    below, above = chances[: observed + 1].sum(), chances[observed:].sum()
    return float(min(1, 2 * min(below, above))), bool(above < below)


def _sum_chances(ranks: Array, drawn: int) -> Array:
    """The chance of each sum of so many of the ranks, drawn without replacement."""
    ways = np.zeros((drawn + 1, ranks.sum() + 1))
    ways[0, 0] = 1
    for rank in ranks:
        ways[1:, rank:] += ways[:-1, :-rank].copy()
    return ways[drawn] / ways[drawn].sum()
