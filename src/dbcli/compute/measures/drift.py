"""How far an output lies from its input. It stands in for `net_anchored` without a reference."""

import numpy as np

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
from dbcli.vision.conversion import to_bytes
from dbcli.vision.two_view import dense_flow

METRICS = [
    Metric("drift_px", "Drift", LOWER, "Median flow from the input to the output.", (0, None), "px")
]


@keyed("Drift")
class Drift(Measure):
    needs = frozenset()

    @property
    def cost_ms(self) -> float:
        return 30.0

    @property
    def sees_colour(self) -> bool:
        return False

    def score(self, sample: Sample) -> Result:
        given, output = to_bytes(sample.scene.grey), to_bytes(sample.image)
        if np.array_equal(given, output):
            return {"drift_px": 0}
        flow = dense_flow(given, output)
        # `np.linalg.norm` is several times slower on an axis of two.
        return {"drift_px": float(np.median(np.sqrt(flow[..., 0] ** 2 + flow[..., 1] ** 2)))}


def measures(context: Context) -> Measures:
    if not any(frame.reference for clip in context.clips() for frame in clip.frames):
        yield PRIMARY, Drift()
