"""Richardson–Lucy deconvolution (equation 2) over a kernel's non-zero taps.

A line has 11 to 43 taps where its 21×21 support has 441, so the sums are taken directly.
"""

import numpy as np

from dbcli.arrays import Array, Image


class RichardsonLucy:
    """The state of one deconvolution of a grey image, advanced a step at a time.

    `boundary` is "zero" or "reflect" (OpenCV's `BORDER_REFLECT`). `start` is "blurred" or "flat".
    """

    def __init__(self, blurred: Image, kernel: Array, boundary: str, start: str = "blurred"):
        from dbcli.vision.deconvolution import taps  # It imports Numba.

        self._loops, self._reflect = taps, boundary == "reflect"
        self._blurred = np.ascontiguousarray(blurred, np.float32)
        self._pad = pad = max(kernel.shape) // 2
        height, width = blurred.shape
        # Sums come in whole blocks of two rows, which may reach into a spare row and columns.
        shape = (height + 2 * pad + 1, -(-width // taps.BLOCK) * taps.BLOCK + 2 * pad)
        self._padded, self._ratio = np.zeros((2, *shape), np.float32)
        self._taps = [taps.paired_taps(psf, shape[1]) for psf in (kernel, kernel[::-1, ::-1])]
        #: The current estimate, unclipped. Changes to it carry into the next step.
        self.estimate = self._padded[pad : pad + height, pad : pad + width]
        self.estimate[:] = blurred if start == "blurred" else 0.5

    def advance(self, steps: int = 1) -> None:
        images = self._blurred, self._padded, self._ratio
        self._loops.advance(*images, *self._taps, self._pad, self._reflect, steps)

    def reblurred(self) -> Image:
        """The estimate convolved with the kernel: what the model predicts the camera saw."""
        height, width = self._blurred.shape
        if self._reflect:
            self._loops.mirror_border(self._padded, self._pad, height, width)
        out = np.empty((height + height % 2, self._padded.shape[1] - 2 * self._pad), np.float32)
        self._loops.convolve(self._padded, self._taps[0], self._pad, out)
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
