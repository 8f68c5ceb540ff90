"""Frames that users' models have restored. Models write them to a folder, and workers read them.

Each file ends with a checksum. One that does not match it counts as absent.
"""

import re
import shutil
import zlib
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from dbcli.atomic import replacing
from dbcli.compute.engine.outcomes import FailedError, Failure
from dbcli.errors import UserError

_NAME = re.compile(r"\.?[0-9a-f]{32}\.(npz|tmp)")
#: About 750 frames of 720p. Later rounds want only a few frames again, so the oldest may go.
MOST_BYTES = 4 * 2**30
#: So many frames are kept whatever their size, since a stretch's are asked for out of order.
LEAST_FRAMES = 256


@dataclass(frozen=True)
class Restored:
    """The folder as a model or a task sees it."""

    folder: Path = Path()
    #: Why a frame that the task needs is not there, by its key.
    failures: Mapping[str, Failure] = field(default_factory=dict)

    def file(self, key: str) -> Path:
        return self.folder / f"{key}.npz"

    def write(self, key: str, packed: bytes) -> int:
        """Returns the file's size."""
        if not self.folder.is_dir():
            raise self._out_of_reach()
        with replacing(self.file(key)) as staged:
            return staged.write_bytes(packed + _checksum(key, packed))

    def read(self, key: str) -> bytes:
        if key in self.failures:
            raise FailedError(self.failures[key])
        with suppress(FileNotFoundError):
            content = self.file(key).read_bytes()
            if (packed := content[:-4]) and content[-4:] == _checksum(key, packed):
                return packed
        raise self._out_of_reach()

    def _out_of_reach(self) -> UserError:
        return UserError(
            f"A worker cannot reach the restored frames in {self.folder}; put the warehouse on a "
            "path that all workers share."
        )


class RestoredFolder:
    """Knows which frames are there, and keeps the folder to its size. It is the main process's."""

    def __init__(self, warehouse: Path):
        self.path = warehouse.absolute() / "restored"
        files = sorted(self._files(), key=lambda path: path.stat().st_mtime_ns)
        #: From the least recently used to the most.
        self._sizes = {path.stem: path.stat().st_size for path in files if path.suffix == ".npz"}
        self._bytes = sum(self._sizes.values())
        #: An earlier run wrote these, and may have been cut off.
        self._unchecked = set(self._sizes)

    def has(self, key: str) -> bool:
        if key in self._unchecked:
            self._unchecked.remove(key)
            try:
                Restored(self.path).read(key)
            except UserError:
                self._remove(key)
        if key in self._sizes:
            self._sizes[key] = self._sizes.pop(key)
        return key in self._sizes

    def add(self, sizes: Mapping[str, int]) -> None:
        """Learn of files that a model has written, by their keys."""
        for key, size in sizes.items():
            self._bytes += size - self._sizes.pop(key, 0)
            self._sizes[key] = size

    def shrink(self, needed: Collection[str]) -> None:
        """Remove the oldest frames that are not needed, as far as the folder is too large."""
        for key in list(self._sizes) if self._bytes > MOST_BYTES else ():
            if self._bytes <= MOST_BYTES or len(self._sizes) <= LEAST_FRAMES:
                return
            if key not in needed:
                self._remove(key)

    def room(self) -> int:
        """No further task is begun while the frames of the open ones take so many bytes."""
        return shutil.disk_usage(self.path.parent).free // 4

    def clear(self) -> None:
        for path in self._files():
            path.unlink(missing_ok=True)

    def _remove(self, key: str) -> None:
        Restored(self.path).file(key).unlink(missing_ok=True)
        self._bytes -= self._sizes.pop(key)
        self._unchecked.discard(key)

    def _files(self) -> list[Path]:
        return [path for path in self.path.glob("*") if _NAME.fullmatch(path.name)]


def _checksum(key: str, packed: bytes) -> bytes:
    return zlib.crc32(packed, zlib.crc32(key.encode())).to_bytes(4)
