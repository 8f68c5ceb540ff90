"""Controls that carry no information about the blur."""

import cv2
import numpy as np

from dbcli.arrays import Image
from dbcli.seeds import stable_seed
from dbcli.vision.deconvolution.kernel import wrap_angle


def random_angle(seed: int, name: str) -> float:
    """An angle in [-90, 90) for one seed and one `dataset/group/frame` (section 3.3)."""
    return wrap_angle(stable_seed(seed, name) / 2**64 * 180 - 90)


def placebo(image: Image, seed: int, name: str) -> Image:
    """The image plus -1, 0 or +1 of 255 grey levels at each pixel, alike in every channel."""
    rng = np.random.default_rng(stable_seed(seed, f"placebo:{name}"))
    noise = rng.integers(-1, 2, image.shape[:2], dtype=np.int8) / np.float32(255)
    noisy = image + (noise if image.ndim == 2 else noise[..., None])
    return np.clip(noisy, 0, 1, out=noisy)


def sharpen(image: Image) -> Image:
    """The unsharp mask x + (x − gaussian(x, σ = 2)), clipped to [0, 1]."""
    sharpened = 2 * image - cv2.GaussianBlur(image, (0, 0), 2, borderType=cv2.BORDER_REFLECT)
    return np.clip(sharpened, 0, 1, out=sharpened)
