"""A tracker's steps through some frames of a clip, as rows of `odometry_steps`."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from dbcli.compute.engine.outcomes import Result, Rows
from dbcli.compute.engine.protocols import Measure
from dbcli.compute.engine.samples import Sample
from dbcli.compute.trackers import Tracker

POSE_COLUMNS = ("tx_m", "ty_m", "tz_m", "qx", "qy", "qz", "qw")

#: What the tracker has kept, and whether each frame so far fell back to the input.
_Kept = tuple[Any, list[bool]]


@dataclass(frozen=True)
class Steps(Measure):
    tracker: Tracker

    def add(self, kept: _Kept | None, sample: Sample) -> _Kept:
        tracked, fallbacks = kept or (None, [])
        return self.tracker.add(tracked, sample), [*fallbacks, sample.fallback]

    def finish(self, kept: _Kept) -> Result:
        steps = zip(self.tracker.steps(kept[0]), pairwise(kept[1]), strict=True)
        rows = [
            {
                "detector": self.tracker.name,
                "step": step,
                "pnp_status": motion.status,
                "matches": motion.matches,
                "inliers": motion.inliers,
                **dict(zip(POSE_COLUMNS, motion.pose, strict=True)),
                "earlier_fallback": earlier,
                "later_fallback": later,
                "odometry_ms": motion.elapsed_ms,
            }
            for step, (motion, (earlier, later)) in enumerate(steps, 1)
        ]
        return Rows("odometry_steps", rows)

    def device(self) -> str:
        return "cpu"
