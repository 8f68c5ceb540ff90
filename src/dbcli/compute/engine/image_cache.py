"""Frames that users' models have restored, kept by content while a run may still want them."""

import re
import shutil
import uuid
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from dbcli.compute.engine.outcomes import Failure
from dbcli.errors import UserError

_NAME = re.compile(r"[0-9a-f]{32}\.(npz|tmp)")
#: About 750 frames of 720p. Later rounds want only a few frames again, so the oldest may go.
MOST_BYTES = 4 * 2**30


class Spool(Mapping[str, bytes | Failure]):
    """All the restored frames of one long task, in a folder from which its worker reads them."""

    def __init__(self, folder: Path):
        self._folder = folder
        #: None where the frame is in the folder.
        self._failures: dict[str, Failure | None] = {}

    def __setitem__(self, key: str, packed: bytes | Failure) -> None:
        self._failures[key] = packed if isinstance(packed, Failure) else None
        if isinstance(packed, bytes):
            self._folder.mkdir(parents=True, exist_ok=True)
            (self._folder / key).write_bytes(packed)

    def __getitem__(self, key: str) -> bytes | Failure:
        try:
            return self._failures[key] or (self._folder / key).read_bytes()
        except OSError:
            raise UserError(
                f"A worker cannot read the restored frames in {self._folder.parent}; put the "
                "warehouse on a path that all workers share."
            ) from None

    def __iter__(self) -> Iterator[str]:
        return iter(self._failures)

    def __len__(self) -> int:
        return len(self._failures)

    def remove(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


class ImageCache:
    """Each file ends with a checksum. One that does not match it counts as absent."""

    def __init__(self, warehouse: Path):
        self._folder = warehouse / "restored"
        files = sorted(self._files(), key=lambda path: path.stat().st_mtime_ns)
        #: From the least recently used to the most.
        self._sizes = {path: path.stat().st_size for path in files}

    def __contains__(self, key: str) -> bool:
        return self._folder / f"{key}.npz" in self._sizes

    def get(self, key: str) -> bytes | None:
        path = self._folder / f"{key}.npz"
        with suppress(OSError):
            content = path.read_bytes()
            if (packed := content[:-4]) and content[-4:] == _checksum(key, packed):
                self._sizes[path] = self._sizes.pop(path, len(content))
                return packed
        return None

    def put(self, key: str, packed: bytes) -> None:
        self._folder.mkdir(exist_ok=True)
        staged = self._folder / f"{key}.tmp"
        size = staged.write_bytes(packed + _checksum(key, packed))
        self._sizes[staged.replace(staged.with_suffix(".npz"))] = size
        while sum(self._sizes.values()) > MOST_BYTES:
            oldest = next(iter(self._sizes))
            oldest.unlink(missing_ok=True)
            del self._sizes[oldest]

    def spool_room(self) -> int:
        """The bytes at which no further spool is begun."""
        return shutil.disk_usage(self._folder.parent).free // 4

    def spool(self) -> Spool:
        """Its frames stay until it is removed, however many there are."""
        return Spool(self._folder.absolute() / "spools" / uuid.uuid4().hex)

    def remove_spools(self) -> None:
        shutil.rmtree(self._folder / "spools", ignore_errors=True)

    def clear(self) -> None:
        for path in self._files():
            path.unlink()
        self._sizes.clear()

    def _files(self) -> list[Path]:
        return [path for path in self._folder.glob("*") if _NAME.fullmatch(path.name)]


def _checksum(key: str, packed: bytes) -> bytes:
    return zlib.crc32(packed, zlib.crc32(key.encode())).to_bytes(4)
