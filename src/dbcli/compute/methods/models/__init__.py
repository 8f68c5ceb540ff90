"""Users' methods that are code or weights. They run in a process of their own.

Each kind is a module here that gives `load(source, device) -> Model`.
"""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dbcli.arrays import Image


@dataclass(frozen=True)
class ModelSource:
    """Where a model comes from, and the digest that its files had when it was registered."""

    label: str
    #: The module that loads it.
    kind: str
    path: Path
    digest: str
    #: For a function: its name and, if it is imported by module name, that name.
    function: str | None = None
    module: str | None = None
    #: Further files that the digest covers.
    companions: tuple[Path, ...] = ()

    @property
    def identity(self) -> str:
        """A function may read what lies beside it, so its copy elsewhere is another method."""
        return f"{self.digest}:{self.path}:{self.function}" if self.function else self.digest


@dataclass(frozen=True)
class Model:
    #: From float32 RGB in [0, 1] to the restored frame, unclipped.
    restore: Callable[[Image], Any]
    device: str
    #: Stored with the method, for the report.
    details: dict[str, Any] = field(default_factory=dict)
    #: Whether the output is known to be on the [0, 1] scale, however far it strays.
    known_scale: bool = False
    #: What must hold in the process while it restores.
    setting: Callable[[], AbstractContextManager] = nullcontext


def out_of_memory(error: BaseException) -> bool:
    """PyTorch and ONNX Runtime tell only in words, which differ by device and system."""
    words = r"out ?of ?memory|(not enough|insufficient|allocate) memory|bad.alloc"
    return isinstance(error, MemoryError) or bool(re.search(words, str(error), re.IGNORECASE))
