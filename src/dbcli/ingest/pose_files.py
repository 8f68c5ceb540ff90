"""The one parser of text files of poses, for ground truths and for trackers' runs alike."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path, PureWindowsPath
from typing import Literal, NamedTuple

import numpy as np

from dbcli.arrays import Array
from dbcli.errors import UserError
from dbcli.ingest.files import plain_name
from dbcli.ingest.pose_columns import Columns, named_columns
from dbcli.ingest.pose_conventions import Convention
from dbcli.ingest.tum_text import LATEST_S, POSE_COLUMNS, SEPARATOR, bare
from dbcli.messages import count
from dbcli.textfiles import read_text
from dbcli.vision.geometry import to_rows

#: What the layout around a file says of it. TUM's times are seconds, and EuRoC's nanoseconds.
LayoutName = Literal["tum", "euroc"] | None

_TUM = Columns(0, (1, 2, 3, 4, 5, 6, 7))
_EUROC = Columns(0, (1, 2, 3, 5, 6, 7, 4))
_KITTI_VALUES = 12
_COLMAP_IMAGE = re.compile(r"\d+(?:\s+[-+.\w]+){7}\s+\d+\s+(\S.*\.[A-Za-z]\w*)")
_DECIMAL_COMMA = re.compile(r"\d[;\s]+-?\d+,\d")
_CELL_BORDER = re.compile(r"\s*[,;]\s*| *\t *|\s+")
_FARTHEST = 1e12
#: How far a quaternion's length may be from 1, and a matrix from a rotation.
_TOLERANCE = 0.02


class UnfitError(UserError):
    """A file in no form that can be read."""

    def __init__(self, message: str, fault: str = "the trajectory is malformed"):
        super().__init__(message)
        #: The message without any path or content, so that a report can show it.
        self.fault = fault


class NoPosesError(UnfitError):
    """A text file that holds no poses."""


class SpoiltError(UnfitError):
    """A file as a tracker leaves it when it fails."""


class FrameTimes(NamedTuple):
    """Where the forms without timestamps get their times."""

    #: For KITTI's form: the first of these that has one time for each line.
    clocks: Sequence[Array] = ()
    #: For COLMAP's: each way in which the frames may be named, with the time of each name.
    namings: Sequence[Mapping[str, float]] = ()


class PoseFile(NamedTuple):
    #: (n, 8) rows of `POSE_COLUMNS` in the file's order, with times in seconds.
    rows: Array
    #: The fields of `Convention` that the file itself settles, and that are already applied.
    declared: tuple[str, ...] = ()
    #: How many poses were left out, by cause.
    left_out: Mapping[str, int] = {}
    has_stamps: bool = True


class _Line(NamedTuple):
    #: The file and the line's number, for messages.
    where: str
    text: str

    @property
    def fields(self) -> list[str]:
        return SEPARATOR.split(bare(self.text))

    @property
    def cells(self) -> list[str]:
        """Like `fields`, but keeps the empty cells of a CSV file."""
        return _CELL_BORDER.split(self.text.replace('"', "").strip())


def read_poses(path: Path, frames: FrameTimes, layout: LayoutName = None) -> PoseFile:
    """TUM's, EuRoC's, KITTI's or COLMAP's form, or any columns that a header names."""
    headings, lines = _headings_and_lines(path)
    if _DECIMAL_COMMA.search(lines[0].text):
        raise UnfitError(f"{lines[0].where} has decimal commas; write decimal points.")
    if _COLMAP_IMAGE.fullmatch(lines[0].text):
        return _of_colmap(path, lines, frames.namings)
    first = next((line for line in lines if len(line.fields) > 1), lines[0])
    n_values, n_cells = len(first.fields), len(_without_empty_end(first.cells))
    # An empty cell, such as a message's frame_id, has a name in the header too.
    if n_cells > n_values and (columns := named_columns(headings, n_cells)):
        return _of_columns(path, lines, columns, n_cells, layout, with_empty=True)
    if columns := named_columns(headings, n_values):
        return _of_columns(path, lines, columns, n_values, layout)
    in_ns = layout == "euroc" or (not layout and _are_nanoseconds([x.fields[0] for x in lines]))
    # ORB-SLAM writes nanoseconds too, but with spaces and in TUM's order.
    if in_ns and n_values >= 8 and (layout or n_values > 8 or {*",;"} & {*first.text}):
        return _of_columns(path, lines, _EUROC, n_values, "euroc")
    if n_values == _KITTI_VALUES:
        return _of_matrices(path, lines, frames.clocks)
    if n_values != 8 and len(lines) > 1:
        raise UnfitError(
            f"{first.where} has {n_values} values; it needs the 8 of `{POSE_COLUMNS}` or KITTI's "
            "12, with decimal points, or a header that names its columns."
        )
    return _of_columns(path, lines, _TUM, 8, layout)


def without_lost(rows: Array) -> PoseFile:
    """Drops the (n, 8) rows in which a tracker marks a lost frame with NaN or with zeros."""
    lost = _marks_lost(rows)
    return PoseFile(rows[~lost], left_out={"marked as lost": int(lost.sum())})


def in_order(file: PoseFile, source: object) -> PoseFile:
    """Sorts the poses by time. Of a repeated timestamp, the first row counts."""
    rows = file.rows
    changed = np.diff(rows, axis=0) != 0
    crowded = int(np.sum(~changed[:, 0] & changed.any(axis=1)))
    if crowded > max(2, len(rows) / 3):
        whole = "" if (rows[:, 0] % 1).any() else ", which are whole seconds"
        raise UnfitError(
            f"In {source}, {crowded:,} of {len(rows):,} poses share their timestamps{whole}; "
            "write each pose's time with all its digits.",
            "most of the trajectory's poses share their timestamps",
        )
    firsts = np.unique(rows[:, 0], return_index=True)[1]
    repeated = {"with a repeated timestamp": len(rows) - len(firsts)}
    return file._replace(rows=rows[firsts], left_out={**file.left_out, **repeated})


def left_out_note(file: PoseFile, source: object) -> str | None:
    causes = [f"{count(number, 'pose')} {why}" for why, number in file.left_out.items() if number]
    return f"Left out of {source}: {' and '.join(causes)}." if causes else None


def _headings_and_lines(path: Path) -> tuple[list[str], list[_Line]]:
    """A title or a count may stand above the poses, and comments anywhere."""
    try:
        texts = [text.strip() for text in read_text(path).split("\n")]
    except UserError as error:
        raise UnfitError(str(error)) from None
    lines = [_Line(f"{path}, line {n},", text) for n, text in enumerate(texts, 1) if bare(text)]
    start = next((at for at, line in enumerate(lines) if _is_pose_like(line)), None)
    if start is None:
        headings = [bare(line.text) for line in lines]
        if all(text.startswith("#") for text in headings) or named_columns(headings, 8):
            raise SpoiltError(f"{path} is empty.", "the trajectory is empty")
        raise NoPosesError(f"{path} holds no pose; it needs lines of `{POSE_COLUMNS}`.")
    while start and _count_numbers(lines[start - 1]) == len(lines[start - 1].fields) > 2:
        start -= 1  # A pose that lacks some values is no heading.
    body = [line for line in lines[start:] if not bare(line.text).startswith("#")]
    return [line.text for line in lines[:start]], body


def _is_pose_like(line: _Line) -> bool:
    if bare(line.text).startswith("#") or len(line.cells) < 7:
        return False
    return _number(line.fields[0]) is not None or _count_numbers(line) >= 7


def _of_columns(
    path: Path,
    lines: list[_Line],
    columns: Columns,
    n_values: int,
    layout: LayoutName,
    with_empty: bool = False,
) -> PoseFile:
    table = [_without_empty_end(line.cells) if with_empty else line.fields for line in lines]
    fraction = [] if columns.nanoseconds is None else [columns.nanoseconds]
    numbers = _numbers(lines, table, n_values, [columns.time, *columns.pose, *fraction])
    rows, posed = numbers[:, :8], ~_marks_lost(numbers[:, :8])
    _refuse_no_poses(path, lines, rows, posed)
    stamps = [table[at][columns.time] for at in np.flatnonzero(posed)]
    if fraction:
        rows[:, 0] += numbers[:, 8] / 1e9
    elif layout == "euroc" or (not layout and _are_nanoseconds(stamps)):
        # A float holds only 16 of a date's 19 digits, so it is rounded once, at the end.
        rows[posed, 0] = [
            float(Decimal(stamp).scaleb(-9)) if float(stamp) else 0 for stamp in stamps
        ]
    if (late := posed & ~(abs(rows[:, 0]) <= LATEST_S)).any():
        raise UnfitError(
            f"{lines[late.argmax()].where} has a timestamp that looks like nanoseconds, "
            "microseconds or milliseconds; convert the timestamps to seconds.",
            "the trajectory's timestamps are not seconds",
        )
    w_first = columns.pose[6] < columns.pose[3]
    return without_lost(rows)._replace(declared=("quaternion_order",) if w_first else ())


def _of_matrices(path: Path, lines: list[_Line], clocks: Sequence[Array]) -> PoseFile:
    table = [line.fields for line in lines]
    values = _numbers(lines, table, _KITTI_VALUES, range(_KITTI_VALUES))
    posed = np.asarray(np.isfinite(values).all(axis=1) & values.any(axis=1))
    matrices = np.where(posed[:, None, None], values.reshape(-1, 3, 4), np.eye(3, 4))
    turns = matrices[:, :, :3].clip(-2, 2)
    errors = abs(turns @ turns.transpose(0, 2, 1) - np.eye(3)).max(axis=(1, 2))
    wrong = (errors > _TOLERANCE) | (np.linalg.det(turns) <= 0)
    _refuse_any(lines, wrong, posed, "is no pose; KITTI's form needs the 12 values of a 3×4 matrix")
    rows = np.column_stack([np.zeros(len(lines)), to_rows(matrices)])
    rows[~posed] = np.nan
    _refuse_no_poses(path, lines, rows, posed)
    times = next((times for times in clocks if len(times) == len(lines)), None)
    if times is None:
        raise UnfitError(
            f"{path} has {count(len(lines), 'pose')} without times for "
            f"{count(len(clocks[0]) if clocks else 0, 'frame')}; write one for each frame, or use "
            "TUM's form.",
            "the trajectory has no times, and not one pose for each frame",
        )
    rows[:, 0] = times
    return without_lost(rows)._replace(declared=("quaternion_order",), has_stamps=False)


def _of_colmap(path: Path, lines: list[_Line], namings: Sequence[Mapping[str, float]]) -> PoseFile:
    """images.txt: `ID QW QX QY QZ TX TY TZ CAMERA NAME`, and then that image's keypoints."""
    images = [line for line in lines if _COLMAP_IMAGE.fullmatch(line.text)]
    others = [line for line in lines if not _COLMAP_IMAGE.fullmatch(line.text)]
    for line in (line for line in others if len(line.text.split()) % 3):
        raise SpoiltError(f"{line.where} is neither an image nor its keypoints; write it again.")
    table = [line.text.split(maxsplit=9) for line in images]
    rows = _numbers(images, table, 10, [0, 5, 6, 7, 2, 3, 4, 1])
    _refuse_no_poses(path, images, rows, ~_marks_lost(rows))
    names = [plain_name(PureWindowsPath(fields[9]).stem) for fields in table]
    rows[:, 0] = _times_of_images(path, names, namings)
    named = ~np.isnan(rows[:, 0])
    file = without_lost(rows[named])
    if not len(file.rows):
        raise UnfitError(
            f"The images in {path}, such as {names[0][:80]}, are not called like the recording's "
            "frames; keep the frames' names.",
            "the trajectory's images are not the recording's",
        )
    return PoseFile(
        Convention(pose_direction="world_to_camera").to_camera_rows(file.rows),
        ("quaternion_order", "pose_direction"),
        {**file.left_out, "of images that are not the recording's": int(np.sum(~named))},
        has_stamps=False,
    )


def _times_of_images(path: Path, names: list[str], namings: Sequence[Mapping[str, float]]) -> Array:
    """Each image's time, by the naming that knows the most names. NaN for an unknown name."""
    readings = [
        np.array([naming.get(name, _time_in_name(name)) for name in names])
        for naming in namings or [{}]
    ]
    fewest_unknown = min(np.isnan(times).sum() for times in readings)
    best, *rivals = (times for times in readings if np.isnan(times).sum() == fewest_unknown)
    if not all(np.array_equal(best, times, equal_nan=True) for times in rivals):
        raise UnfitError(
            f"The images in {path} may be numbered as the recording's files are, or from 0 as "
            "exported frames are; write the poses with their times, in TUM's form."
        )
    return best


def _time_in_name(name: str) -> float:
    """TUM and EuRoC call each image after its timestamp."""
    if re.fullmatch(r"[0-9]{19}", name):
        return int(name) / 10**9
    return float(name) if re.fullmatch(r"[0-9]{1,10}\.[0-9]+", name) else np.nan


def _numbers(
    lines: list[_Line], table: list[list[str]], n_values: int, places: Sequence[int]
) -> Array:
    """The numbers in these columns of each line. A lost frame's cells may be empty in CSV."""
    rows = np.full((len(lines), len(places)), np.nan)
    for row, line, fields in zip(rows, lines, table, strict=True):
        values = [_number(fields[place]) for place in places] if len(fields) == n_values else [None]
        if None not in values:
            row[:] = values
        elif len(fields) >= n_values or not line.text.endswith((",,,", ";;;")):
            has = (
                "text in place of a number" if len(fields) == n_values else f"{len(fields)} values"
            )
            # A crash cuts off the last line, and no other.
            error = SpoiltError if line is lines[-1] else UnfitError
            raise error(
                f"{line.where} has {has}; it needs {n_values} numbers, with decimal points."
            )
    return rows


def _marks_lost(rows: Array) -> Array:
    return ~np.asarray(np.isfinite(rows).all(axis=1) & rows[:, 4:].any(axis=1))


def _refuse_no_poses(path: Path, lines: list[_Line], rows: Array, posed: Array) -> None:
    if not posed.any():
        raise SpoiltError(
            f"{path} has only zeros or NaN in place of poses.", "every frame is marked as lost"
        )
    far = abs(rows[:, 1:4]).max(axis=1) > _FARTHEST
    _refuse_any(lines, far, posed, "has a position that is too far to be true; check its columns")
    not_unit = abs(np.linalg.norm(rows[:, 4:].clip(-2, 2), axis=1) - 1) > _TOLERANCE
    fault = "has no unit quaternion; check its columns and decimal points"
    _refuse_any(lines, not_unit, posed, fault)


def _refuse_any(lines: list[_Line], wrong: Array, posed: Array, fault: str) -> None:
    """If every pose is wrong, the file's format is at fault. If only some are, the tracker is."""
    if (wrong := wrong & posed).any():
        error = UnfitError if wrong.sum() == posed.sum() > 1 else SpoiltError
        raise error(f"{lines[wrong.argmax()].where} {fault}.")


def _are_nanoseconds(stamps: list[str]) -> bool:
    """True if they are dates in nanoseconds, or usually lie over a million apart."""
    times = np.unique([time for time in map(_number, stamps) if time and abs(time) < 1e30])
    return bool((times > 1e17).any() or (len(times) > 1 and np.median(np.diff(times)) > 1e6))


def _without_empty_end(cells: list[str]) -> list[str]:
    return cells[: max((at + 1 for at, cell in enumerate(cells) if cell), default=0)]


def _count_numbers(line: _Line) -> int:
    return sum(_number(field) is not None for field in line.fields)


def _number(text: str) -> float | None:
    try:
        return float(text.replace("nan(ind)", "nan"))  # Visual C++ prints -nan(ind).
    except ValueError:
        return None
