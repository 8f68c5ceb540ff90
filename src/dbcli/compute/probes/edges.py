"""Canny edge precision, recall and F1. The first tolerance is the primary one."""

from dataclasses import dataclass

from dbcli.arrays import Image
from dbcli.compute.measure.conversion import to_bytes
from dbcli.compute.measure.edges import EdgeMap, edge_agreement, edge_map
from dbcli.compute.planning.context import Context
from dbcli.compute.probes import PRIMARY, Probe, Probes, setting
from dbcli.compute.running.tasks import Result
from dbcli.compute.scene import Candidate, Memo, Scene


@dataclass(frozen=True)
class Edges(Probe):
    thresholds: tuple[float, float]
    tolerance_px: int

    @property
    def cost_ms(self) -> float:
        return 4.0

    def score(self, scene: Scene, candidate: Candidate) -> Result:
        maps = self._map(candidate.memo, candidate.image), self._map(scene.memo, scene.sharp)
        values = edge_agreement(*maps, self.tolerance_px) or ()
        return dict(zip(("edge_precision", "edge_recall", "edge_f1"), values, strict=False))

    def _map(self, memo: Memo, grey: Image) -> EdgeMap:
        return memo(("edges", self.thresholds), lambda: edge_map(to_bytes(grey), *self.thresholds))


def probes(context: Context) -> Probes:
    context.needs_grey("edges")
    edges = context.study.edges
    for index, tolerance in enumerate(edges.tolerances_px):
        name = setting(tolerance_px=tolerance) if index else PRIMARY
        yield name, Edges(edges.canny_thresholds, tolerance)
