"""What a model's own process is asked to do. It holds one model, which runs in the main thread."""

from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any

from dbcli.compute.engine.processes import in_main_thread
from dbcli.compute.methods.models import ModelSource
from dbcli.compute.methods.models.feeding import Feed, Wanted
from dbcli.compute.methods.models.loaded import Loaded

_HELD: list[tuple[Loaded, Feed]] = []


def load(source: ModelSource, device: str) -> None:
    loaded = Loaded(source, device)
    _HELD.append((loaded, Feed(loaded)))


def call(method: str, *args: Any) -> Any:
    return getattr(_HELD[0][0], method)(*args)


def restore(wanted: Wanted, upcoming: Sequence[Wanted]) -> Future:
    """For `Process.call_beside`, so that the model does not stop while an output is fetched."""
    packed = _HELD[0][1].ask(wanted, upcoming)
    in_main_thread(_work)
    return packed


def _work() -> None:
    while _HELD[0][1].step():
        pass
