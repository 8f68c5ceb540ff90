"""Richardson–Lucy deconvolution (equation 2) over a kernel's non-zero taps.

A line has 11 to 43 taps where its 21×21 support has 441, so the sums are taken directly.
"""

import numpy as np
from numba import njit

from dbcli.arrays import Array, Image
from dbcli.compute.restore.taps import BLOCK, Taps, paired_taps, sum_taps

EPSILON = np.float32(1e-12)


class RichardsonLucy:
    """The state of one deconvolution of a grey image, advanced a step at a time.

    `boundary` is "zero" or "reflect" (OpenCV's `BORDER_REFLECT`). `start` is "blurred" or "flat".
    """

    def __init__(self, blurred: Image, kernel: Array, boundary: str, start: str = "blurred"):
        self._reflect = boundary == "reflect"
        self._blurred = np.ascontiguousarray(blurred, np.float32)
        self._pad = pad = max(kernel.shape) // 2
        height, width = blurred.shape
        # Sums come in whole blocks of two rows, which may reach into a spare row and columns.
        shape = (height + 2 * pad + 1, -(-width // BLOCK) * BLOCK + 2 * pad)
        self._padded, self._ratio = np.zeros((2, *shape), np.float32)
        self._taps = paired_taps(kernel, shape[1]), paired_taps(kernel[::-1, ::-1], shape[1])
        #: The current estimate, unclipped. Changes to it carry into the next step.
        self.estimate = self._padded[pad : pad + height, pad : pad + width]
        self.estimate[:] = blurred if start == "blurred" else 0.5

    def advance(self, steps: int = 1) -> None:
        images = self._blurred, self._padded, self._ratio
        _advance(*images, *self._taps, self._pad, self._reflect, steps)

    def reblurred(self) -> Image:
        """The estimate convolved with the kernel: what the model predicts the camera saw."""
        height, width = self._blurred.shape
        if self._reflect:
            _mirror_border(self._padded, self._pad, height, width)
        out = np.empty((height + height % 2, self._padded.shape[1] - 2 * self._pad), np.float32)
        _convolve(self._padded, self._taps[0], self._pad, out)
        return out[:height, :width]

    def result(self) -> Image:
        return np.clip(self.estimate, 0, 1)


def richardson_lucy(
    blurred: Image, kernel: Array, iterations: int, *, boundary: str, start: str = "blurred"
) -> Image:
    """Deconvolve a grey image, or each channel of an RGB one, and clip once at the end."""
    if blurred.ndim == 3:
        channels = np.moveaxis(blurred, 2, 0)
        return np.dstack(
            [
                richardson_lucy(c, kernel, iterations, boundary=boundary, start=start)
                for c in channels
            ]
        )
    state = RichardsonLucy(blurred, kernel, boundary, start)
    state.advance(iterations)
    return state.result()


@njit(cache=True, nogil=True, error_model="numpy")
def _advance(
    blurred: Array,
    estimate: Array,
    ratio: Array,
    forward: Taps,
    flipped: Taps,
    pad: int,
    reflect: bool,
    steps: int,
) -> None:
    height, width = blurred.shape
    sums = np.empty((2, estimate.shape[1] - 2 * pad), np.float32)
    for _ in range(steps):
        if reflect:
            _mirror_border(estimate, pad, height, width)
        for y in range(height):
            if y % 2 == 0:
                _sum_two_rows(estimate, y, pad, forward, sums)
            observed, predicted, out = blurred[y], sums[y % 2], ratio[y + pad, pad:]
            for x in range(width):
                out[x] = observed[x] / (predicted[x] + EPSILON)
        if reflect:
            _mirror_border(ratio, pad, height, width)
        for y in range(height):
            if y % 2 == 0:
                _sum_two_rows(ratio, y, pad, flipped, sums)
            correction, out = sums[y % 2], estimate[y + pad, pad:]
            for x in range(width):
                out[x] *= correction[x]


@njit(cache=True, nogil=True)
def _convolve(padded: Array, taps: Taps, pad: int, out: Array) -> None:
    for y in range(0, len(out), 2):
        _sum_two_rows(padded, y, pad, taps, out[y : y + 2])


@njit(cache=True, nogil=True, inline="always")
def _sum_two_rows(padded: Array, y: int, pad: int, taps: Taps, sums: Array) -> None:
    origin = (y + pad) * padded.shape[1] + pad
    for x in range(0, sums.shape[1], BLOCK):
        sum_taps(padded, origin + x, taps.offsets, taps.weights, taps.bounds, sums, x)


@njit(cache=True, nogil=True)
def _mirror_border(padded: Array, pad: int, height: int, width: int) -> None:
    """Fill the border outwards, ring by ring, which also holds where it is wider than the image."""
    bottom, right = height + pad, width + pad
    for y in range(pad, bottom):
        row = padded[y]
        for ring in range(pad):
            row[pad - 1 - ring] = row[pad + ring]
            row[right + ring] = row[right - 1 - ring]
    for ring in range(pad):
        for source, target in ((pad + ring, pad - 1 - ring), (bottom - 1 - ring, bottom + ring)):
            inner, outer = padded[source], padded[target]
            for x in range(len(inner)):
                outer[x] = inner[x]
