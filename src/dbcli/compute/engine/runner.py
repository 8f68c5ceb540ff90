"""Feeds tasks to the workers, a few at a time, and hands their outcomes to the writer."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from dataclasses import dataclass, field
from typing import Any

from dbcli.compute.engine.image_cache import ImageCache
from dbcli.compute.engine.outcomes import Failure, Outcome
from dbcli.compute.engine.protocols import Restoration
from dbcli.compute.engine.schedule import PendingTask
from dbcli.compute.engine.scoring import compute_cells
from dbcli.compute.engine.workers import Workers
from dbcli.compute.engine.writer import ResultWriter
from dbcli.errors import UserError


@dataclass(eq=False)
class _Open:
    """A task, from the restoring of its frames until its outcome is back."""

    task: PendingTask
    awaited: set[str] = field(default_factory=set)
    restored: dict[str, bytes | Failure] = field(default_factory=dict)


class Runner:
    def __init__(self, workers: Workers, cache: ImageCache, writer: ResultWriter):
        self._workers, self._cache, self._writer = workers, cache, writer
        self._open: list[_Open] = []
        self._measuring: dict[Future, _Open] = {}
        self._restoring: dict[Future, Restoration] = {}

    def run(self, tasks: Iterator[PendingTask], advance: Callable[[float], None]) -> bool:
        """Says whether any result came. `advance` is told the cost of each task that ends."""
        before = self._writer.computed
        try:
            while self._admit(tasks):
                futures = [*self._measuring, *self._restoring]
                for future in wait(futures, timeout=0.5, return_when=FIRST_COMPLETED).done:
                    if future in self._restoring:
                        self._restored(self._restoring.pop(future), _result(future))
                    else:
                        advance(self._measured(self._measuring.pop(future), _result(future)))
                self._writer.commit_if_due()
        except (KeyboardInterrupt, UserError):
            self._writer.commit()
            raise
        self._writer.commit()
        return self._writer.computed > before

    def _admit(self, tasks: Iterator[PendingTask]) -> bool:
        """Keep one task ready for each worker, beside the one that it is doing."""
        most = max(1, 2 * self._workers.size)
        while len(self._open) < most and (task := next(tasks, None)):
            opened = _Open(task)
            self._open.append(opened)
            outputs = [] if task.problem else [each for cell in task.cells for each in cell.outputs]
            needed = {each.key: each for _, method in outputs for each in method.restorations()}
            for restoration in needed.values():
                self._request(opened, restoration)
            self._measure_if_ready(opened)
        return bool(self._open)

    def _request(self, opened: _Open, restoration: Restoration) -> None:
        if (packed := self._cache.get(restoration.key)) is not None:
            opened.restored[restoration.key] = packed
            return
        if not any(restoration.key in other.awaited for other in self._open):
            future = self._workers.restoring.submit(restoration.run)
            self._restoring[future] = restoration
        opened.awaited.add(restoration.key)

    def _restored(self, restoration: Restoration, packed: bytes | Failure) -> None:
        if isinstance(packed, bytes):
            self._cache.put(restoration.key, packed)
        for opened in self._open:
            if restoration.key in opened.awaited:
                opened.awaited.remove(restoration.key)
                opened.restored[restoration.key] = packed
                self._measure_if_ready(opened)

    def _measure_if_ready(self, opened: _Open) -> None:
        if opened.task.problem:
            future: Future = Future()
            future.set_result(Failure(opened.task.problem, in_input=True))
            self._measuring[future] = opened
        elif not opened.awaited:
            cells = opened.task.cells
            future = self._workers.measuring.submit(compute_cells, cells, opened.restored)
            self._measuring[future] = opened

    def _measured(self, opened: _Open, outcome: Outcome | Failure) -> float:
        self._open.remove(opened)
        if isinstance(outcome, Failure):
            failure, outcome = outcome, Outcome()
            outcome.failures.add(failure)
        self._writer.add(opened.task.dataset, opened.task.name, outcome)
        return opened.task.cost_ms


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
