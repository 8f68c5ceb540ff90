"""All the models of one run: in the caller's process, in their own, or on a cluster's workers."""

import secrets
import threading
import uuid
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from dbcli.arrays import Array
from dbcli.compute.engine import restoring
from dbcli.compute.engine.calls import InProcess
from dbcli.compute.engine.outcomes import Failure
from dbcli.compute.engine.restored import Restored
from dbcli.compute.engine.workers import MOST_MODELS, Workers
from dbcli.compute.methods.models.batches import MOST_IN_A_BATCH
from dbcli.compute.methods.models.calling import as_model, modes_kept
from dbcli.compute.methods.models.examining import Examination
from dbcli.compute.methods.models.probes import Excerpt
from dbcli.compute.methods.models.running import Registered, Restoration, Running
from dbcli.compute.methods.models.sharing import end_sharing
from dbcli.compute.usercode.code import UserCode
from dbcli.compute.usercode.functions import end_functions
from dbcli.compute.usercode.seeding import generators_kept
from dbcli.errors import UserError
from dbcli.messages import duration, say

#: The models that this process hosts, by run and code, from the least recently used to the most.
_HOSTED: dict[tuple[uuid.UUID, UserCode], Running] = {}
_HOSTED_LOCK = threading.Lock()


class Models:
    def __init__(self, workers: Workers, device: str, folder: Path):
        """The models write their outputs to `folder`."""
        self._workers, self._device, self._restored = workers, device, Restored(folder)
        self.run = uuid.uuid4()
        #: The password with which the run's workers reach the networks that they share.
        self.secret = secrets.token_bytes(32)
        self._live: dict[UserCode, Running] = {}
        self._examining: dict[tuple[UserCode, tuple[str, ...]], Future] = {}
        #: The examinations that took so long that the run went on without them.
        self.late: dict[UserCode, Future] = {}
        #: The identities of the models that this run has registered.
        self.named: set[str] = set()
        #: Restorations that were begun before the workers asked for them, by their keys.
        self.begun: dict[str, Future] = {}
        self._callers_state = ExitStack()

    def hold(self, source: UserCode, function: Callable, options: Mapping[str, Any]) -> None:
        """Adds a model in memory. Modes and random generators are put back when the run ends."""
        if not self._live:
            self._callers_state.enter_context(modes_kept())
            self._callers_state.enter_context(generators_kept())
        if source not in self._live:
            model = as_model(source.label, function, options)
            self._live[source] = Running(source, self._device, self._restored, model)

    def examine(self, source: UserCode, excerpts: Sequence[Excerpt]) -> Examination | None:
        """Load a model and try it, once in a run. Returns None while it is still loading."""
        asked = source, tuple(excerpt.frame.input.digest for excerpt in excerpts)
        if asked not in self._examining:
            self._examining[asked] = self._submit(source, "examine", excerpts)
            if not wait([self._examining[asked]], restoring.PATIENCE_S).done:
                say(
                    f"The method {source.label} has not come through loading and its first frames "
                    f"in {duration(restoring.PATIENCE_S)}; the other methods go on meanwhile."
                )
        if not (future := self._examining[asked]).done():
            self.late[source] = future
            return None
        return future.result()

    def examinations(self, source: UserCode) -> list[Examination]:
        """The examinations of this model that the run has finished."""
        futures = [future for (code, _), future in self._examining.items() if code == source]
        return [future.result() for future in futures if future.done() and not future.exception()]

    def outputs_so_far(self, source: UserCode) -> dict[str, Array]:
        """The outputs that its examinations gave, by the input's digest."""
        return {
            k: pixels for seen in self.examinations(source) for k, pixels in seen.outputs.items()
        }

    def confirm(self, model: Registered) -> None:
        """Raises a `UserError` if the model cannot be run, or has changed since it was named."""
        if reason := self.obstacle(model):
            raise UserError(reason)
        self._submit(model.source, "confirm", model, model.identity in self.named).result()

    def obstacle(self, model: Registered) -> str | None:
        if any(source.label == model.source.label for source in self.late):
            return f"{model.source.label} is still loading"
        held = model.source.path is not None or model.source in self._live
        return model.obstacle(held and model.identity in self.named)

    def submit(self, restorations: Sequence[Restoration]) -> list[Future]:
        """Queues the frames. A live model takes one batch a call, so that workers wait less."""
        self._restored.folder.mkdir(exist_ok=True)
        if restorations and (live := self._live.get(restorations[0].model.source)):
            restorations = restorations[:MOST_IN_A_BATCH]
            live.queue += [
                wanted
                for wanted in restorations
                if wanted.model.source == restorations[0].model.source and self._is_new(wanted)
            ]
        return [self._restore(restoration) for restoration in restorations]

    def await_latecomer(self) -> bool:
        """Waits until a slow model has loaded. Returns whether there is one to register now."""
        late, self.late = self.late, {}
        while late and not wait(late.values(), 0.5, FIRST_COMPLETED).done:
            pass  # Windows lets Ctrl-C through only between waits.
        return bool(late)

    def close(self) -> None:
        with self._callers_state:
            for model in self._live.values():
                model.close()
            self._workers.everywhere(_release, self.run, self.secret)

    def _is_new(self, restoration: Restoration) -> bool:
        return restoration.key not in self.begun and not self.obstacle(restoration.model)

    def _restore(self, restoration: Restoration) -> Future:
        model = restoration.model
        if begun := self.begun.pop(restoration.key, None):
            return begun
        if reason := self.obstacle(model):
            text = f"Nothing is added, since {reason}; name it again, or forget it."
            return InProcess().submit(Failure, text, in_input=True)
        if (live := self._live.get(model.source)) and restoration not in live.queue:
            live.queue.append(restoration)
        named = model.identity in self.named
        return self._submit(
            model.source, "restore", restoration, named, tied=bool(restoration.group)
        )

    def _submit(self, source: UserCode, method: str, *args: Any, tied: bool = False) -> Future:
        """`tied` calls need the state that earlier ones have left in the model."""
        if source.path is None:
            return self._live[source].submit(lambda: None, method, *args)
        hosted = self.run, source, self._device, self._restored
        return self._workers.at_models(
            source.label if tied else None, _hand, *hosted, method, *args
        )


def _hand(
    run: uuid.UUID, source: UserCode, device: str, restored: Restored, method: str, *args: Any
) -> Future:
    with _HOSTED_LOCK:
        model = _HOSTED.pop((run, source), None) or Running(source, device, restored)
        _HOSTED[run, source] = model
        if method == "restore":
            model.queue.append(args[0])
        return model.submit(partial(_make_room, model), method, *args)


def _make_room(model: Running) -> None:
    with _HOSTED_LOCK:
        others = [other for other in _HOSTED.values() if other.host.running and other is not model]
    for age, other in enumerate(reversed(others), 1):
        other.give_way(unload=age >= MOST_MODELS)


def _release(run: uuid.UUID, secret: bytes) -> None:
    end_sharing(secret)
    end_functions(secret)
    with _HOSTED_LOCK:
        for key in [key for key in _HOSTED if key[0] == run]:
            _HOSTED.pop(key).close()
