"""TUM's text files: lists of timestamped images, and trajectories."""

import math
import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path, PurePosixPath, PureWindowsPath

import numpy as np

from dbcli.arrays import Array
from dbcli.errors import UserError
from dbcli.ingest.pose_columns import named_columns
from dbcli.ingest.pose_conventions import Convention
from dbcli.ingest.pose_runs import split_runs, tangled
from dbcli.textfiles import read_text

POSE_COLUMNS = "timestamp tx ty tz qx qy qz qw"

_SEPARATOR = re.compile(r'[\s,;"]+')
_PADDING = ' \t\xa0,;"'
#: In seconds this is the year 5138; in milliseconds, 1973.
_LATEST_S = 1e11
_LONGEST_USUAL_INTERVAL_S = 10
_FARTHEST_M = 1e8
_TUM = Convention()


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


def read_trajectory(
    path: Path, convention: Convention = _TUM, run: int | None = None
) -> tuple[Array, Array]:
    """Rising timestamps, and (n, 7) poses. Of a repeated timestamp, the first line counts."""
    rows = read_pose_rows(path, convention, run)
    times, firsts = np.unique(rows[:, 0], return_index=True)
    return _in_seconds(times, path), rows[firsts, 1:]


def read_pose_rows(path: Path, convention: Convention = _TUM, run: int | None = None) -> Array:
    """(n, 8) rows of `POSE_COLUMNS` in the file's order. `run` picks one of several, from 1."""
    text, rows = read_text(path), []
    lines = list(_data_lines(path, text))
    n_values = len(_SEPARATOR.split(lines[0][1]))
    headings = takewhile(lambda line: _bare(line) != lines[0][1], text.split("\n"))
    named = named_columns(list(headings), n_values)
    places, n_values = (named, n_values) if named else (list(range(8)), 8)
    for where, line in lines:
        if len(fields := _SEPARATOR.split(line)) != n_values:
            needed = f"{n_values} that the header names" if named else f"8 of `{POSE_COLUMNS}`"
            raise UserError(
                f"{where} has {len(fields)} values; it needs the {needed}, with decimal points."
            )
        pose = [_number(fields[place], where) for place in places[1:]]
        if abs(math.hypot(*pose[3:]) - 1) > 0.02 or max(map(abs, pose)) > _FARTHEST_M:
            raise UserError(
                f"{where} is no position in metres with a unit quaternion; correct or remove it."
            )
        rows.append([_timestamp(fields[places[0]], where), *pose])
    if places[7] < places[4]:  # The header has said so already.
        convention = convention._replace(quaternion_order="xyzw")
    table = np.array(rows)
    table[:, 1:] = convention.to_camera(table[:, 1:])
    # A quaternion and its negative are one rotation. Adding zero turns -0.0 into 0.0.
    turns = table[:, 4:]
    turns *= np.sign(np.take_along_axis(turns, np.abs(turns).argmax(axis=1)[:, None], axis=1))
    if run and len(runs := split_runs(table)) > 1 and tangled(table):
        if run > len(runs):
            raise UserError(f"{path} holds {len(runs)} runs; correct the option truth_run.")
        table = runs[run - 1]
    return table + 0.0


def trajectory_text(times: Array, poses: Array) -> str:
    """What `read_trajectory` and evo read, with every digit."""
    rows = np.column_stack([times, poses]).tolist()
    return f"# {POSE_COLUMNS}\n" + "".join(" ".join(map(repr, row)) + "\n" for row in rows)


def _data_lines(path: Path, text: str) -> Iterator[tuple[str, str]]:
    """Each line with its place, but for blank ones, comments and headings above the data."""
    started = False
    for number, raw in enumerate(text.split("\n"), start=1):
        line = _bare(raw)
        if line and not line.startswith("#") and (started or re.search(r"\d", line)):
            started = True
            yield f"{path}, line {number},", line
    if not started:
        raise UserError(f"{path} has no line with a timestamp; restore the file.")


def _bare(line: str) -> str:
    return line.strip().strip(_PADDING)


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
