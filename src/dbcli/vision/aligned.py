"""RealBlur's aligned PSNR and SSIM (Rim, Lee, Won and Cho, ECCV 2020), on RGB in [0, 1]."""

import cv2
import numpy as np

from dbcli.arrays import Array, Image
from dbcli.vision.conversion import to_grey
from dbcli.vision.pixels import psnr_of
from dbcli.vision.two_view import transform

_ECC_ITERATIONS, _ECC_BLUR_PX = 100, 5
#: RealBlur's script never stops early. We do once two iterations move no corner by this much.
_SETTLED_PX = 5e-4
#: Half of SSIM's Gaussian window, which the mean leaves out.
_MARGIN = np.s_[5:-5, 5:-5]


def align(candidate: Image, reference: Image) -> tuple[Image, Array] | None:
    """The candidate after a least-squares gain and an ECC homography, and the pixels it covers.

    None where there is no such gain, or ECC does not converge.
    """
    if not (energy := np.sum(candidate * candidate)):
        return None
    scaled = candidate * (np.sum(candidate * reference) / energy)
    fixed = to_grey(reference)
    try:
        homography = _ecc(fixed, to_grey(scaled))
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


def _ecc(fixed: Image, moving: Image) -> Array:
    """Two iterations at a time, since ECC may swing between two homographies to the end.

    That happens if edge pixels fall in and out of the overlap, and OpenCV's test never stops it.
    """
    height, width = fixed.shape
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]], float)
    homography, places, two = np.eye(3, dtype=np.float32), corners, (cv2.TERM_CRITERIA_COUNT, 2, 0)
    for _ in range(_ECC_ITERATIONS // 2):
        _, homography = cv2.findTransformECC(  # type: ignore[call-overload]  # No mask is None.
            fixed, moving, homography, cv2.MOTION_HOMOGRAPHY, two, None, _ECC_BLUR_PX
        )
        before, places = places, transform(homography, corners)
        if np.abs(places - before).max() < _SETTLED_PX:
            break
    return homography


def aligned_psnr_and_ssim(
    candidate: Image, reference: Image, clipped: bool = False
) -> tuple[float, float] | None:
    """Scores the covered pixels. SSIM has a Gaussian window of 1.5 px, and sees 0 elsewhere.

    RSBlur's script clips the aligned image to [0, 1], and RealBlur's does not.
    """
    if (aligned := align(candidate, reference)) is None:
        return None
    moved, covered = aligned
    if clipped:
        moved = moved.clip(0, 1)
    mask, squared_error, similarity = covered.view(np.uint8), 0.0, 0.0
    for channel, true in zip(cv2.split(moved), cv2.split(reference), strict=True):
        squared_error += cv2.norm(channel, true, cv2.NORM_L2SQR, mask)
        similarity += cv2.mean(_ssim_map(channel * mask, true * mask)[_MARGIN], mask[_MARGIN])[0]
    return psnr_of(squared_error / (3 * cv2.countNonZero(mask))), similarity / 3


def _ssim_map(first: Image, second: Image) -> Image:
    """From sums and differences, as in `conventions`, but of floats and for every pixel."""
    lights, spreads = [], []
    for image, middle in ((first + second - 1, 1), (first - second, 0)):
        mean, square = (cv2.GaussianBlur(plane, (11, 11), 1.5) for plane in (image, image * image))
        lights.append((mean + middle) ** 2)
        spreads.append(square - mean * mean)
    light, spread = lights[0] + 2 * 0.01**2, spreads[0] + 2 * 0.03**2
    return (
        (light - lights[1]) * (spread - spreads[1]) / ((light + lights[1]) * (spread + spreads[1]))
    )
