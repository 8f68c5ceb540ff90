"""Direction, length and confidence from the structure tensor (equations 4 to 8 and 13 to 16)."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from dbcli.arrays import Image
from dbcli.vision.deconvolution.kernel import wrap_angle

_EPSILON = 1e-12


@dataclass(frozen=True)
class TensorEstimate:
    #: Equation 8 as printed, which counts with y pointing down: the mirror image of the blur.
    printed_angle_deg: float
    anisotropy: float
    laplacian_variance: float

    def angle_deg(self, *, printed: bool = False) -> float:
        """The blur's direction, counter-clockwise on screen unless `printed`."""
        return self.printed_angle_deg if printed else wrap_angle(-self.printed_angle_deg)

    def length_px(self, support_px: int) -> int:
        """Equation 15."""
        length = round(5 + 16 * self.anisotropy + 4 / (self.laplacian_variance + 0.2))
        return min(max(length, 3), support_px) | 1

    @property
    def confidence(self) -> float:
        """Equation 16."""
        return min(self.anisotropy * min(1.0, self.laplacian_variance / 0.01), 1.0)


def structure_tensor(
    grey: Image,
    *,
    sobel_aperture: int = 3,
    laplacian_aperture: int = 1,
    support_quantile: float = 0.6,
) -> TensorEstimate:
    """The mean gradient products over the strongest gradients. A flat image has a zero tensor."""
    dx = cv2.Sobel(grey, cv2.CV_32F, 1, 0, ksize=sobel_aperture)
    dy = cv2.Sobel(grey, cv2.CV_32F, 0, 1, ksize=sobel_aperture)
    xx, yy = dx * dx, dy * dy
    energy = xx + yy
    # A pixel exceeds an interpolated quantile exactly when it exceeds the order statistic below it.
    rank = int(support_quantile * (energy.size - 1))
    support = (energy > np.partition(energy.ravel(), rank)[rank]).view(np.uint8)
    jxx, jyy, jxy = (cv2.mean(product, support)[0] for product in (xx, yy, dx * dy))
    gradient_deg = math.degrees(0.5 * math.atan2(2 * jxy, jxx - jyy + _EPSILON))
    _, deviation = cv2.meanStdDev(cv2.Laplacian(grey, cv2.CV_32F, ksize=laplacian_aperture))
    return TensorEstimate(
        printed_angle_deg=wrap_angle(gradient_deg - 90),
        anisotropy=math.hypot(jxx - jyy, 2 * jxy) / (jxx + jyy + _EPSILON),
        laplacian_variance=float(deviation.item()) ** 2,
    )
