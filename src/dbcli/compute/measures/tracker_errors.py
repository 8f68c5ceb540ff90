"""The trajectory of a user's tracker, held against the whole ground truth if there is one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from dbcli.arrays import Array
from dbcli.compute.engine.outcomes import Result, Rows
from dbcli.compute.engine.protocols import Measure
from dbcli.compute.measures import HIGHER, LOWER, Metric
from dbcli.ingest.pose_conventions import Convention, misfit_words, other_conventions
from dbcli.manifests.trackers import TrackerOptions
from dbcli.vision import stamped_poses as stamped
from dbcli.vision.geometry import to_matrices
from dbcli.vision.stamped_poses import rms
from dbcli.warehouse.reader import Row

#: The view `tracker_recordings` has their values. The ATE gets its verdict in `endpoint_tests`.
_each = partial(Metric, bounds=(0, None), question="trajectory", per="user_tracker")
_metres = partial(_each, unit="m", decimals=4)
_KEPT, _RPE = "median of the runs that are not lost", "error from one pose to the next"
METRICS = (
    _metres("ate_rmse_m", "ATE", LOWER, f"RMS absolute trajectory error: {_KEPT}."),
    _metres("rpe_translation_m", "RPE", LOWER, f"RMS translation {_RPE}: {_KEPT}."),
    _each("rpe_rotation_deg", "rotational RPE", LOWER, f"RMS rotation {_RPE}: {_KEPT}.", unit="°"),
    _each("coverage", "coverage", HIGHER, "share of the seconds that hold a pose: median run."),
    _each("posed_share", "frames with a pose", HIGHER, "share of the frames that have a pose: "
          "median run.", bounds=(0, 1)),
)  # fmt: skip

#: An alignment lays two poses on the truth, or nearly so, whatever they are.
LEAST_POSES = 3
#: A few poses fit other conventions by chance.
_LEAST_FOR_MISFIT = 6
#: Blur can put a metric tracker off by the first factor, but hardly by the second.
_DOUBTFUL_SCALE, _OTHER_SCALE = 1.1, 1.5
_NEVER_MOVES = "the camera never moves"
_SCALE_MISFIT = (
    "the trajectories are at another scale than the ground truth; set the tracker's option scale "
    "to true if it is monocular, or else to false"
)
#: Conventions are tried on so many poses, whose steps are long enough to stand out from noise.
_POSES_FOR_MISFIT = 40
#: In the terms of `step_misfit`: the most for poses that fit, and the least for ones that do not.
_FITTING, _UNFITTING = 0.5, 0.6


@dataclass(frozen=True, eq=False)
class TrackerErrors(Measure):
    """It reads no frame. Its arrays are filled in only once it is about to be computed."""

    options: TrackerOptions
    fault: str | None
    digest: str | None
    frame_times: Array
    #: (n, 8) rows of a time and a pose.
    poses: Array | None = None
    truth: Array | None = None
    #: Where the recording says so, the camera's pose in its body's frame, as 4×4.
    camera_in_body: Array | None = None
    #: The options that its file has settled.
    declared: Sequence[str] = ()

    def finish(self, kept: None) -> Result:
        assert self.poses is not None
        gap_s = self.options.max_gap_s
        true_times = self.frame_times if self.truth is None else self.truth[:, 0]
        with_truth, _ = stamped.nearest(self.frame_times, true_times, gap_s)
        row: Row = {
            "fault": self.fault,
            "digest": self.digest,
            "n_poses": len(self.poses),
            "n_matched": 0,
            "seconds": [],
            "frame_seconds": self._seconds(self.frame_times[with_truth]),
        }
        if not self.fault:
            posed, at_frames = stamped.nearest(self.frame_times, self.poses[:, 0], gap_s)
            row["posed_share"] = len(posed) / len(self.frame_times)
            if self.truth is None:
                row |= self._without_truth(self.poses[at_frames])
            else:
                places, true_places = stamped.associate(self.poses[:, 0], true_times, gap_s)
                row |= self._compared(self.poses[places], to_matrices(self.truth[true_places, 1:]))
        return Rows("tracker_errors", [row])

    def _without_truth(self, rows: Array) -> Row:
        """Of the poses that lie at frames: only whether the run is lost, and what it covers."""
        row = {"n_matched": len(rows), "seconds": self._covered(rows[:, 0])}
        if len(rows) < LEAST_POSES:
            gap_s = self.options.max_gap_s
            return row | {"fault": f"under {LEAST_POSES} poses lie within {gap_s:g} s of a frame"}
        return row | {"fault": None if np.ptp(rows[:, 1:], axis=0).any() else _NEVER_MOVES}

    def _compared(self, rows: Array, truth: Array) -> Row:
        poses = to_matrices(Convention.of(self.options, self.declared).to_camera(rows[:, 1:]))
        kept = np.full(len(rows), True)
        if (poses != poses[:1]).any():
            kept = ~stamped.frozen(rows[:, 0], poses, truth)
        rows, poses, truth, times = rows[kept], poses[kept], truth[kept], rows[kept, 0]
        row = {"n_matched": len(times), "n_frozen": np.sum(~kept), "seconds": self._covered(times)}
        if len(times) < LEAST_POSES:
            gap_s = self.options.max_gap_s
            return row | {"fault": f"under {LEAST_POSES} poses lie within {gap_s:g} s of the truth"}
        other_convention = self._other_convention(rows[:, 1:], truth)
        truth = self._in_frame_of(poses, truth)
        places = truth[:, :3, 3]
        scale = stamped.best_scale(poses[:, :3, 3], places)
        errors = stamped.pose_errors(poses, truth, scale if self.options.scale and scale else 1)
        still = stamped.pose_errors(np.broadcast_to(np.eye(4), poses.shape), truth)
        frozen = scale is None and np.ptp(places, axis=0).any()
        return row | {
            "fault": _NEVER_MOVES if frozen else None,
            "ate_rmse_m": rms(errors.ate_m),
            "rpe_translation_m": rms(errors.rpe_translation_m),
            "rpe_rotation_deg": rms(errors.rpe_rotation_deg),
            "scale": scale,
            "scaled": bool(self.options.scale),
            "still_ate_m": rms(still.ate_m),
            "still_rotation_deg": rms(still.rpe_rotation_deg),
            **(other_convention or self._other_scale(poses, truth, scale, rms(errors.ate_m))),
            "time_s": times,
            "ate_m": errors.ate_m,
        }

    def _in_frame_of(self, poses: Array, truth: Array) -> Array:
        """The camera's truth or its body's: whichever moves along its own axes as the poses do."""
        if self.camera_in_body is None:
            return truth

        def misfit(truth: Array) -> float:
            scale = stamped.best_scale(poses[:, :3, 3], truth[:, :3, 3]) or 1
            return rms(stamped.pose_errors(poses, truth, scale).rpe_translation_m)

        return min(truth, truth @ np.linalg.inv(self.camera_in_body), key=misfit)

    def _other_convention(self, rows: Array, truth: Array) -> Row | None:
        """The misfit of (n, 7) poses that follow the truth only under options that are not set."""
        if len(rows) < _LEAST_FOR_MISFIT:
            return None
        every = -(-len(rows) // _POSES_FOR_MISFIT)
        truths = [truth[::every]]
        if self.camera_in_body is not None:
            truths.append(truths[0] @ np.linalg.inv(self.camera_in_body))

        def misfit(convention: Convention) -> float:
            poses = to_matrices(convention.to_camera(rows[::every]))
            return min(stamped.step_misfit(poses, candidate) for candidate in truths)

        now = Convention.of(self.options, self.declared)
        if (as_read := misfit(now)) < _UNFITTING:
            return None
        fits = {other: misfit(other) for other in other_conventions(self.options, now)}
        if (best := min(fits.values())) > min(_FITTING, as_read / 3):
            return None
        fitting = (other for other, error in fits.items() if error < 1.3 * best + 0.01)
        return {"misfit": misfit_words(fitting, now, self.declared, "the ground truth")}

    def _other_scale(self, poses: Array, truth: Array, scale: float | None, ate_m: float) -> Row:
        """There is one only where the other reading takes most of the error away."""
        if not scale or len(poses) < _LEAST_FOR_MISFIT:
            return {"misfit": None}
        at_best, off_by = stamped.scaled_ate(poses, truth), max(scale, 1 / scale)
        if self.options.scale is None and off_by > _DOUBTFUL_SCALE and 2 * at_best < ate_m:
            near = off_by < _OTHER_SCALE
            return {"misfit": _SCALE_MISFIT, "scaled_ate_m": at_best if near else None}
        return {"misfit": None, "scaled_ate_m": at_best}

    def _covered(self, pose_times: Array) -> Array:
        if self.options.keyframes and len(pose_times):
            return self._seconds(stamped.near_keyframes(self.frame_times, pose_times))
        return self._seconds(pose_times)

    def _seconds(self, times: Array) -> Array:
        # A pose's time may be a frame's, rounded down.
        return np.unique(np.floor(times - self.frame_times[0] + 1e-3))
