"""The rule's views on made-up values, without images."""

import numpy as np
import pyarrow as pa

from dbcli.stats.runs import stratified_rank_test
from tests.support import study_row, with_inputs

SCOPE = {"study": "s", "stage": "features", "dataset": "d"}


def changed(method, changes, metric="orb_inliers", **more):
    """Rows of `judged_values`: one item in each group, whose input has the value zero."""
    return [
        SCOPE
        | {"group_id": f"g{n:02}", "item_id": f"g{n:02}/0", "method": method, "metric": metric}
        | {"value": float(value), "seed": None, "run": None, "part": None} | more
        for n, value in enumerate(changes)
    ]  # fmt: skip


def judge(values, view="verdicts", **inputs):
    """The view's rows. The runs are tested as a run of `compute` would test them."""
    blurred = {
        (row["stage"], row["dataset"], row["item_id"], row["metric"], row["run"]): row
        | {"method": "blur", "seed": None, "value": 0.0}
        for row in values
        if row["method"] != "blur"
    }
    own = [row for row in values if row["method"] == "blur"]
    table = pa.Table.from_pylist([*values, *(() if own else blurred.values())])
    inputs = {"studies": [study_row()], "judged_values": [], "judged_contrasts": []} | inputs
    with with_inputs(view, "run_contrasts", **inputs) as db:
        db.register("given", table)
        db.execute("insert into judged_values by name from given")
        db.execute(
            "insert into judged_contrasts select distinct study, method, 'blur' from given "
            "where method != 'blur'"
        )
        tests = db.sql("from run_contrasts").to_arrow_table().to_pylist()
        for row in tests:
            sides = zip(row.pop("method_runs"), row.pop("baseline_runs"), strict=True)
            recordings = [tuple(map(np.array, each)) for each in sides]
            row["p_value"], row["ranks_higher"] = stratified_rank_test(recordings)
        if tests:
            db.register("tested", pa.Table.from_pylist(tests))
            db.execute("insert into run_tests by name from tested")
        return db.sql(f"from {view} order by all").to_arrow_table().to_pylist()


def by_method(values, **inputs):
    rows = judge(values, **inputs)
    assert len({row["method"] for row in rows}) == len(rows)
    return {row["method"]: row for row in rows}


def repeated(method, runs, **more):
    """`runs` is (recordings, runs). The output without noise is given the first run's values."""
    columns = [(None, runs[:, 0]), *enumerate(runs.T, 1)]
    return [row for run, values in columns for row in changed(method, values, run=run, **more)]
