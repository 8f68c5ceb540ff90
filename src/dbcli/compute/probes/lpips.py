"""LPIPS-Alex (section 3.5), on the CPU of each measuring worker."""

from dataclasses import dataclass, field
from pathlib import Path

from dbcli.compute.planning.context import Context
from dbcli.compute.probes import PRIMARY, Probe, Probes
from dbcli.compute.running.tasks import Result
from dbcli.compute.scene import Candidate, Scene

#: The trunk's name in `resources`.
TRUNK = "lpips_trunk"


@dataclass(frozen=True)
class Lpips(Probe):
    trunk_digest: str
    trunk: Path = field(compare=False)
    #: While the trunk cannot be used, the keys of the results that were stored before.
    stored: frozenset[str] | None = field(default=None, compare=False, repr=False)

    @property
    def cost_ms(self) -> float:
        return 400.0

    def can_give(self, key: str) -> bool:
        return self.stored is None or key in self.stored

    def device(self) -> str:
        return "cpu"

    def score(self, scene: Scene, candidate: Candidate) -> Result:
        from dbcli.compute.models.trunk import load_network, one_thread

        network = load_network(self.trunk, self.trunk_digest)
        with one_thread():
            reference = scene.memo(self, lambda: network.features(scene.sharp))
            value = candidate.memo(self, lambda: network.distance(candidate.image, reference))
        return {"lpips_rgb" if scene.view.colour else "lpips": value}


def probes(context: Context) -> Probes:
    """None until a trunk has been registered."""
    for row in context.warehouse.rows("from resources where resource = $name", name=TRUNK):
        stored = context.shared(TRUNK, lambda: _stored(context)) if row["problem"] else None
        yield PRIMARY, Lpips(row["digest"], Path(row["path"]), stored)


def _stored(context: Context) -> frozenset[str]:
    keys = context.warehouse.column("select key::varchar from facts where metric like 'lpips%'")
    return frozenset(key.replace("-", "") for key in keys)
