"""LPIPS-Alex (section 3.5), in each measuring worker: on its CPU, or in batches on a named GPU."""

from collections.abc import Sequence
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
    runs_on: str = field(default="cpu", compare=False)

    @property
    def batched(self) -> bool:
        """A CPU gains little from batches, and without them its digits are the same every time."""
        return self.runs_on != "cpu"

    @property
    def cost_ms(self) -> float:
        return 400.0

    def can_give(self, key: str) -> bool:
        return self.stored is None or key in self.stored

    def device(self) -> str:
        return self.runs_on

    def score(self, scene: Scene, candidate: Candidate) -> Result:
        return self.score_all(scene, [candidate])[0]

    def score_all(self, scene: Scene, candidates: Sequence[Candidate]) -> list[Result]:
        from dbcli.compute.models.devices import full_precision, one_thread
        from dbcli.compute.models.trunk import load_network

        network = load_network(self.trunk, self.trunk_digest, self.runs_on)
        images = {candidate.memo: candidate.image for candidate in candidates}
        with one_thread(), full_precision():
            reference = scene.memo(self, lambda: network.features(scene.sharp))
            found = network.distances(list(images.values()), reference)
        values = dict(zip(images, found, strict=True))
        metric = "lpips_rgb" if scene.view.colour else "lpips"
        return [{metric: values[candidate.memo]} for candidate in candidates]


def probes(context: Context) -> Probes:
    """None until a trunk has been registered."""
    # Every worker would take its own share of a GPU's memory, so that is never done unasked.
    device = context.device if context.device.startswith("cuda") else "cpu"
    for row in context.warehouse.rows("from resources where resource = $name", name=TRUNK):
        stored = context.shared(TRUNK, lambda: _stored(context)) if row["problem"] else None
        yield PRIMARY, Lpips(row["digest"], Path(row["path"]), stored, device)


def _stored(context: Context) -> frozenset[str]:
    keys = context.warehouse.column("select key::varchar from facts where metric like 'lpips%'")
    return frozenset(key.replace("-", "") for key in keys)
