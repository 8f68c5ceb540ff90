"""How far a trajectory is from the ground truth, pose by pose (Sturm et al., 2012)."""

import numpy as np
from scipy.spatial.transform import Rotation

from dbcli.arrays import Array
from dbcli.vision.geometry import relative


def align(positions: Array, truth: Array) -> Array:
    """The (n, 3) positions after the rotation and shift that bring them closest to the truth.

    For a point or a straight line many rotations do equally well, and leave the same errors.
    """
    centred, centre = positions - positions.mean(axis=0), truth.mean(axis=0)
    left, _, right = np.linalg.svd(centred.T @ (truth - centre))
    left[:, 2] *= np.sign(np.linalg.det(left @ right))  # Never a reflection.
    return centred @ left @ right + centre


def relative_errors(steps: Array, true_poses: Array) -> tuple[Array, Array]:
    """Each of n steps' error in metres and in degrees, against n + 1 true poses."""
    errors = relative(relative(true_poses[:-1], true_poses[1:]), steps)
    angles = Rotation.from_matrix(errors[:, :3, :3]).magnitude()
    return np.linalg.norm(errors[:, :3, 3], axis=1), np.degrees(angles)
