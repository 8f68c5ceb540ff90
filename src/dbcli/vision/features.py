"""Keypoints, and the geometric model that their matches support (section 3.11)."""

from dataclasses import dataclass

import cv2
import numpy as np

from dbcli.arrays import Array

_LEAST_MATCHES = {"homography": 4, "affine": 3}


@dataclass(frozen=True)
class Keypoints:
    #: (n, 2) float32 pixel positions, x first.
    points: Array
    descriptors: Array

    def __len__(self) -> int:
        return len(self.points)


def detect(finder: cv2.Feature2D, grey8: Array) -> Keypoints:
    """The keypoints and descriptors of one of OpenCV's detectors, on a uint8 image."""
    keypoints, descriptors = finder.detectAndCompute(grey8, None)
    if not keypoints:
        return Keypoints(np.empty((0, 2), np.float32), np.empty((0, 0), np.uint8))
    return Keypoints(np.asarray(cv2.KeyPoint.convert(keypoints)), descriptors)


def fit_model(source: Array, target: Array, model: str, threshold_px: float) -> Array | None:
    """Which matched points RANSAC keeps, or None where no model came back."""
    if len(source) < _LEAST_MATCHES[model]:
        return None
    if model == "homography":
        matrix, inliers = cv2.findHomography(source, target, cv2.RANSAC, threshold_px)
    else:
        matrix, inliers = cv2.estimateAffine2D(
            source, target, method=cv2.RANSAC, ransacReprojThreshold=threshold_px
        )
    return None if matrix is None else inliers.ravel().astype(bool)
