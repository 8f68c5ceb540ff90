"""Peak signal-to-noise ratio."""

from dataclasses import dataclass

from dbcli.compute.measure.pixels import psnr
from dbcli.compute.planning.context import Context
from dbcli.compute.probes import PRIMARY, Probe, Probes
from dbcli.compute.running.tasks import Result
from dbcli.compute.scene import Candidate, Scene


@dataclass(frozen=True)
class Psnr(Probe):
    def score(self, scene: Scene, candidate: Candidate) -> Result:
        return {"psnr_rgb" if scene.view.colour else "psnr": psnr(candidate.image, scene.sharp)}


def probes(context: Context) -> Probes:
    yield PRIMARY, Psnr()
