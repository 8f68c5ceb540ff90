"""How blurred a frame looks, with no reference. `two_view` measures it on a recording's input."""

import numpy as np

from dbcli.compute.measures import Measure, Metric, Result, Sample
from dbcli.digests import keyed

#: A frame of one colour has no edge that could be blurred.
LEAST_VALUES = 0
METRICS = (
    Metric("blur_effect", "Blur effect", None,
           "How blurred the frame looks, from 0 for sharp to 1 (Crete et al., 2007).", (0, 1)),
)  # fmt: skip


@keyed("BlurEffect")
class BlurEffect(Measure):
    needs = frozenset()

    @property
    def cost_ms(self) -> float:
        return 50.0

    @property
    def sees_colour(self) -> bool:
        return False

    def score(self, sample: Sample) -> Result:
        from skimage.measure import blur_effect  # A run with nothing to do never needs it.

        with np.errstate(invalid="ignore"):
            value = blur_effect(sample.image) if np.ptp(sample.image) else np.nan
        return {"blur_effect": value if np.isfinite(value) else None}
