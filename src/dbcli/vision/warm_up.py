"""Makes a process fit to measure: one thread, and compiled code loaded before anything is timed."""

from functools import cache

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from dbcli.vision.deconvolution.kernel import line_kernel
from dbcli.vision.deconvolution.radon import radon_angle
from dbcli.vision.deconvolution.richardson_lucy import richardson_lucy
from dbcli.vision.matching import two_nearest
from dbcli.vision.pixels import ssim


@cache
def prepare_measuring() -> None:
    cv2.setNumThreads(1)
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    # Once glibc has freed a block this large, it reuses image-sized ones. Otherwise it hands each
    # back to the system, and page faults take a fifth of the time.
    np.empty(31 * 2**20, np.uint8)
    blank = np.zeros((32, 32), np.float32)
    richardson_lucy(blank, line_kernel(3, 0.0), 1, boundary="zero")
    radon_angle(blank)
    ssim(blank, blank)
    for descriptors in (blank, blank.astype(np.uint8)):
        two_nearest(descriptors, descriptors)
    threadpool_limits(1)
