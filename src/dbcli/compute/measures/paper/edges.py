"""Canny edge precision, recall and F1. The first tolerance is the primary one."""

from functools import partial

from dbcli.arrays import Image
from dbcli.compute.engine.samples import Memo
from dbcli.compute.measures import (
    HIGHER,
    PRIMARY,
    Context,
    Measure,
    Measures,
    Metric,
    Result,
    Sample,
    setting,
)
from dbcli.digests import keyed
from dbcli.vision.conversion import to_bytes
from dbcli.vision.edges import EdgeMap, edge_agreement, edge_map

LEAST_VALUES = 0
_share = partial(Metric, bounds=(0, 1))
_NEAR = "Share of the {}'s Canny edges near a {} edge.".format
METRICS = (
    _share("edge_precision", "Edge precision", HIGHER, _NEAR("candidate", "reference")),
    _share("edge_recall", "Edge recall", HIGHER, _NEAR("reference", "candidate")),
    _share("edge_f1", "Edge F1", HIGHER, "Harmonic mean of edge precision and recall."),
)


@keyed("Edges", "thresholds tolerance_px")
class Edges(Measure):
    thresholds: tuple[float, float]
    tolerance_px: int

    @property
    def cost_ms(self) -> float:
        return 4.0

    def score(self, sample: Sample) -> Result:
        maps = (
            self._map(sample.memo, sample.image),
            self._map(sample.scene.memo, sample.scene.reference),
        )
        values = edge_agreement(*maps, self.tolerance_px) or ()
        return dict(zip((metric.name for metric in METRICS), values, strict=False))

    def _map(self, memo: Memo, grey: Image) -> EdgeMap:
        return memo(("edges", self.thresholds), lambda: edge_map(to_bytes(grey), *self.thresholds))


def measures(context: Context) -> Measures:
    context.needs_grey("edges")
    edges = context.study.edges
    for index, tolerance in enumerate(edges.tolerances_px):
        name = setting(tolerance_px=tolerance) if index else PRIMARY
        yield name, Edges(edges.canny_thresholds, tolerance)
