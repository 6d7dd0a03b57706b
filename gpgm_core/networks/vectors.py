"""The one vector operation that counting needs, written in LLVM's portable vector types.

Numba cannot prove that two array rows do not overlap, so it would guard or unroll the plain loop.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 64


@intrinsic
def add_lanes(_typing: Any, totals: Any, cell: Any, block: Any, row: Any) -> Any:
    """``totals[cell, :] += block[row, :]`` for contiguous rows of LANES unsigned integers, bytes in ``block``."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        def row_pointer(argument: int) -> tuple[Any, ir.VectorType]:
            kind = signature.args[argument]
            array = context.make_array(kind)(context, builder, arguments[argument])
            index = context.cast(builder, arguments[argument + 1], signature.args[argument + 1], types.intp)
            vector = ir.VectorType(ir.IntType(kind.dtype.bitwidth), LANES)
            first = builder.gep(array.data, [builder.mul(index, cgutils.intp_t(LANES))])
            return builder.bitcast(first, vector.as_pointer()), vector

        (target, wide), (source, narrow) = row_pointer(0), row_pointer(2)
        addend = builder.zext(builder.load(source, align=1, typ=narrow), wide)
        builder.store(builder.add(builder.load(target, align=1, typ=wide), addend), target, align=1)

    return types.void(totals, cell, block, row), generate
