"""Keeps the stored plan in step with what is registered and with the results so far."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Cell, Plan, Planner, Task
from dbcli.compute.engine.plan_table import write_first_round, write_round
from dbcli.compute.engine.scopes import Scope, States
from dbcli.warehouse.store import Store


@dataclass(frozen=True)
class PendingTask:
    """All stages' cells of one task that have no result yet."""

    dataset: str
    name: str
    cells: list[Cell]
    problem: str | None
    cost_ms: float


class Schedule:
    """Plans each scope that has a context, and hands out the tasks of the `asked` ones."""

    def __init__(
        self,
        store: Store,
        states: States,
        planners: Mapping[str, Planner],
        contexts: Mapping[Scope, Context],
        asked: Collection[Scope],
    ):
        self._store, self._states, self._planners = store, states, planners
        self._contexts, self._asked = contexts, set(asked)
        self._first: dict[Scope, Plan] = {}
        self._further: dict[Scope, Plan] = {}

    def plan_first_round(self, obstacle: Callable[[Scope, str], str | None]) -> None:
        """Where a first round changes, the follow-up of its old results goes in the same commit."""
        changed = set()
        for scope, context in self._contexts.items():
            plan, state = self._planners[scope.stage].first_round(context), self._states[scope]
            self._first[scope], is_new = write_first_round(
                self._store, scope, state, plan, partial(obstacle, scope)
            )
            if is_new:
                changed |= self._interdependent(scope)
        for scope in changed:
            planner = self._planners[scope.stage]
            if planner.follows_up_in_parts:
                kept = planner.follow_up(self._contexts[scope])
            else:
                kept = Plan(tables={table: [] for table in planner.follow_up_tables})
            self._write_follow_up(scope, kept)

    def plan_follow_ups(self, attempted: bool) -> bool:
        """Ask each stage what its results call for, and say whether any answer is new.

        A stage whose first round is pending waits, unless this run has `attempted` that round.
        """
        waiting = self._scopes_pending(first_round=True) - (self._asked if attempted else set())
        final = {scope for scope in self._further if self._planners[scope.stage].follows_up_once}
        plans = {
            scope: self._planners[scope.stage].follow_up(context)
            for scope, context in self._contexts.items()
            if scope not in final and not waiting & self._interdependent(scope)
        }
        self._further |= plans
        return any([self._write_follow_up(*scope_and_plan) for scope_and_plan in plans.items()])  # noqa: C419

    def mark_finished(self) -> None:
        pending = self._scopes_pending()
        for scope in self._contexts:
            done = scope in self._further and not pending & self._interdependent(scope)
            self._states[scope].finished = done

    def circumstances(self) -> list[tuple[Scope, list[str]]]:
        """Each asked scope with the methods that this run can restore for it."""
        methods = self._store.column("select distinct method from methods order by method")
        return [
            (scope, list(filter(self._contexts[scope].can_restore, methods)))
            for scope in sorted(self._asked)
        ]

    def most_pixels(self) -> int:
        return max((t.pixels for s in self._asked for t in self._first[s].tasks), default=0)

    def pending_ms(self, follow_up: bool) -> float | None:
        """The prior cost of the round's pending cells, or None where there are none."""
        sql = "select cost_ms from pending_units($scopes, $follow_up)"
        costs = self._store.column(sql, **self._asking(follow_up))
        return max(sum(costs), 1.0) if costs else None

    def pending_tasks(
        self, follow_up: bool, only: Collection[tuple[str, str]] | None = None
    ) -> Iterator[PendingTask]:
        """Yields tasks, giving a shared key to just one. `only` lists (data set, task name)."""
        plans = self._further if follow_up else self._first
        by_name: dict[tuple[str, str], list[Task]] = defaultdict(list)
        for scope in sorted(self._asked & plans.keys()):
            for task in plans[scope].tasks:
                if only is None or (scope.dataset, task.name) in only:
                    by_name[scope.dataset, task.name].append(task)
        sql = "from pending_units($scopes, $follow_up)"
        for row in self._store.stream(sql, **self._asking(follow_up)):
            tasks = by_name[row["dataset"], row["unit"]]
            wanted = {key.replace("-", "") for key in row["keys"]}
            cells: dict[str, Cell] = {}
            for task in tasks:
                if pending := [cell for cell in task.cells() if cell.key in wanted]:
                    cells |= {cell.key: cell for cell in task.prepare(pending)}
            if cells:
                yield PendingTask(
                    row["dataset"], row["unit"], [*cells.values()], tasks[0].problem, row["cost_ms"]
                )

    def _write_follow_up(self, scope: Scope, plan: Plan) -> bool:
        return write_round(self._store, scope, self._states[scope], plan, follow_up=True)

    def _interdependent(self, scope: Scope) -> set[Scope]:
        return self._planners[scope.stage].interdependent(scope, self._states)

    def _scopes_pending(self, first_round: bool = False) -> set[Scope]:
        rows = self._store.rows(
            "select distinct study, stage, dataset from pending where not (follow_up and $first)",
            first=first_round,
        )
        return {Scope(**row) for row in rows}

    def _asking(self, follow_up: bool) -> dict[str, object]:
        scopes = self._asked & (self._further if follow_up else self._first).keys()
        return {"scopes": [list(scope) for scope in scopes], "follow_up": follow_up}
