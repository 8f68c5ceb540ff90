"""The rank test of each method's repeated runs against a baseline's."""

from collections.abc import Iterator

import numpy as np

from dbcli.compute.analyses import Analysis
from dbcli.compute.engine.scopes import Scope
from dbcli.manifests.study import Study
from dbcli.stats.runs import stratified_rank_test
from dbcli.warehouse.reader import Row, Snapshot


def run_tests(warehouse: Snapshot, study: Study, scope: Scope) -> Iterator[Row]:
    own = "where study = $study and stage = $stage and dataset = $dataset"
    any_run = f"select key from plan {own} and starts_with(setting, 'run=') limit 1"
    if not (study.stage(scope.stage).repeat and warehouse.column(any_run, **scope._asdict())):
        return
    for row in warehouse.rows(f"from run_contrasts {own} order by all", **scope._asdict()):
        sides = zip(row.pop("method_runs"), row.pop("baseline_runs"), strict=True)
        recordings = [(np.array(method), np.array(baseline)) for method, baseline in sides]
        p_value, ranks_higher = stratified_rank_test(recordings)
        yield row | {"p_value": p_value, "ranks_higher": ranks_higher}


ANALYSIS = Analysis("run_tests", run_tests)
