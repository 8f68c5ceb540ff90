"""Users' methods that are code or weights. Each from a file runs in a process of its own.

Each kind is a module here that gives `load(source, device) -> Model`.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dbcli.arrays import Image


@dataclass(frozen=True)
class ModelSource:
    """Where a model comes from. Equal sources share one process."""

    label: str
    #: The module that loads it.
    kind: str
    #: None for a live model, which is an object in the caller's process.
    path: Path | None
    #: For a function: its name and, if it is imported by module name, that name.
    function: str | None = None
    module: str | None = None
    #: A function's keyword arguments, or another model's settings, as JSON.
    options: str = "{}"
    #: The working folder in which a function was named.
    folder: Path | None = None
    #: What `path` and its `companions` must come to, for a model that is known by its files.
    digest: str | None = None
    companions: tuple[Path, ...] = ()
    #: The name under which the caller gave a live model.
    given_as: str | None = None

    @property
    def file(self) -> Path:
        assert self.path
        return self.path


@dataclass(frozen=True)
class Model:
    #: From frames of one size, as float32 RGB in [0, 1], to the restored frames, unclipped.
    restore: Callable[[Sequence[Image]], Sequence[Any]]
    device: str
    #: Stored with the method, for the report.
    details: dict[str, Any] = field(default_factory=dict)
    #: Whether the output is known to be on the [0, 1] scale, however far it strays.
    known_scale: bool = False
    #: What must hold in the process while it restores.
    setting: Callable[[], AbstractContextManager] = nullcontext
    #: Whether it can be given several frames at once. That does not make it safe to.
    takes_batches: bool = False


def out_of_memory(error: BaseException) -> bool:
    """PyTorch and ONNX Runtime tell only in words, which differ by device and system."""
    words = r"out ?of ?memory|(not enough|insufficient|allocate) memory|bad.alloc|alloc_failed"
    return isinstance(error, MemoryError) or bool(re.search(words, str(error), re.IGNORECASE))


def spoils_the_gpu(message: str) -> bool:
    """After an error in a CUDA kernel, every later call in that process may fail as well."""
    return bool(re.search(r"CUDA (error|failure)", message))
