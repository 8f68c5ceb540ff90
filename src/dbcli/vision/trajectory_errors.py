"""How far a trajectory is from the ground truth, pose by pose (Sturm et al., 2012)."""

import numpy as np
import scipy

from dbcli.arrays import Array
from dbcli.vision.geometry import Camera, relative
from dbcli.vision.lenses import Lens, undistort

#: A step that misplaces scene points by this share of their depth scores nothing.
WORST_STEP_ERROR = 0.04


def align(positions: Array, truth: Array, fitted: Array | slice = slice(None)) -> Array:
    """The (n, 3) positions after the rotation and shift that bring them closest to the truth.

    For a point or a straight line many rotations do equally well, and leave the same errors.
    `fitted` chooses the positions that `truth` stands for. The others move with them.
    """
    centred, centre = positions - positions[fitted].mean(axis=0), truth.mean(axis=0)
    left, right = _best_turn(centred[fitted], truth - centre)
    return centred @ left @ right + centre


def align_poses(poses: Array, truth: Array) -> Array:
    """The (n, 4, 4) poses, moved as `align` moves their positions."""
    moved, positions = poses.copy(), poses[:, :3, 3]
    left, right = _best_turn(positions - positions.mean(axis=0), truth - truth.mean(axis=0))
    moved[:, :3, :3], moved[:, :3, 3] = (left @ right).T @ poses[:, :3, :3], align(positions, truth)
    return moved


def _best_turn(centred: Array, truth: Array) -> tuple[Array, Array]:
    left, _, right = np.linalg.svd(centred.T @ truth)
    left[:, 2] *= np.sign(np.linalg.det(left @ right))  # Never a reflection.
    return left, right


def relative_errors(steps: Array, true_poses: Array) -> tuple[Array, Array]:
    """Each of n steps' error in metres and in degrees, against n + 1 true poses."""
    return motion_errors(steps, relative(true_poses[:-1], true_poses[1:]))


def motion_errors(steps: Array, true_steps: Array) -> tuple[Array, Array]:
    errors = relative(true_steps, steps)
    angles = scipy.spatial.transform.Rotation.from_matrix(errors[:, :3, :3]).magnitude()
    return np.linalg.norm(errors[:, :3, 3], axis=1), np.degrees(angles)


def step_accuracy(
    step: Array,
    true_step: Array,
    camera: Camera,
    size: tuple[int, int],
    depth_m: float,
    lens: Lens | None = None,
) -> float:
    """From 1 for the true step down to 0. Both are 4×4, and `size` is the width and height.

    The scene is four points at that depth, one in the middle of each quarter of the view.
    """
    pixels = np.array([[1, 1], [3, 1], [1, 3], [3, 3]]) * size / 4
    straight = undistort(pixels, camera, lens)
    pixels = np.where(np.isnan(straight), pixels, straight)
    rays = (pixels - (camera.cx, camera.cy)) / (camera.fx, camera.fy)
    points = np.column_stack([rays * depth_m, np.full(4, depth_m), np.ones(4)])
    misplaced = points @ (np.linalg.inv(step) - np.linalg.inv(true_step)).T
    return max(
        0.0, 1 - float(np.linalg.norm(misplaced, axis=1).mean()) / depth_m / WORST_STEP_ERROR
    )
