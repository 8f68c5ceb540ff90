"""Richardson–Lucy's compiled loops: two rows' blocks of pixels, summed in registers.

Numba's vectoriser would store and reload the sums after every tap, so the loop is given to LLVM
as vector code. Loads bound its speed, and two neighbouring rows share about a third of theirs.
The order is fixed, so all processors with a fused multiply-add give the same digits.

Numba renews a cached function only when its own file changes, so all that they call is here.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from dbcli.arrays import Array
from dbcli.vision.compiling import njit
from dbcli.vision.processor import compiles_for

#: As many pixels of a row as leave both rows' sums in the vector registers. It changes no digit.
BLOCK = 64 if compiles_for("avx512f") else 32
EPSILON = np.float32(1e-12)
_NEGLIGIBLE_TAP = 1e-9
_FUSED = ("contract",)
#: The rows that each of the three runs of taps feeds.
_RUNS = ((0,), (1,), (0, 1))


class Taps(NamedTuple):
    #: Each pixel that either row reads, as a distance in memory from the upper row's own pixel.
    offsets: Array
    #: (taps, 2): its float32 weight in the upper and in the lower row.
    weights: Array
    #: Where the runs for the upper row alone, the lower row alone and both rows start and end.
    bounds: Array


def paired_taps(kernel: Array, row_length: int) -> Taps:
    """The taps with which `cv2.filter2D` would apply the kernel to two neighbouring rows."""
    return _paired_taps(kernel.astype(np.float32).tobytes(), len(kernel), row_length)


@lru_cache(maxsize=2048)  # The oracle's 900 kernels, and their flips.
def _paired_taps(weights: bytes, rows: int, row_length: int) -> Taps:
    kernel = np.frombuffer(weights, np.float32).reshape(rows, -1)
    both = np.zeros((len(kernel) + 1, kernel.shape[1], 2), np.float32)
    both[:-1, :, 0] = both[1:, :, 1] = np.where(kernel > _NEGLIGIBLE_TAP, kernel, 0)
    run = (both[..., 0] > 0) + 2 * (both[..., 1] > 0)
    y, x = np.nonzero(run)
    order = np.argsort(run[y, x], kind="stable")
    y, x = y[order], x[order]
    offsets = (y - len(kernel) // 2) * row_length + x - kernel.shape[1] // 2
    return Taps(offsets, both[y, x], np.searchsorted(run[y, x], [1, 2, 3, 4]))


@intrinsic
def _sum_taps(
    _typing: Any,
    image: Any,
    origin: Any,
    offsets: Any,
    weights: Any,
    bounds: Any,
    sums: Any,
    at: Any,
) -> Any:
    """`sums[r, at + i] = Σ weights[t, r] * image.flat[origin + offsets[t] + i]` for `i < BLOCK`.

    The arrays are contiguous, and the images float32. No bound is checked.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        image, offsets, weights, bounds, sums = (
            context.make_array(signature.args[index])(context, builder, arguments[index])
            for index in (0, 2, 3, 4, 5)
        )
        vector, whole = ir.VectorType(ir.FloatType(), BLOCK), ir.IntType(64)
        zeros = ir.Constant(vector, None)
        lane_zero = ir.Constant(ir.VectorType(ir.IntType(32), BLOCK), None)

        def item(array: Any, index: Any) -> Any:
            return builder.load(builder.gep(array.data, [index]))

        def block(array: Any, start: Any, offset: Any) -> Any:
            address = builder.gep(array.data, [builder.add(start, offset)])
            return builder.bitcast(address, vector.as_pointer())

        totals = [cgutils.alloca_once_value(builder, zeros) for _ in range(2)]
        for run, rows in enumerate(_RUNS):
            start, stop = item(bounds, whole(run)), item(bounds, whole(run + 1))
            with cgutils.for_range(builder, stop, start=start) as tap:
                pixels = builder.load(block(image, arguments[1], item(offsets, tap.index)), align=4)
                for row in rows:
                    weight = item(
                        weights, builder.add(builder.shl(tap.index, whole(1)), whole(row))
                    )
                    first = builder.insert_element(zeros, weight, ir.IntType(32)(0))
                    spread = builder.shuffle_vector(first, first, lane_zero)
                    product = builder.fmul(spread, pixels, flags=_FUSED)
                    total = builder.fadd(builder.load(totals[row]), product, flags=_FUSED)
                    builder.store(total, totals[row])
        for row, start in enumerate((whole(0), builder.extract_value(sums.shape, 1))):
            builder.store(builder.load(totals[row]), block(sums, start, arguments[6]), align=4)
        return context.get_dummy_value()

    return types.void(image, types.int64, offsets, weights, bounds, sums, types.int64), generate


@njit(cache=True, nogil=True, error_model="numpy")
def advance(
    blurred: Array,
    estimate: Array,
    ratio: Array,
    forward: Taps,
    flipped: Taps,
    pad: int,
    reflect: bool,
    steps: int,
) -> None:
    height, width = blurred.shape
    sums = np.empty((2, estimate.shape[1] - 2 * pad), np.float32)
    for _ in range(steps):
        if reflect:
            mirror_border(estimate, pad, height, width)
        for y in range(height):
            if y % 2 == 0:
                _sum_two_rows(estimate, y, pad, forward, sums)
            observed, predicted, out = blurred[y], sums[y % 2], ratio[y + pad, pad:]
            for x in range(width):
                out[x] = observed[x] / (predicted[x] + EPSILON)
        if reflect:
            mirror_border(ratio, pad, height, width)
        for y in range(height):
            if y % 2 == 0:
                _sum_two_rows(ratio, y, pad, flipped, sums)
            correction, out = sums[y % 2], estimate[y + pad, pad:]
            for x in range(width):
                out[x] *= correction[x]


@njit(cache=True, nogil=True)
def convolve(padded: Array, taps: Taps, pad: int, out: Array) -> None:
    for y in range(0, len(out), 2):
        _sum_two_rows(padded, y, pad, taps, out[y : y + 2])


@njit(cache=True, nogil=True, inline="always")
def _sum_two_rows(padded: Array, y: int, pad: int, taps: Taps, sums: Array) -> None:
    origin = (y + pad) * padded.shape[1] + pad
    for x in range(0, sums.shape[1], BLOCK):
        _sum_taps(padded, origin + x, taps.offsets, taps.weights, taps.bounds, sums, x)


@njit(cache=True, nogil=True)
def mirror_border(padded: Array, pad: int, height: int, width: int) -> None:
    """Fill the border outwards, ring by ring, which also holds where it is wider than the image."""
    bottom, right = height + pad, width + pad
    for y in range(pad, bottom):
        row = padded[y]
        for ring in range(pad):
            row[pad - 1 - ring] = row[pad + ring]
            row[right + ring] = row[right - 1 - ring]
    for ring in range(pad):
        for source, target in ((pad + ring, pad - 1 - ring), (bottom - 1 - ring, bottom + ring)):
            inner, outer = padded[source], padded[target]
            for x in range(len(inner)):
                outer[x] = inner[x]
