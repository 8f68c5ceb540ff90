"""Names for the arrays that pass between modules."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

#: float32 intensities in [0, 1]: (height, width) for grey, (height, width, 3) for RGB.
Image: TypeAlias = NDArray[Any]
#: A part of an image: its left, top, width and height in pixels.
Box = tuple[int, int, int, int]
