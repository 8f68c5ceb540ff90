"""Keeps one model running: starts it, makes sure it is the one meant, and survives its faults."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from dbcli.arrays import Array
from dbcli.compute.engine import turns
from dbcli.compute.engine.outcomes import Failure
from dbcli.compute.engine.processes import Process, ProcessEndedError
from dbcli.compute.methods.models import Model, ModelSource, serving, spoils_the_gpu
from dbcli.compute.methods.models.batches import release_gpu_memory
from dbcli.compute.methods.models.feeding import Feed, Wanted
from dbcli.compute.methods.models.loaded import Loaded
from dbcli.compute.methods.models.outputs import RestoredFrame
from dbcli.compute.methods.models.probes import Mark, Probe, behaves_alike
from dbcli.errors import UserError
from dbcli.ingest.clips import Frame
from dbcli.messages import duration, say

#: A model is ended if loading or its first frame takes this long, or a later frame the shorter
#: time and so many times its slowest one.
_FIRST_LIMIT_S, _LATER_LIMIT_S, _SLOWER = 1800, 300, 50
_MOST_CRASHES_IN_A_ROW = 5
#: A model is told of so many of the frames to come, which is more than it ever begins.
_MOST_UPCOMING = 24


@dataclass(frozen=True)
class Registered:
    """A model as a warehouse knows it."""

    source: ModelSource
    #: What stands for it in keys.
    identity: str
    #: For a function: the digests of its files, and what it gave on those frames that are at hand.
    files: dict[str, str] = field(default_factory=dict)
    probes: Sequence[Probe] = ()
    #: Whether it gave two outputs for one frame and seed.
    varies: bool = False
    frozen: bool = False

    def obstacle(self, named: bool) -> str | None:
        """Why a run cannot use it, as far as is known without loading it."""
        label = self.source.label
        if self.frozen:
            return f"{label} is frozen"
        if self.source.path is None and not named:
            return f"{label} was given to dbcli.run as an object, which this run does not have"
        return f"the outputs of {label} vary from run to run" if self.varies and not named else None


@dataclass(frozen=True)
class Examination:
    details: dict[str, Any]
    #: The digests of the files, or the code, that it used.
    used: dict[str, str]
    #: uint16 RGB by the input's digest, for the frames on which it did not fail.
    outputs: dict[str, Array]
    varies: bool


class _CrashError(UserError):
    pass


class Host:
    def __init__(self, source: ModelSource, device: str, live: Model | None = None):
        self._source, self._device = source, device
        self._live = Loaded(source, device, live) if live else None
        self._live_feed = Feed(self._live) if self._live else None
        #: The frames that it is about to be asked for, by their keys.
        self._upcoming: dict[str, Wanted] = {}
        self._listing = threading.Lock()
        #: After a crash, so many frames go alone, since any that had been begun may be the cause.
        self._alone = 0
        self._process: Process | None = None
        #: What is known of the model as it is loaded now.
        self._examined: Examination | None = None
        #: For each identity that it was held against, what is wrong, if anything.
        self._faults: dict[str, str | None] = {}
        self._given_up: str | None = None
        self._crashes = 0
        self._rested = True
        self._slowest_s: float | None = None
        self._starting = threading.Lock()
        #: Held by whoever uses it, since a cluster's worker may have several threads.
        self.lock = threading.Lock()

    @property
    def running(self) -> bool:
        return self._process is not None

    def examine(self, frames: Sequence[Frame]) -> Examination:
        """Load the model and run it on the frames. Only a failure to load is an error."""
        details, used, varies = self._call("loading", "details"), {}, False
        outputs = {}
        for frame in frames:
            if (pixels := self._probe(frame)) is not None:
                outputs[frame.input.digest] = pixels
        # A first call may draw random numbers to build the model, so it is made once more.
        for frame in [each for each in frames if each.input.digest in outputs][:1] * 2:
            before, again = outputs[frame.input.digest], self._probe(frame)
            varies = again is None or not Mark.of(before).met_by(again)
            outputs[frame.input.digest] = before if again is None else again
            if not varies:
                break
        if self._source.kind == "function" and not self._given_up:
            used = self._call("loading", "used")
        self._examined = Examination(details, used, outputs, varies)
        return self._examined

    def confirm(self, model: Registered, named: bool) -> None:
        """Refuse to go on with another model. `named` is whether this run registered it."""
        if model.identity not in self._faults:
            fault = self._fault(model, named)
            self._faults[model.identity] = fault
        if fault := self._faults.get(model.identity):
            raise UserError(
                f"The method {self._source.label} {fault}, so nothing is added to its results; "
                "name it again with --method."
            )

    def expect(self, wanted: Wanted) -> None:
        """Learn of a frame that `restore` will be called with. Any thread may call this."""
        with self._listing:
            self._upcoming[wanted.key] = wanted

    def restore(self, model: Registered, named: bool, wanted: Wanted) -> bytes | Failure:
        """A crash may be by chance, or another frame's, so this one is then tried again alone."""
        with self._listing:
            self._upcoming.pop(wanted.key, None)
            upcoming = [] if self._alone else [*islice(self._upcoming.values(), _MOST_UPCOMING)]
        self._alone = max(self._alone - 1, 0)
        for ahead in (upcoming, []):
            try:
                self.confirm(model, named)
                return self._restore(wanted, ahead)
            except _CrashError as error:
                failure, self._alone = Failure.of(error), max(self._alone, len(ahead))
            except UserError as error:
                return Failure.of(error)
        return failure

    def rest(self) -> None:
        """Leave the GPU's memory to the model whose turn it is, unless this one is at work."""
        if self._rested or self._upcoming or not self.lock.acquire(blocking=False):
            return
        try:
            if process := self._process:
                with suppress(UserError):
                    self._call_limited(process, "resting", process.call, release_gpu_memory)
            self._rested = True
        finally:
            self.lock.release()

    def unload(self) -> None:
        process, self._process = self._process, None
        self._examined, self._faults = None, {}
        if process:
            process.end()

    def close(self) -> None:
        """Any thread may call this."""
        with self._starting:
            self._given_up = "The run has ended."
            self.unload()
        if self._live_feed:
            self._live_feed.close()

    def _fault(self, model: Registered, named: bool) -> str | None:
        known = self._examined
        if not known or any(p.frame.input.digest not in known.outputs for p in model.probes):
            known = self.examine([probe.frame for probe in model.probes])
        if self._given_up:
            raise UserError(self._given_up)
        for file, digest in model.files.items():
            if known.used.get(file, digest) != digest:
                return f"uses {file}, which has changed"
        alike = behaves_alike(model.probes, known.outputs)
        if alike is False and not model.varies:
            return "gives other outputs than it did"
        if alike is None and not named and not self._source.digest:
            return "cannot be compared with what it gave before"
        return None

    def _probe(self, frame: Frame) -> Array | None:
        start = time.monotonic()
        try:
            output = self._call(frame.input_name, "restore", frame.input, frame.input_name, True)
        except UserError:  # It is reported when that frame is restored for its results.
            return None
        self._slowest_s = max(self._slowest_s or 0, time.monotonic() - start)
        return output.pixels if isinstance(output, RestoredFrame) else None

    def _restore(self, wanted: Wanted, upcoming: Sequence[Wanted]) -> bytes | Failure:
        start = time.monotonic()
        if self._live_feed:
            output = self._call_live(wanted.name, self._live_feed.restore, wanted, upcoming)
        else:
            process = self._started()
            call = process.call_beside, serving.restore, wanted, upcoming
            output = self._call_limited(process, wanted.name, *call)
            if isinstance(output, Failure) and spoils_the_gpu(output.message):
                raise self._crashed(output.message.rstrip("."))
        self._slowest_s = max(self._slowest_s or 0, time.monotonic() - start)
        self._crashes = 0
        return output

    def _call(self, doing: str, method: str, *args: Any) -> Any:
        if self._live:
            return self._call_live(doing, getattr(self._live, method), *args)
        process = self._started()
        return self._call_limited(process, doing, process.call, serving.call, method, *args)

    def _started(self) -> Process:
        with self._starting:
            if self._given_up:
                raise UserError(self._given_up)
            fresh, folder = not self._process, self._source.folder
            process = self._process or Process(folder if folder and folder.is_dir() else None)
            self._process, self._rested = process, False
        if fresh:
            try:
                call = process.call, serving.load, self._source, self._device
                self._call_limited(process, "loading", *call)
            except UserError as error:
                self._given_up = str(error)
                self.unload()
                raise
        return process

    def _call_limited(self, process: Process, doing: str, call: Callable, *args: Any) -> Any:
        limit_s, start = self._limit_s(doing), time.monotonic()
        timer = threading.Timer(limit_s, process.end)
        timer.daemon = True
        timer.start()
        try:
            return call(*args)
        except ProcessEndedError as error:
            self.unload()
            subject = f"The method {self._source.label}"
            where = "while loading" if doing == "loading" else f"on {doing}"
            if time.monotonic() - start >= limit_s:
                self._given_up = (
                    f"{subject} hung {where} and was ended after {duration(limit_s)}; if it needs "
                    "longer, set DBCLI_METHOD_TIMEOUT to a number of seconds."
                )
                raise UserError(self._given_up) from None
            raise self._crashed(f"{subject} crashed {where} ({error})") from None
        finally:
            timer.cancel()

    def _crashed(self, crash: str) -> _CrashError:
        self.unload()
        self._crashes += 1
        if self._crashes >= _MOST_CRASHES_IN_A_ROW:
            self._given_up = f"{crash}, and so often that it was given up; try it by itself."
        return _CrashError(f"{crash}; try it by itself.")

    def _call_live(self, doing: str, call: Callable, *args: Any) -> Any:
        """It runs in the caller's thread, which nothing but Ctrl-C can take back."""
        patience_s = max(turns.PATIENCE_S, 5 * (self._slowest_s or 0))
        notice = f"The method {self._source.label} has not returned from {doing} for "
        timer = threading.Timer(patience_s, say, [f"{notice}{duration(patience_s)}."])
        timer.daemon = True
        timer.start()
        try:
            return call(*args)
        finally:
            timer.cancel()

    def _limit_s(self, doing: str) -> float:
        if chosen := os.environ.get("DBCLI_METHOD_TIMEOUT"):
            if not chosen.isdecimal() or not 0 < int(chosen) <= 10**6:
                raise UserError("DBCLI_METHOD_TIMEOUT must be 1 to 1000000 seconds; mend it.")
            return int(chosen)
        if doing == "loading" or self._slowest_s is None:
            return _FIRST_LIMIT_S
        return max(_LATER_LIMIT_S, _SLOWER * self._slowest_s)
