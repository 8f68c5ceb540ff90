"""An output's keypoint matches with its own reference, and their geometric fit (section 3.11)."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from dbcli.arrays import Array
from dbcli.compute.engine.outcomes import Rows
from dbcli.compute.matchers import Detector, matcher_named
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
from dbcli.digests import keyed
from dbcli.vision.features import Keypoints, fit_model

#: The view `feature_fits` works these out from the stored counts.
_make = partial(Metric, bounds=(0, None), question="matches", per="detector")
METRICS = (
    _make("keypoints", "keypoints", None, "keypoints in the candidate."),
    _make("matches", "matches", HIGHER, "matches to the reference that pass the ratio test."),
    _make("inliers", "inliers", HIGHER, "RANSAC inliers; zero where the fit failed.", decimals=1,
          verdict=10, leaderboard=10),
    _make("inlier_ratio", "inlier ratio", HIGHER, "inliers over matches; zero without matches."),
    _make("q_norm", "q_norm", HIGHER,
          "inliers over the smaller keypoint count (equation 18), unclipped.", leaderboard=20),
    _make("q_distinct", "q_distinct", HIGHER,
          "q_norm counting each reference keypoint once, so at most 1.", bounds=(0, 1), verdict=20),
    _make("success", "success", HIGHER, "geometry success: 1 where a model came back.",
          bounds=(0, 1), decimals=2, verdict=30),
    _make("q_norm_given_success", "q_norm given success", HIGHER,
          "q_norm on the images where the blurred input's fit succeeded."),
)  # fmt: skip


@dataclass(frozen=True)
class Fit:
    candidate: Keypoints
    reference: Keypoints
    #: Indices of the matches that pass the ratio test, into each set of keypoints.
    query: Array
    train: Array
    #: Which matches RANSAC keeps; None where no model came back.
    inliers: Array | None


SETTINGS = "detector cap model ratio threshold_px"


@keyed("Matches", SETTINGS)
class Matches(Measure):
    """Settings that differ only after detection share the keypoints and their neighbours."""

    detector: str
    cap: int
    model: str
    ratio: float
    threshold_px: float
    finder: Detector = field(compare=False)

    @property
    def cost_ms(self) -> float:
        return self.finder.cost_ms

    def fit(self, sample: Sample) -> Fit:
        candidate, reference, neighbours = self.finder.neighbours(sample)
        query, train = neighbours.passing(self.ratio)
        source, target = candidate.points[query], reference.points[train]
        inliers = sample.memo(
            self, lambda: fit_model(source, target, self.model, self.threshold_px)
        )
        return Fit(candidate, reference, query, train, inliers)

    def score(self, sample: Sample) -> Result:
        fit = self.fit(sample)
        kept = fit.train[:0] if fit.inliers is None else fit.train[fit.inliers]
        row = {name: getattr(self, name) for name in SETTINGS.split()} | {
            "keypoints": len(fit.candidate),
            "reference_keypoints": len(fit.reference),
            "matches": len(fit.query),
            "inliers": len(kept),
            "distinct_inliers": len(np.unique(kept)),
            "success": fit.inliers is not None,
        }
        return Rows("match_facts", [row])


def primary(context: Context, detector: str) -> Matches:
    context.needs_grey("matches")
    usual, finder = context.study.features, matcher_named(detector, context)
    return Matches(detector, usual.cap, usual.model, usual.ratio, usual.threshold_px, finder)


def measures(context: Context) -> Measures:
    for detector in context.study.features.detectors:
        yield PRIMARY, primary(context, detector)
