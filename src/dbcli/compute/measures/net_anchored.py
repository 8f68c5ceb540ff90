"""Matches between an output and its own reference, where the truth is "the same place".

It catches a method that bends or shifts every frame alike, which two outputs would agree on.
"""

import numpy as np

from dbcli.arrays import Array
from dbcli.compute.engine.samples import INPUT, REFERENCE, Scene
from dbcli.compute.matchers import Matcher
from dbcli.compute.matchers.registered import study_matchers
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
from dbcli.compute.measures.aligned import is_unaligned
from dbcli.compute.measures.frame_pairs import ALIGNER
from dbcli.digests import keyed
from dbcli.vision.two_view import fit_homography, judge, transform

METRICS = (
    Metric("net_anchored", "net anchored", HIGHER,
           "correct minus wrong matches between an output and its own reference.", decimals=1,
           question="matches", verdict=2, leaderboard=2, truth_checked=True, per="matcher"),
)  # fmt: skip


@keyed("NetAnchored", "name matcher unaligned")
class NetAnchored(Measure):
    name: str
    matcher: Matcher
    #: Whether "the same place" is where the input lies in the reference.
    unaligned: bool
    #: Only pairs can be unaligned, and those have no exposures.
    ignores_input = True

    @property
    def cost_ms(self) -> float:
        return self.matcher.cost_ms

    @property
    def sees_colour(self) -> bool:
        return self.matcher.sees_colour

    @property
    def can_be_rehearsed(self) -> bool:
        return self.matcher.can_be_rehearsed

    def device(self) -> str | None:
        return self.matcher.device()

    def judged(self, sample: Sample) -> tuple[tuple[Array, Array], tuple[Array, Array]]:
        """The matched points in the output and the reference, and which are correct and wrong."""
        scene, (first, second) = sample.scene, self.matcher.with_reference(sample)
        offset = scene.memo("offset", lambda: _offset(scene)) if self.unaligned else np.eye(3)
        return (first, second), judge(second, transform(offset, first))

    def score(self, sample: Sample) -> Result:
        _, (correct, wrong) = self.judged(sample)
        return {f"{self.name}_net_anchored": int(correct.sum()) - int(wrong.sum())}


def _offset(scene: Scene) -> Array:
    keypoints = (ALIGNER.features_of(scene, which) for which in (INPUT, REFERENCE))
    homography = fit_homography(*ALIGNER.match(*keypoints))
    return np.eye(3) if homography is None else homography


def measures(context: Context) -> Measures:
    for name, matcher in study_matchers(context).items():
        yield PRIMARY, NetAnchored(name, matcher, is_unaligned(context))
