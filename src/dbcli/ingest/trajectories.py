"""The trajectory that a SLAM system wrote, in TUM's, KITTI's or EuRoC's form."""

import hashlib
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dbcli.arrays import Array
from dbcli.errors import UserError
from dbcli.ingest.pose_columns import named_columns
from dbcli.ingest.pose_conventions import Convention
from dbcli.ingest.tum_text import POSE_COLUMNS, Line, field_lines
from dbcli.messages import count
from dbcli.vision.geometry import to_rows

_MALFORMED = "the trajectory is malformed"
_KITTI_VALUES = 12
_DECIMAL_COMMA = re.compile(r"\d[;\s]+-?\d+,\d")
_FARTHEST = 1e12
#: Frame numbers in the place of times put a tenth of them within a recording of 10 Hz.
_LEAST_WITHIN = 0.2


class UnfitError(UserError):
    """A file that says nothing of how a tracker did, since it is in no form that can be scored."""

    def __init__(self, message: str, fault: str = _MALFORMED):
        super().__init__(message)
        #: The same without any path or content.
        self.fault = fault


class NoPosesError(UnfitError):
    """Text of another kind."""


class Run(NamedTuple):
    #: (n, 8) rows of `POSE_COLUMNS`, with rising times.
    poses: Array
    #: Why it is lost, fit for a report; and the same with the file and the line.
    fault: str | None = None
    detail: str | None = None

    @classmethod
    def lost(cls, fault: str, detail: str | None = None) -> "Run":
        return cls(np.empty((0, 8)), fault, detail)

    def row(self) -> dict[str, Any]:
        digest = None if self.fault else hashlib.sha256(self.poses.tobytes()).hexdigest()
        return {"fault": self.fault, "digest": digest, "poses": self.poses.ravel().tolist()}


class _SpoiltError(Exception):
    """Raised with a fault and its detail, for a file as a tracker leaves it when it fails."""


def read_run(path: Path, frame_times: Array, true_times: Array | None = None) -> Run:
    """KITTI's form has no times. It takes those of the frames, or else of the ground truth."""
    try:
        headings, lines = field_lines(path)
    except UserError as error:
        raise UnfitError(str(error)) from None
    if not lines and (all(h.startswith("#") for h in headings) or named_columns(headings, 8)):
        return Run.lost("the trajectory is empty", f"{path} is empty.")
    # A title or a count may stand above the poses.
    first = next((n for n, line in enumerate(lines) if _is_pose_like(line)), None)
    if first is None:
        raise NoPosesError(f"{path} holds no pose.")
    headings, lines = [*headings, *(line.text for line in lines[:first])], lines[first:]
    clocks = [times for times in (frame_times, true_times) if times is not None]
    try:
        rows = _rows(path, headings, lines, clocks)
    except _SpoiltError as error:
        return Run.lost(*error.args)
    # Of a repeated timestamp, the first line counts.
    rows = rows[np.unique(rows[:, 0], return_index=True)[1]]
    start, end = min(times[0] for times in clocks), max(times[-1] for times in clocks)
    if np.mean((rows[:, 0] > start - 0.5) & (rows[:, 0] < end + 0.5)) < _LEAST_WITHIN:
        raise UnfitError(
            f"The timestamps of {path} run from {rows[0, 0]:.3f} to {rows[-1, 0]:.3f} s, and its "
            f"recording from {start:.3f} to {end:.3f} s; write the frames' own times.",
            "the trajectory's timestamps are not the recording's",
        )
    return Run(Convention().to_camera_rows(rows))


def _rows(path: Path, headings: list[str], lines: list[Line], clocks: list[Array]) -> Array:
    if _DECIMAL_COMMA.search(lines[0].text):
        raise UnfitError(f"{lines[0].where} has decimal commas; write decimal points.")
    n_values = len(lines[0].fields)
    named = named_columns(headings, n_values)
    stamp = lines[0].fields[0]
    in_euroc_form = stamp.isdigit() and len(stamp) >= 18
    if not named and n_values != 8 and not (in_euroc_form and n_values > 8):
        if n_values == _KITTI_VALUES:
            return _of_matrices(path, lines, clocks)
        if len(lines) > 1:
            raise UnfitError(
                f"{lines[0].where} has {n_values} values; it needs the 8 of `{POSE_COLUMNS}` or "
                "KITTI's 12, with decimal points, or a header that names its columns."
            )
    # ORB-SLAM writes nanoseconds too, but with spaces and in TUM's order.
    w_first = in_euroc_form and (n_values > 8 or bool({*",;"} & {*lines[0].text}))
    places = named or ([0, 1, 2, 3, 5, 6, 7, 4] if w_first else list(range(8)))
    rows = _numbers(lines, max(n_values, 8), places)
    not_unit = abs(np.linalg.norm(rows[:, 4:], axis=1) - 1) > 0.02
    _refuse_any(lines, not_unit, "has no unit quaternion; check its columns and decimal points")
    steps = np.diff(np.unique(rows[:, 0]))
    if rows[:, 0].max() > 1e17 or (len(steps) and np.median(steps) > 1e6):
        rows[:, 0] /= 1e9
    return rows


def _of_matrices(path: Path, lines: list[Line], clocks: list[Array]) -> Array:
    matrices = _numbers(lines, _KITTI_VALUES, list(range(_KITTI_VALUES))).reshape(-1, 3, 4)
    turns = matrices[:, :, :3]
    errors = abs(turns @ turns.transpose(0, 2, 1) - np.eye(3)).max(axis=(1, 2))
    _refuse_any(lines, (errors > 0.02) | (np.linalg.det(turns) <= 0), "is no pose in KITTI's form")
    for times in (times for times in clocks if len(times) == len(lines)):
        return np.column_stack([times, to_rows(matrices)])
    raise UnfitError(
        f"{path} has {count(len(lines), 'pose')} without times for "
        f"{count(len(clocks[0]), 'frame')}; write one for each frame, or use TUM's form.",
        "the trajectory has no times, and not one pose for each frame",
    )


def _refuse_any(lines: list[Line], wrong: Array, fault: str) -> None:
    """A fault of every line lies in the file's form, and one of a few in the tracker."""
    if wrong.any():
        detail = f"{lines[wrong.argmax()].where} {fault}."
        everywhere = wrong.all() and len(wrong) > 1
        raise UnfitError(detail) if everywhere else _SpoiltError(_MALFORMED, detail)


def _numbers(lines: list[Line], n_values: int, places: list[int]) -> Array:
    rows = np.empty((len(lines), len(places)))
    for row, line in zip(rows, lines, strict=True):
        values = [_number(line.fields[p]) for p in places] if len(line.fields) == n_values else []
        if not values or None in values:
            detail = f"{line.where} needs {n_values} numbers, with decimal points."
            # A crash cuts off the last line, and no other.
            raise _SpoiltError(_MALFORMED, detail) if line is lines[-1] else UnfitError(detail)
        row[:] = values
        if not (np.isfinite(row[0]) and (abs(row[1:]) < _FARTHEST).all()):
            detail = f"{line.where} has a value that is no finite number."
            raise _SpoiltError("the trajectory has a value that is no finite number", detail)
    return rows


def _number(text: str) -> float | None:
    try:
        return float(text.removesuffix("(ind)"))  # Visual C++ prints -nan(ind).
    except ValueError:
        return None


def _is_pose_like(line: Line) -> bool:
    return len(line.fields) >= 7 and _number(line.fields[0]) is not None
