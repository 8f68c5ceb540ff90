"""Agreement between the Canny edges of a candidate and of its reference (Table 2)."""

from dataclasses import dataclass

import cv2
import numpy as np

from dbcli.arrays import Array


@dataclass(frozen=True)
class EdgeMap:
    edges: Array
    #: Each pixel's Euclidean distance to the nearest edge; very large where there is none.
    distance: Array


def edge_map(grey8: Array, low: float, high: float) -> EdgeMap:
    edges: Array = cv2.Canny(grey8, low, high, L2gradient=True)
    return EdgeMap(edges > 0, cv2.distanceTransform(~edges, cv2.DIST_L2, cv2.DIST_MASK_PRECISE))


def edge_agreement(
    candidate: EdgeMap, reference: EdgeMap, tolerance_px: int
) -> tuple[float, float, float] | None:
    """Precision, recall and F1. None for a reference without edges; zeros for such a candidate."""
    if not reference.edges.any():
        return None
    if not candidate.edges.any():
        return 0.0, 0.0, 0.0
    precision = float(np.mean(reference.distance[candidate.edges] <= tolerance_px))
    recall = float(np.mean(candidate.distance[reference.edges] <= tolerance_px))
    return precision, recall, 2 * precision * recall / ((precision + recall) or 1)
