"""All the models of one run: in the caller's process, in their own, or on a cluster's workers."""

import secrets
import threading
import uuid
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from dbcli.arrays import Array
from dbcli.compute.engine import turns
from dbcli.compute.engine.outcomes import Failure
from dbcli.compute.engine.processes import InProcess
from dbcli.compute.engine.workers import MOST_MODELS, Workers
from dbcli.compute.methods.models import ModelSource
from dbcli.compute.methods.models.calling import as_model, modes_kept
from dbcli.compute.methods.models.feeding import Wanted
from dbcli.compute.methods.models.hosts import Examination, Host, Registered
from dbcli.compute.methods.models.seeding import generators_kept
from dbcli.compute.methods.models.sharing import end_sharing
from dbcli.errors import UserError
from dbcli.ingest.clips import Frame, Source
from dbcli.messages import duration, say

#: The hosts in this process by run and source, from the least recently used to the most.
_HOSTS: dict[tuple[uuid.UUID, ModelSource], Host] = {}
_HOSTS_LOCK = threading.Lock()


@dataclass(frozen=True)
class Restoration:
    key: str
    model: Registered
    input: Source
    #: The frame's name in messages.
    name: str

    @property
    def label(self) -> str:
        return self.model.source.label

    @property
    def wanted(self) -> Wanted:
        return Wanted(self.key, self.input, self.name)


class Models:
    def __init__(self, workers: Workers, device: str):
        self._workers, self._device, self.run = workers, device, uuid.uuid4()
        #: With this, the run's workers reach the networks that they share.
        self.secret = secrets.token_bytes(32)
        self._live: dict[ModelSource, Host] = {}
        self._examining: dict[tuple[ModelSource, tuple[str, ...]], Future] = {}
        #: The examinations that the run has gone on without.
        self.late: dict[ModelSource, Future] = {}
        #: The identities of the models that this run has registered.
        self.named: set[str] = set()
        #: Restorations that were begun before the workers asked for them, by their keys.
        self.begun: dict[str, Future] = {}
        self._callers_state = ExitStack()

    def hold(self, source: ModelSource, function: Callable, options: Mapping[str, Any]) -> None:
        """Take a live model. Its caller's state is put back when the run ends."""
        if not self._live:
            self._callers_state.enter_context(modes_kept())
            self._callers_state.enter_context(generators_kept())
        if source not in self._live:
            self._live[source] = Host(
                source, self._device, as_model(source.label, function, options)
            )

    def examine(self, source: ModelSource, frames: Sequence[Frame]) -> Examination | None:
        """Load a model and run it on the frames, once in a run. None while it keeps us waiting."""
        asked = source, tuple(frame.input.digest for frame in frames)
        if asked not in self._examining:
            self._examining[asked] = self._submit(source, "examine", frames)
            if not wait([self._examining[asked]], turns.PATIENCE_S).done:
                say(
                    f"The method {source.label} has not come through loading and its first frames "
                    f"in {duration(turns.PATIENCE_S)}; the other methods go on meanwhile."
                )
        if not (future := self._examining[asked]).done():
            self.late[source] = future
            return None
        return future.result()

    def outputs_so_far(self, source: ModelSource) -> dict[str, Array]:
        """Those of this run's finished examinations, by the input's digest."""
        own = [future for (each, _), future in self._examining.items() if each == source]
        seen = [future.result() for future in own if future.done() and not future.exception()]
        return {digest: pixels for each in seen for digest, pixels in each.outputs.items()}

    def confirm(self, model: Registered) -> None:
        """Raises a `UserError` unless it can be run, and is as it was registered."""
        if reason := self.obstacle(model):
            raise UserError(reason)
        self._submit(model.source, "confirm", model, model.identity in self.named).result()

    def obstacle(self, model: Registered) -> str | None:
        if any(source.label == model.source.label for source in self.late):
            return f"{model.source.label} is still loading"
        held = model.source.path is not None or model.source in self._live
        return model.obstacle(held and model.identity in self.named)

    def expect(self, restoration: Restoration) -> None:
        """A cluster's worker learns of a frame only when its task arrives there."""
        source = restoration.model.source
        if restoration.key in self.begun or self.obstacle(restoration.model):
            return
        if source.path is None:
            self._live[source].expect(restoration.wanted)
        elif self._workers.restores_here:
            with _HOSTS_LOCK:
                host = _HOSTS.setdefault((self.run, source), Host(source, self._device))
            host.expect(restoration.wanted)

    def submit(self, restoration: Restoration) -> Future:
        if begun := self.begun.pop(restoration.key, None):
            return begun
        model = restoration.model
        if reason := self.obstacle(model):
            text = f"Nothing is added, since {reason}; name it again, or forget it."
            return InProcess().submit(Failure, text, in_input=True)
        named = model.identity in self.named
        return self._submit(model.source, "restore", model, named, restoration.wanted)

    def has_latecomer(self) -> bool:
        return any(future.done() for future in self.late.values())

    def await_latecomer(self) -> bool:
        """Says whether there was one, which must now be registered."""
        late, self.late = self.late, {}
        while late and not wait(late.values(), 0.5, FIRST_COMPLETED).done:
            pass  # Windows lets Ctrl-C through only between waits.
        return bool(late)

    def close(self) -> None:
        with self._callers_state:
            for host in self._live.values():
                host.close()
            self._workers.end_restoring(_release, self.run, self.secret)

    def _submit(self, source: ModelSource, method: str, *args: Any) -> Future:
        if source.path is None:
            return InProcess().submit(getattr(self._live[source], method), *args)
        executor = self._workers.restoring(source.label)
        return executor.submit(_on_host, self.run, source, self._device, method, *args)


def _on_host(run: uuid.UUID, source: ModelSource, device: str, method: str, *args: Any) -> Any:
    with _HOSTS_LOCK:
        host = _HOSTS.pop((run, source), None) or Host(source, device)
        others = [each for each in _HOSTS.values() if each.running]
        for other in others[: 1 - MOST_MODELS]:
            if not other.lock.locked():
                other.unload()
        _HOSTS[run, source] = host
    for other in others:
        other.rest()
    if method == "restore":
        host.expect(args[-1])
    with host.lock:
        return getattr(host, method)(*args)


def _release(run: uuid.UUID, secret: bytes) -> None:
    end_sharing(secret)
    with _HOSTS_LOCK:
        for key in [key for key in _HOSTS if key[0] == run]:
            _HOSTS.pop(key).close()
