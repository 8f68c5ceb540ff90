"""The inner loop of a sparse convolution: two rows' blocks of pixels, summed in registers.

Numba's vectoriser would store and reload the sums after every tap, so the loop is given to LLVM
as vector code. Loads bound its speed, and two neighbouring rows share about a third of theirs.
It multiplies and adds apart, in a fixed order, so every processor gives the same digits.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from dbcli.arrays import Array

BLOCK = 64
_NEGLIGIBLE_TAP = 1e-9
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
    both = np.zeros((len(kernel) + 1, kernel.shape[1], 2), np.float32)
    both[:-1, :, 0] = both[1:, :, 1] = np.where(kernel > _NEGLIGIBLE_TAP, kernel, 0)
    run = (both[..., 0] > 0) + 2 * (both[..., 1] > 0)
    y, x = np.nonzero(run)
    order = np.argsort(run[y, x], kind="stable")
    y, x = y[order], x[order]
    offsets = (y - len(kernel) // 2) * row_length + x - kernel.shape[1] // 2
    return Taps(offsets, both[y, x], np.searchsorted(run[y, x], [1, 2, 3, 4]))


@intrinsic
def sum_taps(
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
                    product = builder.fmul(builder.shuffle_vector(first, first, lane_zero), pixels)
                    builder.store(builder.fadd(builder.load(totals[row]), product), totals[row])
        for row, start in enumerate((whole(0), builder.extract_value(sums.shape, 1))):
            builder.store(builder.load(totals[row]), block(sums, start, arguments[6]), align=4)
        return context.get_dummy_value()

    return types.void(image, types.int64, offsets, weights, bounds, sums, types.int64), generate
