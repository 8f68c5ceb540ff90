"""What a model's own process is asked to do. It holds one model."""

from typing import Any

from dbcli.compute.methods.models import ModelSource
from dbcli.compute.methods.models.loaded import Loaded

_HELD: list[Loaded] = []


def load(source: ModelSource, device: str) -> None:
    _HELD.append(Loaded(source, device))


def call(method: str, *args: Any) -> Any:
    return getattr(_HELD[0], method)(*args)
