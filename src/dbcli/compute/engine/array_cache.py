"""What every method is held against, such as a reference's keypoints, kept from run to run.

Workers read and write the files themselves. One that cannot reach the folder, or finds a file
damaged, works the arrays out again, so the folder may be deleted at any time.
"""

import io
import re
import shutil
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import imagecodecs
import numpy as np

from dbcli.arrays import Array
from dbcli.atomic import replacing
from dbcli.compute.engine.scopes import Versions
from dbcli.digests import digest

#: Over 1,000 pairs of 720p. It also takes no more than a tenth of the free space.
MOST_BYTES = 8 * 2**30
_NAME = re.compile(r"\.?[0-9a-f]{32}\.(arrays|tmp)")


@dataclass
class ArrayCache:
    """One task's access. Without a folder, nothing is kept."""

    folder: Path | None = None
    has_room: bool = False
    written: int = 0
    read_only: bool = False

    def __call__(self, what: object, work: Callable[[], Sequence[Array]]) -> Sequence[Array]:
        """`what` must identify all that the arrays depend on."""
        if not self.folder:
            return work()
        path = self.folder / f"{digest(Versions.installed(), what)[:32]}.arrays"
        with suppress(OSError, RuntimeError, ValueError, EOFError, zipfile.BadZipFile):
            arrays = list(np.load(io.BytesIO(imagecodecs.blosc_decode(path.read_bytes()))).values())
            if not self.read_only:
                path.touch()
            return arrays
        computed = work()
        if self.has_room:
            with suppress(OSError):
                self._write(path, computed)
        return computed

    def _write(self, path: Path, arrays: Sequence[Array]) -> None:
        np.savez(content := io.BytesIO(), *arrays)
        packed = imagecodecs.blosc_encode(content.getvalue(), 1, compressor="lz4", typesize=8)
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as staged:
            self.written += staged.write_bytes(packed)


class CacheFolder:
    """The run's view, which holds the folder to its size."""

    def __init__(self, warehouse: Path):
        self._folder = warehouse / "cache"
        self.written = 0

    def for_task(self) -> ArrayCache:
        return ArrayCache(self._folder, self.written < self._room)

    def for_reading(self) -> ArrayCache:
        return ArrayCache(self._folder, read_only=True)

    def clear(self) -> None:
        for path in self._files():
            path.unlink(missing_ok=True)

    @cached_property
    def _room(self) -> int:
        """A full folder gives up the fifth that was used longest ago, and no more during a run.

        A data set that is too large then still finds the rest, where each new file in place of the
        oldest would leave it nothing.
        """
        files = sorted(
            (path.stat().st_mtime_ns, path.stat().st_size, path) for path in self._files()
        )
        used = sum(size for _, size, _ in files)
        most = min(MOST_BYTES, (used + shutil.disk_usage(self._folder.parent).free) // 10)
        for _, size, path in files if used >= most else ():
            if used > 0.8 * most:
                path.unlink(missing_ok=True)
                used -= size
        return most - used

    def _files(self) -> list[Path]:
        return [path for path in self._folder.glob("*") if _NAME.fullmatch(path.name)]
