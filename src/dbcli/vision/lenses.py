"""Lens distortion, as OpenCV models it."""

from typing import Literal, NamedTuple

import cv2
import numpy as np

from dbcli.arrays import Array
from dbcli.vision.geometry import Camera

#: A pinhole shows nothing at a right angle to its axis, and magnifies errors on the way there.
_WIDEST_RAY_DEG = 80
_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 1e-9)


class Lens(NamedTuple):
    model: Literal["radtan", "equidistant"]
    #: For `radtan`, k1 k2 p1 p2, then perhaps k3, then k4 k5 k6. For `equidistant`, k1 to k4.
    coefficients: tuple[float, ...]


def distort(pixels: Array, camera: Camera, lens: Lens | None) -> Array:
    """Where the lens shows what the pinhole would show at these (n, 2) pixels."""
    if lens is None or not len(pixels):
        return pixels
    rays = (np.asarray(pixels, np.float64) - (camera.cx, camera.cy)) / (camera.fx, camera.fy)
    matrix, coefficients, still = camera.matrix(), np.array(lens.coefficients, float), np.zeros(3)
    if lens.model == "equidistant":
        return cv2.fisheye.distortPoints(rays[None], matrix, coefficients).reshape(-1, 2)
    points = np.column_stack([rays, np.ones(len(rays))])
    return cv2.projectPoints(points, still, still, matrix, coefficients)[0].reshape(-1, 2)


def undistort(pixels: Array, camera: Camera, lens: Lens | None) -> Array:
    """The reverse of `distort`. A pixel that the pinhole cannot show becomes NaN."""
    if lens is None or not len(pixels):
        return pixels
    seen, matrix = np.asarray(pixels, np.float64).reshape(-1, 1, 2), camera.matrix()
    coefficients = np.array(lens.coefficients, float)
    if lens.model == "equidistant":
        ideal = cv2.fisheye.undistortPoints(seen, matrix, coefficients, P=matrix, criteria=_UNTIL)
    else:
        # OpenCV 5 has folded the form that takes criteria into the plain one.
        solve = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)
        ideal = solve(seen, matrix, coefficients, R=None, P=matrix, criteria=_UNTIL)
    ideal = ideal.reshape(-1, 2)
    slopes = np.linalg.norm((ideal - (camera.cx, camera.cy)) / (camera.fx, camera.fy), axis=1)
    solved = np.linalg.norm(distort(ideal, camera, lens) - seen[:, 0], axis=1) < 0.1
    ideal[~(solved & (slopes < np.tan(np.radians(_WIDEST_RAY_DEG))))] = np.nan
    return ideal


def undistort_matches(
    first: Array, second: Array, camera: Camera, lens: Lens | None
) -> tuple[Array, Array]:
    """The matches that the pinhole shows in both frames."""
    first, second = (undistort(points, camera, lens) for points in (first, second))
    shown = ~np.isnan(first + second).any(axis=1)
    return first[shown], second[shown]
