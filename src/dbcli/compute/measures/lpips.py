"""LPIPS-Alex (section 3.5), in each measuring worker: on its CPU, or in batches on a named GPU."""

from collections.abc import Sequence
from dataclasses import field
from functools import partial
from pathlib import Path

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

#: The trunk's name in `resources`.
TRUNK = "lpips_trunk"

_lpips = partial(Metric, bounds=(0, None), question="pixels", leaderboard=70)
METRICS = (
    _lpips("lpips", "LPIPS", LOWER, "LPIPS-Alex of grey intensities repeated in three channels.",
           verdict=30),
    _lpips("lpips_rgb", "RGB LPIPS", LOWER, "LPIPS-Alex of the whole frame in colour."),
)  # fmt: skip


@keyed("Lpips", "trunk_digest")
class Lpips(Measure):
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

    def add_all(self, kept: Sequence[object], samples: Sequence[Sample]) -> list[Result]:
        from dbcli.compute.methods.models.devices import full_precision, one_thread
        from dbcli.compute.methods.models.trunk import load_network

        network = load_network(self.trunk, self.trunk_digest, self.runs_on)
        scene = samples[0].scene
        images = {sample.memo: sample.image for sample in samples}
        with one_thread(), full_precision():
            reference = scene.memo(self, lambda: network.features(scene.reference))
            found = network.distances(list(images.values()), reference)
        values = dict(zip(images, found, strict=True))
        metric = "lpips_rgb" if scene.view.colour else "lpips"
        return [{metric: values[sample.memo]} for sample in samples]


def measures(context: Context) -> Measures:
    """None until a trunk has been registered."""
    # Every worker would take its own share of a GPU's memory, so that is never done unasked.
    device = context.device if context.device.startswith("cuda") else "cpu"
    for row in context.warehouse.rows("from resources where resource = $name", name=TRUNK):
        stored = context.shared(TRUNK, lambda: _stored(context)) if row["problem"] else None
        yield PRIMARY, Lpips(row["digest"], Path(row["path"]), stored, device)


def _stored(context: Context) -> frozenset[str]:
    keys = context.warehouse.column(
        "select key::varchar from facts where list_contains($own, metric)",
        own=[metric.name for metric in METRICS],
    )
    return frozenset(key.replace("-", "") for key in keys)
