"""RealBlur's aligned PSNR and SSIM (Rim, Lee, Won and Cho, ECCV 2020), on RGB in [0, 1]."""

import cv2
import numpy as np

from dbcli.arrays import Array, Image
from dbcli.vision.conversion import to_grey
from dbcli.vision.pixels import psnr_of

_ECC_ITERATIONS, _ECC_BLUR_PX = 100, 5
#: RealBlur's script never stops early. Once the correlation changes by less than this, the corners
#: are within a thousandth of a pixel of where it ends.
_ECC_SETTLED = 1e-7
#: Half of SSIM's Gaussian window, which the mean leaves out.
_MARGIN = np.s_[5:-5, 5:-5]


def align(candidate: Image, reference: Image) -> tuple[Image, Array] | None:
    """The candidate after a least-squares gain and an ECC homography, and the pixels it covers.

    None where there is no such gain, or ECC does not converge.
    """
    if not (energy := np.sum(candidate * candidate)):
        return None
    scaled = candidate * (np.sum(candidate * reference) / energy)
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, _ECC_ITERATIONS, _ECC_SETTLED)
    fixed, moving, start = to_grey(reference), to_grey(scaled), np.eye(3, dtype=np.float32)
    try:
        _, homography = cv2.findTransformECC(  # type: ignore[call-overload]  # No mask is None.
            fixed, moving, start, cv2.MOTION_HOMOGRAPHY, stop, None, _ECC_BLUR_PX
        )
    except cv2.error as error:
        if error.code != cv2.Error.StsNoConv:
            raise
        return None

    def warp(image: Array, interpolation: int, border: int) -> Array:
        flags, size = interpolation | cv2.WARP_INVERSE_MAP, image.shape[1::-1]
        return cv2.warpPerspective(image, homography, size, flags=flags, borderMode=border)

    covered = warp(np.ones_like(fixed), cv2.INTER_NEAREST, cv2.BORDER_CONSTANT) > 0
    if not covered[_MARGIN].any():
        return None
    return warp(scaled, cv2.INTER_CUBIC, cv2.BORDER_REFLECT), covered


def aligned_psnr_and_ssim(candidate: Image, reference: Image) -> tuple[float, float] | None:
    """Both over the covered pixels. SSIM has a Gaussian window of 1.5 px, and sees 0 elsewhere."""
    if (found := align(candidate, reference)) is None:
        return None
    moved, covered = found
    mask, squared_error, similarity = covered.view(np.uint8), 0.0, 0.0
    for own, true in zip(cv2.split(moved), cv2.split(reference), strict=True):
        squared_error += cv2.norm(own, true, cv2.NORM_L2SQR, mask)
        similarity += cv2.mean(_ssim_map(own * mask, true * mask)[_MARGIN], mask[_MARGIN])[0]
    return psnr_of(squared_error / (3 * cv2.countNonZero(mask))), similarity / 3


def _ssim_map(first: Image, second: Image) -> Image:
    """From sums and differences, as in `conventions`, but of floats and for every pixel."""
    lights, spreads = [], []
    for image, middle in ((first + second - 1, 1), (first - second, 0)):
        mean, square = (cv2.GaussianBlur(each, (11, 11), 1.5) for each in (image, image * image))
        lights.append((mean + middle) ** 2)
        spreads.append(square - mean * mean)
    light, spread = lights[0] + 2 * 0.01**2, spreads[0] + 2 * 0.03**2
    return (
        (light - lights[1]) * (spread - spreads[1]) / ((light + lights[1]) * (spread + spreads[1]))
    )
