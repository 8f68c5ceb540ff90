"""Richardson–Lucy deconvolution (equation 2) over a kernel's non-zero taps.

A line has 11 to 43 taps where its 21×21 support has 441, so the sums are taken directly.
"""

import numpy as np
from numba import njit

from dbcli.arrays import Array, Image

EPSILON = np.float32(1e-12)
_NEGLIGIBLE_TAP = 1e-9
_TAPS_AT_ONCE = 4


class RichardsonLucy:
    """The state of one deconvolution of a grey image, advanced a step at a time.

    `boundary` is "zero" or "reflect" (OpenCV's `BORDER_REFLECT`). `start` is "blurred" or "flat".
    """

    def __init__(self, blurred: Image, kernel: Array, boundary: str, start: str = "blurred"):
        rows, columns = np.nonzero(kernel > _NEGLIGIBLE_TAP)
        spare = -len(rows) % _TAPS_AT_ONCE
        self._weights = np.append(kernel[rows, columns], [0] * spare).astype(np.float32)
        self._dy = np.append(rows - kernel.shape[0] // 2, [0] * spare).astype(np.int64)
        self._dx = np.append(columns - kernel.shape[1] // 2, [0] * spare).astype(np.int64)
        self._reflect = boundary == "reflect"
        self._blurred = np.ascontiguousarray(blurred, np.float32)
        self._pad = pad = max(kernel.shape) // 2
        height, width = blurred.shape
        self._padded = np.zeros((height + 2 * pad, width + 2 * pad), np.float32)
        self._ratio = np.zeros_like(self._padded)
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
        out = np.empty_like(self._blurred)
        _convolve(self._padded, self._dy, self._dx, self._weights, self._pad, self._reflect, out)
        return out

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
    sums = np.empty(width, np.float32)
    for _ in range(steps):
        if reflect:
            _mirror_border(estimate, pad)
        for y in range(height):
            _row_sums(estimate, y + pad, pad, forward, weights, sums)
            observed, out = blurred[y], ratio[y + pad, pad:]
            for x in range(width):
                out[x] = observed[x] / (sums[x] + EPSILON)
        if reflect:
            _mirror_border(ratio, pad)
        for y in range(height):
            _row_sums(ratio, y + pad, pad, flipped, weights, sums)
            out = estimate[y + pad, pad:]
            for x in range(width):
                out[x] *= sums[x]


@njit(cache=True, nogil=True)
def _convolve(
    padded: Array, dy: Array, dx: Array, weights: Array, pad: int, reflect: bool, out: Array
) -> None:
    if reflect:
        _mirror_border(padded, pad)
    offsets = dy * padded.shape[1] + dx
    for y in range(out.shape[0]):
        _row_sums(padded, y + pad, pad, offsets, weights, out[y])


@njit(cache=True, nogil=True, inline="always")
def _row_sums(padded: Array, y: int, x0: int, offsets: Array, weights: Array, sums: Array) -> None:
    """One output row. Four taps share each pass, and unsigned indices let the loop vectorise."""
    flat = padded.reshape(-1)
    origin = y * padded.shape[1] + x0
    sums[:] = 0
    for tap in range(0, len(weights), _TAPS_AT_ONCE):
        a, b = np.uint64(origin + offsets[tap]), np.uint64(origin + offsets[tap + 1])
        c, d = np.uint64(origin + offsets[tap + 2]), np.uint64(origin + offsets[tap + 3])
        wa, wb, wc, wd = weights[tap], weights[tap + 1], weights[tap + 2], weights[tap + 3]
        for column in range(len(sums)):
            x = np.uint64(column)
            sums[x] += (wa * flat[a + x] + wb * flat[b + x]) + (wc * flat[c + x] + wd * flat[d + x])


@njit(cache=True, nogil=True)
def _mirror_border(padded: Array, pad: int) -> None:
    """Fill the border outwards, ring by ring, which also holds where it is wider than the image."""
    bottom, right = padded.shape[0] - pad, padded.shape[1] - pad
    for y in range(pad, bottom):
        row = padded[y]
        for ring in range(pad):
            row[pad - 1 - ring] = row[pad + ring]
            row[right + ring] = row[right - 1 - ring]
    for ring in range(pad):
        for x in range(padded.shape[1]):
            padded[pad - 1 - ring, x] = padded[pad + ring, x]
            padded[bottom + ring, x] = padded[bottom - 1 - ring, x]
