"""A trajectory with times of its own against the ground truth, as evo compares them.

Trajectories are (n, 8) rows of `t tx ty tz qx qy qz qw`, with rising times.
"""

from typing import NamedTuple

import numpy as np

from dbcli.arrays import Array
from dbcli.vision.geometry import relative, to_matrices
from dbcli.vision.trajectory_errors import align, relative_errors


class Errors(NamedTuple):
    #: Each pose's distance from the truth, after alignment.
    ate_m: Array
    #: The errors from each pose to the next.
    rpe_translation_m: Array
    rpe_rotation_deg: Array


def associate(times: Array, true_times: Array, max_gap_s: float) -> tuple[Array, Array]:
    """The places in each of the matched times. Each of the shorter list takes its nearest."""
    if len(times) > len(true_times):
        theirs, own = nearest(true_times, times, max_gap_s)
        return own, theirs
    return nearest(times, true_times, max_gap_s)


def nearest(times: Array, others: Array, max_gap_s: float) -> tuple[Array, Array]:
    """The places of the times that have another so near, and of those. A tie takes the earlier."""
    later = np.searchsorted(others, times).clip(max=len(others) - 1)
    earlier = (later - 1).clip(min=0)
    found = np.where(abs(others[later] - times) < abs(times - others[earlier]), later, earlier)
    near = np.flatnonzero(abs(others[found] - times) <= max_gap_s)
    return near, found[near]


def best_scale(positions: Array, truth: Array) -> float | None:
    """The factor of the closest similarity (Umeyama, 1991). None where all positions are one."""
    if not np.ptp(positions, axis=0).any():
        return None
    centre = truth.mean(axis=0)
    turned = align(positions, truth) - centre
    spread = float((turned**2).sum())
    return float((turned * (truth - centre)).sum()) / spread if spread else None


def pose_errors(poses: Array, truth: Array, scale: float = 1.0) -> Errors:
    """Of matched (n, 4, 4) poses whose positions are first multiplied by `scale`."""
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


def matched(rows: Array, true_rows: Array, max_gap_s: float) -> tuple[Array, Array, Array]:
    """The times of the matched poses, those poses and their truth, both as (n, 4, 4)."""
    own, theirs = associate(rows[:, 0], true_rows[:, 0], max_gap_s)
    return rows[own, 0], to_matrices(rows[own, 1:]), to_matrices(true_rows[theirs, 1:])


def rms(values: Array) -> float:
    return float(np.sqrt(np.mean(np.square(values))))
