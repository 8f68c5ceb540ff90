"""The other settings of the grid of models, ratios and thresholds (section 3.11)."""

from dataclasses import dataclass
from itertools import product

from dbcli.compute.planning.context import Context
from dbcli.compute.probes import Probes, setting
from dbcli.compute.probes.matches import Matches, primary


@dataclass(frozen=True)
class GridMatches(Matches):
    @property
    def cost_ms(self) -> float:
        return 2.0  # Only RANSAC is left to do.


def probes(context: Context) -> Probes:
    features, grid = context.study.features, context.study.features.grid
    for detector in features.detectors:
        for model, ratio, threshold in product(grid.models, grid.ratios, grid.thresholds_px):
            point = (detector, features.cap, model, ratio, threshold)
            if Matches(*point) != primary(context, detector):
                yield setting(model=model, ratio=ratio, threshold_px=threshold), GridMatches(*point)
