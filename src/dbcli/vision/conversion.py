"""The one route from RGB to grey, to a crop and to 8 bits. A second route would bias contrasts."""

import cv2

from dbcli.arrays import Array, Image


def to_grey(image: Image) -> Image:
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image


def centre_crop(image: Image, side_px: int) -> Image:
    """The central square (section 3.5). A shorter side is kept whole."""
    top, left = (max(0, (side - side_px) // 2) for side in image.shape[:2])
    return image[top : top + side_px, left : left + side_px].copy()


def to_bytes(image: Image) -> Array:
    """Round to uint8, as OpenCV's detectors need."""
    return cv2.convertScaleAbs(image, alpha=255)
