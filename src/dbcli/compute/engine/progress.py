"""A bar with the time left on a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from dbcli.messages import duration, say

_LINE_EVERY_S = 30
#: One task may take this long, so a shorter time left would be a guess.
LEAST_SHOWN_S = 10


class Progress:
    """Works out the time left. Tasks are weighed by their prior cost, which adds up to `total`."""

    def __init__(
        self,
        total: float,
        show: Callable[[float, float | None], None],
        clock: Callable[[], float] = time.monotonic,
    ):
        """`show` gets the share that is done and the seconds left, once those are known."""
        self._total, self._show, self._clock = total, show, clock
        self._started = clock()
        self._done = self._busy_s = 0.0
        #: Each running task's cost and start.
        self._running: dict[Hashable, tuple[float, float]] = {}
        self._expected_end: float | None = None

    def at_work(self, costs: Mapping[Hashable, float]) -> None:
        """Told often which tasks the workers are on."""
        now, end = self._clock(), self._expected_end
        self._running = {task: self._running.get(task, (cost, now)) for task, cost in costs.items()}
        self._show(self._done / self._total, None if end is None else max(end - now, 0))

    def ended(self, task: Hashable, cost: float, busy_s: float) -> None:
        """`busy_s` is the time that its worker spent on it."""
        now = self._clock()
        _, began = self._running.pop(task, (cost, now - busy_s))
        if busy_s and not self._busy_s:  # The workers' start is no part of their pace.
            start_up_s = max(now - began - busy_s, 0)
            self._started += start_up_s
            self._running = {
                other: (its_cost, max(its_start, began + start_up_s))
                for other, (its_cost, its_start) in self._running.items()
            }
        self._done, self._busy_s = self._done + cost, self._busy_s + busy_s
        if self._done and self._busy_s:
            self._expected_end = now + self._seconds_left(now)

    def _seconds_left(self, now: float) -> float:
        """When the first of 16 tasks ends, the other 15 are nearly done, so they count too."""
        speed = self._done / self._busy_s
        parts = [(cost, min(cost, speed * (now - began))) for cost, began in self._running.values()]
        done = self._done + sum(part for _, part in parts)
        at_this_pace = (now - self._started) * (self._total - done) / done
        return max([at_this_pace, *((cost - part) / speed for cost, part in parts)])


def time_left(seconds: float) -> str:
    if seconds < LEAST_SHOWN_S:
        return f"under {duration(LEAST_SHOWN_S)} left"
    return f"about {duration(seconds)} left"


@contextmanager
def shown_progress(title: str, total: float) -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    console, said = Console(stderr=True), time.monotonic()
    columns: tuple[Any, ...] = (
        *progress.Progress.get_default_columns()[:-1],
        "{task.fields[left]}",
    )
    with progress.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(title, total=1, left="")

        def show(share: float, seconds: float | None) -> None:
            nonlocal said
            left = "" if seconds is None else time_left(seconds)
            bar.update(task, completed=share, left=left)
            if left and not console.is_terminal and time.monotonic() - said >= _LINE_EVERY_S:
                said = time.monotonic()
                say(f"{title}: {share:.0%}, {left}.")

        yield Progress(total, show)
