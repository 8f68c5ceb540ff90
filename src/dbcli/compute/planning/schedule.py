"""Keeps the stored plan in step with the registry and with the results so far."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import cv2

from dbcli.compute.planning.context import Context, Scope
from dbcli.compute.planning.plan import Plan, Work
from dbcli.compute.planning.stages import PLANNERS
from dbcli.compute.registry.state import Registry
from dbcli.compute.running.tasks import Task
from dbcli.compute.scene import Memo
from dbcli.messages import listing, say
from dbcli.warehouse.reader import Row
from dbcli.warehouse.relations import table_columns

_NOTHING = hashlib.sha256().hexdigest()


@dataclass(frozen=True)
class Job:
    dataset: str
    unit: str
    task: Task
    cost_ms: float


class Schedule:
    """The plans of the `active` scopes, of which this run computes the `asked` ones."""

    def __init__(
        self, registry: Registry, active: Collection[Scope], asked: Collection[Scope], device: str
    ):
        self.registry, self.store = registry, registry.store
        self.active, self.asked = sorted(active), set(asked)
        self._first: dict[Scope, Plan] = {}
        self._further: dict[Scope, Plan] = {}
        self._note_opencv()
        roots, shared = registry.roots(), Memo()
        self._contexts = {
            scope: Context(
                self.store,
                registry.study(scope.study),
                scope,
                registry.enrolments[scope].opencv_version,
                device,
                roots,
                shared,
            )
            for scope in self.active
        }

    def plan_first_round(self) -> None:
        """Where it changes, whatever followed from the old results goes in the same commit."""
        changed = set()
        for scope in self.active:
            self._first[scope] = PLANNERS[scope.stage].first_round(self._contexts[scope])
            if self._write(scope, self._first[scope], follow_up=False):
                changed |= self.registry.interdependent(scope)
        for scope in changed:
            empty: dict[str, list[Row]] = {t: [] for t in PLANNERS[scope.stage].follow_up_tables}
            self._write(scope, Plan(tables=empty), follow_up=True)

    def plan_follow_ups(self, attempted: bool) -> bool:
        """Ask each stage what its results call for, and say whether any answer is new.

        A stage whose first round is pending waits, unless this run has `attempted` that work.
        """
        waiting = self.scopes_pending(first_round=True) - (self.asked if attempted else set())
        ready = [s for s in self.active if not waiting & self.registry.interdependent(s)]
        plans = {scope: PLANNERS[scope.stage].follow_up(self._contexts[scope]) for scope in ready}
        self._further |= plans
        return any([self._write(scope, plan, follow_up=True) for scope, plan in plans.items()])  # noqa: C419

    def mark_finished(self) -> None:
        pending = self.scopes_pending()
        for scope in self.active:
            done = scope in self._further and not pending & self.registry.interdependent(scope)
            self.registry.enrolments[scope].finished = done

    def scopes_pending(self, first_round: bool = False) -> set[Scope]:
        rows = self.store.rows(
            "select distinct study, stage, dataset from pending where not (follow_up and $first)",
            first=first_round,
        )
        return {Scope(**row) for row in rows}

    def most_pixels(self) -> int:
        return max((w.pixels for s in self.asked for w in self._first[s].works), default=0)

    def pending_ms(self, follow_up: bool) -> float | None:
        """The prior cost of the round's pending work, or None where there is none."""
        sql = "select cost_ms from pending_units($scopes, $follow_up)"
        costs = self.store.column(sql, **self._asking(follow_up))
        return max(sum(costs), 1.0) if costs else None

    def jobs(self, follow_up: bool) -> Iterator[Job]:
        """One job for each unit with pending cells. A key that two units share goes to one."""
        plans = self._further if follow_up else self._first
        works: dict[tuple[str, str], list[Work]] = defaultdict(list)
        for scope in self.asked & plans.keys():
            for work in plans[scope].works:
                works[scope.dataset, work.unit].append(work)
        sql = "from pending_units($scopes, $follow_up)"
        for row in self.store.stream(sql, **self._asking(follow_up)):
            own = works[row["dataset"], row["unit"]]
            wanted = {key.replace("-", "") for key in row["keys"]}
            cells = {p.key: p.cell for work in own for p in work.planned() if p.key in wanted}
            if cells:
                task = own[0].task(list(cells.values()))
                yield Job(row["dataset"], row["unit"], task, row["cost_ms"])

    def _asking(self, follow_up: bool) -> dict[str, object]:
        scopes = self.asked & (self._further if follow_up else self._first).keys()
        return {"scopes": [list(scope) for scope in scopes], "follow_up": follow_up}

    def _note_opencv(self) -> None:
        """Only what this run computes moves to a new OpenCV, so no contrast mixes two."""
        enrolments = [self.registry.enrolments[scope] for scope in self.asked]
        if old := {each.opencv_version for each in enrolments} - {cv2.__version__}:
            say(
                f"OpenCV has changed from {listing(old)} to {cv2.__version__}. Its kernels and "
                "keypoints differ between versions, so these results are computed again."
            )
        for enrolment in enrolments:
            enrolment.opencv_version = cv2.__version__

    def _write(self, scope: Scope, plan: Plan, follow_up: bool) -> bool:
        for table, rows in plan.tables.items():
            self.store.replace(table, rows, **scope_in(table, scope))
        enrolment = self.registry.enrolments[scope]
        field = "follow_up_digest" if follow_up else "plan_digest"
        new = _plan_digest(plan)
        if new == (getattr(enrolment, field) or _NOTHING):
            return False
        setattr(enrolment, field, None if new == _NOTHING else new)
        enrolment.finished = False
        where = scope._asdict() | {"follow_up": follow_up}
        self.store.delete("plan", where)
        self.store.append("plan", _plan_rows(plan, where))
        return True


def scope_in(table: str, scope: Scope) -> dict[str, str]:
    """The part of a scope that a table has columns for."""
    return {
        name: value for name, value in scope._asdict().items() if name in table_columns()[table]
    }


def _plan_digest(plan: Plan) -> str:
    content = hashlib.sha256()
    for work in plan.works:
        cells = "".join(f"{p.key}{p.method}\0{p.seed}{p.setting}{p.part}" for p in work.planned())
        content.update(f"{work.unit}\0{work.group_id}\0{work.item_id}\0{cells}".encode())
    return content.hexdigest()


def _plan_rows(plan: Plan, where: Row) -> Iterator[Row]:
    for work in plan.works:
        item = where | {"group_id": work.group_id, "item_id": work.item_id, "unit": work.unit}
        for planned in work.planned():
            row = item | planned._asdict()
            del row["cell"]
            yield row
