"""Feeds tasks to the workers, a few at a time, and hands their outcomes to the writer.

Only a few models are loaded at once, so the tasks are gone through in passes. The cells of a model
that is one too many, or that is overdue, wait for a later pass.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from dbcli.compute.engine.array_cache import CacheFolder
from dbcli.compute.engine.outcomes import Failure, Outcome
from dbcli.compute.engine.plan import Cell
from dbcli.compute.engine.progress import Progress
from dbcli.compute.engine.protocols import Restoration, Restorer
from dbcli.compute.engine.restored import Restored, RestoredFolder
from dbcli.compute.engine.restoring import RestoringQueue
from dbcli.compute.engine.schedule import PendingTask
from dbcli.compute.engine.scoring import compute_cells
from dbcli.compute.engine.workers import MOST_MODELS, Workers
from dbcli.compute.engine.writer import ResultWriter
from dbcli.errors import UserError

#: Each model may be so many frames ahead of the tasks that the workers can take.
FRAMES_AHEAD = 24
#: Tasks that need no frame of a model are looked past only so far.
_MOST_TASKS_AHEAD = 64

#: The labels of the models whose outputs a cell reads. There are at most two.
Labels = frozenset[str]


@dataclass(eq=False)
class _Open:
    """A task, from the restoring of its frames until its outcome is back."""

    task: PendingTask
    #: The bytes of each restored frame that it reads, by the frame's key.
    frames: dict[str, int] = field(default_factory=dict)
    awaited: dict[str, Restoration] = field(default_factory=dict)
    failures: dict[str, Failure] = field(default_factory=dict)


class Runner:
    def __init__(
        self,
        workers: Workers,
        restorer: Restorer,
        restored: RestoredFolder,
        writer: ResultWriter,
        arrays: CacheFolder,
    ):
        self._workers, self._restored, self._writer = workers, restored, writer
        self._arrays, self._disk_room = arrays, restored.room()
        self._queue = RestoringQueue(restorer)
        self._open: list[_Open] = []
        self._measuring: dict[Future, _Open] = {}
        #: The cells that this pass takes, that it leaves, and that earlier passes took.
        self._taken: set[Labels] = set()
        self._left: set[Labels] = set()
        self._done: set[Labels] = set()

    def run(self, pending: Callable[[], Iterator[PendingTask]], progress: Progress) -> bool:
        """Says whether any result came."""
        before, self._done = self._writer.computed, set()
        try:
            while True:
                tasks, self._taken, self._left = pending(), set(), set()
                while self._admit(tasks):
                    self._collect(progress)
                self._writer.commit()
                if not self._left:
                    return self._writer.computed > before
                self._done |= self._taken - self._left
                while all(labels & self._queue.overdue for labels in self._left):
                    self._collect(progress)
        except (KeyboardInterrupt, UserError):
            self._writer.commit()
            raise

    def _collect(self, progress: Progress) -> None:
        self._queue.hand_out()
        at_work = islice(self._measuring.items(), self._workers.size)  # The others wait their turn.
        progress.at_work({future: opened.task.cost_ms for future, opened in at_work})
        futures = [*self._measuring, *self._queue.running]
        for future in wait(futures, timeout=0.5, return_when=FIRST_COMPLETED).done:
            if future in self._queue.running:
                self._arrived(self._queue.finished(future), _result(future))
            else:
                opened = self._measuring.pop(future)
                outcome = self._measured(opened, _result(future))
                progress.ended(future, opened.task.cost_ms, outcome.busy_s)
        self._queue.watch()
        for opened in list(self._open):
            if late := {k for k, r in opened.awaited.items() if r.label in self._queue.overdue}:
                self._go_on_without(opened, late)
        self._writer.commit_if_due()

    def _admit(self, tasks: Iterator[PendingTask]) -> bool:
        while self._has_room() and (task := next(tasks, None)):
            opened = _Open(_with_cells(task, [c for c in task.cells if self._takes(_labels(c))]))
            self._open.append(opened)
            for restoration, pixels in () if task.problem else _needed(opened.task.cells):
                key = restoration.key
                if key not in opened.frames and not self._restored.has(key):
                    opened.awaited[key] = restoration
                    self._queue.add(restoration)
                opened.frames[key] = 6 * pixels  # Three channels of 16 bits.
            self._measure_if_ready(opened)
        return bool(self._open)

    def _has_room(self) -> bool:
        """Each worker has a task ready beside the one that it does, and models are further on."""
        if sum(sum(opened.frames.values()) for opened in self._open) > self._disk_room:
            return False
        for_workers = max(1, 2 * self._workers.size)
        ahead = self._open[for_workers:]
        frames_ahead = sum(len(opened.frames) for opened in ahead)
        return len(self._open) < for_workers or (
            frames_ahead < FRAMES_AHEAD * len(Labels().union(*self._taken))
            and len(ahead) < _MOST_TASKS_AHEAD
        )

    def _takes(self, labels: Labels) -> bool:
        """Whether this pass computes the cells of these models. It always takes the first."""
        if labels in self._done:
            return False
        if labels & self._queue.overdue or len(labels.union(*self._taken)) > MOST_MODELS:
            self._left.add(labels)
            return False
        self._taken.add(labels)
        return True

    def _go_on_without(self, opened: _Open, keys: set[str]) -> None:
        kept = []
        for cell in opened.task.cells:
            if any(restoration.key in keys for restoration, _ in _needed([cell])):
                self._left.add(_labels(cell))
            else:
                kept.append(cell)
        opened.task = _with_cells(opened.task, kept)
        opened.awaited = {key: job for key, job in opened.awaited.items() if key not in keys}
        self._measure_if_ready(opened)

    def _arrived(self, restoration: Restoration, written: dict[str, int] | Failure) -> None:
        if not isinstance(written, Failure):
            self._restored.add(written)
        for opened in list(self._open):
            if opened.awaited.pop(restoration.key, None):
                if isinstance(written, Failure):
                    opened.failures[restoration.key] = written
                self._measure_if_ready(opened)

    def _measure_if_ready(self, opened: _Open) -> None:
        if not opened.task.cells:
            self._open.remove(opened)
        elif opened.task.problem:
            future: Future = Future()
            future.set_result(Failure(opened.task.problem, in_input=True))
            self._measuring[future] = opened
        elif not opened.awaited:
            restored = Restored(self._restored.path, opened.failures)
            given = opened.task.cells, restored, self._arrays.for_task()
            self._measuring[self._workers.measuring.submit(compute_cells, *given)] = opened

    def _measured(self, opened: _Open, outcome: Outcome | Failure) -> Outcome:
        self._open.remove(opened)
        self._restored.shrink({key for other in self._open for key in other.frames})
        if isinstance(outcome, Failure):
            failure, outcome = outcome, Outcome()
            outcome.failures.add(failure)
        self._arrays.written += outcome.cached_bytes
        self._writer.add(opened.task.dataset, opened.task.name, outcome)
        return outcome


def _with_cells(task: PendingTask, cells: list[Cell]) -> PendingTask:
    return replace(task, cells=cells, cost_ms=task.cost_ms * len(cells) / len(task.cells))


def _labels(cell: Cell) -> Labels:
    return Labels(job.label for _, method in cell.outputs[:1] for job in method.restorations())


def _needed(cells: Iterable[Cell]) -> Iterator[tuple[Restoration, int]]:
    """Lists restorations with their pixel counts, in frame order, which is cheapest for video."""
    outputs = sorted(
        (output for cell in cells for output in cell.outputs), key=lambda o: o[0].place
    )
    return ((job, frame.pixels) for frame, method in outputs for job in method.restorations())


def _result(future: Future) -> Any:
    """A task returns its own errors, so one that is raised here is its worker's or the disk's."""
    try:
        return future.result()
    except (UserError, OSError):
        raise
    except CancelledError:
        raise UserError("The cluster has gone; start it and run the same command again.") from None
    except Exception as error:
        return Failure(str(error), in_input=False)
