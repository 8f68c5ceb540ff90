"""Which files of a folder form pairs, however that was found out."""

import os
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from dbcli.errors import UserError
from dbcli.ingest.naming import Name


class UnrecognisedError(Exception):
    """The folder has no blurred side, or no sharp one."""


@dataclass(frozen=True)
class Pairing:
    root: Path
    #: Each frame's blurred and sharp file, relative to the root.
    files: dict[Name, tuple[PurePosixPath, PurePosixPath]]
    details: dict[str, str] = field(default_factory=dict)
    #: The layout's name, if it does not follow from the grouping.
    layout: str | None = None
    #: Each pair's group and frame, where its name does not give them.
    grouping: dict[Name, tuple[str, str]] | None = None


def inside(root: Path, typed: str) -> PurePosixPath:
    """A path that a user typed, with either kind of slash, as seen from the data set's folder."""
    path = Path(os.path.normpath(root.absolute() / typed.replace("\\", "/")))
    for base in (Path(os.path.normpath(root.absolute())), root.resolve()):
        if path.is_relative_to(base) and path != base:
            return PurePosixPath(path.relative_to(base).as_posix())
    raise UserError(
        f"'{typed[:200]}' does not lie inside {root}; give --data a folder that holds all images."
    )
