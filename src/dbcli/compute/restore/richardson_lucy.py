"""Richardson–Lucy deconvolution (equation 2) over a kernel's non-zero taps.

A line has 11 to 43 taps where its 21×21 support has 441, so the sums are taken directly.
"""

import numpy as np
from numba import njit

from dbcli.arrays import Array, Image
from dbcli.compute.restore.taps import BLOCK, sum_taps

EPSILON = np.float32(1e-12)
_NEGLIGIBLE_TAP = 1e-9


class RichardsonLucy:
    """The state of one deconvolution of a grey image, advanced a step at a time.

    `boundary` is "zero" or "reflect" (OpenCV's `BORDER_REFLECT`). `start` is "blurred" or "flat".
    """

    def __init__(self, blurred: Image, kernel: Array, boundary: str, start: str = "blurred"):
        rows, columns = np.nonzero(kernel > _NEGLIGIBLE_TAP)
        self._weights = kernel[rows, columns].astype(np.float32)
        self._dy, self._dx = rows - kernel.shape[0] // 2, columns - kernel.shape[1] // 2
        self._reflect = boundary == "reflect"
        self._blurred = np.ascontiguousarray(blurred, np.float32)
        self._pad = pad = max(kernel.shape) // 2
        height, width = blurred.shape
        # Rows are summed in whole blocks, which may reach past the border into spare columns.
        shape = (height + 2 * pad, _whole_blocks(width) + 2 * pad)
        self._padded, self._ratio = np.zeros((2, *shape), np.float32)
        #: The current estimate, unclipped. Changes to it carry into the next step.
        self.estimate = self._padded[pad : pad + height, pad : pad + width]
        self.estimate[:] = blurred if start == "blurred" else 0.5

    def advance(self, steps: int = 1) -> None:
        _advance(
            self._blurred,
            self._padded,
            self._ratio,
            self._dy,
            self._dx,
            self._weights,
            self._pad,
            self._reflect,
            steps,
        )

    def reblurred(self) -> Image:
        """The estimate convolved with the kernel: what the model predicts the camera saw."""
        height, width = self._blurred.shape
        if self._reflect:
            _mirror_border(self._padded, self._pad, width)
        out = np.empty((height, _whole_blocks(width)), np.float32)
        _convolve(self._padded, self._dy, self._dx, self._weights, self._pad, out)
        return out[:, :width]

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


def _whole_blocks(width: int) -> int:
    return -(-width // BLOCK) * BLOCK


@njit(cache=True, nogil=True, error_model="numpy")
def _advance(
    blurred: Array,
    estimate: Array,
    ratio: Array,
    dy: Array,
    dx: Array,
    weights: Array,
    pad: int,
    reflect: bool,
    steps: int,
) -> None:
    height, width = blurred.shape
    forward = dy * estimate.shape[1] + dx
    flipped = -forward
    sums = np.empty(estimate.shape[1] - 2 * pad, np.float32)
    for _ in range(steps):
        if reflect:
            _mirror_border(estimate, pad, width)
        for y in range(height):
            _row_sums(estimate, y, pad, forward, weights, sums)
            observed, out = blurred[y], ratio[y + pad, pad:]
            for x in range(width):
                out[x] = observed[x] / (sums[x] + EPSILON)
        if reflect:
            _mirror_border(ratio, pad, width)
        for y in range(height):
            _row_sums(ratio, y, pad, flipped, weights, sums)
            out = estimate[y + pad, pad:]
            for x in range(width):
                out[x] *= sums[x]


@njit(cache=True, nogil=True)
def _convolve(padded: Array, dy: Array, dx: Array, weights: Array, pad: int, out: Array) -> None:
    offsets = dy * padded.shape[1] + dx
    for y in range(out.shape[0]):
        _row_sums(padded, y, pad, offsets, weights, out[y])


@njit(cache=True, nogil=True, inline="always")
def _row_sums(padded: Array, y: int, pad: int, offsets: Array, weights: Array, sums: Array) -> None:
    for x in range(0, len(sums), BLOCK):
        sum_taps(padded, (y + pad) * padded.shape[1] + pad + x, offsets, weights, sums, x)


@njit(cache=True, nogil=True)
def _mirror_border(padded: Array, pad: int, width: int) -> None:
    """Fill the border outwards, ring by ring, which also holds where it is wider than the image."""
    bottom, right = padded.shape[0] - pad, width + pad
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
