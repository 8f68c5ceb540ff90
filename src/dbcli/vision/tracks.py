"""A tracker's steps joined into a path and scored, so that no error comes from a gap in the truth.

True poses are (frames, 4, 4), and NaN for a frame that has none.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from dbcli.arrays import Array
from dbcli.vision.geometry import chain, relative, to_matrices
from dbcli.vision.trajectory_errors import align_poses, motion_errors


class Track(NamedTuple):
    """Steps in order. Where the step to a frame is missing, a new piece starts with that frame."""

    #: The later frame of each step.
    frames: Array
    #: (n, 4, 4). A failed step is the identity.
    steps: Array


def true_poses(rows: Iterable[Array | None]) -> Array:
    """Pose matrices from each frame's `tx ty tz qx qy qz qw`. None becomes NaN."""
    listed = list(rows)
    poses, known = np.full((len(listed), 4, 4), np.nan), [row is not None for row in listed]
    poses[known] = to_matrices(np.array([row for row in listed if row is not None]))
    return poses


def pieces(track: Track) -> Iterator[tuple[Array, Array]]:
    """Each piece's frames, and their poses from the identity on.

    The truth has no part in them, so a step in one of its gaps counts like any other. If the true
    motion stood in for failed steps there, losing track would beat tracking with a little drift.
    """
    starts = np.flatnonzero(np.diff(track.frames) > 1) + 1
    for later, steps in zip(*(np.split(column, starts) for column in track), strict=True):
        yield np.r_[later[0] - 1, later], chain(steps)


def placed(track: Track, truth: Array) -> tuple[Array, Array]:
    """The frames that have a true pose, and their poses after each piece's own rigid alignment."""
    aligned = []
    for frames, poses in pieces(track):
        known = _known(truth[frames])
        frames, poses = frames[known], poses[known]
        aligned.append((frames, align_poses(poses, truth[frames][:, :3, 3])))
    frames, poses = map(np.concatenate, zip(*aligned, strict=True))
    return frames, poses


def step_errors(track: Track, truth: Array) -> tuple[Array, Array]:
    """The errors in metres and in degrees of the steps that have a true pose at both ends."""
    known = _known(truth[track.frames - 1]) & _known(truth[track.frames])
    later = track.frames[known]
    return motion_errors(track.steps[known], relative(truth[later - 1], truth[later]))


def _known(poses: Array) -> Array:
    return ~np.isnan(poses[:, 0, 0])
