"""Further inference on a handful of group means (section 3.15)."""

from math import comb

import numpy as np

from dbcli.arrays import Array

_WEBB = np.sqrt([0.5, 1.0, 1.5])


def sign_test_p(means: Array) -> Array:
    """Exact two-sided p-values for (contrasts, groups) means. Zeros are left out."""
    counts = zip((means > 0).sum(axis=1).tolist(), (means < 0).sum(axis=1).tolist(), strict=True)
    tails = [sum(comb(a + b, k) for k in range(min(a, b) + 1)) / 2 ** (a + b) for a, b in counts]
    return np.minimum(2 * np.array(tails), 1)


def wild_intervals(means: Array, *, seed: int, replicates: int) -> Array:
    """(contrasts, 2): the symmetric 95% wild-cluster bootstrap-t interval of the mean of means.

    Residuals take Webb's six weights, since two signs give too few patterns for few groups.
    The ends are infinite where the replicates leave t unbounded, as they do with two groups.
    """
    groups = means.shape[1]
    weights = np.random.default_rng(seed).choice(np.r_[-_WEBB, _WEBB], (groups, replicates))
    squares, ends = weights**2, []
    for contrast in means:
        centre = contrast.mean()
        residuals, half_width = contrast - centre, 0.0
        if np.ptp(contrast) > 0:
            shifts = (residuals @ weights / groups) ** 2
            spreads = residuals**2 @ squares / groups - shifts
            bounded = spreads > 1e-12 * shifts
            t2 = np.divide(shifts, spreads, out=np.full(replicates, np.inf), where=bounded)
            half_width = np.sqrt(np.quantile(t2, 0.95, method="higher") * residuals.var())
        ends.append((centre - half_width, centre + half_width))
    return np.array(ends)
