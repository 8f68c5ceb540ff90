"""Text files like TUM's: lists of timestamped images, and lines of numbers.

With `in_ns`, a file is EuRoC's, whose timestamps are whole nanoseconds.
"""

import math
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path, PurePosixPath, PureWindowsPath

import numpy as np

from dbcli.arrays import Array
from dbcli.errors import UserError
from dbcli.textfiles import read_text

POSE_COLUMNS = "timestamp tx ty tz qx qy qz qw"

SEPARATOR = re.compile(r'[\s,;"]+')
#: A heading has no digit, unless it names the columns and their units.
_DATA = re.compile(r"(?i)(?!timestamp).*\d")
_PADDING = ' \t\xa0,;"'
#: In seconds this is the year 5138; in milliseconds, 1973.
LATEST_S = 1e11
_LONGEST_USUAL_INTERVAL_S = 10


def read_image_list(path: Path) -> tuple[Array, list[PurePosixPath]]:
    """Rising times in seconds, and each one's file."""
    files = read_stamped_files(path, in_ns=False)
    return in_seconds(np.array(list(files)), path), list(files.values())


def read_stamped_files(path: Path, in_ns: bool) -> dict[float, PurePosixPath]:
    """By rising timestamps, as the file has them. A line that is repeated counts once."""
    files: dict[float, PurePosixPath] = {}
    for where, line in _data_lines(path, read_text(path)):
        stamp, *rest = SEPARATOR.split(line, maxsplit=1)
        if not rest:
            raise UserError(f"{where} needs a timestamp and a file name; correct or remove it.")
        time = _nanoseconds(stamp, where) if in_ns else _timestamp(stamp, where)
        file = _inner_path(re.split('[,;"\t]', rest[0])[0].strip() if in_ns else rest[0], where)
        if files.setdefault(time, file) != file:
            raise UserError(f"{where} gives a second file for the timestamp {stamp}; keep one.")
    return dict(sorted(files.items()))


def read_times(path: Path, n_frames: int, images: Path) -> Array:
    """One rising time a line, for each of the images in that folder."""
    times: list[float] = []
    for where, line in _data_lines(path, read_text(path)):
        if len(fields := SEPARATOR.split(line)) != 1:
            raise UserError(f"{where} needs one time in seconds, with a decimal point.")
        times.append(_timestamp(fields[0], where))
        if len(times) > 1 and times[-1] <= times[-2]:
            raise UserError(f"{where} is no later than the line before it; correct it.")
    if len(times) != n_frames:
        raise UserError(
            f"{path} has {len(times):,} times for the {n_frames:,} images in {images}; it needs "
            "one for each."
        )
    return in_seconds(np.array(times), path)


def number_lines(path: Path) -> Iterator[tuple[str, list[float]]]:
    """Each line's place, for messages, and its numbers."""
    return ((where, numbers(line, where)) for where, line in _data_lines(path, read_text(path)))


def numbers(line: str, where: str) -> list[float]:
    return [_number(field, where) for field in SEPARATOR.split(bare(line))]


def trajectory_text(times: Array, poses: Array) -> str:
    """What `read_poses` and evo read, with every digit."""
    rows = np.column_stack([times, poses]).tolist()
    return f"# {POSE_COLUMNS}\n" + "".join(" ".join(map(repr, row)) + "\n" for row in rows)


def _data_lines(path: Path, text: str) -> Iterator[tuple[str, str]]:
    """Yields each line's place and text, skipping blank lines, comments and headings."""
    started = False
    for number, raw in enumerate(text.split("\n"), start=1):
        line = bare(raw)
        if line and not line.startswith("#") and (started or _DATA.match(line)):
            started = True
            yield f"{path}, line {number},", line
    if not started:
        raise UserError(f"{path} has no line with a timestamp or a value; restore the file.")


def bare(line: str) -> str:
    return line.strip().strip(_PADDING)


def _number(text: str, where: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise UserError(f"{where} has {text[:40]!r} in place of a number; correct or remove it.")


def _timestamp(text: str, where: str) -> float:
    if abs(time := _number(text, where)) > LATEST_S:
        raise UserError(
            f"{where} has the timestamp {text[:40]}, which looks like nanoseconds, microseconds "
            "or milliseconds; convert the timestamps to seconds."
        )
    return time + 0.0


def _nanoseconds(text: str, where: str) -> int:
    """Parses it as an integer, since a float holds only 16 of a date's 19 digits."""
    if re.fullmatch(r"[0-9]{1,20}(\.[0-9]+)?([eE]\+?[0-9]{1,2})?", text):
        number = Decimal(text)
        # A spreadsheet's `1.40372E+18` has lost its last digits.
        if number == int(number) and int(number.as_tuple().exponent) <= 0:
            return int(number)
    raise UserError(
        f"{where} has {text[:40]!r} in place of a timestamp in whole nanoseconds; correct it."
    )


def in_seconds(times: Array, path: Path) -> Array:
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
