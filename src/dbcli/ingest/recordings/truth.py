"""Where a recording's ground truth lies, and how that becomes the poses of its camera."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from dbcli.arrays import Array
from dbcli.errors import UserError
from dbcli.ingest.pose_conventions import Convention
from dbcli.ingest.tum_text import first_values, in_order, number_lines, read_pose_rows
from dbcli.manifests.data import DataOptions
from dbcli.vision.geometry import to_matrices, to_rows

Form = Literal["tum", "euroc", "kitti", "bag"]


@dataclass(frozen=True)
class Truth:
    #: One text file, or the parts of a bag.
    files: tuple[Path, ...]
    form: Form
    topic: str | None = None
    #: The camera's pose on the body, as 4×4.
    mount: Array | None = None
    #: The body's pose in the frame whose poses the files give, where that is not the body itself.
    body: Array | None = None
    #: A bag's rows of a time and a pose, where they are at hand already.
    listed: Array | None = field(default=None, repr=False)

    @classmethod
    def of_file(cls, path: Path, mount: Array | None = None) -> "Truth":
        """Its first line tells the form: KITTI's has 12 numbers, and EuRoC's nanoseconds."""
        values = first_values(path)
        in_ns = re.fullmatch(r"[0-9]{18,19}(\.0*)?|[0-9.]+[eE]\+?1[78]", values[0])
        form: Form = "euroc" if in_ns else "kitti" if _is_matrix(values) else "tum"
        return cls((path,), form, mount=mount)

    @classmethod
    def of_stored(cls, text: str, folder: Path) -> "Truth":
        stored = json.loads(text)
        mount = None if stored["mount"] is None else np.array(stored["mount"])
        files = tuple(folder / file for file in stored["files"])
        return cls(files, stored["form"], stored["topic"], mount)

    def stored(self, folder: Path) -> str:
        files = [stored_path(file, folder) for file in self.files]
        mount = None if self.offset is None else self.offset.tolist()
        return json.dumps({"files": files, "form": self.form, "topic": self.topic, "mount": mount})

    @property
    def offset(self) -> Array | None:
        """The camera's pose in the frame whose poses the files give, unless the two are one."""
        body, mount = (np.eye(4) if each is None else each for each in (self.body, self.mount))
        return None if np.array_equal(body @ mount, np.eye(4)) else body @ mount

    @property
    def label(self) -> str:
        return self.topic or self.files[0].name

    def rows(self, options: DataOptions, frame_times: Array | None = None) -> Array:
        """(n, 8) rows of a time and the camera's pose in the world, in the order of the files.

        KITTI's form has no times, and needs those of the frames.
        """
        convention, path = Convention.of(options), self.files[0]
        if self.form in ("tum", "euroc"):
            rows = read_pose_rows(path, convention, options.truth_run, self.form == "euroc")
        else:
            rows = self._of_bag() if self.form == "bag" else _kitti_rows(path, frame_times)
            rows = convention._replace(quaternion_order="xyzw").to_camera_rows(rows)
        if (offset := self.offset) is not None:
            rows[:, 1:] = to_rows(to_matrices(rows[:, 1:]) @ offset)
            rows = Convention().to_camera_rows(rows)
        return rows

    def _of_bag(self) -> Array:
        if self.listed is not None:
            return self.listed
        bag = import_module("dbcli.ingest.containers.bag")
        return np.vstack([bag.read_poses(file, self.topic) for file in self.files])


class Poses(NamedTuple):
    """The ground truth in the order of time. Of a repeated timestamp, the first row counts."""

    times: Array
    poses: Array
    digest: str

    @classmethod
    def of(cls, truth: Truth, options: DataOptions, frame_times: Array) -> "Poses":
        times, poses = in_order(truth.rows(options, frame_times), truth.files[0])
        content = np.column_stack([times, poses]).tobytes()
        return cls(times, poses, hashlib.sha256(content).hexdigest())


@dataclass(frozen=True)
class PoseRows:
    """A clip's `pose_rows`."""

    truth: Truth
    options: DataOptions
    #: Where the truth has one pose for each frame, and so is stored whole.
    known: Array | None = None

    def __call__(self) -> Array:
        return self.truth.rows(self.options) if self.known is None else self.known


def stored_path(path: Path, folder: Path) -> str:
    """From the folder where it lies within that, so that the two can move together."""
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()


def _is_matrix(values: list[str]) -> bool:
    try:
        return len(values) == 12 and _are_rotations(np.array(values, float).reshape(1, 3, 4))[0]
    except ValueError:
        return False


def _are_rotations(matrices: Array) -> list[bool]:
    turns = matrices[:, :3, :3]
    errors = np.abs(turns @ turns.transpose(0, 2, 1) - np.eye(3)).max(axis=(1, 2))
    return ((errors < 0.02) & (np.linalg.det(turns) > 0)).tolist()


def _kitti_rows(path: Path, times: Array | None) -> Array:
    assert times is not None
    lines = list(number_lines(path))
    for where, values in lines:
        if len(values) != 12 or not _are_rotations(np.reshape(values, (1, 3, 4)))[0]:
            raise UserError(
                f"{where} is no pose; it needs the 12 numbers of a 3×4 matrix, with decimal points."
            )
    if len(lines) != len(times):
        raise UserError(
            f"{path} has {len(lines):,} poses for {len(times):,} frames; it needs one for each."
        )
    return np.column_stack([times, to_rows(np.reshape([own for _, own in lines], (-1, 3, 4)))])
