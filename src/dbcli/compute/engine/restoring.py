"""The queue of frames for users' models, which take turns so as not to compete for a device.

A model that keeps us waiting is named, and loses its turn until it answers.
"""

import time
from concurrent.futures import Future
from itertools import islice

from dbcli.compute.engine.protocols import Restoration, Restorer
from dbcli.messages import duration, say

#: A model is overdue after this long, or after five times its slowest frame if that is longer.
PATIENCE_S = 20.0
#: A model is handed so many frames at a time, which keeps it busy until the next are handed out.
_MOST_RUNNING = 32


class RestoringQueue:
    def __init__(self, restorer: Restorer):
        self._restorer = restorer
        self.waiting: dict[str, Restoration] = {}
        #: The restorations that have been handed to their models.
        self.running: dict[Future, Restoration] = {}
        #: The labels of the models that keep us waiting.
        self.overdue: set[str] = set()
        self._since: dict[str, float] = {}
        self._slowest: dict[str, float] = {}

    def add(self, restoration: Restoration) -> None:
        if all(other.key != restoration.key for other in self.running.values()):
            self.waiting.setdefault(restoration.key, restoration)

    def finished(self, future: Future) -> Restoration:
        restoration, now = self.running.pop(future), time.monotonic()
        label = restoration.label
        self._slowest[label] = max(self._slowest.get(label, 0), now - self._since[label])
        self._since[label] = now
        self.overdue.discard(label)
        return restoration

    def hand_out(self) -> None:
        """Submits frames of one model at a time: the model whose frame has waited longest."""
        if not self.waiting:
            return
        label = next(iter(self.waiting.values())).label
        busy = [other.label for other in self.running.values() if other.label not in self.overdue]
        if set(busy) - {label}:
            return
        if not busy:
            self._since[label] = time.monotonic()
        of_model = (other for other in self.waiting.values() if other.label == label)
        offered = list(islice(of_model, _MOST_RUNNING - len(busy)))
        for restoration, future in zip(offered, self._restorer.submit(offered), strict=False):
            self.running[future] = self.waiting.pop(restoration.key)

    def watch(self) -> None:
        """The waiting frames of a model that has become overdue are dropped."""
        for future, restoration in self.running.items():
            label = restoration.label
            waited = time.monotonic() - self._since[label]
            patience = max(PATIENCE_S, 5 * self._slowest.get(label, 0))
            if waited > patience and label not in self.overdue and not future.done():
                self.overdue.add(label)
                self.waiting = {k: job for k, job in self.waiting.items() if job.label != label}
                say(
                    f"The method {label} has not returned from {restoration.name} for "
                    f"{duration(waited)}; the other methods go on meanwhile."
                )
