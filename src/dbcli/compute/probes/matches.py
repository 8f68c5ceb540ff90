"""Keypoint matches and their geometric fit, in the primary setting (section 3.11)."""

from dataclasses import dataclass

import numpy as np

from dbcli.arrays import Array, Image
from dbcli.compute.measure.conversion import to_bytes
from dbcli.compute.measure.features import Keypoints, detect, fit_model
from dbcli.compute.measure.matching import two_nearest
from dbcli.compute.planning.context import Context
from dbcli.compute.probes import PRIMARY, Probe, Probes
from dbcli.compute.running.tasks import Result, Rows
from dbcli.compute.scene import Candidate, Memo, Scene


@dataclass(frozen=True)
class Fit:
    candidate: Keypoints
    reference: Keypoints
    #: Indices of the matches that pass the ratio test, into each set of keypoints.
    query: Array
    train: Array
    #: Which matches RANSAC keeps; None where no model came back.
    inliers: Array | None


@dataclass(frozen=True)
class Matches(Probe):
    """Probes that differ only after detection share the keypoints and the neighbours."""

    detector: str
    cap: int
    model: str
    ratio: float
    threshold_px: float

    @property
    def cost_ms(self) -> float:
        return 25.0 if self.detector == "orb" else 130.0

    def fit(self, scene: Scene, candidate: Candidate) -> Fit:
        found = keypoints(candidate.memo, candidate.image, self.detector, self.cap)
        reference = keypoints(scene.memo, scene.sharp, self.detector, self.cap)
        neighbours = candidate.memo(
            ("neighbours", self.detector, self.cap),
            lambda: two_nearest(found.descriptors, reference.descriptors),
        )
        query, train = neighbours.passing(self.ratio)
        source, target = found.points[query], reference.points[train]
        inliers = candidate.memo(
            self, lambda: fit_model(source, target, self.model, self.threshold_px)
        )
        return Fit(found, reference, query, train, inliers)

    def score(self, scene: Scene, candidate: Candidate) -> Result:
        fit = self.fit(scene, candidate)
        kept = fit.train[:0] if fit.inliers is None else fit.train[fit.inliers]
        counts = {
            "keypoints": len(fit.candidate),
            "reference_keypoints": len(fit.reference),
            "matches": len(fit.query),
            "inliers": len(kept),
            "distinct_inliers": len(np.unique(kept)),
            "success": fit.inliers is not None,
        }
        return Rows("match_facts", [vars(self) | counts])


def keypoints(memo: Memo, grey: Image, detector: str, cap: int) -> Keypoints:
    return timed_keypoints(memo, grey, detector, cap)[0]


def timed_keypoints(memo: Memo, grey: Image, detector: str, cap: int) -> tuple[Keypoints, float]:
    return memo.timed(("keypoints", detector, cap), lambda: detect(to_bytes(grey), detector, cap))


def primary(context: Context, detector: str) -> Matches:
    context.needs_grey("matches")
    own = context.study.features
    return Matches(detector, own.cap, own.model, own.ratio, own.threshold_px)


def probes(context: Context) -> Probes:
    for detector in context.study.features.detectors:
        yield PRIMARY, primary(context, detector)
