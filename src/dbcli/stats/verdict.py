"""The verdict rule: a t-test on group means whose standard error allows for skew.

A few draws from a skewed population usually miss its long tail. Their mean then lies on the short
side with a small standard error, and Student's test finds an effect where there is none. So the
standard error is widened on each side, unless the sample shows that the long tail lies on the
other. The constants come from `benchmarks/verdict_rule.py`; docs/verdicts.md gives the rates.
"""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from dbcli.arrays import Array
from dbcli.stats.precision import minimum_detectable_effect

#: Five groups all fall on one side by chance once in 16 times, so they can show nothing at 5%.
LEAST_GROUPS = 6
_SKEW_ALLOWANCE = 1.5
#: A method that nears a ceiling has a long tail towards zero. Unbounded, that would hide its gain.
_MOST_WIDENING = 1.75
#: One outlier gives any number of groups a high skewness, so the credit for it fades as they grow.
_MOST_CREDIT = 10.0
#: Group counts that `groups_needed` chooses from: each up to 100, then two significant digits.
_COUNTS = np.concatenate(
    [np.arange(LEAST_GROUPS, 10), *(np.arange(10, 100) * 10**power for power in range(5))]
)


@dataclass(frozen=True)
class GroupMeans:
    """What the rule needs of many contrasts with the same number of groups."""

    groups: int
    mean: Array
    #: The standard deviation between groups; zero where they differ only by rounding.
    spread: Array
    #: The adjusted Fisher-Pearson coefficient; zero where it is undefined.
    skewness: Array

    @classmethod
    def of(cls, means: Array) -> "GroupMeans":
        """`means` is (contrasts, groups)."""
        groups, mean = means.shape[1], means.mean(axis=1)
        centred = means - mean[:, None]
        spread = np.sqrt((centred**2).sum(axis=1) / max(groups - 1, 1))
        spread[spread <= 1e-12 * np.abs(mean)] = 0
        scaled = centred / np.where(spread > 0, spread, np.inf)[:, None]
        third = (scaled * scaled * scaled).sum(axis=1)
        return cls(groups, mean, spread, third * groups / max((groups - 1) * (groups - 2), 1))

    @property
    def testable(self) -> Array:
        """Whether there are enough groups, and a spread to judge the mean by."""
        return (self.spread > 0) & (self.groups >= LEAST_GROUPS)

    def standard_error(self, skewness: Array) -> Array:
        """Widened for a sample of that skewness. NaN where the contrast is not testable."""
        error = self.spread / np.sqrt(self.groups) * widening(skewness, self.groups)
        return np.where(self.testable, error, np.nan)

    @property
    def outward_skewness(self) -> Array:
        """Positive where the long tail points away from zero."""
        return np.where(self.mean < 0, -self.skewness, self.skewness)


def widening(skewness: Array, groups: int | Array) -> Array:
    """The factor on the standard error of a lower bound: 1 at a skewness of 1, more below it."""
    allowance = np.maximum(_SKEW_ALLOWANCE * (1 - skewness), -_MOST_CREDIT / groups)
    return np.minimum(np.exp(allowance / np.sqrt(groups)), _MOST_WIDENING)


def p_values(sample: GroupMeans) -> Array:
    """Two-sided, for an expected group mean of zero. NaN with too few groups.

    Groups that all changed by the same amount have no t, and take the sign test.
    """
    if sample.groups < LEAST_GROUPS:
        return np.full(len(sample.mean), np.nan)
    t = np.abs(sample.mean) / sample.standard_error(sample.outward_skewness)
    alike = np.where(sample.mean == 0, 1, 2.0 ** (1 - sample.groups))
    return np.where(sample.testable, 2 * stats.t.sf(t, sample.groups - 1), alike)


def intervals(sample: GroupMeans, level: float) -> Array:
    """(contrasts, 2): the effects that the test does not reject at the two-sided `level`."""
    critical = stats.t.isf(level / 2, sample.groups - 1)
    below, above = (critical * sample.standard_error(side * sample.skewness) for side in (1, -1))
    return np.column_stack([sample.mean - below, sample.mean + above])


def detectable_effects(sample: GroupMeans, level: float, power: float) -> Array:
    """The smallest effect that the test finds with that power, at the observed spread and skew."""
    effects = np.full(len(sample.mean), np.nan)
    freedom = sample.groups - 1
    critical = stats.t.isf(level / 2, freedom) * widening(sample.outward_skewness, sample.groups)
    for index in np.flatnonzero(sample.testable):
        alpha = 2 * stats.t.sf(critical[index], freedom)
        effects[index] = minimum_detectable_effect(
            sample.spread[index], sample.groups, alpha=alpha, power=power
        )
    return effects


def groups_needed(sample: GroupMeans, level: float, power: float) -> Array:
    """About how many groups would find the observed effect with that power.

    NaN for one group, for no effect, and past ten million groups.
    """
    needed = np.full(len(sample.mean), np.nan)
    student = stats.t.isf(level / 2, _COUNTS - 1)
    for index in np.flatnonzero((sample.mean != 0) & (sample.groups > 1)):
        if sample.spread[index]:
            shift = abs(sample.mean[index]) / sample.spread[index] * np.sqrt(_COUNTS)
            critical = student * widening(sample.outward_skewness[index], _COUNTS)
            # Far past the critical value the power is 1, and SciPy's series gets slow.
            enough = stats.nct.sf(critical, _COUNTS - 1, np.minimum(shift, 3 * critical)) >= power
        else:
            enough = (1 - _COUNTS) * np.log(2) <= np.log(level)
        if enough.any():
            needed[index] = _COUNTS[enough.argmax()]
    return needed
