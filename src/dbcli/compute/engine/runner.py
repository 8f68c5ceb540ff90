"""Feeds tasks to the workers, a few at a time, and hands their outcomes to the writer."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from dataclasses import dataclass, field, replace
from typing import Any

from dbcli.compute.engine.array_cache import CacheFolder
from dbcli.compute.engine.image_cache import ImageCache, Spool
from dbcli.compute.engine.outcomes import Failure, Outcome
from dbcli.compute.engine.plan import Cell
from dbcli.compute.engine.protocols import Restoration, Restorer
from dbcli.compute.engine.schedule import PendingTask
from dbcli.compute.engine.scoring import compute_cells
from dbcli.compute.engine.turns import Turns
from dbcli.compute.engine.upcoming import Upcoming
from dbcli.compute.engine.workers import MOST_MODELS, Workers
from dbcli.compute.engine.writer import ResultWriter
from dbcli.errors import UserError

#: The restored frames of a cell that reads more than so many wait on disk.
MOST_HELD_FRAMES = 24


@dataclass(eq=False)
class _Open:
    """A task, from the restoring of its frames until its outcome is back."""

    task: PendingTask
    awaited: dict[str, Restoration] = field(default_factory=dict)
    restored: dict[str, bytes | Failure] | Spool = field(default_factory=dict)
    #: What its spool will come to.
    spooled_bytes: int = 0


class Runner:
    """The cells of a model that is overdue, or one too many to hold, wait for a further pass."""

    def __init__(
        self,
        workers: Workers,
        restorer: Restorer,
        cache: ImageCache,
        writer: ResultWriter,
        arrays: CacheFolder,
    ):
        self._workers, self._restorer, self._cache, self._writer = workers, restorer, cache, writer
        self._arrays, self._spool_room = arrays, cache.spool_room()
        self._turns = Turns(restorer)
        self._open: list[_Open] = []
        self._measuring: dict[Future, _Open] = {}
        self._postponed: list[PendingTask] = []
        #: The labels of the models that this pass runs.
        self._models: set[str] = set()
        #: The restorations that failed before their tasks were opened.
        self._failed: dict[str, Failure] = {}

    def run(self, tasks: Iterator[PendingTask], advance: Callable[[float], None]) -> bool:
        """Says whether any result came. `advance` is told the cost of each task that ends."""
        before = self._writer.computed
        try:
            self._pass(tasks, advance)
            while self._postponed:
                waiting = {r.label for task in self._postponed for r in _needed(task.cells)}
                while waiting <= self._turns.overdue:
                    self._collect(advance)
                tasks, self._postponed = iter(self._postponed), []
                self._pass(tasks, advance)
        except (KeyboardInterrupt, UserError, StartOverError):
            self._writer.commit()
            raise
        finally:
            self._cache.remove_spools()
        self._writer.commit()
        return self._writer.computed > before

    def _pass(self, tasks: Iterator[PendingTask], advance: Callable[[float], None]) -> None:
        self._models.clear()
        upcoming = Upcoming(tasks)
        while self._admit(upcoming):
            for restoration in upcoming.restorations(self._lacking, len(self._models)):
                self._turns.add(restoration)
            self._collect(advance)

    def _collect(self, advance: Callable[[float], None]) -> None:
        self._turns.hand_out()
        futures = [*self._measuring, *self._turns.running]
        for future in wait(futures, timeout=0.5, return_when=FIRST_COMPLETED).done:
            if future in self._turns.running:
                self._restored(self._turns.finished(future), _result(future))
            else:
                advance(self._measured(self._measuring.pop(future), _result(future)))
        self._turns.watch()
        for opened in list(self._open):
            if late := {each.label for each in opened.awaited.values()} & self._turns.overdue:
                self._postpone(opened, late)
                self._measure_if_ready(opened)
        self._writer.commit_if_due()
        if self._restorer.has_latecomer():
            raise StartOverError

    def _admit(self, tasks: Iterator[PendingTask]) -> bool:
        while self._has_room() and (task := next(tasks, None)):
            opened = _Open(task)
            if any(len(cell.outputs) > MOST_HELD_FRAMES for cell in task.cells):
                opened.restored, opened.spooled_bytes = self._cache.spool(), _restored_bytes(task)
            self._open.append(opened)
            if not task.problem:
                self._request(opened)
            self._measure_if_ready(opened)
        return bool(self._open)

    def _has_room(self) -> bool:
        """Keep one task ready for each worker beside the one that it does, if the disk allows."""
        spooled = sum(opened.spooled_bytes for opened in self._open)
        return len(self._open) < max(1, 2 * self._workers.size) and spooled <= self._spool_room

    def _lacking(self, task: PendingTask) -> Iterator[Restoration]:
        """What the models of this pass have yet to restore for a task that is not open."""
        labels = set() if task.problem else self._models - self._turns.overdue
        needed = {each.key: each for each in _needed(task.cells) if each.label in labels}
        return (each for key, each in needed.items() if key not in self._cache)

    def _request(self, opened: _Open) -> None:
        labels = {each.label for each in _needed(opened.task.cells)}
        newcomers = sorted(labels - self._models - self._turns.overdue)
        self._models.update(newcomers[: MOST_MODELS - len(self._models)])
        if later := labels - (self._models - self._turns.overdue):
            self._postpone(opened, later)
        for key, restoration in {each.key: each for each in _needed(opened.task.cells)}.items():
            if packed := self._failed.pop(key, None) or self._cache.get(key):
                opened.restored[key] = packed
            else:
                opened.awaited[key] = restoration
                self._turns.add(restoration)

    def _postpone(self, opened: _Open, labels: set[str]) -> None:
        task = opened.task
        keys = {key for key, each in opened.awaited.items() if each.label in labels}
        now: list[Cell] = []
        later: list[Cell] = []
        for cell in task.cells:
            waits = any(each.label in labels or each.key in keys for each in _needed([cell]))
            (later if waits else now).append(cell)
        share = task.cost_ms * len(later) / len(task.cells)
        self._postponed.append(replace(task, cells=later, cost_ms=share))
        opened.task = replace(task, cells=now, cost_ms=task.cost_ms - share)
        opened.awaited = {key: each for key, each in opened.awaited.items() if key not in keys}

    def _restored(self, restoration: Restoration, packed: bytes | Failure) -> None:
        if isinstance(packed, bytes):
            self._cache.put(restoration.key, packed)
        elif not any(restoration.key in opened.awaited for opened in self._open):
            self._failed[restoration.key] = packed
        for opened in self._open:
            if opened.awaited.pop(restoration.key, None):
                opened.restored[restoration.key] = packed
                self._measure_if_ready(opened)

    def _measure_if_ready(self, opened: _Open) -> None:
        if opened.task.problem:
            future: Future = Future()
            future.set_result(Failure(opened.task.problem, in_input=True))
            self._measuring[future] = opened
        elif not opened.task.cells:
            self._open.remove(opened)
        elif not opened.awaited:
            given = opened.task.cells, opened.restored, self._arrays.for_task()
            future = self._workers.measuring.submit(compute_cells, *given)
            self._measuring[future] = opened

    def _measured(self, opened: _Open, outcome: Outcome | Failure) -> float:
        self._open.remove(opened)
        if isinstance(opened.restored, Spool):
            opened.restored.remove()
        if isinstance(outcome, Failure):
            failure, outcome = outcome, Outcome()
            outcome.failures.add(failure)
        self._arrays.written += outcome.cached_bytes
        self._writer.add(opened.task.dataset, opened.task.name, outcome)
        return opened.task.cost_ms


class StartOverError(Exception):
    """A model that the run went on without is ready, so the run must be planned again."""


def _needed(cells: list[Cell]) -> Iterator[Restoration]:
    """In the order of the frames, which is the only cheap one for a video."""
    outputs = sorted((each for cell in cells for each in cell.outputs), key=lambda o: o[0].place)
    return (each for _, method in outputs for each in method.restorations())


def _restored_bytes(task: PendingTask) -> int:
    outputs = (each for cell in task.cells for each in cell.outputs)
    pixels = {each.key: frame.pixels for frame, method in outputs for each in method.restorations()}
    return 6 * sum(pixels.values())  # Three channels of 16 bits.


def _result(future: Future) -> Any:
    """A task returns its own errors, so one that is raised here is its worker's."""
    try:
        return future.result()
    except UserError:
        raise
    except CancelledError:
        raise UserError("The cluster has gone; start it and run the same command again.") from None
    except Exception as error:
        return Failure(str(error), in_input=False)
