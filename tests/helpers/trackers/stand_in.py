"""A small but real RGB-D tracker: python stand_in.py SEQUENCE TRAJECTORY.

It knows nothing of dbcli, and reads the folder as a SLAM system would. It stops where it is lost.
"""

import sys
from pathlib import Path

import cv2
import numpy as np


def quaternion(rotation):
    turn = cv2.Rodrigues(rotation)[0].ravel()
    angle = np.linalg.norm(turn)
    return [*turn * np.sinc(angle / 2 / np.pi) / 2, np.cos(angle / 2)]


def step(earlier, depth_m, later, camera):
    """The later camera as the earlier one sees it."""
    corners = cv2.goodFeaturesToTrack(earlier, 300, 0.02, 5)
    if corners is None:
        return None
    moved, found, _ = cv2.calcOpticalFlowPyrLK(earlier, later, corners, None, maxLevel=4)
    corners, moved = corners[:, 0], moved[:, 0]
    z = depth_m[corners[:, 1].astype(int), corners[:, 0].astype(int)]
    if (good := (found[:, 0] > 0) & (z > 0)).sum() < 12:
        return None
    points = np.column_stack([corners, np.ones(len(z))]) @ np.linalg.inv(camera).T * z[:, None]
    solved, turn, shift, inliers = cv2.solvePnPRansac(
        points[good], moved[good], camera, None, reprojectionError=2
    )
    if not solved or len(inliers) < 12:
        return None
    return np.linalg.inv(np.vstack([np.hstack([cv2.Rodrigues(turn)[0], shift]), [0, 0, 0, 1]]))


def track(sequence):
    fx, fy, cx, cy = np.loadtxt(sequence / "calibration.txt")
    camera, pose, before = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]), np.eye(4), None
    for line in (sequence / "associations.txt").read_text().splitlines():
        time, image, _, depth = line.split()
        grey = cv2.imread(str(sequence / image), cv2.IMREAD_GRAYSCALE)
        if before:
            if (moved := step(*before, grey, camera)) is None:
                return
            pose = pose @ moved
        yield " ".join(map(str, [time, *pose[:3, 3], *quaternion(pose[:3, :3])])) + "\n"
        before = grey, cv2.imread(str(sequence / depth), cv2.IMREAD_UNCHANGED) / 5000


if __name__ == "__main__":
    cv2.setNumThreads(1)
    Path(sys.argv[2]).write_text("".join(track(Path(sys.argv[1]))))
