"""The valid interior and its border (section 3.7)."""

from dataclasses import dataclass

from dbcli.compute.measure.pixels import interior_and_border
from dbcli.compute.planning.context import Context
from dbcli.compute.probes import PRIMARY, Probe, Probes
from dbcli.compute.running.tasks import Result
from dbcli.compute.scene import Candidate, Scene


@dataclass(frozen=True)
class Interior(Probe):
    border_px: int

    def score(self, scene: Scene, candidate: Candidate) -> Result:
        inside, border = interior_and_border(candidate.image, scene.sharp, self.border_px)
        return {"psnr_interior": inside, "border_rmse": border}


def probes(context: Context) -> Probes:
    context.needs_grey("interior")
    yield PRIMARY, Interior(context.study.pixels.border_px)
