"""LPIPS-Alex (section 3.5), on each worker's CPU or in batches on the machine's GPU."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import field
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from dbcli.arrays import Image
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
from dbcli.compute.methods.models.sharing import Job, Place
from dbcli.digests import keyed

#: The name in the table `resources` of the trunk, which is the file of AlexNet's weights.
TRUNK = "lpips_trunk"
#: AlexNet shrinks an image at once, so a batch of it takes little memory.
_BATCH_PIXELS = 8_000_000

_lpips = partial(Metric, bounds=(0, None), question="pixels", leaderboard=70)
METRICS = (
    _lpips("lpips", "LPIPS", LOWER, "LPIPS-Alex of grey intensities repeated in three channels.",
           verdict=30),
    _lpips("lpips_rgb", "RGB LPIPS", LOWER, "LPIPS-Alex of the whole frame in colour.", verdict=8),
)  # fmt: skip


@keyed("Lpips", "trunk_digest")
class Lpips(Measure):
    trunk_digest: str
    trunk: Path = field(compare=False)
    #: While the trunk cannot be used, the keys of the results that were stored before.
    stored: frozenset[str] | None = field(default=None, compare=False, repr=False)
    place: Place = field(default=Place(), compare=False)

    @property
    def batched(self) -> bool:
        """A CPU gains little from batches, and without them its digits are the same every time."""
        return self.place.shared

    @property
    def cost_ms(self) -> float:
        return 400.0

    def can_give(self, key: str) -> bool:
        return self.stored is None or key in self.stored

    def device(self) -> str:
        return self.place.device

    def add_all(self, kept: Sequence[object], samples: Sequence[Sample]) -> list[Result]:
        scene = samples[0].scene
        images = {sample.memo: sample.image for sample in samples}
        if self.place.shared:
            job = Job("LPIPS", self, "distances", _BATCH_PIXELS)
            pairs = [(image, scene.reference) for image in images.values()]
            distances = self.place.run(job, pairs, scene.reference.shape)
        else:
            with self._running() as network:
                reference = scene.memo(self, lambda: network.features(scene.reference))
                distances = network.distances(list(images.values()), reference)
        values = dict(zip(images, distances, strict=True))
        metric = "lpips_rgb" if scene.view.colour else "lpips"
        return [{metric: values[sample.memo]} for sample in samples]

    def distances(self, pairs: Sequence[tuple[Image, Image]]) -> list[float]:
        """Each candidate's distance from its reference. Neighbours that share it are a batch."""
        distances = []
        with self._running() as network:
            for _, alike in groupby(pairs, lambda pair: id(pair[1])):
                candidates, references = zip(*alike, strict=True)
                distances += network.distances(candidates, network.features(references[0]))
        return distances

    @contextmanager
    def _running(self) -> Iterator[Any]:
        from dbcli.compute.engine.devices import full_precision, one_thread
        from dbcli.compute.methods.models.trunk import load_network

        with one_thread(), full_precision():
            yield load_network(self.trunk, self.trunk_digest, self.place.device)


def measures(context: Context) -> Measures:
    """Yields nothing until a trunk has been registered."""
    # DirectML is a device of ONNX Runtime only.
    place = Place("cpu" if context.device.startswith("dml") else context.device, context.secret)
    for row in context.warehouse.rows("from resources where resource = $name", name=TRUNK):
        stored = context.shared(TRUNK, lambda: _stored(context)) if row["problem"] else None
        yield PRIMARY, Lpips(row["digest"], Path(row["path"]), stored, place)


def _stored(context: Context) -> frozenset[str]:
    keys = context.warehouse.column(
        "select key::varchar from facts where list_contains($own, metric)",
        own=[metric.name for metric in METRICS],
    )
    return frozenset(key.replace("-", "") for key in keys)
