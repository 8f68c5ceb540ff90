"""The literature's PSNRs and SSIMs by plain calls to scikit-image and SciPy, on uint8 RGB."""

import numpy as np
from scipy.ndimage import gaussian_filter
from skimage.color import rgb2ycbcr
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

_WANG = {"gaussian_weights": True, "use_sample_covariance": False, "data_range": 255}


def matlab_ssim(first, second):
    """MATLAB's `ssim` filters every axis, repeats the edges, and averages the whole map."""
    a, b = first.astype(float), second.astype(float)
    mean_a, mean_b, aa, bb, ab = (
        gaussian_filter(each, 1.5, mode="nearest", radius=5) for each in (a, b, a * a, b * b, a * b)
    )
    c1, c2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
    above = (2 * mean_a * mean_b + c1) * (2 * (ab - mean_a * mean_b) + c2)
    below = (mean_a**2 + mean_b**2 + c1) * (aa - mean_a**2 + bb - mean_b**2 + c2)
    return np.mean(above / below)


def conventions(first, second):
    lumas = [rgb2ycbcr(each)[..., 0] for each in (first, second)]
    return {
        "psnr_8bit": peak_signal_noise_ratio(first, second),
        "psnr_y": peak_signal_noise_ratio(*lumas, data_range=255),
        "ssim_gaussian": structural_similarity(first, second, channel_axis=-1, **_WANG),
        "ssim_y": structural_similarity(*lumas, **_WANG),
        "ssim_matlab": matlab_ssim(first, second),
    }
