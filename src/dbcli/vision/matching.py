"""Each descriptor's two nearest neighbours, as `cv2.BFMatcher.knnMatch(k=2)` gives, but faster."""

from dataclasses import dataclass

import cv2
import numpy as np

from dbcli.arrays import Array


@dataclass(frozen=True)
class Neighbours:
    """For each query descriptor, the nearest train descriptor and the two smallest distances."""

    index: Array
    best: Array
    second: Array

    def passing(self, ratio: float) -> tuple[Array, Array]:
        """The query and train indices that pass the ratio test, in query order."""
        query = np.flatnonzero(self.best < ratio * self.second)
        return query, self.index[query]


def two_nearest(query: Array, train: Array) -> Neighbours:
    """Hamming distance for bytes, and Euclidean for any other type. Ties go to the first.

    The ratio test needs two neighbours, so fewer than two train descriptors match nothing.
    """
    from dbcli.vision.distances import smallest_two  # It imports Numba.

    if not len(query) or len(train) < 2:
        return Neighbours(np.empty(0, np.int64), np.empty(0), np.empty(0))
    nearest = smallest_two(query, train)
    return Neighbours(*nearest) if nearest else _by_opencv(query, train)


def _by_opencv(query: Array, train: Array) -> Neighbours:
    binary = query.dtype == np.uint8
    both = (np.ascontiguousarray(rows, None if binary else np.float32) for rows in (query, train))
    norm = cv2.NORM_HAMMING if binary else cv2.NORM_L2
    distances, indices = cv2.batchDistance(*both, -1, normType=norm, K=2)  # type: ignore[call-overload]
    return Neighbours(indices[:, 0].astype(np.int64), *distances.T.astype(np.float64))
