"""Ringing and gradient distortion against the reference, in the valid interior (section 3.16)."""

import cv2
import numpy as np

from dbcli.arrays import Array, Image


class DistortionReference:
    """What the three measures need of a grey reference, prepared once for all candidates."""

    def __init__(
        self,
        reference: Image,
        *,
        border_px: int,
        edge_quantile: float,
        dilation_px: int,
        envelope_px: int,
    ):
        self._inside = (slice(border_px, -border_px),) * 2
        self._gradient = _sobel_magnitude(reference)[self._inside]
        edges = self._gradient > np.quantile(self._gradient, edge_quantile)
        self._band = cv2.dilate(edges.view(np.uint8), _square(2 * dilation_px + 1)) > 0
        self._low = self._in_band(cv2.erode(reference, _square(envelope_px)))
        self._high = self._in_band(cv2.dilate(reference, _square(envelope_px)))
        self._laplacian = self._in_band(cv2.Laplacian(reference, cv2.CV_32F))

    def envelope_violation(self, candidate: Image) -> float | None:
        """How far, on average, the edge band leaves the reference's local range, either way."""
        values = self._in_band(candidate)
        return _ratio(np.abs(values - np.clip(values, self._low, self._high)), np.ones_like(values))

    def gradient_distortion(self, candidate: Image) -> float | None:
        error = np.abs(_sobel_magnitude(candidate)[self._inside] - self._gradient)
        return _ratio(error, self._gradient)

    def laplacian_residual(self, candidate: Image) -> float | None:
        error = np.abs(self._in_band(cv2.Laplacian(candidate, cv2.CV_32F)) - self._laplacian)
        return _ratio(error, np.abs(self._laplacian))

    def _in_band(self, image: Array) -> Array:
        return image[self._inside][self._band]


def _ratio(numerator: Array, denominator: Array) -> float | None:
    """None for a flat reference, which has no edges to distort."""
    total = denominator.sum(dtype=np.float64)
    return float(numerator.sum(dtype=np.float64) / total) if total else None


def _sobel_magnitude(image: Image) -> Array:
    dx, dy = cv2.Sobel(image, cv2.CV_32F, 1, 0), cv2.Sobel(image, cv2.CV_32F, 0, 1)
    return np.sqrt(dx * dx + dy * dy)


def _square(side: int) -> Array:
    return np.ones((side, side), np.uint8)
