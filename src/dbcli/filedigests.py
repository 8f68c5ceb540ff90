"""Digests of files, and a cheap test by size and times of whether a file has changed."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from dbcli.digests import digest


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def content_digest(files: Sequence[Path]) -> str:
    """One digest of several files. For a single file, it is that file's SHA-256."""
    return digest(*map(file_digest, files)) if len(files) > 1 else file_digest(files[0])


def stamped(digests: Mapping[str, str]) -> dict[str, list[str]]:
    """Each path's digest with its stamp, by which a later change is found."""
    return {path: [sha256, file_stamp(Path(path))] for path, sha256 in sorted(digests.items())}


def file_stamp(path: Path) -> str:
    """The file's size and times as text, which is empty if the file is gone."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


@cache
def package_stamps() -> list[str]:
    """The stamps of dbcli's own code, which any edit or new installation changes."""
    return sorted(
        file_stamp(Path(folder, name))
        for folder, _, names in os.walk(Path(__file__).parent)
        for name in names
        if name.endswith((".py", ".sql", ".toml"))
    )


def changed_files(known: Mapping[str, Sequence[str]]) -> list[Path]:
    """The files whose content has changed. `known` has each path's digest and stamp."""
    return [Path(path) for path, stored in known.items() if differs(Path(path), *stored)]


def differs(path: Path, digest: str, stamp: str | None = None) -> bool:
    try:
        return file_stamp(path) != stamp and file_digest(path) != digest
    except OSError:
        return False
