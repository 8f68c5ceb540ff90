"""The three distortion measures (section 3.16)."""

from dataclasses import dataclass

from dbcli.compute.measure.distortion import DistortionReference
from dbcli.compute.planning.context import Context
from dbcli.compute.probes import PRIMARY, Probe, Probes
from dbcli.compute.running.tasks import Result
from dbcli.compute.scene import Candidate, Scene
from dbcli.manifests import study


@dataclass(frozen=True)
class Distortion(Probe):
    settings: study.Distortion
    border_px: int

    @property
    def cost_ms(self) -> float:
        return 8.0

    def score(self, scene: Scene, candidate: Candidate) -> Result:
        settings = self.settings.model_dump()
        reference = scene.memo(
            self, lambda: DistortionReference(scene.sharp, border_px=self.border_px, **settings)
        )
        return {
            "envelope_violation": reference.envelope_violation(candidate.image),
            "gradient_distortion": reference.gradient_distortion(candidate.image),
            "laplacian_residual": reference.laplacian_residual(candidate.image),
        }


def probes(context: Context) -> Probes:
    context.needs_grey("distortion")
    yield PRIMARY, Distortion(context.study.distortion, context.study.pixels.border_px)
