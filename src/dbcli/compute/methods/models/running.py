"""Runs one model on its queue of frames, and checks that it is still the registered model."""

import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from dbcli.arrays import Array
from dbcli.compute.engine import restoring
from dbcli.compute.engine.calls import InProcess
from dbcli.compute.engine.outcomes import Failure
from dbcli.compute.engine.restored import Restored
from dbcli.compute.methods.models import Model, spoils_the_gpu
from dbcli.compute.methods.models.examining import Examination, examine
from dbcli.compute.methods.models.feeding import Feed, FileSizes, Wanted
from dbcli.compute.methods.models.probes import Excerpt, Probe, behaves_alike
from dbcli.compute.methods.models.video import Drops, Group, Input
from dbcli.compute.usercode.code import UserCode
from dbcli.compute.usercode.hosts import LOADING, CrashError, Host
from dbcli.errors import UserError
from dbcli.messages import duration, say

#: A video method may process its whole group for one output, this much slower than in its trial.
_SLOWER_ON_A_GROUP = 5


@dataclass(frozen=True)
class Registered:
    """A model as a warehouse knows it."""

    source: UserCode
    #: The digest that identifies it in the keys of results.
    identity: str
    #: For a function: its stored trial outputs, for the frames that can still be read.
    probes: Sequence[Probe] = ()
    #: Whether it gave two outputs for one frame and seed.
    varies: bool = False
    frozen: bool = False
    #: For a video method, the frames at a group's ends that get no output. Else None.
    drops: Drops | None = None

    def obstacle(self, named: bool) -> str | None:
        """Why a run cannot use it, as far as is known without loading it."""
        label = self.source.label
        if self.frozen:
            return f"{label} is frozen"
        if self.source.path is None and not named:
            return f"{label} was given to dbcli.run as an object, which this run does not have"
        return f"the outputs of {label} vary from run to run" if self.varies and not named else None


@dataclass(frozen=True)
class Restoration:
    model: Registered
    wanted: Wanted
    #: For a video method.
    group: Group | None = None

    @property
    def key(self) -> str:
        return self.wanted.key

    @property
    def label(self) -> str:
        return self.model.source.label

    @property
    def name(self) -> str:
        return self.wanted.input.name


class _LiveHost(Host):
    """A model that runs in the caller's thread, so that only Ctrl-C can stop it."""

    def __init__(self, code: UserCode, feed: Feed):
        super().__init__(code, Feed)
        self._feed = feed

    def send(self, method: str, *args: Any) -> Any:
        """A frame is queued at once. Any other call waits until its answer is asked for."""
        work = getattr(self._feed, method)
        return work(*args) if method == "restore" else lambda: work(*args)

    def answer(self, sent: Any, where: str, more_s: float = 0) -> Any:
        patience_s = max(restoring.PATIENCE_S, 5 * (self.slowest_s or 0))
        notice = f"The {self._code} has not returned for {duration(patience_s)}, {where}."
        timer = threading.Timer(patience_s, say, [notice])
        timer.daemon = True
        timer.start()
        try:
            if not isinstance(sent, Future):
                return sent()
            while not sent.done() and self._feed.step():
                pass
            return sent.result()
        finally:
            timer.cancel()

    def close(self) -> None:
        self._feed.close()


class Running:
    """One thread does all of a model's work in order. For a `live` model it is the caller's."""

    def __init__(self, code: UserCode, device: str, restored: Restored, live: Model | None = None):
        self._code = code
        self.host = Host(code, Feed, device, restored)
        self._thread: Executor = ThreadPoolExecutor(1)
        if live:
            self.host = _LiveHost(code, Feed(code, device, restored, live))
            self._thread = InProcess()
        #: The frames that await an output, and the call numbers of those that were sent already.
        self.queue: deque[Restoration] = deque()
        self._sent: dict[str, int] = {}
        self._group_sent: str | None = None
        #: After a crash, so many frames go alone, since any that had been sent may be the cause.
        self._alone = 0
        #: The examination of the model in its current process.
        self._examined: Examination | None = None
        #: For each stored identity that it was compared with, how it differs, or None.
        self._faults: dict[str, str | None] = {}
        self._rested = True
        self._at_work = threading.Lock()

    def submit(self, before: Callable[[], None], method: str, *args: Any) -> Future:
        """Have `before` and then one of this class's methods called in the model's thread."""

        def work() -> Any:
            before()
            with self._at_work:
                if not self.host.running and self._code.path:
                    self._forget_process()
                self._rested = False
                return getattr(self, method)(*args)

        return self._thread.submit(work)

    def examine(self, excerpts: Sequence[Excerpt]) -> Examination:
        """Load the model and try it. Only a failure to load is an error."""
        details, dropped = self.host.call(LOADING, "details"), Counter[Drops]()

        def restore(excerpt: Excerpt) -> Array | Failure | None:
            inputs = [Input(frame.input, frame.input_name) for frame in excerpt.frames]
            start, where = time.monotonic(), f"on {excerpt.frame.input_name}"
            try:
                output, drops = self.host.call(where, "probe", inputs, excerpt.at)
            except UserError:  # It is reported when that frame is restored for its results.
                return None
            frames = len(inputs) if details.get("video") else 1
            self.host.slowest_s = max(self.host.slowest_s or 0, (time.monotonic() - start) / frames)
            if not isinstance(output, Failure):
                dropped[drops] += 1
            return getattr(output, "pixels", output)

        seen = examine(self._code.label, details, excerpts, restore)
        if details.get("video"):
            seen.details = details | {
                "drops": max(dropped, key=dropped.__getitem__, default=Drops())
            }
        if self._code.kind == "function" and not self.host.given_up:
            seen.used = self.host.call(LOADING, "used")
        self._examined = seen
        return seen

    def confirm(self, model: Registered, named: bool) -> None:
        """Raises if the loaded model is not `model`. `named` is whether this run registered it."""
        if model.identity not in self._faults:
            self._faults[model.identity] = self._fault(model, named)
        if fault := self._faults[model.identity]:
            raise UserError(
                f"The {self._code} {fault}, so nothing is added to its results; name it again with "
                "--method."
            )

    def restore(self, restoration: Restoration, named: bool) -> FileSizes | Failure:
        """After a crash the frame is tried again alone, since another may have caused it."""
        try:
            for alone in (self._alone > 0, True):
                try:
                    self.confirm(restoration.model, named)
                    return self._restore(restoration, alone)
                except CrashError as error:
                    failure, self._alone = Failure.of(error), max(self._alone, len(self._sent) + 1)
                    self._forget_process()
                except UserError as error:
                    return Failure.of(error)
            return failure
        finally:
            self.queue.remove(restoration)
            self._alone = max(self._alone - 1, 0)

    def give_way(self, unload: bool) -> None:
        """Frees the GPU's memory, or with `unload` ends the process. A busy model is left alone."""
        if self.queue or not self._at_work.acquire(blocking=False):
            return
        try:
            if unload:
                self.host.unload()
            elif self.host.running and not self._rested:
                with suppress(UserError):
                    self.host.call("while resting", "rest")
            self._rested = True
        finally:
            self._at_work.release()

    def close(self) -> None:
        """Ends the model's process. Any thread may call this."""
        self._thread.shutdown(wait=False, cancel_futures=True)
        self.host.close()

    def _forget_process(self) -> None:
        self._examined, self._faults, self._sent, self._group_sent = None, {}, {}, None

    def _fault(self, model: Registered, named: bool) -> str | None:
        known, excerpts = self._examined, [probe.excerpt for probe in model.probes]
        if not known or any(tried.frame.input.digest not in known.outputs for tried in excerpts):
            known = self.examine(excerpts)
        if self.host.given_up:
            raise UserError(self.host.given_up)
        alike = behaves_alike(model.probes, known.outputs)
        if alike is False and not model.varies:
            return "gives other outputs than it did"
        if known.varies and known.refusal:
            return "remembers earlier frames"
        if alike is None and not named and not self._code.digest:
            return "cannot be compared with what it gave before"
        return None

    def _restore(self, restoration: Restoration, alone: bool) -> FileSizes | Failure:
        """The frames behind it in the queue are sent too, so that the model never waits."""
        for item in [restoration] if alone else list(self.queue):
            if item.key not in self._sent and item.model.identity == restoration.model.identity:
                new = item.group if item.group and item.group.digest != self._group_sent else None
                self._sent[item.key] = self.host.send("restore", item.wanted, new)
                self._group_sent = item.group.digest if item.group else None
        start, group = time.monotonic(), restoration.group
        more_s = _SLOWER_ON_A_GROUP * len(group.inputs) * (self.host.slowest_s or 0) if group else 0
        written = self.host.answer(
            self._sent.pop(restoration.key), f"on {restoration.name}", more_s
        )
        if isinstance(written, Failure) and spoils_the_gpu(written.message) and self._code.path:
            raise self.host.crashed(written.message.rstrip("."))
        self.host.survived(0 if group else time.monotonic() - start)
        return written
