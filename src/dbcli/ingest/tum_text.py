"""TUM's text files and their kin: lists of timestamped images, trajectories, lines of numbers.

With `in_ns`, a file is EuRoC's, whose timestamps are whole nanoseconds.
"""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import takewhile
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

import numpy as np

from dbcli.arrays import Array
from dbcli.errors import UserError
from dbcli.ingest.pose_columns import named_columns
from dbcli.ingest.pose_conventions import Convention
from dbcli.ingest.pose_runs import split_runs, tangled
from dbcli.ingest.recordings.timing import rising
from dbcli.textfiles import read_text

POSE_COLUMNS = "timestamp tx ty tz qx qy qz qw"

_SEPARATOR = re.compile(r'[\s,;"]+')
#: A heading has no digit, unless it names the columns and their units.
_DATA = re.compile(r"(?i)(?!timestamp).*\d")
_PADDING = ' \t\xa0,;"'
#: In seconds this is the year 5138; in milliseconds, 1973.
_LATEST_S = 1e11
_LONGEST_USUAL_INTERVAL_S = 10
_FARTHEST_M = 1e8
_TUM = Convention()


def read_image_list(path: Path, in_ns: bool = False) -> tuple[Array, list[PurePosixPath]]:
    """Rising timestamps, and each one's file. A line that is repeated counts once."""
    files: dict[float, PurePosixPath] = {}
    for where, line in _data_lines(path, read_text(path)):
        stamp, *rest = _SEPARATOR.split(line, maxsplit=1)
        if not rest:
            raise UserError(f"{where} needs a timestamp and a file name; correct or remove it.")
        time = _nanoseconds(stamp, where) if in_ns else _timestamp(stamp, where)
        file = _inner_path(re.split('[,;"\t]', rest[0])[0].strip() if in_ns else rest[0], where)
        if files.setdefault(time, file) != file:
            raise UserError(f"{where} gives a second file for the timestamp {stamp}; keep one.")
    times = sorted(files)
    seconds = rising([time / 10**9 for time in times]) if in_ns else np.array(times)
    return _in_seconds(seconds, path), [files[time] for time in times]


def read_times(path: Path, n_frames: int, images: Path) -> Array:
    """One rising time a line, for each of the images in that folder."""
    times: list[float] = []
    for where, line in _data_lines(path, read_text(path)):
        if len(fields := _SEPARATOR.split(line)) != 1:
            raise UserError(f"{where} needs one time in seconds, with a decimal point.")
        times.append(_timestamp(fields[0], where))
        if len(times) > 1 and times[-1] <= times[-2]:
            raise UserError(f"{where} is no later than the line before it; correct it.")
    if len(times) != n_frames:
        raise UserError(
            f"{path} has {len(times):,} times for the {n_frames:,} images in {images}; it needs "
            "one for each."
        )
    return _in_seconds(np.array(times), path)


def number_lines(path: Path) -> Iterator[tuple[str, list[float]]]:
    """Each line's place, for messages, and its numbers."""
    return ((where, numbers(line, where)) for where, line in _data_lines(path, read_text(path)))


def numbers(line: str, where: str) -> list[float]:
    return [_number(field, where) for field in _SEPARATOR.split(_bare(line))]


def first_values(path: Path) -> list[str]:
    return _SEPARATOR.split(next(_data_lines(path, read_text(path)))[1])


def read_trajectory(
    path: Path, convention: Convention = _TUM, run: int | None = None
) -> tuple[Array, Array]:
    """Rising timestamps, and (n, 7) poses. Of a repeated timestamp, the first line counts."""
    return in_order(read_pose_rows(path, convention, run), path)


def in_order(rows: Array, path: Path) -> tuple[Array, Array]:
    times, firsts = np.unique(rows[:, 0], return_index=True)
    return _in_seconds(times, path), rows[firsts, 1:]


def read_pose_rows(
    path: Path, convention: Convention = _TUM, run: int | None = None, in_ns: bool = False
) -> Array:
    """(n, 8) rows of `POSE_COLUMNS` in the file's order. `run` picks one of several, from 1."""
    text, rows = read_text(path), []
    lines = list(_data_lines(path, text))
    n_values = len(_SEPARATOR.split(lines[0][1]))
    headings = takewhile(lambda line: _bare(line) != lines[0][1], text.split("\n"))
    named = named_columns(list(headings), n_values)
    if in_ns and not named and n_values >= 8:
        named = [0, 1, 2, 3, 5, 6, 7, 4]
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
        stamp = fields[places[0]]
        rows.append(
            [_nanoseconds(stamp, where) / 10**9 if in_ns else _timestamp(stamp, where), *pose]
        )
    if places[7] < places[4]:  # The header has said so already.
        convention = convention._replace(quaternion_order="xyzw")
    table = convention.to_camera_rows(np.array(rows))
    if run and len(runs := split_runs(table)) > 1 and tangled(table):
        if run > len(runs):
            raise UserError(f"{path} holds {len(runs)} runs; correct the option truth_run.")
        table = runs[run - 1]
    return table


class Line(NamedTuple):
    #: The file and the line's number, for messages.
    where: str
    text: str
    fields: list[str]


def field_lines(path: Path) -> tuple[list[str], list[Line]]:
    """The lines above the data, and those of the data, of which there may be none."""
    text, lines = read_text(path), []
    with suppress(UserError):
        lines = [Line(at, line, _SEPARATOR.split(line)) for at, line in _data_lines(path, text)]
    above = takewhile(lambda line: not lines or _bare(line) != lines[0].text, text.split("\n"))
    return [line for line in map(_bare, above) if line], lines


def trajectory_text(times: Array, poses: Array) -> str:
    """What `read_trajectory` and evo read, with every digit."""
    rows = np.column_stack([times, poses]).tolist()
    return f"# {POSE_COLUMNS}\n" + "".join(" ".join(map(repr, row)) + "\n" for row in rows)


def _data_lines(path: Path, text: str) -> Iterator[tuple[str, str]]:
    """Each line with its place, but for blank ones, comments and headings above the data."""
    started = False
    for number, raw in enumerate(text.split("\n"), start=1):
        line = _bare(raw)
        if line and not line.startswith("#") and (started or _DATA.match(line)):
            started = True
            yield f"{path}, line {number},", line
    if not started:
        raise UserError(f"{path} has no line with a timestamp or a value; restore the file.")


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


def _nanoseconds(text: str, where: str) -> int:
    """As a whole number, since a float holds only 16 of a date's 19 digits."""
    if re.fullmatch(r"[0-9]{1,20}(\.[0-9]+)?([eE]\+?[0-9]{1,2})?", text):
        number = Decimal(text)
        # A spreadsheet's `1.40372E+18` has lost its last digits.
        if number == int(number) and int(number.as_tuple().exponent) <= 0:
            return int(number)
    raise UserError(
        f"{where} has {text[:40]!r} in place of a timestamp in whole nanoseconds; correct it."
    )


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
