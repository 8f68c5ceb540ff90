"""Finding image files, and learning each one's digest and size once."""

import json
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from dbcli.errors import UserError
from dbcli.filedigests import file_digest, file_stamp
from dbcli.ingest.decoders.levels import TooLargeError
from dbcli.ingest.images import ARRAY_SUFFIX, SUFFIXES, read_header
from dbcli.messages import count, say
from dbcli.textfiles import refuse_unspellable
from dbcli.warehouse.commits import COMMITS

MAX_FILES = 1_000_000


@dataclass(frozen=True)
class FileInfo:
    path: str
    stamp: str
    digest: str
    width: int | None
    height: int | None
    problem: str | None
    #: These are as in `Header`. `revised` is None while the header has not been read.
    lossy: bool | None = False
    floats: bool | None = False
    revised: bool | None = False
    #: What a video or a bag holds, as JSON.
    listing: str | None = None

    @property
    def problem_as_data(self) -> str | None:
        """Only a method's output may hold floats, since they declare no white."""
        floats = f"{self.path} holds floating-point values; save it with 8 or 16 bits a channel."
        return floats if self.floats else self.problem

    def holds_for(self, stamp: str) -> bool:
        return self.stamp == stamp and self.revised is not None and not self.problem


class FileIndex:
    """Caches each file's digest and header. It reads a file again if its size or times change."""

    def __init__(self, known: Iterable[FileInfo] = ()):
        self.known = {info.path: info for info in known}
        self.changed = False

    def inspect(self, paths: Sequence[Path]) -> list[FileInfo]:
        """A damaged file gets a `problem`. An image with too many pixels raises an error."""
        stamps = {path: file_stamp(path) for path in paths}
        stale = [
            path
            for path, stamp in stamps.items()
            if (info := self.known.get(str(path))) is None or not info.holds_for(stamp)
        ]
        if len(stale) > 500:
            say(f"Reading {count(len(stale), 'file')}.")
        pool = ThreadPoolExecutor()
        try:
            for info in pool.map(_inspect, stale, map(stamps.get, stale)):
                self.changed |= self.known.get(info.path) != info
                self.known[info.path] = info
        finally:
            pool.shutdown(cancel_futures=True)
        return [self.known[str(path)] for path in paths]

    def digest(self, path: Path) -> str | None:
        """The digest of a file that is no image, such as a video. None if the file is gone."""
        stamp, info = file_stamp(path), self.known.get(str(path))
        if not (info and info.stamp == stamp and not info.problem):
            try:
                sha256 = file_digest(path)
            except OSError:
                return None
            # A copy, or a file that has moved, holds what it held before.
            listed = (other.listing for other in self.known.values() if other.digest == sha256)
            info = FileInfo(str(path), stamp, sha256, None, None, None, None, None, None)
            self.known[str(path)] = replace(info, listing=next(filter(None, listed), None))
            self.changed = True
        return self.known[str(path)].digest

    def listed(self, path: Path, question: str, work: Callable[[], Any]) -> Any:
        """Caches what `work` returns, as JSON, under the `question` and the file's content."""
        if self.digest(path) is None:
            raise UserError(f"{path} is missing or unreadable; restore it.")
        info = self.known[str(path)]
        answers = json.loads(info.listing or "{}")
        if question not in answers:
            answers[question] = work()
            self.known[str(path)], self.changed = replace(info, listing=json.dumps(answers)), True
        return answers[question]


def is_litter(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "@eaDir")


def is_warehouse(folder: Path) -> bool:
    """A warehouse may lie inside a data folder, and the demo's images inside the warehouse."""
    return (folder / COMMITS).is_dir()


def subfolders(folder: Path) -> list[Path]:
    folders = (path for path in folder.iterdir() if path.is_dir() and not is_litter(path.name))
    return sorted(path for path in folders if not is_warehouse(path))


def find_folders(folder: Path, wanted: Callable[[Path], bool], levels: int = 2) -> list[Path]:
    """The folder itself if it is wanted, else its wanted subfolders up to `levels` down."""
    if wanted(folder):
        return [folder]
    inner = subfolders(folder) if levels and folder.is_dir() else []
    return [match for child in inner for match in find_folders(child, wanted, levels - 1)]


def files_in(folder: Path, suffixes: Iterable[str]) -> list[Path]:
    """The files with these suffixes that lie directly in the folder, with 2 before 10."""
    matching = (path for path in folder.iterdir() if path.suffix.lower() in suffixes)
    files = (path for path in matching if not is_litter(path.name) and not path.is_dir())
    return sorted(files, key=lambda path: (counting_order(path.stem), path.name))


def images_in(folder: Path) -> list[Path]:
    return files_in(folder, SUFFIXES)


def counting_order(name: str) -> str:
    """A sort key that puts frame 2 before frame 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(24), name)


def find_images(root: Path, arrays: bool = False) -> list[PurePosixPath]:
    """Every image under a folder, relative to it and in order. Links are followed."""
    images = []
    suffixes = SUFFIXES | {ARRAY_SUFFIX} if arrays else SUFFIXES
    for path in _walk(root, PurePosixPath(), frozenset()):
        if path.suffix.lower() not in suffixes:
            continue
        refuse_unspellable(f"{root}/{path}")
        images.append(path)
        if len(images) > MAX_FILES:
            raise UserError(f"{root} holds more than {MAX_FILES:,} images; name a smaller folder.")
    return sorted(images)


def write_if_different(path: Path, content: bytes) -> None:
    """A file that has this content keeps its times, so that its cached digest still holds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() or path.read_bytes() != content:
        path.write_bytes(content)


def plain_name(name: str) -> str:
    """macOS spells accents in file names differently from other systems."""
    return unicodedata.normalize("NFC", name)


def _walk(folder: Path, relative: PurePosixPath, above: frozenset[Path]) -> Iterator[PurePosixPath]:
    if (real := folder.resolve()) in above:
        return
    with os.scandir(folder) as entries:
        for entry in entries:
            if is_litter(entry.name):
                continue
            if entry.is_dir():
                if not is_warehouse(folder / entry.name):
                    yield from _walk(folder / entry.name, relative / entry.name, above | {real})
            else:
                yield relative / entry.name


def _inspect(path: Path, stamp: str) -> FileInfo:
    try:
        header = read_header(path)._asdict()
        return FileInfo(str(path), stamp, file_digest(path), problem=None, **header)
    except TooLargeError:
        raise
    except UserError as error:
        readable = os.access(path, os.R_OK)
        problem = str(error) if readable else f"{path} is missing or unreadable; restore it."
        return FileInfo(str(path), stamp, "unusable", None, None, problem)
