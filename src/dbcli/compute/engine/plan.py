"""What a stage's planner hands back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.protocols import Measure, Method
from dbcli.compute.engine.samples import View
from dbcli.compute.engine.scopes import Scope
from dbcli.ingest.clips import Frame
from dbcli.warehouse.reader import Row


class Cell(NamedTuple):
    """The fields before `view` are stored in the table `plan`. The rest compute the result."""

    key: str
    method: str
    seed: int | None
    setting: str
    measure: str
    part: int | None
    cost_ms: float
    view: View
    scorer: Measure
    #: The frames that the measure is given, in order, each with the method that restores it.
    outputs: Sequence[tuple[Frame, Method]]
    #: Whether the measure is given the input, marked as such, where the method fails.
    may_fall_back: bool = False


@dataclass(frozen=True)
class Task:
    """Tasks of one name on one data set are computed together, whichever stages they are from."""

    #: Stored in the column `unit`.
    name: str
    group_id: str
    item_id: str
    #: The size of one of its frames.
    pixels: int
    #: Lazy, so that memory does not grow with the data set.
    cells: Callable[[], Iterable[Cell]]
    #: Why its frames cannot be used.
    problem: str | None = None
    #: Gives the pending cells any stored results that they work on.
    prepare: Callable[[list[Cell]], list[Cell]] = list


@dataclass(frozen=True)
class Plan:
    tasks: Sequence[Task] = ()
    #: Rows that replace the scope's in other tables. They leave out study, stage and data set.
    tables: dict[str, list[Row]] = field(default_factory=dict)
    #: The stage's measures that the data set cannot have, each with the reason.
    unmet: dict[str, str] = field(default_factory=dict)
    #: Names the scorers that share a setting and a measure, where one can be added later.
    scorers: dict[Measure, str] = field(default_factory=dict)


class Planner(ABC):
    #: The kinds of data set that the stage runs on; None where it needs none.
    kinds: ClassVar[tuple[str | None, ...]] = ("pairs",)
    #: Whether the follow-up depends on the results of all the study's data sets.
    study_wide: ClassVar[bool] = False
    #: Tables that `follow_up` fills, which are emptied whenever the first round changes.
    follow_up_tables: ClassVar[tuple[str, ...]] = ()
    #: Whether the follow-up of some results is right without the rest, and so outlasts new work.
    follows_up_in_parts: ClassVar[bool] = False
    #: Whether the follow-up rests on first rounds alone, so that a run need not ask for it again.
    follows_up_once: ClassVar[bool] = False

    @abstractmethod
    def first_round(self, context: Context) -> Plan:
        """The cells that depend on no result."""

    def follow_up(self, context: Context) -> Plan:
        """All further cells that the stored results call for. It is asked until they stay the same.

        Unless it `follows_up_in_parts`, it is asked only once the first round has been attempted.
        Results may have failed.
        """
        return Plan()

    def interdependent(self, scope: Scope, scopes: Collection[Scope]) -> set[Scope]:
        """The scopes whose results decide this one's follow-up, itself included."""
        return {other for other in scopes if other[:2] == scope[:2]} if self.study_wide else {scope}
