"""Users' models take turns to restore, so that they do not compete for a device.

One that keeps us waiting is named, and loses its turn until it answers.
"""

import time
from concurrent.futures import Future
from itertools import islice

from dbcli.compute.engine.protocols import Restoration, Restorer
from dbcli.messages import duration, say

#: A model is overdue after this long, or after five times its slowest frame if that is longer.
PATIENCE_S = 20.0
#: A model is handed so many frames at a time, since its outputs are in memory until collected.
_MOST_RUNNING = 32


class Turns:
    def __init__(self, restorer: Restorer):
        self._restorer = restorer
        #: The restorations that have been handed to their models.
        self.running: dict[Future, Restoration] = {}
        #: The labels of the models that keep us waiting.
        self.overdue: set[str] = set()
        self._queued: dict[str, Restoration] = {}
        self._since: dict[str, float] = {}
        self._slowest: dict[str, float] = {}

    def add(self, restoration: Restoration) -> None:
        if all(each.key != restoration.key for each in self.running.values()):
            self._queued.setdefault(restoration.key, restoration)

    def finished(self, future: Future) -> Restoration:
        restoration, now = self.running.pop(future), time.monotonic()
        label = restoration.label
        self._slowest[label] = max(self._slowest.get(label, 0), now - self._since[label])
        self._since[label] = now
        self.overdue.discard(label)
        return restoration

    def hand_out(self) -> None:
        """A model keeps the turn while it has frames, unless another's has waited longer."""
        waiting = (each.label for each in self._queued.values() if each.label not in self.overdue)
        if (label := next(waiting, None)) is None:
            return
        busy = {each.label for each in self.running.values()}
        if busy - self.overdue - {label}:
            return
        if label not in busy:
            self._since[label] = time.monotonic()
        own = (each for each in self._queued.values() if each.label == label)
        room = _MOST_RUNNING - sum(each.label == label for each in self.running.values())
        handed = list(islice(own, room))
        for restoration in handed:
            self._restorer.expect(restoration)
        for restoration in handed:
            future = self._restorer.submit(self._queued.pop(restoration.key))
            self.running[future] = restoration
            if future.done():  # A model in this thread lets the workers have each frame at once.
                break

    def watch(self) -> None:
        for future, restoration in self.running.items():
            label = restoration.label
            waited = time.monotonic() - self._since[label]
            patience = max(PATIENCE_S, 5 * self._slowest.get(label, 0))
            if waited > patience and label not in self.overdue and not future.done():
                self.overdue.add(label)
                say(
                    f"The method {label} has not returned from {restoration.name} for "
                    f"{duration(waited)}; the other methods go on meanwhile."
                )
