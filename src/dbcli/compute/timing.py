"""Times users' models on a few frames, while no worker and no other model is at work.

That happens before the workers start, on frames that the run needs anyway. Their outputs are kept
for the workers, so timing restores no frame twice.
"""

import time
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Future, wait
from itertools import cycle, islice

from dbcli.compute.engine import restoring
from dbcli.compute.engine.restored import Restored, RestoredFolder
from dbcli.compute.engine.scopes import Scope, Versions
from dbcli.compute.methods.model import Restorations
from dbcli.compute.methods.models.outputs import unpack
from dbcli.compute.methods.models.pool import Models
from dbcli.compute.methods.models.running import Restoration
from dbcli.compute.methods.records import identity, registered, usable_frames
from dbcli.compute.registry.state import Registry
from dbcli.ingest.clips import Frame
from dbcli.messages import doing
from dbcli.stats.stretches import spread
from dbcli.warehouse.reader import Row

MOST_FRAMES, LEAST_FRAMES = 20, 3
#: Timing ends after the first span once it has the least frames, and after the second in any case.
ENOUGH_S, LIMIT_S = 2.0, 20.0

_UNTIMED = """
select * from timed_models inner join methods using (method, dataset)
anti join (from timings where asked_device = $device) using (model, pixels)
order by method, dataset
"""


class _OverdueError(Exception):
    """A model is still at work, so nothing else can be timed alone."""


class _FailedError(Exception):
    """Raised with the restoration on which a model failed."""


class Timer:
    def __init__(self, registry: Registry, models: Models, restored: RestoredFolder, device: str):
        self._registry, self._models, self._device = registry, models, device
        self._restored = restored
        #: The frames on which each model is still to be timed, by the model and their size.
        self._waiting: dict[tuple[str, int], list[Restoration]] = {}

    def before_workers(self, asked: Collection[Scope]) -> None:
        """Time each model that lacks a time, if this run has named it or has frames for it."""
        store, used = self._registry.store, set()
        for row in store.rows("from study_methods"):
            used |= {(row["method"], s.dataset) for s in asked if s.study == row["study"]}
        for row in store.rows(_UNTIMED, device=self._device) if used else ():
            subject = row["model"], row["pixels"]
            wanted = (row["method"], row["dataset"]) in used and subject not in self._waiting
            if wanted and (restorations := self._restorations(row, asked)):
                self._waiting[subject] = restorations
        if self._waiting:
            self._registry.commit()  # A run that is killed meanwhile can be resumed.
            self._time_all(restoring.PATIENCE_S)

    def after_workers(self) -> None:
        """Time those that would have kept the other methods waiting, or that failed on a frame."""
        self._time_all(None)

    def _restorations(self, row: Row, asked: Collection[Scope]) -> list[Restoration]:
        registry, dataset = self._registry, row["dataset"]
        pending = registry.store.rows(
            "select distinct study, stage, item_id, part from plan anti join results using (key) "
            "where method = $method and dataset = $dataset",
            method=row["method"],
            dataset=dataset,
        )
        places = {
            (planned["item_id"], planned["part"])
            for planned in pending
            if (planned["study"], planned["stage"], dataset) in asked
        }
        if not places and identity(row) not in self._models.named:
            return []
        model = registered(row, registry.store, registry.clips, registry.roots())
        if self._models.obstacle(model):
            return []
        frames = usable_frames(clips := registry.clips(dataset))
        needed = [f for f in frames if {(f.item_id, None), (f.item_id, f.place)} & places]
        ends = {frame.group_id: frame.place for frame in needed}
        restoration_of = Restorations(model, clips, Versions.installed().algorithms, ends)
        # A video method would have to restore all the frames in between.
        offered = (needed or frames)[: None if model.drops is None else MOST_FRAMES + 1]
        return list(map(restoration_of, _sample(offered)))

    @doing("Timing the methods")
    def _time_all(self, patience_s: float | None) -> None:
        if self._models.late:  # One that is still loading is at work.
            return
        for (model, pixels), restorations in list(self._waiting.items()):
            try:
                rows = list(self._timings(restorations, patience_s))
            except _OverdueError:
                return
            except _FailedError as error:  # The run reports it with that frame.
                restorations.remove(error.args[0])
                continue
            del self._waiting[model, pixels]
            if rows:
                self._registry.store.replace("timings", rows, model=model, pixels=pixels)

    def _timings(
        self, restorations: Sequence[Restoration], patience_s: float | None
    ) -> Iterator[Row]:
        """The first frame is a warm-up, unless it alone takes all the time that there is."""
        start = time.monotonic()
        for sample, restoration in enumerate(restorations):
            # The workers take over one that fails or is overdue, and do not try it anew.
            [future] = self._models.submit([restoration])
            self._models.begun[restoration.key] = future
            if not isinstance(written := _awaited(future, patience_s), dict):
                raise _FailedError(restoration)
            del self._models.begun[restoration.key]
            self._restored.add(written)
            made = unpack(Restored(self._restored.path).read(restoration.key))
            if sample or made.restore_ms >= 1000 * LIMIT_S:
                timing = {"device": made.device, "restore_ms": made.restore_ms}
                yield timing | {"asked_device": self._device, "sample": sample}
            else:
                start = time.monotonic()
            if time.monotonic() - start >= (ENOUGH_S if sample >= LEAST_FRAMES else LIMIT_S):
                return


def _sample(frames: Sequence[Frame]) -> list[Frame]:
    """A warm-up frame and those to time. A single frame has to serve as both."""
    chosen = spread(frames, MOST_FRAMES + 1)
    return list(islice(cycle(chosen), max(len(chosen), 2)))


def _awaited(future: Future, patience_s: float | None) -> object:
    start = time.monotonic()
    while not wait([future], 0.5).done:  # Windows lets Ctrl-C through only between waits.
        if patience_s is not None and time.monotonic() - start > patience_s:
            raise _OverdueError
    return None if future.cancelled() or future.exception() else future.result()
