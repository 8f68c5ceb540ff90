"""A few of a clip's steps as its images show them, and how far given poses are from those."""

from typing import NamedTuple

import cv2
import numpy as np

from dbcli.arrays import Array
from dbcli.errors import UserError
from dbcli.ingest.audit.evidence import as_recorded
from dbcli.ingest.clips import Clip, Frame, Reader
from dbcli.ingest.recordings.truth import PoseRows
from dbcli.stats.stretches import spread
from dbcli.vision.conversion import to_grey
from dbcli.vision.features import Keypoints, detect
from dbcli.vision.geometry import relative, to_matrices, to_rows
from dbcli.vision.lenses import undistort_matches
from dbcli.vision.matching import two_nearest
from dbcli.vision.moves import MOST_MOVES, possible_moves
from dbcli.vision.pnp import estimate_motion

_STEPS = 6
#: Over one frame, the motion is hardly larger than the error of its estimate.
_SPAN_S = 0.25
_KEYPOINTS = 1000
_PNP = {"ratio": 0.8, "threshold_px": 3.0, "confidence": 0.999}


#: One step or none: the (n, 4, 4) moves that its images allow, its depth and its two given poses.
_Tracked = list[tuple[Array, float, Array]]


class EstimatedSteps(NamedTuple):
    #: (n, moves, 4, 4): the later camera as the earlier one sees it, from the images. With depth
    #: they allow one move, which is repeated.
    possible: Array
    #: (n,): the median depth in the earlier frame. NaN without depth, where only the heading of a
    #: step is known, and its length is a share of the scene's distance.
    depth_m: Array
    #: (2n, 7): the given poses of the earlier and the later frame, in turn.
    poses: Array
    #: (2n, 4, 4): the camera's pose in the frame that `poses` are of.
    mounts: Array

    @property
    def seen(self) -> Array:
        return self.possible[:, 0]

    def without_lengths(self) -> "EstimatedSteps":
        """The steps as they would be known without depth, so that no unit matters."""
        possible = self.possible.copy()
        possible[..., :3, 3] /= np.nan_to_num(self.depth_m, nan=1)[:, None, None]
        return self._replace(possible=possible, depth_m=np.full_like(self.depth_m, np.nan))

    def given(self, poses: Array) -> Array:
        matrices = to_matrices(poses) @ self.mounts
        return relative(matrices[::2], matrices[1::2])

    def errors(self, given: Array) -> Array:
        """In radians: the turn between two steps, and their distance as seen from the scene."""
        given, unscaled = given[:, None].repeat(MOST_MOVES, axis=1), np.isnan(self.depth_m)
        seen, told = (np.linalg.norm(m[unscaled, :, :3, 3], axis=2) for m in (self.possible, given))
        given[unscaled, :, :3, 3] *= (seen / np.maximum(told, 1e-12))[..., None]
        gaps = relative(self.possible, given)
        cosines = (np.trace(gaps[..., :3, :3], axis1=2, axis2=3) - 1) / 2
        distances = np.linalg.norm(gaps[..., :3, 3], axis=2)
        distances /= np.where(unscaled, 1, self.depth_m)[:, None]
        return np.min(np.arccos(cosines.clip(-1, 1)) + distances, axis=1)

    @property
    def sizes(self) -> Array:
        return self.errors(np.tile(np.eye(4), (len(self.seen), 1, 1)))


def estimate_steps(clip: Clip) -> EstimatedSteps | None:
    """None where the clip lacks a camera or poses, or where no step can be tracked."""
    frames = [as_recorded(f) for f in clip.frames if {"camera", "pose"} <= f.has]
    if len(frames) < 2:
        return None
    interval_s = np.median(np.diff([frame.time_s or 0 for frame in frames])) or _SPAN_S
    span = max(1, min(round(_SPAN_S / interval_s), len(frames) // 2))
    tracked = []
    for first in spread(range(len(frames) - span), _STEPS):
        later = [frames[first + offset] for offset in dict.fromkeys([span, -(-span // 3)])]
        try:
            tracked += (_step if frames[first].depth else _step_without_depth)(frames[first], later)
        except UserError:
            continue
    if not tracked:
        return None
    seen, depths, poses = zip(*tracked, strict=True)
    given, mounts = np.vstack(poses), np.tile(np.eye(4), (2 * len(poses), 1, 1))
    if isinstance(clip.pose_rows, PoseRows) and (mount := clip.pose_rows.truth.offset) is not None:
        given, mounts = to_rows(to_matrices(given) @ np.linalg.inv(mount)), mounts @ mount
    possible = np.array([np.resize(moves, (MOST_MOVES, 4, 4)) for moves in seen])
    return EstimatedSteps(possible, np.array(depths), given, mounts)


def _step(earlier: Frame, later: list[Frame]) -> _Tracked:
    """Estimates the step to the first of the later frames that can be tracked."""
    assert earlier.depth and earlier.camera  # noqa: PT018
    if not (depth := Reader()(earlier.depth)).any():
        return []
    # At unit depth, PnP behaves alike whatever unit the depth was read in.
    usual, start = float(np.median(depth[depth > 0])), _keypoints(earlier)
    for frame in later:
        motion = estimate_motion(
            start, depth / usual, _keypoints(frame), earlier.camera,
            iterations=300, min_inliers=25, lens=earlier.lens, **_PNP,
        )  # fmt: skip
        if motion.status == "ok":
            pose = (*np.multiply(motion.pose[:3], usual), *motion.pose[3:])
            return [(to_matrices(np.array([pose])), usual, np.array([earlier.pose, frame.pose]))]
    return []


def _step_without_depth(earlier: Frame, later: list[Frame]) -> _Tracked:
    assert earlier.camera
    start = _keypoints(earlier)
    for frame in later:
        end = _keypoints(frame)
        query, other = two_nearest(start.descriptors, end.descriptors).passing(_PNP["ratio"])
        points = start.points[query], end.points[other]
        points = undistort_matches(*points, earlier.camera, earlier.lens)
        if moves := possible_moves(*points, earlier.camera):
            return [(np.array(moves), np.nan, np.array([earlier.pose, frame.pose]))]
    return []


def _keypoints(frame: Frame) -> Keypoints:
    grey = to_grey(Reader()(frame.input))
    stretched = cv2.convertScaleAbs(grey, alpha=255 / max(float(grey.max()), 1e-6))
    return detect(cv2.ORB.create(nfeatures=_KEYPOINTS), stretched)
