"""The three distortion measures (section 3.16)."""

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
from dbcli.manifests import study
from dbcli.vision.distortion import DistortionReference

LEAST_VALUES = 0
METRICS = (
    Metric("envelope_violation", "Envelope violation", LOWER,
           "Mean excess over the reference's local range, near edges.", (0, 1)),
    Metric("gradient_distortion", "Gradient distortion", LOWER,
           "Mean error of gradient magnitudes over the reference's mean.", (0, None)),
    Metric("laplacian_residual", "Laplacian residual", LOWER,
           "Mean error of the Laplacian over the reference's, near edges.", (0, None)),
)  # fmt: skip


@keyed("Distortion", "settings border_px")
class Distortion(Measure):
    settings: study.DistortionSettings
    border_px: int

    @property
    def cost_ms(self) -> float:
        return 8.0

    def score(self, sample: Sample) -> Result:
        settings = self.settings.model_dump()
        reference = sample.scene.memo(
            self,
            lambda: DistortionReference(
                sample.scene.reference, border_px=self.border_px, **settings
            ),
        )
        return {
            "envelope_violation": reference.envelope_violation(sample.image),
            "gradient_distortion": reference.gradient_distortion(sample.image),
            "laplacian_residual": reference.laplacian_residual(sample.image),
        }


def measures(context: Context) -> Measures:
    context.needs_grey("distortion")
    yield PRIMARY, Distortion(context.study.distortion, context.study.pixels.border_px)
