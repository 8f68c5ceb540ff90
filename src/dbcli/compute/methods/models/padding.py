"""Pads frames to a size that a network accepts."""

from collections.abc import Callable, Sequence

import numpy as np

from dbcli.arrays import Array, Image
from dbcli.compute.methods.models import out_of_memory
from dbcli.errors import UserError

_LARGEST_MULTIPLE = 256


def reflect_to(image: Image, height: int, width: int) -> Array:
    """Grow at the bottom and right by reflection, as Restormer's test script does."""
    grow = (0, height - image.shape[0]), (0, width - image.shape[1]), (0, 0)
    return image if image.shape[:2] == (height, width) else np.pad(image, grow, mode="reflect")


class Padded:
    def __init__(
        self,
        run: Callable[[Sequence[Array]], list[Array]],
        fixed: Sequence[int | None] = (None, None),
    ):
        """`fixed` is the height and the width that the graph insists on."""
        self._run, self._fixed, self._multiple = run, fixed, 1

    def restore(self, images: Sequence[Image]) -> list[Array]:
        """A graph does not say which sizes it takes, so ever larger multiples are tried.

        Only a single frame tries them, since a batch may fail just because it is a batch.
        """
        height, width = sides = images[0].shape[:2]
        if any(fixed and fixed < side for fixed, side in zip(self._fixed, sides, strict=True)):
            raise UserError(
                f"it takes {self._fixed[1]}x{self._fixed[0]} pixels, the frame has "
                f"{width}x{height}, and frames are never tiled; export it with dynamic sizes."
            )
        multiple = self._multiple
        while True:
            limits = zip(self._fixed, sides, strict=True)
            size = [fixed or side + -side % multiple for fixed, side in limits]
            padded = [reflect_to(image, *size) for image in images]
            last = multiple == _LARGEST_MULTIPLE or all(self._fixed) or len(images) > 1
            try:
                outputs = self._run(padded)
            except Exception as error:
                if last or out_of_memory(error):
                    raise
            else:
                if outputs[0].shape == padded[0].shape:
                    self._multiple = multiple
                    return [output[:height, :width] for output in outputs]
                if last or outputs[0].size > 2 * padded[0].size:
                    return outputs  # The caller refuses their shape.
            multiple *= 2
