"""The camera's move between two views without depth: a turn, and a heading of unknown length."""

import cv2
import numpy as np

from dbcli.arrays import Array
from dbcli.vision.geometry import Camera

_LEAST_INLIERS = 25
_THRESHOLD_PX = 1.0
MOST_MOVES = 5


def possible_moves(first: Array, second: Array, camera: Camera) -> list[Array]:
    """The second camera in the first one's coordinates, as 4×4, from (n, 2) matched pixels.

    The unit of length is about the scene's distance. A scene that is nearly flat fits two moves
    about as well, so those of its main plane are given too. The list is empty if few matches agree.
    """
    if len(first) < _LEAST_INLIERS:
        return []
    first, second, matrix = first.astype(float), second.astype(float), camera.matrix()
    essential, agreeing = cv2.findEssentialMat(
        first, second, matrix, cv2.USAC_DEFAULT, 0.99999, _THRESHOLD_PX
    )
    homography, on_plane = cv2.findHomography(first, second, cv2.RANSAC, 3 * _THRESHOLD_PX)
    n_agreeing = 0 if essential is None else int(agreeing.sum())
    n_on_plane = 0 if homography is None else int(on_plane.sum())
    candidates = []
    if n_on_plane >= _LEAST_INLIERS:
        ahead = _rays(first[on_plane.ravel() > 0], camera).mean(axis=0)
        _, *solutions = cv2.decomposeHomographyMat(homography, matrix)
        candidates = [(r, t) for r, t, n in zip(*solutions, strict=True) if n.ravel() @ ahead >= 0]
    if n_agreeing >= _LEAST_INLIERS and np.isfinite(essential).all():
        kept = agreeing.ravel() > 0
        _, turn, heading, *_ = cv2.recoverPose(
            essential[:3], first[kept], second[kept], matrix, distanceThresh=1e9
        )
        left = _rays(first[kept], camera) @ turn.T - _rays(second[kept], camera)
        candidates.append((turn, heading * np.median(np.linalg.norm(left, axis=1))))
    moves = [np.block([[turn, shift], [np.eye(4)[3]]]) for turn, shift in candidates]
    return [np.linalg.inv(move) for move in moves if np.isfinite(move).all()]


def _rays(pixels: Array, camera: Camera) -> Array:
    rays = np.column_stack([pixels, np.ones(len(pixels))]) @ np.linalg.inv(camera.matrix()).T
    return rays / np.linalg.norm(rays, axis=1, keepdims=True)
