"""Looks past the tasks that are open, so that a model need not wait for a worker to end one."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from dbcli.compute.engine.protocols import Restoration
from dbcli.compute.engine.schedule import PendingTask

#: Each model may be so many frames ahead of the open tasks. Its outputs wait on disk.
FRAMES_AHEAD = 24
#: Tasks that need no new frame are looked past only so far.
_MOST_TASKS = 64


class Upcoming(Iterator[PendingTask]):
    def __init__(self, tasks: Iterator[PendingTask]):
        self._tasks = tasks
        #: The tasks that were looked at, each with the keys that it was the first of them to need.
        self._seen: deque[tuple[PendingTask, set[str]]] = deque()
        self._keys: set[str] = set()

    def __next__(self) -> PendingTask:
        if not self._seen:
            return next(self._tasks)
        task, keys = self._seen.popleft()
        self._keys -= keys
        return task

    def restorations(
        self, lacking: Callable[[PendingTask], Iterable[Restoration]], models: int
    ) -> Iterator[Restoration]:
        """Those that further tasks lack, as far as there is room."""
        most = FRAMES_AHEAD * models
        while len(self._keys) < most and len(self._seen) < _MOST_TASKS:
            if (task := next(self._tasks, None)) is None:
                return
            self._seen.append((task, own := set()))
            for each in lacking(task):
                if each.key not in self._keys and len(self._keys) < most:
                    own.add(each.key)
                    self._keys.add(each.key)
                    yield each
