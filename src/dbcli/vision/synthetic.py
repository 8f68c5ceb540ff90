"""Known blurs for the coordinate calibration (section 3.3)."""

import cv2
import numpy as np

from dbcli.arrays import Array, Image


def procedural_texture(side_px: int, seed: int) -> Image:
    """Smooth noise summed over six octaves, with no preferred direction, filling [0, 1]."""
    rng = np.random.default_rng(seed)
    texture = np.zeros((side_px, side_px), np.float32)
    for sigma in (0.5, 1, 2, 4, 8, 16):
        layer = cv2.GaussianBlur(rng.standard_normal(texture.shape, np.float32), (0, 0), sigma)
        texture += layer / layer.std()
    return (texture - texture.min()) / np.ptp(texture)


def known_blur(sharp: Image, kernel: Array, noise_sigma: float, seed: int) -> Image:
    blurred = cv2.filter2D(sharp, -1, kernel, borderType=cv2.BORDER_REFLECT)
    noise = np.random.default_rng(seed).standard_normal(sharp.shape, np.float32)
    return np.clip(blurred + np.float32(noise_sigma) * noise, 0, 1)
