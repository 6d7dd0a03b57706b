"""The one vector operation that counting needs, written in LLVM's portable vector types."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANES = 64
_PART = (
    16  # lanes in one step: as many as a count has bits, so one count-sized word selects among them
)


@intrinsic
def add_lanes(_typing: Any, counts: Any, cell: Any, block: Any, row: Any, weight: Any) -> Any:
    """Add ``weight`` to ``counts[cell, lane]`` for each bit that is set in ``block[row]``.

    Both arrays are contiguous and of uint16: LANES counts to a cell, and LANES bits to a row.
    """

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        word = ir.IntType(16)
        vector = ir.VectorType(word, _PART)

        def address(array: int, stride: int, offset: int) -> Any:
            data = context.make_array(signature.args[array])(
                context, builder, arguments[array]
            ).data
            index = context.cast(
                builder, arguments[array + 1], signature.args[array + 1], types.intp
            )
            return builder.gep(
                data, [builder.add(builder.mul(index, index.type(stride)), index.type(offset))]
            )

        def spread(value: Any) -> Any:
            first = builder.insert_element(vector(None), value, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), _PART)(None))

        bits, weights = vector([word(1 << lane) for lane in range(_PART)]), spread(arguments[4])
        for part in range(LANES // _PART):
            flags = builder.and_(spread(builder.load(address(2, LANES // _PART, part))), bits)
            addend = builder.select(builder.icmp_unsigned("==", flags, bits), weights, vector(None))
            target = builder.bitcast(address(0, LANES, part * _PART), vector.as_pointer())
            builder.store(
                builder.add(builder.load(target, align=1, typ=vector), addend), target, align=1
            )

    return types.void(counts, cell, block, row, types.uint16), generate
