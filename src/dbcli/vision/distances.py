"""Compiled loops for the distances between descriptors like ORB's and SIFT's."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from dbcli.arrays import Array
from dbcli.vision.compiling import njit
from dbcli.vision.processor import compiles_for

_BLOCK = 512
_INDEX_BITS = 22
#: Where vectors have a byte shuffle and no bit count, looking up is faster than counting.
_LOOK_UP = compiles_for("avx2") and not compiles_for("avx512vpopcntdq")
#: The train descriptors of one look-up: four vectors of 32 bytes.
_LANES = 128
_NIBBLE_DISTANCES = np.bitwise_count(np.arange(16)[:, None] ^ np.arange(32) % 16)


def smallest_two(query: Array, train: Array) -> tuple[Array, Array, Array] | None:
    """The fields of `Neighbours`, or None where no loop here is exact for these descriptors."""
    if not _has_kernel(query, train):
        return None
    nearest = np.empty((3, len(query)), np.int64)
    if query.dtype != np.uint8:
        query_norms, train_norms = _whole_norms(query), _whole_norms(train)
        if min(query_norms.min(), train_norms.min()) < 0:
            return None
        index = np.zeros(len(query), np.int32)
        least = np.full((2, len(query)), np.iinfo(np.int32).max, np.int32)
        for start in range(0, len(train), _BLOCK):
            _euclidean(train[start : start + _BLOCK] @ query.T, train_norms, start, index, *least)
        nearest[0] = index
        distances = np.sqrt((least + query_norms).astype(np.float32))
    elif _LOOK_UP:
        # Half of a descriptor's distance fits in a byte, and the whole does not.
        halves = np.stack([query & 15, query >> 4], axis=1)
        _hamming_by_table(_NIBBLE_DISTANCES, np.ascontiguousarray(halves), train, nearest)
        distances = nearest[1:]
    else:
        _hamming(query.view(np.uint64), np.ascontiguousarray(train.view(np.uint64).T), nearest)
        distances = nearest[1:]
    best, second = distances.astype(np.float64)
    return nearest[0], best, second


def _has_kernel(query: Array, train: Array) -> bool:
    """Our kernels take 32 bytes, like ORB's, and up to 256 floats, like SIFT's."""
    if not (query.flags.c_contiguous and train.flags.c_contiguous) or len(train) >> _INDEX_BITS:
        return False
    width = query.shape[1]
    return width == 32 if query.dtype == np.uint8 else query.dtype == np.float32 and width <= 256


@njit(cache=True, nogil=True)
def _whole_norms(descriptors: Array) -> Array:
    """Each row's squared length, or -1 unless it holds whole numbers from 0 to 255.

    Only for those are float32 products and their sums exact.
    """
    norms = np.empty(len(descriptors), np.int64)
    for i in range(len(norms)):
        total, others = np.int32(0), np.int32(0)
        for k in range(descriptors.shape[1]):
            whole = np.int32(np.int32(descriptors[i, k]) & 255)
            total = np.int32(total + np.int32(whole * whole))
            others = np.int32(others + np.int32(np.float32(whole) != descriptors[i, k]))
        norms[i] = -1 if others else total
    return norms


@intrinsic
def _popcount(_context: Any, value: Any) -> Any:
    return value(value), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@njit(cache=True, nogil=True)
def _hamming(query: Array, train: Array, nearest: Array) -> None:
    w0, w1, w2, w3 = train[0], train[1], train[2], train[3]
    ranks = np.empty(len(w0), np.int32)
    for i in range(len(query)):
        a, b, c, d = query[i, 0], query[i, 1], query[i, 2], query[i, 3]
        for j in range(len(ranks)):
            bits = _popcount(a ^ w0[j]) + _popcount(b ^ w1[j])
            bits += _popcount(c ^ w2[j]) + _popcount(d ^ w3[j])
            ranks[j] = (np.int64(bits) << _INDEX_BITS) | j
        _two_smallest(ranks, nearest, i)


@intrinsic
def _sum_look_ups(_typing: Any, table: Any, query: Any, train: Any, out: Any) -> Any:
    """`out[i] = Σ table[query[k], train[k, i]]` for `k < 32` and `i < _LANES`, in AVX2.

    The arguments are the addresses of contiguous bytes: slices would cost more than the sums.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        table, query, train, out = (
            builder.inttoptr(address, ir.IntType(8).as_pointer()) for address in arguments
        )
        vector, whole = ir.VectorType(ir.IntType(8), 32), ir.IntType(64)
        kind = ir.FunctionType(vector, [vector, vector])
        shuffle = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.avx2.pshuf.b")

        def place(data: Any, index: Any) -> Any:
            return builder.gep(builder.bitcast(data, vector.as_pointer()), [index])

        totals = [ir.Constant(vector, None)] * (_LANES // 32)
        for k in range(32):
            nibble = builder.zext(builder.load(builder.gep(query, [whole(k)])), whole)
            row = builder.load(place(table, nibble), align=1)
            for part, total in enumerate(totals):
                others = builder.load(place(train, whole(k * len(totals) + part)), align=1)
                totals[part] = builder.add(total, builder.call(shuffle, [row, others]))
        for part, total in enumerate(totals):
            builder.store(total, place(out, whole(part)), align=1)
        return context.get_dummy_value()

    return types.void(*[types.intp] * 4), generate


@njit(cache=True, nogil=True)
def _hamming_by_table(table: Array, query: Array, train: Array, nearest: Array) -> None:
    """A block stays in the nearest cache while several query descriptors read it."""
    n, table = len(train), table.copy()  # Numba's own arrays are aligned for vector loads.
    blocks = np.zeros((-(-n // _LANES), 2, 32, _LANES), np.uint8)
    for j in range(n):
        for k in range(32):
            blocks[j // _LANES, 0, k, j % _LANES] = train[j, k] & 15
            blocks[j // _LANES, 1, k, j % _LANES] = train[j, k] >> 4
    halves, ranks = np.empty((16, 2, len(blocks) * _LANES), np.uint8), np.empty(n, np.int32)
    indices = np.arange(n).astype(np.int32)
    for start in range(0, len(query), len(halves)):
        some = query[start : start + len(halves)]
        for block in range(len(blocks)):
            for row in range(2 * len(some)):
                _sum_look_ups(
                    table.ctypes.data,
                    some.ctypes.data + row * 32,
                    blocks.ctypes.data + (2 * block + row % 2) * 32 * _LANES,
                    halves.ctypes.data + (row * len(blocks) + block) * _LANES,
                )
        for i in range(len(some)):
            low, high = halves[i, 0], halves[i, 1]
            for j in range(n):
                distance = np.int32(np.int32(low[j]) + np.int32(high[j]))
                ranks[j] = np.int32(distance << _INDEX_BITS) | indices[j]
            _two_smallest(ranks, nearest, start + i)


@njit(cache=True, nogil=True)
def _euclidean(
    products: Array, train_norms: Array, start: int, index: Array, best: Array, second: Array
) -> None:
    """Updates each query's index and two least distances, squared and less its own norm.

    `products` has a row for each train descriptor from `start` on, so the queries go in vectors.
    """
    for j in range(len(products)):
        row, norm, place = products[j], np.int32(train_norms[start + j]), np.int32(start + j)
        for i in range(len(row)):
            distance, least = np.int32(norm - np.int32(2 * np.int32(row[i]))), best[i]
            # Places only rise, and a branch would keep the loop from being vectorised.
            index[i] = max(index[i], np.int32(place * np.int32(distance < least)))
            second[i] = min(second[i], max(least, distance))
            best[i] = min(least, distance)


@njit(cache=True, nogil=True)
def _two_smallest(ranks: Array, nearest: Array, column: int) -> None:
    """A rank is a distance above its index, so plain minima, which vectorise, also settle ties."""
    best = _minimum(ranks)
    index = best & ((1 << _INDEX_BITS) - 1)
    ranks[index] = np.iinfo(ranks.dtype).max
    nearest[0, column] = index
    nearest[1, column] = best >> _INDEX_BITS
    nearest[2, column] = _minimum(ranks) >> _INDEX_BITS


@njit(cache=True, nogil=True)
def _minimum(values: Array) -> int:
    smallest = values[0]
    for j in range(len(values)):
        smallest = min(smallest, values[j])
    return smallest
