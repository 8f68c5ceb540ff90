"""The other settings of the grid of models, ratios and thresholds (section 3.11)."""

from itertools import product

from dbcli.compute.measures import Context, Measures, setting
from dbcli.compute.measures.matches import SETTINGS, Matches, primary
from dbcli.digests import keyed


@keyed("GridMatches", SETTINGS)
class GridMatches(Matches):
    @property
    def cost_ms(self) -> float:
        return 2.0  # Only RANSAC is left to do.


def measures(context: Context) -> Measures:
    features, grid = context.study.features, context.study.features.grid
    for detector in features.detectors:
        usual = primary(context, detector)
        for model, ratio, threshold in product(grid.models, grid.ratios, grid.thresholds_px):
            point = (detector, features.cap, model, ratio, threshold, usual.finder)
            if Matches(*point) != usual:
                yield setting(model=model, ratio=ratio, threshold_px=threshold), GridMatches(*point)
