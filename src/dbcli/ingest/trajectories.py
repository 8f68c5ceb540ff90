"""The trajectory that a SLAM system wrote, as one run on a recording."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dbcli.arrays import Array
from dbcli.ingest.pose_conventions import Convention
from dbcli.ingest.pose_files import (
    FrameTimes,
    SpoiltError,
    UnfitError,
    in_order,
    left_out_note,
    read_poses,
)

#: The share of a run's times that must lie in the recording. Frame numbers reach 0.1 at 10 Hz.
_LEAST_WITHIN = 0.2


class Run(NamedTuple):
    #: (n, 8) rows of `POSE_COLUMNS`, with rising times.
    poses: Array
    #: Why the run is lost, without any path, so that a report can show it.
    fault: str | None = None
    #: The same with the file and the line. For a run that is not lost, what was left out of it.
    detail: str | None = None
    #: As in `PoseFile`.
    declared: tuple[str, ...] = ()
    n_left_out: int = 0

    @classmethod
    def lost(cls, fault: str, detail: str | None = None) -> "Run":
        return cls(np.empty((0, 8)), fault, detail)

    def row(self) -> dict[str, Any]:
        return {
            "fault": self.fault,
            "digest": None if self.fault else hashlib.sha256(self.poses.tobytes()).hexdigest(),
            "poses": self.poses.ravel().tolist(),
            "declared": " ".join(self.declared) or None,
            "n_left_out": self.n_left_out,
        }


def read_run(
    path: Path,
    frame_times: Array,
    true_times: Array | None = None,
    namings: Sequence[Mapping[str, float]] = (),
) -> Run:
    """KITTI's form takes the frames' times, or else the truth's. `namings` are for COLMAP's."""
    clocks = [times for times in (frame_times, true_times) if times is not None and len(times)]
    try:
        file = in_order(read_poses(path, FrameTimes(clocks, namings)), path)
    except SpoiltError as error:
        return Run.lost(error.fault, str(error))
    times = file.rows[:, 0]
    start, end = min(clock[0] for clock in clocks), max(clock[-1] for clock in clocks)
    if np.mean((times > start - 0.5) & (times < end + 0.5)) < _LEAST_WITHIN:
        raise UnfitError(
            f"The timestamps of {path} run from {times[0]:.3f} to {times[-1]:.3f} s, and its "
            f"recording from {start:.3f} to {end:.3f} s; write the frames' own times.",
            "the trajectory's timestamps are not the recording's",
        )
    poses, n_left_out = Convention().to_camera_rows(file.rows), sum(file.left_out.values())
    return Run(poses, None, left_out_note(file, path), file.declared, n_left_out)
