"""Writes a scope's plan to the table `plan`, and what it leaves out to `left_out`."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import cache, partial

from dbcli.compute.engine.plan import Cell, Plan, Task
from dbcli.compute.engine.protocols import Measure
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
            if row["setting"] and (reason := obstacle(row["method"]))
        }

    plan, rows = _without_late_scorers(store, plan, cache(obstacle))
    left_out = blocked("left_out")
    changed = write_round(store, scope, state, _without(plan, left_out), follow_up=False)
    if changed and (more := blocked("unstarted_series")):
        left_out |= more
        write_round(store, scope, state, _without(plan, left_out), follow_up=False)
    rows += [{"measure": measure, "reason": reason} for measure, reason in plan.unmet.items()]
    for (method, setting, measure), reason in left_out.items():
        rows.append({"method": method, "setting": setting, "measure": measure, "reason": reason})
    store.replace("left_out", rows, **scope._asdict())
    return _without(plan, left_out), changed


def write_round(store: Store, scope: Scope, state: ScopeState, plan: Plan, follow_up: bool) -> bool:
    """Says whether the stored plan changed."""
    for table, rows in plan.tables.items():
        of_scope = {k: v for k, v in scope._asdict().items() if k in table_columns()[table]}
        store.replace(table, rows, **of_scope)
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


def _without_late_scorers(
    store: Store, plan: Plan, obstacle: Callable[[str], str | None]
) -> tuple[Plan, list[Row]]:
    """Leave out a scorer that came when a method could no longer be run, and say why in rows."""
    if not plan.scorers:
        return plan, []
    keys: dict[tuple[str, Measure], set[str]] = defaultdict(set)
    for cell in (cell for task in plan.tasks for cell in task.cells()):
        if obstacle(cell.method) and cell.scorer in plan.scorers:
            keys[cell.method, cell.scorer].add(cell.key)
    sql = "select key::varchar from results where key in (select unnest($keys::uuid[]))"
    stored_uuids = store.column(sql, keys=[key for wanted in keys.values() for key in wanted])
    stored = {key.replace("-", "") for key in stored_uuids}
    started = {method for (method, _), wanted in keys.items() if wanted & stored}
    late = [pair for pair, wanted in keys.items() if pair[0] in started and not wanted & stored]
    rows = [{"method": m, "measure": plan.scorers[s], "reason": obstacle(m)} for m, s in late]
    return _filtered(plan, lambda c: (c.method, c.scorer) not in late) if late else plan, rows


def _without(plan: Plan, series: Collection[Series]) -> Plan:
    if not series:
        return plan
    return _filtered(plan, lambda c: (c.method, c.setting, c.measure) not in series)


def _filtered(plan: Plan, wanted: Callable[[Cell], bool]) -> Plan:
    def kept(task: Task) -> Iterator[Cell]:
        return filter(wanted, task.cells())

    return replace(plan, tasks=[replace(task, cells=partial(kept, task)) for task in plan.tasks])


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
            yield item | dict(zip(_STORED, cell, strict=False)) | {"partner": _partner(cell)}


def _partner(cell: Cell) -> int | None:
    in_time = cell.part is not None
    return cell.outputs[1][0].place if in_time and cell.scorer.across_frames else None
