"""Group t intervals and minimum detectable effects of the subset's contrasts (section 3.16)."""

from collections.abc import Iterator

import numpy as np

from dbcli.arrays import Array
from dbcli.compute.analyses import Analysis
from dbcli.compute.engine.scopes import Scope
from dbcli.manifests.study import Statistics, Study
from dbcli.stats.precision import minimum_detectable_effect, t_half_width
from dbcli.warehouse.reader import Row, Snapshot


def precisions(warehouse: Snapshot, study: Study, scope: Scope) -> Iterator[Row]:
    for row in warehouse.stream(
        "select * exclude (setting) from group_effect_lists where study = $study "
        "and stage = $stage and dataset = $dataset and setting = 'primary' order by all",
        **scope._asdict(),
    ):
        means = np.divide(row.pop("totals"), row.pop("sizes"))
        yield row | group_precision(means, study.statistics)


def group_precision(means: Array, settings: Statistics) -> Row:
    groups, mean = len(means), float(means.mean())
    row: Row = {"n_groups": groups, "group_mean": mean}
    if groups < 2:
        return row | {"note": "one group: an interval needs at least two"}
    # Means that are equal on paper differ by rounding.
    if np.ptp(means) <= 1e-12 * np.abs(means).max():
        return row | {"group_sd": 0.0, "note": "zero variance: all groups have the same mean"}
    sd = float(means.std(ddof=1))
    half_width = t_half_width(sd, groups, alpha=settings.alpha)
    return row | {
        "group_sd": sd,
        "group_mean_low": mean - half_width,
        "group_mean_high": mean + half_width,
        "half_width": half_width,
        "mde": minimum_detectable_effect(sd, groups, alpha=settings.alpha, power=settings.power),
    }


ANALYSIS = Analysis("precisions", precisions, ("features", "distortion"))
