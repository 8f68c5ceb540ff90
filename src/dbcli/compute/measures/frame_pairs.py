"""What the measures of two different frames share: the pair, its truth and its matches."""

from abc import abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from dbcli.arrays import Array, Image
from dbcli.compute.engine.samples import INPUT, REFERENCE, Scene
from dbcli.compute.matchers import Matcher
from dbcli.compute.matchers.sift import Sift
from dbcli.compute.measures import Measure, Result, Sample
from dbcli.ingest.clips import Frame
from dbcli.vision.conversion import to_bytes, to_grey
from dbcli.vision.features import Keypoints
from dbcli.vision.two_view import Truth, fit_homography, true_motion

#: A pair counts where the truth is known, and moves, on at least this share of the frame.
LEAST_SHARE = 0.05
#: Aligns the frames that the truth comes from, whatever matchers the study has.
ALIGNER = Sift(2000, 0.75)


class _Basis(NamedTuple):
    """The image that the true flow comes from: the reference, or the input if there is none."""

    grey8: Array
    keypoints: Keypoints


class _First(NamedTuple):
    """What is kept of a pair's first frame while its second is looked for."""

    frame: Frame
    basis: _Basis
    identity: Hashable
    features: Any


class _Ended(NamedTuple):
    result: Result


@dataclass(frozen=True)
class MatchedPair:
    first_frame: Frame
    second: Sample
    #: The matched points in each output, as (n, 2).
    points: tuple[Array, Array]
    truth: Truth


class PairMeasure(Measure):
    """Pairs its first frame with the earliest later one in which enough of the scene has moved.

    No method's output has a say in that choice, so every method gets the same pair.
    """

    matcher: Matcher
    least_moving: float = LEAST_SHARE
    needs = frozenset()
    across_frames = ignores_input = True

    @property
    def cost_ms(self) -> float:
        return self.matcher.cost_ms / 4

    @property
    def sees_colour(self) -> bool:
        return self.matcher.sees_colour

    @property
    def can_be_rehearsed(self) -> bool:
        return self.matcher.can_be_rehearsed

    def device(self) -> str | None:
        return self.matcher.device()

    @abstractmethod
    def of_pair(self, pair: MatchedPair) -> Result: ...

    def without_pair(self) -> Result:
        return {}

    def add(self, kept: _First | _Ended | None, sample: Sample) -> _First | _Ended:
        if isinstance(kept, _Ended):
            return kept
        scene = sample.scene
        basis = _basis(scene)  # First, since its keypoints are cached and may be this output's.
        features, _ = self.matcher.features(sample.memo, sample.image)
        if kept is None:
            return _First(scene.frame, basis, sample.identity, features)
        truth, known, moving = scene.memo(("truth", kept.frame.place), lambda: _truth(kept, scene))
        if truth is None or known < LEAST_SHARE:
            return _Ended(self.without_pair())
        if moving < self.least_moving:
            return kept
        points = sample.memo(
            ("matches", self.matcher, kept.frame.place, kept.identity),
            lambda: self.matcher.match(kept.features, features),
        )
        return _Ended(self.of_pair(MatchedPair(kept.frame, sample, points, truth)))

    def finish(self, kept: _First | _Ended) -> Result:
        return kept.result if isinstance(kept, _Ended) else self.without_pair()


def truth_between(first: Image, second: Image) -> Truth | None:
    """The true flow between two sharp frames, or None if they do not overlap."""
    bases = [_Basis(to_bytes(to_grey(image)), ALIGNER.extract(image)) for image in (first, second)]
    arrays = _motion(bases[0], bases[1], in_time=False)
    return Truth(*arrays) if arrays else None


def _basis(scene: Scene) -> _Basis:
    which = REFERENCE if scene.frame.reference else INPUT
    grey8 = scene.memo("basis", lambda: to_bytes(to_grey(scene.own(which))))
    return _Basis(grey8, ALIGNER.features_of(scene, which))


def _truth(first: _First, scene: Scene) -> tuple[Truth | None, float, float]:
    """The truth, with the shares of the frame on which it is known and on which it moves."""
    second, in_time = _basis(scene), scene.frame.time_s is not None
    which = REFERENCE if scene.frame.reference else INPUT
    what = ["truth", first.frame.unexposed().digest, in_time]
    if not (arrays := scene.cached(which, what, lambda: _motion(first.basis, second, in_time))):
        return None, 0, 0
    truth = Truth(*arrays)
    return truth, *truth.shares()


def _motion(first: _Basis, second: _Basis, in_time: bool) -> list[Array]:
    homography = fit_homography(*ALIGNER.match(first.keypoints, second.keypoints))
    # Only a recording's frames are known to overlap. Flow agrees by chance between any two.
    if homography is None and not in_time:
        return []
    truth = true_motion(first.grey8, second.grey8, np.eye(3) if homography is None else homography)
    return [truth.homography, truth.flow]
