"""How well a tracker's step between two neighbouring frames places the scene. A lost step is 0."""

from functools import partial
from typing import Any

import numpy as np

from dbcli.compute.measures import (
    HIGHER,
    PRIMARY,
    Context,
    Measure,
    Measures,
    Metric,
    Result,
    Sample,
)
from dbcli.compute.trackers import Tracker, study_trackers
from dbcli.digests import keyed
from dbcli.ingest.clips import Frame
from dbcli.vision.geometry import relative, to_matrices
from dbcli.vision.trajectory_errors import step_accuracy

#: A frame without any depth has no scene to place.
LEAST_VALUES = 0
_make = partial(Metric, bounds=(0, 1), question="trajectory", per="tracker")
METRICS = (
    _make("step_accuracy", "step accuracy", HIGHER,
          "step accuracy: 1 for the true motion, and 0 for a lost step or one that misplaces the "
          "scene by 4% of its depth.", verdict=1, leaderboard=1, truth_checked=True),
    _make("still_accuracy", "still accuracy", None, "step accuracy of assuming no motion."),
)  # fmt: skip

#: What the tracker has kept, the frames so far, and the first one's size and median depth.
_Kept = tuple[Any, list[Frame], tuple[int, int], float | None]


@keyed("StepAccuracy", "tracker")
class StepAccuracy(Measure):
    tracker: Tracker
    needs = frozenset({"depth", "camera", "pose"})
    across_frames = ignores_input = True

    @property
    def cost_ms(self) -> float:
        return self.tracker.cost_ms

    def add(self, kept: _Kept | None, sample: Sample) -> _Kept:
        scene = sample.scene
        if kept:
            return self.tracker.add(kept[0], sample), [*kept[1], scene.frame], *kept[2:]
        measured = scene.memo("median depth", lambda: _median(scene.depth_m))
        return self.tracker.add(None, sample), [scene.frame], scene.depth_m.shape[::-1], measured

    def finish(self, kept: _Kept) -> Result:
        tracked, frames, size, depth_m = kept
        if depth_m is None or not (camera := frames[0].camera):
            return {}
        [motion] = self.tracker.steps(tracked)
        step, *poses = to_matrices(np.array([motion.pose, *(frame.pose for frame in frames)]))
        score = partial(
            step_accuracy,
            true_step=relative(*poses),
            camera=camera,
            size=size,
            depth_m=depth_m,
            lens=frames[0].lens,
        )
        return {
            f"{self.tracker.name}_step_accuracy": score(step) if motion.status == "ok" else 0,
            f"{self.tracker.name}_still_accuracy": score(np.eye(4)),
        }


def _median(depth_m: np.ndarray) -> float | None:
    return float(np.median(depth_m[depth_m > 0])) if depth_m.any() else None


def measures(context: Context) -> Measures:
    for tracker in study_trackers(context):
        if tracker.stepwise:
            yield PRIMARY, StepAccuracy(tracker)
