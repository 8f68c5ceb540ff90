"""Section 3 written with the library calls that the paper names, and with none of dbcli's code.

The tests hold the product's results equal to these, and the benchmarks time it against them.
"""

import hashlib

import cv2
import numpy as np
from skimage.transform import radon

BORDERS = {"zero": cv2.BORDER_CONSTANT, "reflect": cv2.BORDER_REFLECT}


def read_rgb(path):
    return cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB).astype(np.float32) / 255


def read_grey(path):
    return cv2.cvtColor(read_rgb(path), cv2.COLOR_RGB2GRAY)


def crop(image, side=512):
    top, left = (max(0, (size - side) // 2) for size in image.shape[:2])
    return np.ascontiguousarray(image[top : top + side, left : left + side])


def wrap(angle):
    return (angle + 90) % 180 - 90


def kernel(length, angle):
    line = np.zeros((21, 21), np.float32)
    line[10, 10 - length // 2 : 11 + length // 2] = 1
    turned = cv2.warpAffine(line, cv2.getRotationMatrix2D((10, 10), angle, 1), (21, 21))
    return turned / turned.sum()


def convolve(image, psf, boundary="reflect"):
    return cv2.filter2D(image, -1, psf, borderType=BORDERS[boundary])


def richardson_lucy(blurred, psf, iterations=5, boundary="reflect"):
    estimate, flipped = blurred.copy(), psf[::-1, ::-1].copy()
    for _ in range(iterations):
        ratio = blurred / (convolve(estimate, psf, boundary) + 1e-12)
        estimate *= convolve(ratio, flipped, boundary)
    return np.clip(estimate, 0, 1)


def tensor(grey):
    """The angle as printed, the length and the confidence."""
    dx, dy = cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1)
    energy = np.sqrt(dx**2 + dy**2)
    support = energy > np.quantile(energy, 0.6)
    dx, dy = dx[support].astype(float), dy[support].astype(float)
    jxx, jyy, jxy = np.mean(dx * dx), np.mean(dy * dy), np.mean(dx * dy)
    angle = wrap(np.degrees(0.5 * np.arctan2(2 * jxy, jxx - jyy + 1e-12)) - 90)
    anisotropy = np.sqrt((jxx - jyy) ** 2 + 4 * jxy**2) / (jxx + jyy + 1e-12)
    variance = float(cv2.Laplacian(grey, cv2.CV_32F).var())
    length = int(np.clip(round(5 + 16 * anisotropy + 4 / (variance + 0.2)), 3, 21))
    return angle, length + (length % 2 == 0), anisotropy * min(1, variance / 0.01)


def radon_angle(grey, pad=True):
    scale = min(1, 256 / max(grey.shape))
    size = (round(grey.shape[1] * scale), round(grey.shape[0] * scale))
    small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA).astype(float)
    windowed = (small - small.mean()) * np.outer(*map(np.hanning, small.shape))
    if pad:
        windowed = np.pad(windowed, [(0, max(small.shape) - side) for side in small.shape])
    power = np.log1p(np.abs(np.fft.fftshift(np.fft.fft2(windowed))) ** 2)
    y, x = np.indices(power.shape)
    power[np.hypot(y - len(y) // 2, x - len(x[0]) // 2) < 8] = np.median(power)
    return float(wrap(np.argmax(radon(power, circle=False, preserve_range=True).var(axis=0))))


def random_angle(seed, name):
    first = hashlib.sha256(f"{seed}:{name}".encode()).digest()[:8]
    return int.from_bytes(first, "little") / 2**64 * 180 - 90


def detect(grey, detector, cap=2000):
    finder = (cv2.ORB_create if detector == "orb" else cv2.SIFT_create)(nfeatures=cap)
    return finder.detectAndCompute(np.rint(grey * 255).astype(np.uint8), None)


def neighbours(query, train):
    norm = cv2.NORM_HAMMING if query.dtype == np.uint8 else cv2.NORM_L2
    return cv2.BFMatcher(norm).knnMatch(query, train, k=2)


def fit(candidate, reference, nearest, model="homography", ratio=0.75, threshold=3):
    """The number of matches and of inliers, from two lists of keypoints."""
    good = [first for first, second in nearest if first.distance < ratio * second.distance]
    if len(good) < (4 if model == "homography" else 3):
        return len(good), 0
    source = np.float32([candidate[match.queryIdx].pt for match in good])
    target = np.float32([reference[match.trainIdx].pt for match in good])
    if model == "homography":
        matrix, mask = cv2.findHomography(source, target, cv2.RANSAC, threshold)
    else:
        matrix, mask = cv2.estimateAffine2D(source, target, ransacReprojThreshold=threshold)
    return len(good), 0 if matrix is None else int(mask.sum())
