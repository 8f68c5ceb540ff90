"""The camera's step between two frames, from keypoints and the earlier frame's depth."""

from dataclasses import dataclass

import cv2
import numpy as np

from dbcli.arrays import Array
from dbcli.vision.features import Keypoints
from dbcli.vision.geometry import Camera
from dbcli.vision.lenses import Lens, undistort
from dbcli.vision.matching import two_nearest

NO_MOTION = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0)


@dataclass(frozen=True)
class Motion:
    #: `ok`, `few_matches`, `no_model` or `few_inliers`.
    status: str
    #: None from a tracker that counts no matches.
    matches: int | None = None
    inliers: int | None = None
    #: The later camera in the earlier one's coordinates, as `tx ty tz qx qy qz qw`.
    pose: tuple[float, ...] = NO_MOTION
    elapsed_ms: float | None = None


def estimate_motion(
    earlier: Keypoints,
    depth_m: Array,
    later: Keypoints,
    camera: Camera,
    *,
    ratio: float,
    threshold_px: float,
    iterations: int,
    confidence: float,
    min_inliers: int,
    lens: Lens | None = None,
) -> Motion:
    """The ratio test, EPnP in RANSAC, then iterative refinement on the inliers (section 3.15)."""
    points, descriptors = _with_depth(earlier, depth_m, camera, lens)
    if lens:
        straight = undistort(later.points, camera, lens)
        shown = ~np.isnan(straight).any(axis=1)
        later = Keypoints(straight[shown], later.descriptors[shown])
    query, train = two_nearest(descriptors, later.descriptors).passing(ratio)
    if len(query) < min_inliers:
        return Motion("few_matches", len(query), 0)
    points, pixels, matrix = points[query], later.points[train].astype(np.float64), camera.matrix()
    solved, turn, shift, inliers = cv2.solvePnPRansac(
        points,
        pixels,
        matrix,
        None,
        iterationsCount=iterations,
        reprojectionError=threshold_px,
        confidence=confidence,
        flags=cv2.SOLVEPNP_EPNP,
    )
    if not solved:
        return Motion("no_model", len(query), 0)
    kept: Array = inliers.ravel()
    # Many points can match one keypoint of a dark frame, and a camera at infinity fits them all.
    if min(len(kept), 2 * len(np.unique(train[kept]))) < min_inliers:
        return Motion("few_inliers", len(query), len(kept))
    solved, turn, shift = cv2.solvePnP(
        points[kept], pixels[kept], matrix, None, turn, shift, True, cv2.SOLVEPNP_ITERATIVE
    )
    if not (solved and np.isfinite(turn).all() and np.isfinite(shift).all()):
        return Motion("no_model", len(query), 0)
    return Motion("ok", len(query), len(kept), _inverse_pose(turn.ravel(), shift.ravel()))


def _with_depth(
    keypoints: Keypoints, depth_m: Array, camera: Camera, lens: Lens | None
) -> tuple[Array, Array]:
    """The 3D points and descriptors of the keypoints whose nearest pixel has a depth."""
    pixels = keypoints.points.astype(np.float64)
    columns, rows = np.clip(np.rint(pixels), 0, np.array(depth_m.shape[::-1]) - 1).astype(int).T
    z = depth_m[rows, columns]
    rays = (undistort(pixels, camera, lens) - (camera.cx, camera.cy)) / (camera.fx, camera.fy)
    known = (z > 0) & ~np.isnan(rays).any(axis=1)
    return np.column_stack([rays * z[:, None], z])[known], keypoints.descriptors[known]


def _inverse_pose(turn: Array, shift: Array) -> tuple[float, ...]:
    """PnP moves the points into the later camera, which is the inverse of the camera's move."""
    half_angle = np.linalg.norm(turn) / 2
    position = cv2.Rodrigues(-turn)[0] @ -shift
    return tuple(
        map(float, (*position, *-turn / 2 * np.sinc(half_angle / np.pi), np.cos(half_angle)))
    )
