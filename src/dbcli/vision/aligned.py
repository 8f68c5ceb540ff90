"""RealBlur's aligned PSNR and SSIM (Rim, Lee, Won and Cho, ECCV 2020), on RGB in [0, 1]."""

import cv2
import numpy as np
import skimage

from dbcli.arrays import Array, Image
from dbcli.vision.conversion import to_grey
from dbcli.vision.pixels import psnr_of

_ECC_ITERATIONS, _ECC_BLUR_PX = 100, 5
#: Half of SSIM's Gaussian window, which the mean leaves out.
_MARGIN = np.s_[5:-5, 5:-5]


def align(candidate: Image, reference: Image) -> tuple[Image, Array] | None:
    """The candidate after a least-squares gain and an ECC homography, and the pixels it covers.

    None where there is no such gain, or ECC does not converge.
    """
    if not (energy := np.sum(candidate * candidate)):
        return None
    scaled = candidate * (np.sum(candidate * reference) / energy)
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, _ECC_ITERATIONS, 0.0)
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
    first, second = (image.astype(np.float64) * covered[..., None] for image in (moved, reference))
    _, similarity = skimage.metrics.structural_similarity(
        first,
        second,
        channel_axis=-1,
        data_range=1,
        gaussian_weights=True,
        use_sample_covariance=False,
        full=True,
    )
    error = np.mean((first - second)[covered] ** 2)
    return psnr_of(float(error)), float(similarity[_MARGIN][covered[_MARGIN]].mean())
