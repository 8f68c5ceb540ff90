"""Flow agreement: how well a camera's poses explain the motion of corners in its own frames.

A triple is (3, n, 2): the pixels at which three frames show n corners. Its poses are (3, 4, 4).
"""

from collections.abc import Sequence

import cv2
import numpy as np

from dbcli.arrays import Array
from dbcli.vision.geometry import Camera, relative

MOST_CORNERS, LEAST_CORNERS = 300, 20
#: A corner scores 1 without an error, and 0 from this error on.
WORST_PX = 8.0


def corners(grey8: Array, flow: Array) -> Array:
    """Shi and Tomasi's, as (n, 2), among the pixels whose flow to the next frame is known."""
    known = (~np.isnan(flow[..., 0])).astype(np.uint8)
    points = cv2.goodFeaturesToTrack(grey8, MOST_CORNERS, 0.01, minDistance=8, mask=known)
    return np.empty((0, 2)) if points is None else points.reshape(-1, 2).astype(float)


def longest_triple(places: Sequence[Array]) -> tuple[int, Array] | None:
    """From corners' places in consecutive frames, NaN once lost: a gap and the triple at that gap.

    It is the longest gap at which enough corners are left. None where there is no such gap.
    """
    for gap in range((len(places) - 1) // 2, 0, -1):
        triple = np.array([places[0], places[gap], places[2 * gap]])
        if (kept := ~np.isnan(triple).any(axis=(0, 2))).sum() >= LEAST_CORNERS:
            return gap, triple[:, kept]
    return None


def agreement(triple: Array, poses: Array, camera: Camera) -> float:
    """The mean score of the corners, each triangulated and judged by its worst reprojection.

    The pixels are a pinhole's. Neither the world's place nor its scale has any effect.
    """
    views = relative(poses, poses[1])[:, :3]  # From the middle camera's coordinates to each one's.
    baseline = np.linalg.norm(views[:, :, 3], axis=1).max()
    # What rounding leaves of a camera that only turns must not be blown up to a baseline.
    moves = baseline > 1e-12 * np.abs(poses[:, :3, 3]).max()
    views[:, :, 3] = views[:, :, 3] / baseline if moves else 0
    rays = (triple - (camera.cx, camera.cy)) / (camera.fx, camera.fy)
    errors_px = _worst_error_px(_at_infinity(rays, views), rays, views, camera)
    if moves:
        near_px = _worst_error_px(_triangulated(rays, views), rays, views, camera)
        errors_px = np.minimum(errors_px, near_px)
    return float(np.maximum(0, 1 - errors_px / WORST_PX).mean())


def _triangulated(rays: Array, views: Array) -> Array:
    """(n, 4) homogeneous points, by the direct linear transform. Their last value is positive."""
    equations = rays[..., None] * views[:, None, None, 2] - views[:, None, :2]
    points = np.linalg.eigh(np.einsum("vnij,vnik->njk", equations, equations))[1][..., 0]
    return points * np.where(points[:, 3:] < 0, -1, 1)


def _at_infinity(rays: Array, views: Array) -> Array:
    """(n, 4) homogeneous points, in the mean of the three directions in which each is seen."""
    directions = np.dstack([rays, np.ones(rays.shape[:2])]) @ views[:, :, :3]
    mean = (directions / np.linalg.norm(directions, axis=2, keepdims=True)).mean(axis=0)
    return np.column_stack([mean, np.zeros(len(mean))])


def _worst_error_px(points: Array, rays: Array, views: Array, camera: Camera) -> Array:
    """Infinite for a point that lies behind a camera."""
    seen = points @ views.transpose(0, 2, 1)
    in_front = seen[..., 2] > 1e-9
    misses = seen[..., :2] / np.where(in_front, seen[..., 2], 1)[..., None] - rays
    errors_px = np.linalg.norm(misses * (camera.fx, camera.fy), axis=2)
    return np.where(in_front, errors_px, np.inf).max(axis=0)
