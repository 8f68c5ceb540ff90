"""Where each point of one frame truly lies in another, and which matches agree with that."""

from dataclasses import dataclass

import cv2
import numpy as np

from dbcli.arrays import Array, Image
from dbcli.vision.conversion import to_bytes
from dbcli.vision.geometry import Camera
from dbcli.vision.likeness import shrink

#: A match within the first distance of the truth is correct, and one beyond the second is wrong.
CORRECT_PX, WRONG_PX = 3.0, 8.0
#: Forward and backward flow must agree this closely for the flow to count as true.
AGREEMENT_PX = 1.5
_LEAST_INLIERS = 15
_GRID_PX = 8
_GLANCE_PX = 320


@dataclass(frozen=True)
class Truth:
    """A point `x` of the first frame lies at `homography(x + flow(x))` in the second."""

    homography: Array
    #: (height, width, 2), and NaN where it is not known.
    flow: Array

    def of(self, points: Array) -> Array:
        """The true places of (n, 2) points. NaN where unknown."""
        height, width = self.flow.shape[:2]
        columns, rows = np.rint(np.nan_to_num(points, nan=-1)).astype(int).T
        inside = (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
        flow = np.full((len(points), 2), np.nan)
        flow[inside] = self.flow[rows[inside], columns[inside]]
        return transform(self.homography, points + flow)

    def of_moving(self, points: Array) -> Array:
        """The same, but NaN also where a point moves so little that standing still is not wrong.

        A fixed pattern would otherwise be matched correctly wherever the camera hardly moves.
        """
        places = self.of(points)
        places[~(np.linalg.norm(places - points, axis=1) > WRONG_PX)] = np.nan
        return places

    def shares(self) -> tuple[float, float]:
        """The shares of the frame whose place is known, and of those that also move enough."""
        grid = self._grid()
        known, moving = (~np.isnan(place_of(grid)[:, 0]) for place_of in (self.of, self.of_moving))
        return float(known.mean()), float(moving.mean())

    def median_px(self) -> float:
        """The median distance moved by the points whose true place is known."""
        grid = self._grid()
        return float(np.nanmedian(np.linalg.norm(self.of(grid) - grid, axis=1)))

    def _grid(self) -> Array:
        rows, columns = (np.arange(_GRID_PX // 2, side, _GRID_PX) for side in self.flow.shape[:2])
        return np.dstack(np.meshgrid(columns, rows)).reshape(-1, 2).astype(float)


def transform(homography: Array, points: Array) -> Array:
    moved = points @ homography[:, :2].T + homography[:, 2]
    return moved[..., :2] / moved[..., 2:]


def fit_homography(first: Array, second: Array) -> Array | None:
    """Fits matched points. None if too few of them agree, or if the fit mirrors the frame."""
    if len(first) < _LEAST_INLIERS:
        return None
    homography, inliers = cv2.findHomography(first, second, cv2.RANSAC, CORRECT_PX)
    if homography is None or len(np.unique(second[inliers.ravel() > 0], axis=0)) < _LEAST_INLIERS:
        return None
    return homography if np.linalg.det(homography) > 0 else None


def dense_flow(first8: Array, second8: Array) -> Array:
    """OpenCV's DIS flow (Kroeger, Timofte, Dai and Van Gool, 2016), with its medium preset."""
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    return solver.calc(first8, second8, None)  # type: ignore[call-overload]  # No initial flow.


def true_motion(first8: Array, second8: Array, homography: Array) -> Truth:
    """Flow between two uint8 grey frames, after the homography has taken out most of the motion."""
    height, width = first8.shape
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    aligned = cv2.warpPerspective(
        second8, homography, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    forward, backward = dense_flow(first8, aligned), dense_flow(aligned, first8)
    arrived = np.ascontiguousarray(
        forward + np.moveaxis(np.indices((height, width), np.float32)[::-1], 0, -1)
    )
    # Flow that leaves the frame finds a backward flow that agrees with nothing.
    back = cv2.remap(backward, arrived, None, cv2.INTER_LINEAR, borderValue=(1e6, 1e6))  # type: ignore[call-overload]
    x, y = cv2.split(cv2.perspectiveTransform(arrived, homography))
    seen = (x >= 0) & (x <= second8.shape[1] - 1) & (y >= 0) & (y <= second8.shape[0] - 1)
    forward[~(seen & (cv2.magnitude(*cv2.split(forward + back)) <= AGREEMENT_PX))] = np.nan
    return Truth(homography, forward)


def judge(matched: Array, true_places: Array) -> tuple[Array, Array]:
    """Which matches are correct and which are wrong. One with a NaN as its truth is neither."""
    errors = np.linalg.norm(matched - true_places, axis=1)
    return errors <= CORRECT_PX, errors > WRONG_PX


def pose_error_deg(first: Array, second: Array, camera: Camera, true_step: Array) -> float:
    """The larger of the angles by which the essential matrix's rotation and heading are off.

    `true_step` is the second camera in the first one's coordinates, as 4×4. The heading's sign is
    not held against it, as is customary. With no estimate, the error is 180°.
    """
    if len(first) < 6:
        return 180.0
    first, second, matrix = first.astype(float), second.astype(float), camera.matrix()
    # The older `cv2.RANSAC` raises an error on degenerate matches, such as a frozen picture's.
    essential, inliers = cv2.findEssentialMat(first, second, matrix, cv2.USAC_DEFAULT, 0.99999, 1.0)
    if essential is None or not np.isfinite(essential).all():
        return 180.0
    in_front, turn, shift, *_ = cv2.recoverPose(
        essential[:3], first, second, matrix, distanceThresh=1e9, mask=inliers
    )
    if not in_front:
        return 180.0
    truth = np.linalg.inv(true_step)
    rotation = np.arccos(np.clip((np.trace(turn.T @ truth[:3, :3]) - 1) / 2, -1, 1))
    baseline = np.linalg.norm(truth[:3, 3])
    heading = (
        np.arccos(np.minimum(abs(shift.ravel() @ truth[:3, 3]) / baseline, 1)) if baseline else 0
    )
    return float(np.degrees(max(rotation, heading)))


def moves_little(first: Image, second: Image, least_share: float) -> bool:
    """Whether two grey frames overlap, and under `least_share` of them moves enough to count.

    The flow is that of small copies, which is enough to tell and many times quicker.
    """
    small = [to_bytes(shrink(image, _GLANCE_PX)) for image in (first, second)]
    flow = true_motion(small[0], small[1], np.eye(3)).flow
    lengths_px = np.linalg.norm(flow, axis=2) * max(first.shape) / max(small[0].shape)
    return bool(np.mean(lengths_px > WRONG_PX) < least_share <= np.mean(~np.isnan(lengths_px)))
