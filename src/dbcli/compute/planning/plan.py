"""What a stage's planner hands back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from dbcli.compute.planning.context import Context
from dbcli.compute.running.tasks import Task
from dbcli.warehouse.reader import Row


class Planned(NamedTuple):
    """One row of the plan, and the cell that a task needs to compute it."""

    key: str
    method: str
    seed: int | None
    setting: str
    measure: str
    part: int | None
    cost_ms: float
    cell: Any


@dataclass(frozen=True)
class Work:
    """One stage's share of one unit. All stages' pending cells of a unit make a single task."""

    unit: str
    group_id: str
    item_id: str
    pixels: int
    #: Lazy, so that memory does not grow with the data set.
    planned: Callable[[], Iterable[Planned]]
    task: Callable[[Sequence[Any]], Task]


@dataclass(frozen=True)
class Plan:
    works: Sequence[Work] = ()
    #: Rows that replace the scope's in other tables. They leave out study, stage and data set.
    tables: dict[str, list[Row]] = field(default_factory=dict)


class Planner(ABC):
    #: The kind of data set that the stage runs on; None where it needs none.
    kind: ClassVar[str | None] = "pairs"
    #: Whether the follow-up depends on the results of all the study's data sets.
    study_wide: ClassVar[bool] = False
    #: Tables that `follow_up` fills, which are emptied whenever the first round changes.
    follow_up_tables: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def first_round(self, context: Context) -> Plan:
        """The work that depends on no result."""

    def follow_up(self, context: Context) -> Plan:
        """All further work that the stored results call for. It is asked until it stays the same.

        It is asked only once the first round has been attempted, but results may have failed.
        """
        return Plan()
