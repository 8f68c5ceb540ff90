"""How far a trajectory is from the ground truth, pose by pose (Sturm et al., 2012)."""

import numpy as np
import scipy

from dbcli.arrays import Array
from dbcli.vision.geometry import Camera, relative

#: A step that misplaces scene points by this share of their depth scores nothing.
WORST_STEP_ERROR = 0.04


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
    angles = scipy.spatial.transform.Rotation.from_matrix(errors[:, :3, :3]).magnitude()
    return np.linalg.norm(errors[:, :3, 3], axis=1), np.degrees(angles)


def step_accuracy(
    step: Array, true_step: Array, camera: Camera, size: tuple[int, int], depth_m: float
) -> float:
    """From 1 for the true step down to 0. Both are 4×4, and `size` is the width and height.

    The scene is four points at that depth, one in the middle of each quarter of the view.
    """
    pixels = np.array([[1, 1], [3, 1], [1, 3], [3, 3]]) * size / 4
    rays = (pixels - (camera.cx, camera.cy)) / (camera.fx, camera.fy)
    points = np.column_stack([rays * depth_m, np.full(4, depth_m), np.ones(4)])
    misplaced = points @ (np.linalg.inv(step) - np.linalg.inv(true_step)).T
    return max(
        0.0, 1 - float(np.linalg.norm(misplaced, axis=1).mean()) / depth_m / WORST_STEP_ERROR
    )
