"""Feeds jobs to the workers, a bounded number at a time, and hands their outcomes to the writer."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from dataclasses import dataclass, field
from typing import Any

from dbcli.compute.models.restoration import Restoration, restore_frame
from dbcli.compute.planning.schedule import Job
from dbcli.compute.running.image_cache import ImageCache
from dbcli.compute.running.tasks import Failure, Outcome, carry_out
from dbcli.compute.running.workers import Workers
from dbcli.compute.running.writer import ResultWriter
from dbcli.errors import UserError


@dataclass(eq=False)
class _Open:
    """A job, from the restoring of its frames until its outcome is back."""

    job: Job
    awaited: set[str] = field(default_factory=set)
    restored: dict[str, bytes | Failure] = field(default_factory=dict)


class Runner:
    def __init__(self, workers: Workers, cache: ImageCache, writer: ResultWriter):
        self._workers, self._cache, self._writer = workers, cache, writer
        self._open: list[_Open] = []
        self._measuring: dict[Future, _Open] = {}
        self._restoring: dict[Future, Restoration] = {}

    def run(self, jobs: Iterator[Job], advance: Callable[[float], None]) -> bool:
        """Says whether any result came. `advance` is told the cost of each job that ends."""
        before = self._writer.computed
        try:
            while self._admit(jobs):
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

    def _admit(self, jobs: Iterator[Job]) -> bool:
        """Keep one job ready for each worker, beside the one that it is doing."""
        most = max(1, 2 * self._workers.size)
        while len(self._open) < most and (job := next(jobs, None)):
            opened = _Open(job)
            self._open.append(opened)
            for restoration in job.task.needs():
                self._request(opened, restoration)
            self._measure_if_ready(opened)
        return bool(self._open)

    def _request(self, opened: _Open, restoration: Restoration) -> None:
        if (packed := self._cache.get(restoration.key)) is not None:
            opened.restored[restoration.key] = packed
            return
        if not any(restoration.key in other.awaited for other in self._open):
            future = self._workers.restoring.submit(restore_frame, restoration)
            self._restoring[future] = restoration
        opened.awaited.add(restoration.key)

    def _restored(self, restoration: Restoration, packed: bytes | Failure) -> None:
        if restoration.keep and isinstance(packed, bytes):
            self._cache.put(restoration.key, packed)
        for opened in self._open:
            if restoration.key in opened.awaited:
                opened.awaited.remove(restoration.key)
                opened.restored[restoration.key] = packed
                self._measure_if_ready(opened)

    def _measure_if_ready(self, opened: _Open) -> None:
        if not opened.awaited:
            future = self._workers.measuring.submit(carry_out, opened.job.task, opened.restored)
            self._measuring[future] = opened

    def _measured(self, opened: _Open, outcome: Outcome | Failure) -> float:
        self._open.remove(opened)
        if isinstance(outcome, Failure):
            failure, outcome = outcome, Outcome()
            outcome.failures.add(failure)
        self._writer.add(opened.job.dataset, opened.job.unit, outcome)
        return opened.job.cost_ms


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
