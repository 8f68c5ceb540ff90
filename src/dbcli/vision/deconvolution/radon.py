"""The blur's direction from the Radon transform of the log power spectrum (equations 9 to 12)."""

import math

import cv2
import numpy as np

from dbcli.arrays import Array, Image
from dbcli.vision.compiling import njit
from dbcli.vision.deconvolution.kernel import wrap_angle


def radon_angle(
    grey: Image, *, printed: bool = False, max_side_px: int = 256, disk_radius_px: int = 8
) -> float:
    """The whole degree whose projection varies most.

    An oblong image's spectrum has unequal frequency steps, which skews every angle, so the image
    is padded to a square first. The `printed` recipe does not pad.
    """
    spectrum = log_spectrum(grey, not printed, max_side_px, disk_radius_px)
    return wrap_angle(int(np.argmax(projections(spectrum).var(axis=1))))


def log_spectrum(grey: Image, square: bool, max_side_px: int, disk_radius_px: int) -> Array:
    """Equations 9 and 10."""
    scale = max_side_px / max(grey.shape)
    if scale < 1:
        size = [max(1, round(side * scale)) for side in grey.shape[::-1]]
        grey = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    window = np.outer(np.hanning(grey.shape[0]), np.hanning(grey.shape[1]))
    shape = (max(grey.shape),) * 2 if square else grey.shape
    transform = np.fft.fft2(window * (grey - grey.mean(dtype=np.float64)), shape, axes=(0, 1))
    power = np.fft.fftshift(np.log1p(transform.real**2 + transform.imag**2))
    y, x = np.ogrid[: shape[0], : shape[1]]
    power[(y - shape[0] // 2) ** 2 + (x - shape[1] // 2) ** 2 < disk_radius_px**2] = np.median(
        power
    )
    return power


def projections(image: Array) -> Array:
    """scikit-image's `radon(image, circle=False)`, transposed: (180 angles, diagonal)."""
    diagonal = math.ceil(math.sqrt(2) * max(image.shape))
    return _project(np.pad(image, 2), image.shape[0] // 2 + 2, image.shape[1] // 2 + 2, diagonal)


@njit(cache=True, nogil=True, error_model="numpy")
def _project(image: Array, centre_y: int, centre_x: int, diagonal: int) -> Array:
    """Turn the image bilinearly. Its column sums give one angle and its row sums that plus 90°."""
    half = diagonal // 2
    out = np.zeros((180, 2 * half + 1))
    above, width = image.reshape(-1), image.shape[1]
    above_slope = above[1:] - above[:-1]
    below, below_slope = above[width:], above_slope[width:]
    samples, across, down = np.zeros(2 * half + 1), np.zeros(2 * half + 1), np.zeros(2 * half + 1)
    corners = np.zeros(2 * half + 1, np.uint32)
    for angle in range(90):
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        columns = out[angle]
        for row in range(2 * half + 1):
            x0 = centre_x - cos * half + sin * (row - half)
            y0 = centre_y + sin * half + cos * (row - half)
            # The run of this row that falls on the image or on the inner ring of its zero border.
            slope = max(sin, 1e-9)
            first = max(0.0, (0.5 - x0) / cos, (y0 - image.shape[0] + 1.5) / slope)
            last = min(2.0 * half, (image.shape[1] - 1.5 - x0) / cos, (y0 - 0.5) / slope)
            if last < first:
                continue
            start, stop = math.ceil(first), math.floor(last) + 1
            for i in range(stop - start):  # Apart from the look-ups, so that it is vectorised.
                x, y = x0 + cos * (start + i), y0 - sin * (start + i)
                left, top = np.floor(x), np.floor(y)
                corners[i], across[i], down[i] = np.int32(top * width + left), x - left, y - top
            total = 0.0
            for i in range(stop - start):
                at = np.uint64(corners[i])
                upper = above[at] + across[i] * above_slope[at]
                samples[i] = upper + down[i] * (below[at] + across[i] * below_slope[at] - upper)
                total += samples[i]
            for i in range(stop - start if row < diagonal else 0):
                columns[np.uint64(start + i)] += samples[i]
            # An even diagonal has one position fewer after its centre than before it.
            if diagonal % 2 == 0 and last == diagonal:
                total -= samples[diagonal - start]
            out[angle + 90, 2 * half - row] = total
    return out[:, :diagonal]
