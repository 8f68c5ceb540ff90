"""Users' methods that are code or weights. Each from a file runs in a process of its own.

Each kind is a module here that gives `load(source, device) -> Model`.
"""

import re
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any

from dbcli.arrays import Image


@dataclass(frozen=True)
class Model:
    #: From frames of one size, as float32 RGB in [0, 1], to the restored frames, unclipped.
    restore: Callable[[Sequence[Image]], Sequence[Any]]
    device: str
    #: Stored with the method, for the report.
    details: dict[str, Any] = field(default_factory=dict)
    #: Whether the output is known to be on the [0, 1] scale, however far it strays.
    known_scale: bool = False
    #: A context to enter while it restores, such as one that sets PyTorch's precision.
    setting: Callable[[], AbstractContextManager] = nullcontext
    #: Whether it can be given several frames at once. That does not make it safe to.
    takes_batches: bool = False
    #: For a video method, in place of `restore`: from a group's frames in order to their outputs.
    restore_video: Callable[[Iterator[Image]], Generator] | None = None


def out_of_memory(error: BaseException) -> bool:
    """PyTorch and ONNX Runtime tell only in words, which differ by device and system."""
    words = r"out ?of ?memory|(not enough|insufficient|allocate) memory|bad.alloc|alloc_failed"
    return isinstance(error, MemoryError) or bool(re.search(words, str(error), re.IGNORECASE))


def spoils_the_gpu(message: str) -> bool:
    """After an error in a CUDA kernel, every later call in that process may fail as well."""
    return bool(re.search(r"CUDA (error|failure)", message))
