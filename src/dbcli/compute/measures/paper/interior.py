"""The valid interior and its border (section 3.7)."""

from dbcli.compute.measures import (
    HIGHER,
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
from dbcli.vision.pixels import interior_and_border

LEAST_VALUES = 2
METRICS = (
    Metric("psnr_interior", "Interior PSNR", HIGHER, "PSNR without the border, in dB.", (0, 100),
           "dB", 2),
    Metric("border_rmse", "Border RMSE", LOWER, "Root mean square error on the border.", (0, 1)),
)  # fmt: skip


@keyed("Interior", "border_px")
class Interior(Measure):
    border_px: int

    def score(self, sample: Sample) -> Result:
        inside, border = interior_and_border(sample.image, sample.scene.reference, self.border_px)
        return {"psnr_interior": inside, "border_rmse": border}


def measures(context: Context) -> Measures:
    context.needs_grey("interior")
    yield PRIMARY, Interior(context.study.pixels.border_px)
