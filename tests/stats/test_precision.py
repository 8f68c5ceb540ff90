import numpy as np
import pytest
from scipy import stats

from dbcli.stats.precision import minimum_detectable_effect, t_half_width


@pytest.mark.parametrize(
    ("groups", "half_width", "mde"), [(11, 0.0137, 0.0191), (50, 0.0119, 0.0169)]
)
def test_table_16s_worked_values(groups, half_width, mde):
    sd = half_width / t_half_width(1.0, groups, alpha=0.05)
    assert round(minimum_detectable_effect(sd, groups, alpha=0.05, power=0.8), 4) == mde


@pytest.mark.parametrize(
    ("groups", "alpha", "power"), [(2, 0.05, 0.8), (3, 0.001, 0.95), (11, 0.05, 0.8), (9, 0.2, 0.3)]
)
def test_a_t_test_detects_it_as_often_as_promised(groups, alpha, power):
    effect = minimum_detectable_effect(2.0, groups, alpha=alpha, power=power)
    samples = np.random.default_rng(0).normal(effect, 2.0, (40_000, groups))
    detected = stats.ttest_1samp(samples, 0, axis=1).pvalue < alpha
    assert detected.mean() == pytest.approx(power, abs=0.01)


def test_a_power_that_chance_gives_needs_no_effect():
    assert minimum_detectable_effect(1.0, 5, alpha=0.05, power=0.04) == 0


def test_one_group_is_refused():
    with pytest.raises(ValueError, match="two groups"):
        minimum_detectable_effect(1.0, 1, alpha=0.05, power=0.8)
