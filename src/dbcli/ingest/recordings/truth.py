"""Where a recording's ground truth lies, and how that becomes the poses of its camera."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from dbcli.arrays import Array
from dbcli.errors import UserError
from dbcli.ingest.containers import bag
from dbcli.ingest.pose_conventions import Convention
from dbcli.ingest.pose_files import (
    FrameTimes,
    PoseFile,
    in_order,
    left_out_note,
    read_poses,
    without_lost,
)
from dbcli.ingest.pose_runs import split_runs, tangled
from dbcli.ingest.tum_text import in_seconds
from dbcli.manifests.data import DataOptions
from dbcli.vision.geometry import to_matrices, to_rows

#: `text` is any form with timestamps, and `kitti` any whose poses belong to frames, as COLMAP's do.
PoseFormat = Literal["tum", "euroc", "text", "kitti", "bag"]
_NO_FRAMES = FrameTimes()


@dataclass(frozen=True)
class Truth:
    #: One text file, or the parts of a bag.
    files: tuple[Path, ...]
    form: PoseFormat
    topic: str | None = None
    #: The camera's pose on the body, as 4×4.
    mount: Array | None = None
    #: The body's pose in the frame whose poses the files give, where that is not the body itself.
    body: Array | None = None
    #: A bag's rows of a time and a pose, where they are at hand already.
    listed: Array | None = field(default=None, repr=False)
    #: The time on the files' clock, less that on the camera's.
    shift_s: float = 0.0

    @classmethod
    def of_stored(cls, text: str, folder: Path) -> "Truth":
        stored = json.loads(text)
        mount = None if stored["mount"] is None else np.array(stored["mount"])
        files = tuple(folder / file for file in stored["files"])
        return cls(files, stored["form"], stored["topic"], mount, shift_s=stored.get("shift_s", 0))

    def stored(self, folder: Path) -> str:
        files = [stored_path(file, folder) for file in self.files]
        mount = None if self.offset is None else self.offset.tolist()
        source = {"files": files, "form": self.form, "topic": self.topic, "mount": mount}
        return json.dumps(source | ({"shift_s": self.shift_s} if self.shift_s else {}))

    @property
    def offset(self) -> Array | None:
        """The camera's pose in the frame that the files track, or None if that is the camera's."""
        body, mount = (np.eye(4) if pose is None else pose for pose in (self.body, self.mount))
        return None if np.array_equal(body @ mount, np.eye(4)) else body @ mount

    @property
    def label(self) -> str:
        return self.topic or self.files[0].name

    def read(self, options: DataOptions, frames: FrameTimes = _NO_FRAMES) -> PoseFile:
        """The camera's poses in the world and on its own clock, in the order of the files."""
        if self.form == "bag":
            file = without_lost(self._of_bag())._replace(declared=("quaternion_order",))
        else:
            layout = self.form if self.form in ("tum", "euroc") else None
            file = read_poses(self.files[0], frames, layout)
        rows = Convention.of(options, file.declared).to_camera_rows(file.rows)
        if options.truth_run and len(runs := split_runs(rows)) > 1 and tangled(rows):
            if options.truth_run > len(runs):
                raise UserError(
                    f"{self.files[0]} holds {len(runs)} runs; correct the option truth_run."
                )
            rows = runs[options.truth_run - 1]
        if (offset := self.offset) is not None:
            rows[:, 1:] = to_rows(to_matrices(rows[:, 1:]) @ offset)
            rows = Convention().to_camera_rows(rows)
        if file.has_stamps:
            rows[:, 0] -= self.shift_s
        return file._replace(rows=rows)

    def _of_bag(self) -> Array:
        if self.listed is not None:
            return self.listed
        return np.vstack([bag.read_poses(file, self.topic or "") for file in self.files])


class Poses(NamedTuple):
    """The ground truth in the order of time."""

    times: Array
    poses: Array
    digest: str
    has_stamps: bool
    #: A sentence on the poses that were left out, if any were.
    note: str | None

    @classmethod
    def of(cls, truth: Truth, options: DataOptions, frames: FrameTimes) -> "Poses":
        source = f"{truth.topic} in {truth.files[0]}" if truth.topic else truth.files[0]
        file = in_order(truth.read(options, frames), source)
        times, digest = file.rows[:, 0], hashlib.sha256(file.rows.tobytes()).hexdigest()
        in_seconds(times, truth.files[0])
        return cls(times, file.rows[:, 1:], digest, file.has_stamps, left_out_note(file, source))


@dataclass(frozen=True)
class PoseRows:
    """A clip's `pose_rows`."""

    truth: Truth
    options: DataOptions
    #: Where the truth has one pose for each frame, and so is stored whole.
    known: Array | None = None

    def __call__(self) -> Array:
        return self.truth.read(self.options).rows if self.known is None else self.known


def stored_path(path: Path, folder: Path) -> str:
    """Relative to `folder` if it lies inside, so that the two can move together."""
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()
