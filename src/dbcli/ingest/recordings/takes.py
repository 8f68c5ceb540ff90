"""Which video files are the parts of one take. They must not count as independent recordings.

Neither names nor metadata tell a camera's next part from its next take, so the pictures decide.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dbcli.arrays import Array
from dbcli.errors import UserError

#: Pictures are unit vectors here. Across a seam, they lie at most so many times as far apart as
#: the frames beside it, plus what coding adds, and never so far that they correlate under 0.4.
_MOST_STEPS, _CODING, _FARTHEST = 1.5, 0.03, 1.1


class _End(NamedTuple):
    #: NaN for a picture of one colour, which tells nothing.
    picture: Array
    #: The longest distance between neighbouring pictures there.
    step: float

    @classmethod
    def of(cls, thumbnails: Sequence[Sequence[int]]) -> "_End":
        """`thumbnails` start with the frame at the file's very start or end."""
        pictures = np.array(thumbnails, float)
        pictures -= pictures.mean(axis=1, keepdims=True)
        with np.errstate(invalid="ignore"):
            pictures /= np.linalg.norm(pictures, axis=1, keepdims=True)
        steps = np.linalg.norm(np.diff(pictures, axis=0), axis=1)
        return cls(pictures[0], float(np.nanmax([0, *steps])))

    def distance(self, other: "_End") -> float:
        """The distance between two ends' pictures. Infinite if they are too unlike to be joined."""
        apart = float(np.linalg.norm(self.picture - other.picture))
        most = min(_MOST_STEPS * max(self.step, other.step) + _CODING, _FARTHEST)
        return apart if apart <= most else np.inf


def takes(files: Sequence[Path], describe: Callable[[Path], dict[str, Any]]) -> list[list[Path]]:
    """`files` are in the order of their names, in which the parts of several takes may alternate.

    `describe` gives a file's `size`, and as `ends` its first and its last thumbnails.
    """
    recordings: list[list[Path]] = []
    series: dict[object, list[tuple[list[Path], _End]]] = defaultdict(list)
    alike = Counter(map(_series, files))
    for file in files:
        video = None
        with suppress(UserError):  # The error is reported when the file is read as a recording.
            video = describe(file) if alike[_series(file)] > 1 else None
        if not video:
            recordings.append([file])
            continue
        start, end = map(_End.of, video["ends"])
        earlier = series[_series(file), *video["size"]]
        distances = [start.distance(last) for _, last in earlier]
        if np.isfinite(distances).any():
            parts, _ = earlier.pop(int(np.argmin(distances)))
        else:
            recordings.append(parts := [])
        parts.append(file)
        earlier.append((parts, end))
    return recordings


def _series(file: Path) -> tuple[Path, str]:
    """Older GoPros call the first part GOPR0042, and the next GP010042."""
    return file.parent, re.sub(r"\d", "", file.name.lower()).replace("gopr", "gp")
