"""TUM's text files: lists of timestamped images, and trajectories."""

import math
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath, PureWindowsPath

import numpy as np

from dbcli.arrays import Array
from dbcli.errors import UserError
from dbcli.textfiles import read_text

POSE_COLUMNS = "timestamp tx ty tz qx qy qz qw"

_SEPARATOR = re.compile(r'[\s,;"]+')
_PADDING = ' \t\xa0,;"'
#: In seconds this is the year 5138; in milliseconds, 1973.
_LATEST_S = 1e11
_LONGEST_USUAL_INTERVAL_S = 10
_FARTHEST_M = 1e8


def read_image_list(path: Path) -> tuple[Array, list[PurePosixPath]]:
    """Rising timestamps, and each one's file. A line that is repeated counts once."""
    files: dict[float, PurePosixPath] = {}
    for where, line in _data_lines(path, read_text(path)):
        stamp, *rest = _SEPARATOR.split(line, maxsplit=1)
        if not rest:
            raise UserError(f"{where} needs a timestamp and a file name; correct or remove it.")
        time, file = _timestamp(stamp, where), _inner_path(rest[0], where)
        if files.setdefault(time, file) != file:
            raise UserError(f"{where} gives a second file for the timestamp {stamp}; keep one.")
    times = sorted(files)
    return _in_seconds(np.array(times), path), [files[time] for time in times]


def read_trajectory(path: Path) -> tuple[Array, Array]:
    """Rising timestamps, and (n, 7) poses. Of a repeated timestamp, the first line counts."""
    text, poses = read_text(path), dict[float, list[float]]()
    for header in re.findall(r"(?im)^\W*time[^\d\n]*q[^\d\n]*$", text):
        named = re.findall(r"\b[tq][xyzw]\b", header.lower())
        if len(named) == 7 and named != POSE_COLUMNS.split()[1:]:
            raise UserError(f"{path} has its columns in another order; it needs {POSE_COLUMNS}.")
    for where, line in _data_lines(path, text):
        stamp, *fields = _SEPARATOR.split(line)
        if len(fields) != 7:
            raise UserError(
                f"{where} has {len(fields) + 1} values; it needs the 8 of `{POSE_COLUMNS}`, "
                "with decimal points."
            )
        pose = [_number(field, where) for field in fields]
        if abs(math.hypot(*pose[3:]) - 1) > 0.02 or max(map(abs, pose)) > _FARTHEST_M:
            raise UserError(
                f"{where} is no position in metres with a unit quaternion; correct or remove it."
            )
        # A quaternion and its negative are one rotation. Adding zero turns -0.0 into 0.0.
        sign = math.copysign(1, max(pose[3:], key=abs))
        pose[3:] = [sign * value for value in pose[3:]]
        poses.setdefault(_timestamp(stamp, where), [value + 0.0 for value in pose])
    times = sorted(poses)
    return _in_seconds(np.array(times), path), np.array([poses[time] for time in times])


def trajectory_text(times: Array, poses: Array) -> str:
    """What `read_trajectory` and evo read, with every digit."""
    rows = np.column_stack([times, poses]).tolist()
    return f"# {POSE_COLUMNS}\n" + "".join(" ".join(map(repr, row)) + "\n" for row in rows)


def _data_lines(path: Path, text: str) -> Iterator[tuple[str, str]]:
    """Each line with its place, but for blank ones, comments and headings above the data."""
    started = False
    for number, raw in enumerate(text.split("\n"), start=1):
        line = raw.strip().strip(_PADDING)
        if line and not line.startswith("#") and (started or re.search(r"\d", line)):
            started = True
            yield f"{path}, line {number},", line
    if not started:
        raise UserError(f"{path} has no line with a timestamp; restore the file.")


def _number(text: str, where: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise UserError(f"{where} has {text[:40]!r} in place of a number; correct or remove it.")


def _timestamp(text: str, where: str) -> float:
    if abs(time := _number(text, where)) > _LATEST_S:
        raise UserError(
            f"{where} has the timestamp {text[:40]}, which looks like nanoseconds, microseconds "
            "or milliseconds; convert the timestamps to seconds."
        )
    return time + 0.0


def _in_seconds(times: Array, path: Path) -> Array:
    if len(times) > 1 and (usual := np.median(np.diff(times))) > _LONGEST_USUAL_INTERVAL_S:
        raise UserError(
            f"The timestamps of {path} are {usual:g} apart, which looks like nanoseconds, "
            "microseconds or milliseconds; convert them to seconds."
        )
    return times


def _inner_path(text: str, where: str) -> PurePosixPath:
    path = PureWindowsPath(text)  # It takes both kinds of slash, and knows every kind of root.
    if path.anchor or ".." in path.parts or not path.name or not text.isprintable():
        raise UserError(
            f"{where} names {text[:200]!r}; it must name one file by its path within the "
            "sequence's folder."
        )
    return PurePosixPath(*path.parts)
