"""Each odometry contrast's wild-cluster interval and exact sign test (section 3.15)."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from dbcli.compute.analyses import Analysis
from dbcli.compute.engine.scopes import Scope
from dbcli.manifests.study import Study
from dbcli.stats.few_groups import sign_test_p, wild_intervals
from dbcli.warehouse.reader import Row, Snapshot


def sequence_tests(warehouse: Snapshot, study: Study, scope: Scope) -> Iterator[Row]:
    if (bootstrap := study.stage(scope.stage).bootstrap) is None:
        return
    contrasts = warehouse.rows(
        "select * exclude (sizes) from group_effect_lists where study = $study and stage = $stage "
        "and dataset = $dataset and len(totals) > 1 order by len(totals)",
        **scope._asdict(),
    )
    for _, alike in groupby(contrasts, key=lambda row: len(row["totals"])):
        rows = list(alike)
        means = np.array([row.pop("totals") for row in rows])  # A group is one sequence.
        ends = wild_intervals(means, **bootstrap.model_dump())
        for row, (low, high), p in zip(rows, ends, sign_test_p(means), strict=True):
            interval = {"wild_low": low, "wild_high": high} if np.isfinite(low) else {}
            yield row | interval | {"sign_test_p": p}


ANALYSIS = Analysis("sequence_tests", sequence_tests, stages=("odometry",))
