"""What the spread of group means allows a study to resolve (section 3.16)."""

from functools import cache

import numpy as np
import scipy

from dbcli.arrays import Array


def t_half_width(sd: float | Array, groups: int, *, alpha: float) -> float | Array:
    """Half the two-sided t interval of a mean of group means, whose sample deviation is `sd`."""
    return _critical_t(groups, alpha) * sd / np.sqrt(groups)


def minimum_detectable_effect(
    sd: float | Array, groups: int, *, alpha: float, power: float
) -> float | Array:
    """The true mean that a two-sided t test of the group means detects with this power.

    `sd` is the sample standard deviation of the group means, of which there are at least two.
    """
    return _noncentrality(groups, alpha, power) * sd / np.sqrt(groups)


def _critical_t(groups: int, alpha: float) -> float:
    if groups < 2:
        raise ValueError("A t test needs at least two groups.")
    return float(scipy.stats.t.isf(alpha / 2, groups - 1))


@cache
def _noncentrality(groups: int, alpha: float, power: float) -> float:
    critical = _critical_t(groups, alpha)

    def shortfall(shift: float) -> float:
        # The lower tail is written as an upper one, since `nct.cdf` gives NaN far out.
        return float(scipy.stats.nct.sf(critical, groups - 1, [shift, -shift]).sum()) - power

    if shortfall(0.0) >= 0:
        return 0.0
    upper = critical + 1
    while shortfall(upper) < 0:
        upper *= 2
    return float(scipy.optimize.brentq(shortfall, 0.0, upper, xtol=1e-12))
