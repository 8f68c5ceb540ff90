"""Prepares a process for measuring: one thread, and compiled code loaded before any timing."""

from collections.abc import Iterator
from contextlib import contextmanager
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
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)  # Silent. It moved in OpenCV 4.13.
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


@contextmanager
def threads_kept() -> Iterator[None]:
    """For measuring in the caller's process, whose own work must not stay on one thread."""
    before = cv2.getNumThreads()
    try:
        with threadpool_limits(None):
            yield
    finally:
        cv2.setNumThreads(before)
        prepare_measuring.cache_clear()
