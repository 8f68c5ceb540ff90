"""What a method reports of itself: its angle, length, confidence and time."""

from dataclasses import dataclass

from dbcli.compute.planning.context import Context
from dbcli.compute.probes import PRIMARY, Probe, Probes
from dbcli.compute.running.tasks import Result
from dbcli.compute.scene import Candidate, Scene


@dataclass(frozen=True)
class Estimates(Probe):
    def score(self, scene: Scene, candidate: Candidate) -> Result:
        return candidate.estimates


def probes(context: Context) -> Probes:
    yield PRIMARY, Estimates()
