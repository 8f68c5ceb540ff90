"""Writes a scope's plan to the table `plan`, and what it leaves out to `left_out`."""

import hashlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial

from dbcli.compute.engine.plan import Cell, Plan, Task
from dbcli.compute.engine.scopes import Scope, ScopeState
from dbcli.warehouse.reader import Row
from dbcli.warehouse.relations import table_columns
from dbcli.warehouse.store import Store

_EMPTY = hashlib.sha256().hexdigest()
_STORED = Cell._fields[: Cell._fields.index("view")]
_OF_SCOPE = "where study = $study and stage = $stage and dataset = $dataset"

#: A method, a setting and a measure: what is compared over a data set's items.
Series = tuple[str, str, str]


def write_first_round(
    store: Store, scope: Scope, state: ScopeState, plan: Plan, obstacle: Callable[[str], str | None]
) -> tuple[Plan, bool]:
    """The plan as stored, and whether it changed. `obstacle` tells why a method cannot be run.

    A series that has no result yet and cannot get one is left out. As pending work, it would fail
    every run and make the results that are stored look incomplete.
    """

    def blocked(view: str) -> dict[Series, str]:
        rows = store.rows(f"select * from {view} {_OF_SCOPE}", **scope._asdict())
        return {
            (row["method"], row["setting"], row["measure"]): reason
            for row in rows
            if row["method"] and (reason := obstacle(row["method"]))
        }

    left_out = blocked("left_out")
    changed = write_round(store, scope, state, _without(plan, left_out), follow_up=False)
    if changed and (more := blocked("unstarted_series")):
        left_out |= more
        write_round(store, scope, state, _without(plan, left_out), follow_up=False)
    rows = [{"measure": measure, "reason": reason} for measure, reason in plan.unmet.items()]
    for (method, setting, measure), reason in left_out.items():
        rows.append({"method": method, "setting": setting, "measure": measure, "reason": reason})
    store.replace("left_out", rows, **scope._asdict())
    return _without(plan, left_out), changed


def write_round(store: Store, scope: Scope, state: ScopeState, plan: Plan, follow_up: bool) -> bool:
    """Says whether the stored plan changed."""
    for table, rows in plan.tables.items():
        own = {k: v for k, v in scope._asdict().items() if k in table_columns()[table]}
        store.replace(table, rows, **own)
    field = "follow_up_digest" if follow_up else "plan_digest"
    new = _digest(plan)
    if new == (getattr(state, field) or _EMPTY):
        return False
    setattr(state, field, None if new == _EMPTY else new)
    state.finished = False
    where = scope._asdict() | {"follow_up": follow_up}
    store.delete("plan", where)
    store.append("plan", _rows(plan, where))
    return True


def _without(plan: Plan, series: Collection[Series]) -> Plan:
    def kept(task: Task) -> Iterator[Cell]:
        return (c for c in task.cells() if (c.method, c.setting, c.measure) not in series)

    tasks = [replace(task, cells=partial(kept, task)) for task in plan.tasks] if series else None
    return replace(plan, tasks=tasks or plan.tasks)


def _digest(plan: Plan) -> str:
    content = hashlib.sha256()
    for task in plan.tasks:
        cells = "".join(f"{c.key}{c.method}\0{c.seed}{c.setting}{c.part}" for c in task.cells())
        content.update(f"{task.name}\0{task.group_id}\0{task.item_id}\0{cells}".encode())
    return content.hexdigest()


def _rows(plan: Plan, where: Row) -> Iterator[Row]:
    for task in plan.tasks:
        item = where | {"group_id": task.group_id, "item_id": task.item_id, "unit": task.name}
        for cell in task.cells():
            yield item | dict(zip(_STORED, cell, strict=False))
