"""Users' methods that are code or weights. They run in a process of their own.

Each kind is a module here that gives `load(source, device) -> Model`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dbcli.arrays import Image


@dataclass(frozen=True)
class ModelSource:
    """Where a model comes from, and the digest that its file had when it was registered."""

    label: str
    #: The module that loads it.
    kind: str
    path: Path
    digest: str
    #: For a function: its name and, if it is imported by module name, that name.
    function: str | None = None
    module: str | None = None


@dataclass(frozen=True)
class Model:
    #: From float32 RGB in [0, 1] to the restored frame, unclipped.
    restore: Callable[[Image], Any]
    device: str
    #: Stored with the method, for the report.
    details: dict[str, Any] = field(default_factory=dict)
    #: Whether the output is known to be on the [0, 1] scale, however far it strays.
    known_scale: bool = False
