"""Frames as networks take them."""

from collections.abc import Callable, Sequence

import numpy as np

from dbcli.arrays import Array, Image
from dbcli.compute.methods.models import out_of_memory
from dbcli.errors import UserError

_LARGEST_MULTIPLE = 256


def reflect_to(image: Image, height: int, width: int) -> Array:
    """Grow at the bottom and right by reflection, as Restormer's test script does."""
    grow = (0, height - image.shape[0]), (0, width - image.shape[1]), (0, 0)
    return np.pad(image, grow, mode="reflect")


class Padded:
    def __init__(self, run: Callable[[Array], Array], fixed: Sequence[int | None] = (None, None)):
        """`fixed` is the height and the width that the graph insists on."""
        self._run, self._fixed, self._multiple = run, fixed, 1

    def restore(self, image: Image) -> Array:
        """A graph does not say which sizes it takes, so ever larger multiples are tried."""
        height, width = sides = image.shape[:2]
        if any(fixed and fixed < side for fixed, side in zip(self._fixed, sides, strict=True)):
            raise UserError(
                f"it takes {self._fixed[1]}x{self._fixed[0]} pixels, the frame has "
                f"{width}x{height}, and frames are never tiled; export it with dynamic sizes."
            )
        multiple = self._multiple
        while True:
            own = zip(self._fixed, sides, strict=True)
            padded = reflect_to(image, *(fixed or side + -side % multiple for fixed, side in own))
            last = multiple == _LARGEST_MULTIPLE or all(self._fixed)
            try:
                output = self._run(padded)
            except Exception as error:
                if last or out_of_memory(error):
                    raise
            else:
                if output.shape == padded.shape:
                    self._multiple = multiple
                    return output[:height, :width]
                if last or output.size > 2 * padded.size:
                    return output  # The caller refuses its shape.
            multiple *= 2
