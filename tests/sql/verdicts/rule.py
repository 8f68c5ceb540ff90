"""The rule's views on made-up values, without images."""

import json

import pyarrow as pa

from dbcli.compute.analyses.stretch_tests import sign_flip_tests
from dbcli.manifests.study import Statistics
from tests.helpers.support import study_row, with_inputs

SCOPE = {"study": "s", "stage": "features", "dataset": "d"}


def changed(method, changes, metric="orb_inliers", **more):
    """Rows of `judged_values`: one item in each group, whose input has the value zero."""
    return [
        SCOPE
        | {"group_id": f"g{n:02}", "item_id": f"g{n:02}/0", "method": method, "metric": metric}
        | {"value": float(value), "seed": None, "part": None} | more
        for n, value in enumerate(changes)
    ]  # fmt: skip


def stretched(method, *recordings, **more):
    """The same for recordings. Each is a list of values, one for each of its stretches."""
    return [
        row | {"group_id": f"r{number}", "item_id": f"r{number}", "part": part}
        for number, values in enumerate(recordings)
        for part, row in enumerate(changed(method, values, **more))
    ]


def judge(values, view="verdicts", frames_in_a_stretch=1, **inputs):
    """The view's rows. The stretches are tested as a run of `compute` would test them."""
    inputs = {"studies": [study_row()], "judged_values": [], "judged_contrasts": []} | inputs
    settings = Statistics(**json.loads(inputs["studies"][0]["config"])["statistics"])
    with with_inputs(view, "stretch_lists", **inputs) as db:
        db.register("given", pa.Table.from_pylist(values))
        db.execute(f"""
            insert into judged_values by name from given;
            insert into judged_values by name
            select distinct * exclude (seed) replace ('blur' as method, 0 as value) from given
            where not exists (from given where method = 'blur');
            insert into judged_contrasts
            select distinct study, method, 'blur' from given where method != 'blur';
            insert into stretches by name
            select distinct study, dataset, group_id, item_id, part, true as scored, 3 as gap,
                1 + coalesce(part::integer, 0) // {frames_in_a_stretch} as stretch
            from given
        """)
        lists = db.sql("from stretch_lists").to_arrow_table().to_pylist()
        if tests := list(sign_flip_tests(lists, settings)):
            db.register("tested", pa.Table.from_pylist(tests))
            db.execute("insert into stretch_tests by name from tested")
        return db.sql(f"from {view} order by all").to_arrow_table().to_pylist()


def by_method(values, **inputs):
    rows = judge(values, **inputs)
    assert len({row["method"] for row in rows}) == len(rows)
    return {row["method"]: row for row in rows}
