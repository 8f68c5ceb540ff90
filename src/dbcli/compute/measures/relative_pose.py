"""The camera's move between two frames, from their matches alone, against the true poses."""

from functools import partial

import numpy as np

from dbcli.compute.matchers import Matcher
from dbcli.compute.matchers.registered import study_matchers
from dbcli.compute.measures import HIGHER, LOWER, PRIMARY, Context, Measures, Metric, Result
from dbcli.compute.measures.frame_pairs import MatchedPair, PairMeasure
from dbcli.digests import keyed
from dbcli.vision.geometry import relative, to_matrices
from dbcli.vision.lenses import undistort_matches
from dbcli.vision.two_view import pose_error_deg

LEAST_VALUES = 0
_LIMITS_DEG = (5, 10, 20)
_make = partial(Metric, question="matches", per="matcher")
METRICS = (
    _make("pose_error_deg", "pose error", LOWER,
          "error of the relative pose: the larger of rotation and heading, and 180 for a failure.",
          (0, 180), "°", 1),
    *(_make(f"pose_auc_{limit}", f"pose AUC at {limit}°", HIGHER,
            f"area under the recall of pose errors up to {limit}°, once averaged over pairs.",
            (0, 1), leaderboard=3 if limit == 10 else None)
      for limit in _LIMITS_DEG),
)  # fmt: skip


@keyed("RelativePose", "name matcher")
class RelativePose(PairMeasure):
    name: str
    matcher: Matcher
    needs = frozenset({"camera", "pose"})

    def of_pair(self, pair: MatchedPair) -> Result:
        frames = pair.first_frame, pair.second.scene.frame
        assert frames[0].camera
        if frames[1].pose is None:  # It lies in a gap of the ground truth.
            return {}
        true_step = relative(*to_matrices(np.array([frame.pose for frame in frames])))
        points = undistort_matches(*pair.points, frames[0].camera, frames[0].lens)
        error = pose_error_deg(*points, frames[0].camera, true_step)
        # One pair adds this much to the area under the recall curve, so the mean is the AUC.
        areas = {f"{self.name}_pose_auc_{most}": max(0, 1 - error / most) for most in _LIMITS_DEG}
        return {f"{self.name}_pose_error_deg": error} | areas


def measures(context: Context) -> Measures:
    for name, matcher in study_matchers(context).items():
        yield PRIMARY, RelativePose(name, matcher)
