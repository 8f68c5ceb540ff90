"""Images that lie inside a video or a bag, each read on demand and never unpacked to disk.

A module here gives a `Cursor`, which stays open where it last read. So a run of frames is decoded
once, although each frame is asked for by itself. A locator is `<module> <place> <stream>`.
"""

import threading
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Protocol

from dbcli.arrays import Array, Image
from dbcli.errors import UserError
from dbcli.filedigests import file_stamp
from dbcli.ingest.decoders.levels import Levels, as_rgb, refuse_too_large, white_of
from dbcli.ingest.images import MIN_SIDE_PX, PLAIN, ImageFile, Reading, to_image

MAX_FRAMES = 100_000
#: Enough for a recording's frames, its depth and its reference, and one to spare.
_MOST_OPEN = 4


class Cursor(Protocol):
    def read(self, place: str, digest: str) -> Array | None:
        """Upright grey or RGB values, or None where no image with that digest is there."""

    def close(self) -> None: ...


class _OpenCursors(threading.local):
    def __init__(self) -> None:
        #: The one that was used last comes last.
        self.cursors: dict[tuple[Path, str, str], Cursor] = {}


_OPEN = _OpenCursors()


@dataclass(frozen=True)
class Contained:
    """An image as it was when its video or bag was registered."""

    path: Path
    sha256: str
    locator: str
    reading: Reading = PLAIN

    @property
    def digest(self) -> str:
        return self.reading.key(self.sha256)

    def values(self) -> Array:
        remedy = "name it again with --data"
        if not (stamp := file_stamp(self.path)):
            raise UserError(f"Cannot read {self.path}, which is gone; {remedy}.")
        kind, place, stream = self.locator.split(" ", 2)
        cursors, key = _OPEN.cursors, (self.path, stream, stamp)
        cursor = cursors.pop(key, None)
        cursor = cursor or import_module(f"{__name__}.{kind}").Cursor(self.path, stream)
        values = None
        try:
            values = cursor.read(place, self.sha256)
        finally:
            if values is None:
                cursor.close()
        if values is None:
            raise UserError(f"{self.path} has changed since it was registered; {remedy}.")
        cursors[key] = cursor
        if len(cursors) > _MOST_OPEN:
            cursors.pop(next(iter(cursors))).close()
        return values

    def levels(self) -> Levels:
        values = self.values()
        return self.reading.apply(Levels(as_rgb(values), white_of(values, self.path)), self.path)

    def read(self, reader: object = None) -> Image:
        return to_image(self.levels())


def image_at(
    path: Path, sha256: str, locator: str | None, reading: Reading = PLAIN
) -> ImageFile | Contained:
    if locator:
        return Contained(path, sha256, locator, reading)
    return ImageFile(path, sha256, reading)


def close_containers() -> None:
    """Windows lets no one move or replace a file that is open."""
    while _OPEN.cursors:
        _OPEN.cursors.popitem()[1].close()


def check_frame_size(width: int, height: int, path: Path) -> None:
    refuse_too_large(width, height, path)
    if min(width, height) < MIN_SIDE_PX:
        raise UserError(
            f"The frames of {path} are {width}x{height}, too small for the measures; each side "
            f"needs {MIN_SIDE_PX} pixels."
        )


def refuse_too_long(n_frames: int, where: Path) -> None:
    if n_frames > MAX_FRAMES:
        raise UserError(f"{where} has more than the limit of {MAX_FRAMES:,} frames; split it.")
