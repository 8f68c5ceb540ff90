"""Each descriptor's two nearest neighbours: the result of `cv2.BFMatcher.knnMatch(k=2)`, sooner."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from numba.extending import intrinsic

from dbcli.arrays import Array

_BLOCK = 256
_INDEX_BITS = 22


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
    """Hamming distance for ORB's 32 bytes, Euclidean for SIFT's floats. Ties go to the first.

    The ratio test needs two neighbours, so fewer than two train descriptors match nothing.
    """
    n = len(query) if len(train) >= 2 else 0
    found = np.empty((3, n), np.int64)
    if n and query.dtype == np.uint8:
        _hamming(query.view(np.uint64), np.ascontiguousarray(train.view(np.uint64).T), found)
    elif n:
        # SIFT's entries are small whole numbers, so float32 products and sums are exact.
        query_norms, train_norms = ((d * d).sum(axis=1).astype(np.int64) for d in (query, train))
        for start in range(0, n, _BLOCK):
            products = query[start : start + _BLOCK] @ train.T
            _euclidean(products, query_norms, train_norms, start, found)
        return Neighbours(found[0], *np.sqrt(found[1:].astype(np.float32)).astype(np.float64))
    return Neighbours(found[0], *found[1:].astype(np.float64))


@intrinsic
def _popcount(_context: Any, value: Any) -> Any:
    return value(value), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@njit(cache=True, nogil=True)
def _hamming(query: Array, train: Array, found: Array) -> None:
    w0, w1, w2, w3 = train[0], train[1], train[2], train[3]
    ranks = np.empty(len(w0), np.int32)
    for i in range(len(query)):
        a, b, c, d = query[i, 0], query[i, 1], query[i, 2], query[i, 3]
        for j in range(len(ranks)):
            bits = _popcount(a ^ w0[j]) + _popcount(b ^ w1[j])
            bits += _popcount(c ^ w2[j]) + _popcount(d ^ w3[j])
            ranks[j] = (np.int64(bits) << _INDEX_BITS) | j
        _two_smallest(ranks, found, i)


@njit(cache=True, nogil=True)
def _euclidean(
    products: Array, query_norms: Array, train_norms: Array, start: int, found: Array
) -> None:
    ranks = np.empty(len(train_norms), np.int64)
    for i in range(len(products)):
        row, norm = products[i], query_norms[start + i]
        for j in range(len(ranks)):
            ranks[j] = ((norm + train_norms[j] - 2 * np.int32(row[j])) << _INDEX_BITS) | j
        _two_smallest(ranks, found, start + i)


@njit(cache=True, nogil=True)
def _two_smallest(ranks: Array, found: Array, column: int) -> None:
    """A rank is a distance above its index, so plain minima, which vectorise, also settle ties."""
    best = _minimum(ranks)
    index = best & ((1 << _INDEX_BITS) - 1)
    ranks[index] = np.iinfo(ranks.dtype).max
    found[0, column] = index
    found[1, column] = best >> _INDEX_BITS
    found[2, column] = _minimum(ranks) >> _INDEX_BITS


@njit(cache=True, nogil=True)
def _minimum(values: Array) -> int:
    smallest = values[0]
    for j in range(len(values)):
        smallest = min(smallest, values[j])
    return smallest
