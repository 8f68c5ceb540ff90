"""Spearman correlations of distortion changes with feature changes (section 3.16)."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from dbcli.arrays import Array
from dbcli.compute.analyses import Analysis
from dbcli.compute.engine.scopes import Scope
from dbcli.manifests.study import Bootstrap, Study
from dbcli.stats.ranking import spearman
from dbcli.stats.replicates import defined_interval, group_counts, replicate
from dbcli.warehouse.reader import Row, Snapshot


def correlations(warehouse: Snapshot, study: Study, scope: Scope) -> Iterator[Row]:
    if (bootstrap := study.stage(scope.stage).bootstrap) is None:
        return
    for row in warehouse.stream(
        "from distortion_change_lists where study = $study and dataset = $dataset order by all",
        study=scope.study,
        dataset=scope.dataset,
    ):
        x, y, ids = (np.array(row.pop(n)) for n in ("distortions", "feature_changes", "group_ids"))
        yield row | {"stage": scope.stage} | correlate(x, y, ids, bootstrap)


def correlate(x: Array, y: Array, group_ids: Array, bootstrap: Bootstrap) -> Row:
    groups, group_of = np.unique(group_ids, return_inverse=True)
    row: Row = {"n_items": len(x), "n_groups": len(groups)}
    if not (np.ptp(x) and np.ptp(y)):
        return row | {"note": "not estimable: a variable is constant"}
    counts = group_counts(len(groups), **bootstrap.model_dump())
    values = replicate(partial(spearman, x, y), group_of, counts)
    row["rho"], replicates = float(values[0]), values[1:]
    if len(groups) < 2:
        return row | {"note": "one group: an interval needs at least two"}
    row["rho_low"], row["rho_high"] = defined_interval(replicates)
    excluded = int(np.isnan(replicates).sum())
    return row | {"valid_replicates": len(replicates) - excluded, "excluded_replicates": excluded}


ANALYSIS = Analysis("correlations", correlations, ("distortion",))
