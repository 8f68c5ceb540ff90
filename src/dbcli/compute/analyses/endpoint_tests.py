"""The verdict rule's test of each method at each endpoint."""

import math
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from dbcli.compute.analyses import Analysis
from dbcli.compute.engine.scopes import Scope
from dbcli.manifests.study import Study
from dbcli.stats import verdict
from dbcli.warehouse.reader import Row, Snapshot

#: The correction is for this many endpoints on pairs, however many are declared.
_FAMILY = 9


def endpoint_tests(warehouse: Snapshot, study: Study, scope: Scope) -> Iterator[Row]:
    endpoints = warehouse.rows("from endpoints")
    if scope.stage != "odometry":
        endpoints = [each for each in endpoints if each["pairs_stage"]]
    own = [
        each["metric"]
        for each in endpoints
        if scope.stage in ("odometry", each["pairs_stage"]) or each["metric"] == "psnr"
    ]
    cells = warehouse.rows(
        "from endpoint_groups where study = $study and stage = $stage and dataset = $dataset "
        "and list_contains($own, metric) order by len(means), method, metric",
        own=own,
        **scope._asdict(),
    )
    alpha, power = study.statistics.alpha, study.statistics.power
    family = _FAMILY + 2 * (scope.stage == "odometry")
    level = alpha / family
    for groups, alike in groupby(cells, key=lambda row: len(row["means"])):
        rows = list(alike)
        sample = verdict.GroupMeans.of(np.array([row.pop("means") for row in rows]))
        p, ends = verdict.p_values(sample), verdict.intervals(sample, level)
        columns = {
            "effect": sample.mean,
            "ci_low": ends[:, 0],
            "ci_high": ends[:, 1],
            "p_value": p,
            "p_adjusted": np.minimum(p * family, 1),
            "mde": verdict.detectable_effects(sample, level, power),
            "groups_needed": verdict.groups_needed(sample, level, power),
        }
        shared = {"n_groups": groups, "alpha": alpha, "least_groups": verdict.LEAST_GROUPS}
        for index, row in enumerate(rows):
            numbers = {name: float(values[index]) for name, values in columns.items()}
            yield row | shared | {n: None if math.isnan(x) else x for n, x in numbers.items()}


ANALYSIS = Analysis("endpoint_tests", endpoint_tests, ("restoration", "features", "odometry"))
