"""A bar with the time left on a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from dbcli.messages import duration, say

_LINE_EVERY_S = 30


@contextmanager
def progress(title: str, total: float) -> Iterator[Callable[[float], None]]:
    """Gives a function that is told how much of `total` has just been done."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    columns: tuple[Any, ...] = (*Progress.get_default_columns()[:-1], "{task.fields[left]}")
    started = said = time.monotonic()
    done = 0.0
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(title, total=total, left="")

        def advance(amount: float) -> None:
            nonlocal done, said
            done, now = done + amount, time.monotonic()
            left = f"about {duration((now - started) * (total - done) / done)} left" if done else ""
            bar.update(task, completed=done, left=left)
            if not console.is_terminal and now - said >= _LINE_EVERY_S:
                said = now
                say(f"{title}: {done / total:.0%}, {left}.")

        yield advance
