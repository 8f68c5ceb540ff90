"""Cameras and poses. A pose takes camera coordinates (x right, y down, z ahead) to the world's."""

from typing import NamedTuple

import numpy as np
import scipy

from dbcli.arrays import Array


class Camera(NamedTuple):
    """A pinhole without distortion, in pixels. The top left pixel's centre is (0, 0)."""

    fx: float
    fy: float
    cx: float
    cy: float

    def matrix(self) -> Array:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1.0]])


def to_matrices(poses: Array) -> Array:
    """(n, 7) rows of TUM's `tx ty tz qx qy qz qw` to (n, 4, 4)."""
    matrices = np.tile(np.eye(4), (len(poses), 1, 1))
    matrices[:, :3, :3] = scipy.spatial.transform.Rotation.from_quat(
        poses[:, 3:].copy()
    ).as_matrix()
    matrices[:, :3, 3] = poses[:, :3]
    return matrices


def to_rows(matrices: Array) -> Array:
    """The reverse of `to_matrices`."""
    return np.column_stack(
        [
            matrices[:, :3, 3],
            scipy.spatial.transform.Rotation.from_matrix(matrices[:, :3, :3]).as_quat(),
        ]
    )


def relative(origins: Array, poses: Array) -> Array:
    """The poses as seen from the origins. Both are (..., 4, 4)."""
    return np.linalg.inv(origins) @ poses


def chain(steps: Array) -> Array:
    """(n + 1, 4, 4) poses from the identity on, of n steps that each start at the pose before."""
    poses = np.tile(np.eye(4), (len(steps) + 1, 1, 1))
    for index, step in enumerate(steps):
        poses[index + 1] = poses[index] @ step
    return poses
