"""A user's function from two RGB images to their matched points."""

import gc
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from dataclasses import field
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from dbcli.arrays import Array, Image
from dbcli.compute.engine.outcomes import Failure
from dbcli.compute.matchers import Matcher
from dbcli.compute.matchers.importing import Modules, imported
from dbcli.compute.methods.models.seeding import seeded
from dbcli.compute.methods.models.sharing import Job, Place
from dbcli.compute.methods.models.usage import FilesRead
from dbcli.digests import keyed
from dbcli.errors import UserError
from dbcli.filedigests import file_digest
from dbcli.ingest.photographs import photograph

#: The function's file, its name, and the module's name if it is imported by that.
Address = tuple[Path, str, str | None]


@keyed("FunctionMatcher", "digest")
class FunctionMatcher(Matcher):
    digest: str
    label: str = field(compare=False)
    address: Address = field(compare=False)
    #: What `behaviour` gave when it was registered.
    expected: tuple = field(compare=False)
    #: The path and digest of each file that it used then.
    files: tuple[tuple[str, str], ...] = field(compare=False, default=())
    #: A function that uses a GPU is called in the process that the workers share.
    place: Place = field(compare=False, default=Place())
    cost_ms = 1000.0

    @property
    def can_be_rehearsed(self) -> bool:
        return False

    def extract(self, image: Image) -> Image:
        return image if image.ndim == 3 else np.dstack([image] * 3)

    def is_unchanged(self) -> bool:
        return _unchanged(self.label, self.address, self.expected, self.files)

    def match(self, first: Image, second: Image) -> tuple[Array, Array]:
        job = Job(self.label, self, "matches")
        return self.place.run(job, [(first, second)])[0]

    def matches(self, pairs: Sequence[tuple[Image, Image]]) -> list[tuple[Array, Array]]:
        if not self.is_unchanged():
            raise UserError(
                f"The matcher {self.label} has changed since it was registered; name it again "
                "with --matcher."
            )
        function, _ = _load(self.address, self.expected[0])
        return [_matched(self.label, function, *pair) for pair in pairs]


def examine(label: str, address: Address) -> tuple[tuple, dict[str, str]]:
    """Its behaviour, and the digests of the user's modules and files that it read for that."""
    release_matchers()
    usage = FilesRead(address[0], address[2])
    with usage.watching(True):
        found = behaviour(label, address)
    files = (module.__file__ for module in _load(address, found[0])[1].values())
    return found, usage.digests() | {file: file_digest(Path(file)) for file in files if file}


def leave_gpu() -> None:
    """Free the copy that was examined, since the workers' shared process loads its own."""
    release_matchers()
    gc.collect()
    sys.modules["torch"].cuda.empty_cache()


def gpu_allocations() -> int:
    """How often PyTorch has taken memory on a GPU in this process."""
    if not ((torch := sys.modules.get("torch")) and torch.cuda.is_initialized()):
        return 0
    devices = range(torch.cuda.device_count())
    return sum(torch.cuda.memory_stats(each).get("allocation.all.allocated", 0) for each in devices)


def behaviour(label: str, address: Address, live: Callable | None = None) -> tuple:
    """Its file's digest, and the number and centres of its matches on two views of a photograph.

    The second part notices new weights and helper modules, wherever the function finds them.
    """
    if not address[0].is_file():
        raise UserError(f"{address[0]} is gone; name the matcher {label} again with --matcher.")
    first = photograph("astronaut.png")[32:352, 64:448]
    second = cv2.warpAffine(first, cv2.getRotationMatrix2D((150, 150), 8, 1.1), first.shape[1::-1])
    code = file_digest(address[0])
    points = np.hstack(_matched(label, live or _load(address, code)[0], first, second))
    return code, len(points), *(points.sum(axis=0) / max(len(points), 1)).tolist()


def alike(one: tuple, other: tuple) -> bool:
    """Whether two behaviours differ by no more than a device's rounding."""
    return one[0] == other[0] and np.allclose(one[1:], other[1:], rtol=0.005)


@cache
def _unchanged(label: str, address: Address, expected: tuple, files: tuple) -> bool:
    same = all(file_digest(Path(path)) == own for path, own in files if Path(path).is_file())
    return same and alike(behaviour(label, address), expected)


@cache
def _load(address: Address, code: str) -> tuple[Callable, Modules]:
    return imported(*address)


def release_matchers() -> None:
    """After a run in the caller's own process, whose next run may find other code or weights."""
    _load.cache_clear()
    _unchanged.cache_clear()


def _without_tf32() -> AbstractContextManager:
    if "torch" not in sys.modules:
        return nullcontext()
    from dbcli.compute.methods.models.devices import full_precision

    return full_precision()


def _matched(label: str, function: Callable, first: Image, second: Image) -> tuple[Array, Array]:
    try:
        with redirect_stdout(sys.stderr), seeded("matching", opencv=False), _without_tf32():
            given = function(first.copy(), second.copy())
    except (Exception, SystemExit) as error:
        raise UserError(f"The matcher {label} failed: {Failure.of(error).message}") from None
    try:
        points = [each.detach().cpu() if hasattr(each, "detach") else each for each in given]
        a, b = (np.asarray(each, np.float32) for each in points)
        if not a.size + b.size:
            a = b = np.empty((0, 2), np.float32)
        if a.shape == b.shape == (len(a), 2) and np.isfinite(a + b).all():
            return a, b
    except (TypeError, ValueError):
        pass
    raise UserError(
        f"The matcher {label} must return two arrays of shape (n, 2), with each match's finite x "
        "and y in the first and in the second image."
    )
