"""The inner loop of a sparse convolution: a block of pixels summed over all taps in registers.

Numba's vectoriser would store and reload the sums after every tap, so the loop is given to LLVM
as vector code. It multiplies and adds apart, in a fixed order, so every processor gives the same
digits.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

BLOCK = 64


@intrinsic
def sum_taps(
    _typing: Any, image: Any, origin: Any, offsets: Any, weights: Any, sums: Any, at: Any
) -> Any:
    """`sums[at + i] = Σ weights[t] * image.flat[origin + offsets[t] + i]` for `i < BLOCK`.

    The arrays are contiguous, and float32 but for the int64 offsets. No bound is checked.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        image, offsets, weights, sums = (
            context.make_array(signature.args[index])(context, builder, arguments[index])
            for index in (0, 2, 3, 4)
        )
        vector = ir.VectorType(ir.FloatType(), BLOCK)
        lane_zero = ir.Constant(ir.VectorType(ir.IntType(32), BLOCK), None)

        def block(array: Any, index: Any) -> Any:
            return builder.bitcast(builder.gep(array.data, [index]), vector.as_pointer())

        total = cgutils.alloca_once_value(builder, ir.Constant(vector, None))
        with cgutils.for_range(builder, weights.nitems) as tap:
            offset, weight = (
                builder.load(builder.gep(a.data, [tap.index])) for a in (offsets, weights)
            )
            first = builder.insert_element(ir.Constant(vector, None), weight, ir.IntType(32)(0))
            pixels = builder.load(block(image, builder.add(arguments[1], offset)), align=4)
            product = builder.fmul(builder.shuffle_vector(first, first, lane_zero), pixels)
            builder.store(builder.fadd(builder.load(total), product), total)
        builder.store(builder.load(total), block(sums, arguments[5]), align=4)
        return context.get_dummy_value()

    return types.void(image, types.int64, offsets, weights, sums, types.int64), generate
