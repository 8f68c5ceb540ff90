"""RealBlur's official PSNR and SSIM, taken after aligning the candidate to the reference."""

from dataclasses import dataclass

from dbcli.compute.measure.aligned import aligned_psnr_and_ssim
from dbcli.compute.planning.context import Context
from dbcli.compute.probes import PRIMARY, Probe, Probes
from dbcli.compute.running.tasks import Result
from dbcli.compute.scene import Candidate, Scene
from dbcli.errors import UserError


@dataclass(frozen=True)
class Aligned(Probe):
    @property
    def cost_ms(self) -> float:
        return 1500.0

    def score(self, scene: Scene, candidate: Candidate) -> Result:
        found = candidate.memo(self, lambda: aligned_psnr_and_ssim(candidate.image, scene.sharp))
        psnr, ssim = found or (None, None)
        return {"psnr_aligned": psnr, "ssim_aligned": ssim, "alignment_success": bool(found)}


def probes(context: Context) -> Probes:
    if not context.view.colour:
        raise UserError(
            f"In the study {context.scope.study}, the measure 'aligned' needs colour; set "
            f'stages.{context.scope.stage}.view to "rgb".'
        )
    if context.scope.dataset not in context.study.pixels.aligned_except:
        yield PRIMARY, Aligned()
