"""The trajectory of a user's tracker, held against the motion in the input's own frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dbcli.arrays import Array
from dbcli.compute.engine.outcomes import Result, Rows
from dbcli.compute.engine.protocols import Measure
from dbcli.compute.measures import HIGHER, Metric
from dbcli.ingest.pose_conventions import Convention, misfit_words, other_conventions
from dbcli.manifests.trackers import TrackerOptions
from dbcli.stats.stretches import spread
from dbcli.vision.flow_agreement import LEAST_CORNERS, agreement
from dbcli.vision.geometry import Camera, to_matrices
from dbcli.vision.lenses import Lens, undistort
from dbcli.vision.stamped_poses import near_keyframes, nearest
from dbcli.warehouse.reader import Row

#: The view `tracker_recordings` has its values.
METRICS = (
    Metric("flow_agreement", "flow agreement", HIGHER,
           "agreement of the poses with the input's flow: median of the runs that are not lost.",
           (0, 1), question="trajectory", per="user_tracker"),
)  # fmt: skip

_KEYFRAMES_MISFIT = (
    "most frames lie between two poses and have none; set the tracker's option keyframes to true "
    "if it writes only keyframes, or else to false"
)
#: Conventions are tried on so many triples, and on so many corners of each.
_TRIED_TRIPLES, _TRIED_CORNERS = 8, 30
#: Another convention must raise the agreement by this much, and to at least twice its value.
_CLEAR_GAIN = 0.15


class Triple(NamedTuple):
    times: Array
    #: (3, n, 2), with no corner where too few could be followed.
    pixels: Array


@dataclass(frozen=True, eq=False)
class TrackerFlow(Measure):
    """It reads no frame. Its poses and triples are filled in once it is about to be computed."""

    options: TrackerOptions
    digest: str
    #: The options that its file has settled.
    declared: Sequence[str]
    frame_times: Array
    camera: Camera
    lens: Lens | None
    #: Where the recording says so, the camera's pose in its body's frame, as 4×4.
    camera_in_body: Array | None
    #: The keys of its `corner_triples`.
    keys: Sequence[str]
    #: (n, 8) rows of a time and a pose.
    poses: Array | None = None
    triples: Sequence[Triple] = ()

    def finish(self, kept: None) -> Result:
        assert self.poses is not None
        usable = [t for t in map(self._as_pinhole, self.triples) if t.pixels.size]
        posed = []
        for times, pixels in usable:
            matched, places = nearest(times, self.poses[:, 0], self.options.max_gap_s)
            if len(matched) == 3:
                posed.append((pixels, self.poses[places, 1:]))
        row: Row = {"n_triples": len(usable), "n_dropped": len(self.triples) - len(usable)}
        if usable:
            convention = Convention.of(self.options, self.declared)
            # A triple that lacks a pose adds nothing to these sums.
            as_camera, *as_body = self._sums(posed, convention)
            weight = self._followed_share() / len(usable)
            still = np.broadcast_to(np.eye(4), (3, 4, 4))
            row |= {
                "as_camera": as_camera * weight,
                "as_body": as_body[0] * weight if as_body else None,
                "as_still": np.mean([agreement(t.pixels, still, self.camera) for t in usable]),
                **(self._keyframes_misfit() or self._other_convention(posed, convention)),
            }
        return Rows("tracker_flows", [row])

    def _followed_share(self) -> float:
        """Triples of keyframes never lack a pose, so the time far from any keyframe scores 0."""
        assert self.poses is not None
        if not self.options.keyframes:
            return 1
        return len(near_keyframes(self.frame_times, self.poses[:, 0])) / len(self.frame_times)

    def _as_pinhole(self, triple: Triple) -> Triple:
        pixels = undistort(triple.pixels.reshape(-1, 2), self.camera, self.lens).reshape(3, -1, 2)
        shown = ~np.isnan(pixels).any(axis=(0, 2))
        return Triple(triple.times, pixels[:, shown & (shown.sum() >= LEAST_CORNERS)])

    def _sums(self, posed: Sequence[tuple[Array, Array]], convention: Convention) -> list[float]:
        """With the poses read as the camera's, and if its place is known also as the body's."""
        mounts = [np.eye(4)] if self.camera_in_body is None else [np.eye(4), self.camera_in_body]
        read = [(pixels, to_matrices(convention.to_camera(rows))) for pixels, rows in posed]
        return [
            sum(agreement(pixels, poses @ mount, self.camera) for pixels, poses in read)
            for mount in mounts
        ]

    def _keyframes_misfit(self) -> Row:
        assert self.poses is not None
        frames, _ = nearest(self.frame_times, self.poses[:, 0], self.options.max_gap_s)
        is_sparse = len(frames) > 1 and np.median(np.diff(frames)) > 1
        return {"misfit": _KEYFRAMES_MISFIT} if is_sparse and self.options.keyframes is None else {}

    def _other_convention(self, posed: list[tuple[Array, Array]], now: Convention) -> Row:
        """The misfit of poses that explain the flow only under options that are not set."""
        tried = [
            (pixels[:, :: -(-pixels.shape[1] // _TRIED_CORNERS)], rows)
            for pixels, rows in spread(posed, _TRIED_TRIPLES)
        ]
        if not tried:
            return {}

        def fit(convention: Convention) -> float:
            return max(self._sums(tried, convention)) / len(tried)

        as_read = fit(now)
        if (needed := max(as_read + _CLEAR_GAIN, 2 * as_read)) > 1:
            return {}
        fits = {other: fit(other) for other in other_conventions(self.options, now)}
        if (best := max(fits.values())) < needed:
            return {}
        fitting = [other for other, value in fits.items() if value > 0.9 * best]
        words = misfit_words(fitting, now, self.declared, "the frames' motion")
        return {"misfit": words, "as_other": best}
