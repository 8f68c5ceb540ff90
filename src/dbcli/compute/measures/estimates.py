"""What a method reports of itself: its angle, length, confidence and time."""

from dbcli.compute.measures import (
    LOWER,
    PRIMARY,
    Context,
    Measure,
    Measures,
    Metric,
    Result,
    Sample,
)
from dbcli.digests import keyed

LEAST_VALUES = 0
METRICS = (
    Metric("angle_deg", "Kernel angle", None,
           "The kernel's angle, counter-clockwise on screen, in [-90, 90).", (-90, 90), "°"),
    Metric("length_px", "Kernel length", None,
           "The kernel's length; for the local branch, the mean over its tiles.", (1, None), "px"),
    Metric("confidence", "Confidence", None, "The structure tensor's confidence (equation 16).",
           (0, 1)),
    Metric("accepted", "Accepted", None, "1 where the confidence reaches the fallback's threshold.",
           (0, 1)),
    Metric("iterations", "Iterations", None, "The iteration at which the discrepancy rule stopped.",
           (1, None)),
    Metric("overshoot", "Overshoot", None, "How far the output left [0, 1] before it was clipped.",
           (0, None)),
    Metric("restore_ms", "Time", LOWER, "Time to restore one frame, estimation included.",
           (0, None), "ms"),
)  # fmt: skip


@keyed("Estimates")
class Estimates(Measure):
    needs = frozenset()

    def score(self, sample: Sample) -> Result:
        return sample.estimates


def measures(context: Context) -> Measures:
    yield PRIMARY, Estimates()
