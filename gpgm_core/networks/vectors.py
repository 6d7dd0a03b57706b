"""The one vector operation that counting needs, written in LLVM's portable vector types."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANES = 64
WORD_BITS = 16
WORDS = LANES // WORD_BITS

# A vector has as many counts as a word has bits, so one word selects among them.
_WORD = ir.IntType(WORD_BITS)
_VECTOR = ir.VectorType(_WORD, WORD_BITS)
_INDEX = ir.IntType(32)


@intrinsic
def add_lanes(_typing: Any, counts: Any, cell: Any, block: Any, row: Any, weight: Any) -> Any:
    """Add ``weight`` to ``counts[cell, lane]`` for each lane whose bit is set in ``block[row]``.

    Args:
        counts: ``[cell, lane]``, a contiguous array of uint16 with LANES counts to a cell.
        block: ``[row, word]``, a contiguous array of uint16 with LANES bits to a row.
    """
    return types.void(counts, cell, block, row, types.uint16), _emit_add_lanes


def _emit_add_lanes(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
    """Emit the instructions of ``add_lanes``, which handle one word's lanes at a time."""
    counts, cell, block, row, weight = arguments
    counts_type, cell_type, block_type, row_type, _ = signature.args

    def row_address(array: Any, array_type: Any, index: Any, index_type: Any, length: int) -> Any:
        """Return the address of ``array[index, 0]``, where a row has this length."""
        data = context.make_array(array_type)(context, builder, array).data
        index = context.cast(builder, index, index_type, types.intp)
        offset = builder.mul(index, index.type(length))
        return builder.gep(data, [offset])

    first_count = row_address(counts, counts_type, cell, cell_type, LANES)
    first_word = row_address(block, block_type, row, row_type, WORDS)
    lane_bits = _VECTOR([_WORD(1 << lane) for lane in range(WORD_BITS)])
    weights = _spread(builder, weight)
    zeros = _VECTOR(None)
    for number in range(WORDS):
        word_address = builder.gep(first_word, [_INDEX(number)])
        words = _spread(builder, builder.load(word_address))
        flags = builder.and_(words, lane_bits)
        is_set = builder.icmp_unsigned("==", flags, lane_bits)
        addends = builder.select(is_set, weights, zeros)

        count_address = builder.gep(first_count, [_INDEX(number * WORD_BITS)])
        vector_address = builder.bitcast(count_address, _VECTOR.as_pointer())
        old_counts = builder.load(vector_address, align=1, typ=_VECTOR)
        builder.store(builder.add(old_counts, addends), vector_address, align=1)


def _spread(builder: ir.IRBuilder, word: Any) -> Any:
    """Return a vector that has this word in every lane."""
    in_first_lane = builder.insert_element(_VECTOR(None), word, _INDEX(0))
    always_first_lane = ir.VectorType(_INDEX, WORD_BITS)(None)
    return builder.shuffle_vector(in_first_lane, in_first_lane, always_first_lane)
