"""Matchers find the same points in two images. Each is a module here, named as in a study.

A module gives `LABEL`, its name in the report, and `matcher(context)`. Those that a user adds with
`--matcher` are in `registered`.
"""

from abc import ABC, abstractmethod
from functools import partial
from typing import Any, ClassVar

import numpy as np

from dbcli.arrays import Array, Image
from dbcli.compute.engine.context import Context
from dbcli.compute.engine.samples import REFERENCE, Memo, Sample, Scene, timed
from dbcli.digests import keyed
from dbcli.discovery import modules
from dbcli.vision.conversion import to_bytes, to_grey
from dbcli.vision.features import Keypoints
from dbcli.vision.matching import Neighbours, two_nearest


class Matcher(ABC):
    #: A rough time for one megapixel, which weights progress and time left.
    cost_ms: ClassVar[float] = 100.0
    sees_colour: ClassVar[bool] = True

    @property
    def can_be_rehearsed(self) -> bool:
        """Whether a dry run may time it. See `Measure.can_be_rehearsed`."""
        return True

    @abstractmethod
    def extract(self, image: Image) -> Any:
        """The features of one grey or RGB image, in the form that `match` takes."""

    @abstractmethod
    def match(self, first: Any, second: Any) -> tuple[Array, Array]:
        """The matched points in each image, as two (n, 2) arrays of x and y."""

    def device(self) -> str | None:
        """The device that it runs on. None if it always runs on the worker's CPU."""
        return None

    def features(self, memo: Memo, image: Image) -> tuple[Any, float]:
        """What `extract` gives and its time in ms, worked out once for the image of this memo."""
        return memo(("features", self), lambda: timed(lambda: self.extract(image)))

    def features_of(self, scene: Scene, which: str) -> Any:
        """The features of the scene's `INPUT` or `REFERENCE`, which all methods share."""
        return self.features(scene.memos[which], scene.own(which))[0]

    def with_reference(self, sample: Sample) -> tuple[Array, Array]:
        """The matched points in an output and in its own reference."""
        return self.match(*self._both(sample))

    def _both(self, sample: Sample) -> tuple[Any, Any]:
        features, _ = self.features(sample.memo, sample.image)
        return features, self.features_of(sample.scene, REFERENCE)


@keyed("Detector", "cap ratio")
class Detector(Matcher):
    """Keypoints with descriptors of any length, matched by the ratio test.

    Descriptors of bytes are compared by Hamming distance, and all others by Euclidean distance.
    """

    cap: int
    ratio: float
    sees_colour = False

    @abstractmethod
    def detect(self, grey8: Array) -> Keypoints: ...

    def extract(self, image: Image) -> Keypoints:
        return self.detect(to_bytes(to_grey(image)))

    def match(self, first: Keypoints, second: Keypoints) -> tuple[Array, Array]:
        return ratio_matches(first, second, self.ratio)

    def with_reference(self, sample: Sample) -> tuple[Array, Array]:
        keypoints, reference, neighbours = self.neighbours(sample)
        query, train = neighbours.passing(self.ratio)
        return keypoints.points[query], reference.points[train]

    def neighbours(self, sample: Sample) -> tuple[Keypoints, Keypoints, Neighbours]:
        """An output's keypoints and its reference's, searched once for all measures."""
        keypoints, reference = self._both(sample)
        search = partial(two_nearest, keypoints.descriptors, reference.descriptors)
        return keypoints, reference, sample.memo(("neighbours", self), search)

    def features_of(self, scene: Scene, which: str) -> Keypoints:
        def extract() -> list[Array]:
            keypoints, elapsed_ms = self.features(scene.memos[which], scene.own(which))
            return [keypoints.points, keypoints.descriptors, np.array(elapsed_ms)]

        def recall() -> tuple[Keypoints, float]:
            points, descriptors, elapsed_ms = scene.cached(which, [which, self], extract)
            return Keypoints(points, descriptors), float(elapsed_ms)

        known = scene.memo((which, self), recall)
        return scene.memos[which](("features", self), lambda: known)[0]


def ratio_matches(first: Keypoints, second: Keypoints, ratio: float) -> tuple[Array, Array]:
    query, train = two_nearest(first.descriptors, second.descriptors).passing(ratio)
    return first.points[query], second.points[train]


def matcher_labels() -> dict[str, str]:
    return {name: module.LABEL for name, module in modules(__name__, "matcher").items()}


def matcher_named(name: str, context: Context) -> Any:
    return modules(__name__, "matcher")[name].matcher(context)
