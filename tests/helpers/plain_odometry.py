"""Section 3.15 written plainly, with NumPy and OpenCV alone: an oracle and a benchmark baseline."""

from itertools import pairwise

import cv2
import numpy as np


def expose(rgb8, depth_m, camera, motions):
    """Forward projection, with the z-buffer as a sort by depth for each sub-pose."""
    fx, fy, cx, cy = camera
    height, width = depth_m.shape
    rows, columns = np.nonzero(depth_m > 0)
    z = depth_m[rows, columns]
    points = np.column_stack([(columns - cx) / fx * z, (rows - cy) / fy * z, z])
    colours, total = rgb8[rows, columns], np.zeros(rgb8.shape)
    for motion in motions:
        x, y, z = (points @ motion[:3, :3].T + motion[:3, 3]).T
        with np.errstate(divide="ignore", invalid="ignore"):
            u, v = np.rint(x / z * fx + cx), np.rint(y / z * fy + cy)
        seen = np.flatnonzero((z > 0) & (u >= 0) & (u < width) & (v >= 0) & (v < height))
        far_to_near = seen[np.argsort(z[seen].astype(np.float32), kind="stable")[::-1]]
        view = rgb8.copy()
        view[v[far_to_near].astype(int), u[far_to_near].astype(int)] = colours[far_to_near]
        total += view
    return np.floor(total / len(motions) + 0.5).astype(np.uint8)


def grey8(rgb8):
    grey = cv2.cvtColor(rgb8.astype(np.float32) / 255, cv2.COLOR_RGB2GRAY)
    return cv2.convertScaleAbs(grey, alpha=255)


def odometry(greys8, depths_m, camera, detector):
    """Each step's matches, inliers and 4x4 pose, which is None where the estimate failed."""
    fx, fy, cx, cy = camera
    matrix = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
    finder = (cv2.ORB if detector == "orb" else cv2.SIFT).create(nfeatures=2000)
    matcher = cv2.BFMatcher(cv2.NORM_HAMMING if detector == "orb" else cv2.NORM_L2)
    found = (finder.detectAndCompute(grey, None) for grey in greys8)
    for ((before, query), (after, train)), depth in zip(pairwise(found), depths_m, strict=False):
        points, pixels = [], []
        for best, second in matcher.knnMatch(query, train, k=2) if before and after[1:] else ():
            u, v = before[best.queryIdx].pt
            z = depth[round(v), round(u)]
            if best.distance < 0.75 * second.distance and z > 0:
                points.append([(u - cx) / fx * z, (v - cy) / fy * z, z])
                pixels.append(after[best.trainIdx].pt)
        yield len(points), *_solve(np.array(points), np.array(pixels), matrix)


def _solve(points, pixels, matrix):
    if len(points) < 15:
        return 0, None
    settings = {"iterationsCount": 100, "reprojectionError": 3, "confidence": 0.999}
    found, turn, shift, kept = cv2.solvePnPRansac(
        points, pixels, matrix, None, flags=cv2.SOLVEPNP_EPNP, **settings
    )
    if not found or len(kept) < 15:
        return len(kept) if found else 0, None
    kept = kept.ravel()
    _, turn, shift = cv2.solvePnP(points[kept], pixels[kept], matrix, None, turn, shift, True)
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = cv2.Rodrigues(turn)[0], shift.ravel()
    return len(kept), np.linalg.inv(pose)
