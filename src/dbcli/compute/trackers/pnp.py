"""The paper's RGB-D odometry (section 3.15), once with each of the study's detectors."""

from collections.abc import Hashable
from dataclasses import field, replace
from typing import NamedTuple

from dbcli.arrays import Array
from dbcli.compute.engine.context import Context
from dbcli.compute.engine.samples import Sample
from dbcli.compute.matchers import Detector, matcher_labels, matcher_named
from dbcli.compute.trackers import Tracker
from dbcli.digests import keyed
from dbcli.vision.features import Keypoints
from dbcli.vision.pnp import Motion, estimate_motion

_SOLVING = "ratio threshold_px iterations confidence min_inliers"


class _Track(NamedTuple):
    """The steps so far, and what the next one needs of the latest frame."""

    steps: list[Motion]
    identity: Hashable
    keypoints: Keypoints
    depth_m: Array


@keyed("Tracker", f"detector cap {_SOLVING}")
class Pnp(Tracker):
    detector: str
    cap: int
    ratio: float
    threshold_px: float
    iterations: int
    confidence: float
    min_inliers: int
    finder: Detector = field(compare=False)
    stepwise = True

    @property
    def name(self) -> str:
        return self.detector

    @property
    def cost_ms(self) -> float:
        return 20 + 1.5 * self.finder.cost_ms

    def add(self, kept: _Track | None, sample: Sample) -> _Track:
        scene, lens, steps = sample.scene, sample.scene.frame.lens, []
        keypoints, detecting_ms = self.finder.features(sample.memo, sample.image)
        if kept and (camera := scene.frame.camera):
            settings = {name: getattr(self, name) for name in _SOLVING.split()}
            motion, solving_ms = scene.memo.timed(
                (self, kept.identity, sample.identity),
                lambda: estimate_motion(
                    kept.keypoints, kept.depth_m, keypoints, camera, lens=lens, **settings
                ),
            )
            steps = [*kept.steps, replace(motion, elapsed_ms=detecting_ms + solving_ms)]
        return _Track(steps, sample.identity, keypoints, scene.depth_m)

    def steps(self, kept: _Track) -> list[Motion]:
        return kept.steps


def labels() -> dict[str, str]:
    return matcher_labels()


def trackers(context: Context) -> list[Pnp]:
    features = context.study.features
    settings = context.study.odometry.model_dump(exclude={"score_every", "trackers"})
    return [
        Pnp(name, features.cap, features.ratio, **settings, finder=matcher_named(name, context))
        for name in features.detectors
    ]
