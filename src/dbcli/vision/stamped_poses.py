"""Compares a trajectory that has its own timestamps with the ground truth, as evo does.

Trajectories are (n, 8) rows of `t tx ty tz qx qy qz qw`, with rising times.
"""

from typing import NamedTuple

import numpy as np

from dbcli.arrays import Array
from dbcli.vision.geometry import relative
from dbcli.vision.trajectory_errors import align, motion_errors, relative_errors

#: Less than this is a camera at rest, for a tracker and for motion capture.
_MOVED_M, _MOVED_DEG = 0.02, 2.0
#: A tracker that repeats a pose for less is merely slow, and is scored as evo scores it.
_LEAST_FREEZE_S = 0.5
#: Further from any keyframe than this, a tracker that writes only keyframes counts as lost.
_KEYFRAME_REACH_S = 1.5


class Errors(NamedTuple):
    #: Each pose's distance from the truth, after alignment.
    ate_m: Array
    #: The errors from each pose to the next.
    rpe_translation_m: Array
    rpe_rotation_deg: Array


def associate(times: Array, true_times: Array, max_gap_s: float) -> tuple[Array, Array]:
    """The indices of the matched times in both lists. Each of the shorter takes its nearest."""
    if len(times) > len(true_times):
        theirs, ours = nearest(true_times, times, max_gap_s)
        return ours, theirs
    return nearest(times, true_times, max_gap_s)


def nearest(times: Array, others: Array, max_gap_s: float) -> tuple[Array, Array]:
    """Indices of `times` and of their nearest `others` within the gap. Ties take the earlier."""
    later = np.searchsorted(others, times).clip(max=len(others) - 1)
    earlier = (later - 1).clip(min=0)
    closest = np.where(abs(others[later] - times) < abs(times - others[earlier]), later, earlier)
    near = np.flatnonzero(abs(others[closest] - times) <= max_gap_s)
    return near, closest[near]


def near_keyframes(frame_times: Array, keyframe_times: Array) -> Array:
    """The times of the frames that a tracker with these keyframes is taken to have followed."""
    return frame_times[nearest(frame_times, keyframe_times, _KEYFRAME_REACH_S)[0]]


def best_scale(positions: Array, truth: Array) -> float | None:
    """The factor of the closest similarity (Umeyama, 1991). None where all positions are one."""
    if not np.ptp(positions, axis=0).any():
        return None
    centre = truth.mean(axis=0)
    turned = align(positions, truth) - centre
    spread = float((turned**2).sum())
    return float((turned * (truth - centre)).sum()) / spread if spread else None


def pose_errors(poses: Array, truth: Array, scale: float = 1.0) -> Errors:
    """ATE and RPE of matched (n, 4, 4) poses, whose positions are first multiplied by `scale`."""
    poses = poses.copy()
    poses[:, :3, 3] *= scale
    places = truth[:, :3, 3]
    ate_m = np.linalg.norm(align(poses[:, :3, 3], places) - places, axis=1)
    return Errors(ate_m, *relative_errors(relative(poses[:-1], poses[1:]), truth))


def scaled_ate(poses: Array, truth: Array) -> float:
    """The root mean square ATE of matched (n, 4, 4) poses at their best scale."""
    positions, places = poses[:, :3, 3], truth[:, :3, 3]
    aligned = align(positions * (best_scale(positions, places) or 0), places)
    return rms(np.linalg.norm(aligned - places, axis=1))


def frozen(times: Array, poses: Array, truth: Array) -> Array:
    """Which matched (n, 4, 4) poses only repeat an earlier one, after the camera has moved on."""
    stuck = np.zeros(len(poses), bool)
    changes = np.flatnonzero((poses[1:] != poses[:-1]).any(axis=(1, 2))) + 1
    for same in (run for run in np.split(np.arange(len(poses)), changes) if len(run) > 1):
        metres, degrees = motion_errors(truth[same], truth[same[:1]])
        late = same[np.maximum.accumulate((metres > _MOVED_M) | (degrees > _MOVED_DEG))]
        if len(late) and times[late[-1]] - times[late[0]] >= _LEAST_FREEZE_S:
            stuck[late] = True
    return stuck


def step_misfit(poses: Array, truth: Array) -> float:
    """How far the steps between (n, 4, 4) poses are from the true ones, at any scale.

    It is the error of their shifts plus that of their turns, each in parts of the true motion.
    """
    steps, true_steps = (relative(path[:-1], path[1:]) for path in (poses, truth))
    lengths, turns = motion_errors(true_steps, np.eye(4))
    if given := np.median(np.linalg.norm(steps[:, :3, 3], axis=1)):
        steps[:, :3, 3] *= np.median(lengths) / given
    metres, degrees = motion_errors(steps, true_steps)
    shifts = np.median(metres) / max(np.median(lengths), _MOVED_M)
    return float(shifts + np.median(degrees) / max(np.median(turns), _MOVED_DEG))


def rms(values: Array) -> float:
    return float(np.sqrt(np.mean(np.square(values))))
