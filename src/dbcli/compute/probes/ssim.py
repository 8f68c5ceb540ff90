"""Structural similarity."""

from dataclasses import dataclass

from dbcli.compute.measure.pixels import ssim
from dbcli.compute.planning.context import Context
from dbcli.compute.probes import PRIMARY, Probe, Probes
from dbcli.compute.running.tasks import Result
from dbcli.compute.scene import Candidate, Scene


@dataclass(frozen=True)
class Ssim(Probe):
    window_px: int

    @property
    def cost_ms(self) -> float:
        return 4.0

    def score(self, scene: Scene, candidate: Candidate) -> Result:
        value = candidate.memo(self, lambda: ssim(candidate.image, scene.sharp, self.window_px))
        return {"ssim_rgb" if scene.view.colour else "ssim": value}


def probes(context: Context) -> Probes:
    yield PRIMARY, Ssim(context.study.pixels.ssim_window_px)
