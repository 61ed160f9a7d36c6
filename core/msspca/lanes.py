"""Sixteen float32 numbers as one value in a Numba kernel.

Numba vectorises only the innermost loop, and so cannot keep a tile of a matrix product in registers. With these it can.
LLVM splits them into the vectors that the processor has. Nothing checks bounds.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_FUSED = ("contract",)


class _Lanes(types.Type):
    pass


_LANES = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
Lowering = tuple[Any, Callable[..., Any]]
"""A signature, and what writes the instructions."""
operation: Callable[[Callable[..., Lowering]], Callable[..., Any]] = intrinsic


def _address(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    kind = signature.args[0]
    matrix = context.make_array(kind)(context, builder, given[0])
    first = cgutils.get_item_pointer(context, builder, kind, matrix, given[1 : 1 + kind.ndim])
    return builder.bitcast(first, _VECTOR.as_pointer())


def _spread(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@operation
def load(_: Any, matrix: Any, row: Any, column: Any) -> Lowering:
    """Read the lanes at matrix[row, column : column + LANES]."""

    def write(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.load(_address(context, builder, signature, given), align=4, typ=_VECTOR)

    return _LANES(matrix, types.intp, types.intp), write


@operation
def store(_: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Lowering:
    """Write the lanes to matrix[row, column : column + LANES]."""

    def write(context: Any, builder: Any, signature: Any, given: Any) -> None:
        builder.store(given[3], _address(context, builder, signature, given), align=4)

    return types.void(matrix, types.intp, types.intp, _LANES), write


@operation
def spread(_: Any, number: Any) -> Lowering:
    """The same number in every lane."""

    def write(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return _spread(builder, given[0])

    return _LANES(types.float32), write


@operation
def add_product(_: Any, total: Any, first: Any, second: Any) -> Lowering:
    """total + first × second, in each lane."""

    def write(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.fadd(given[0], builder.fmul(given[1], given[2], flags=_FUSED), flags=_FUSED)

    return _LANES(_LANES, _LANES, _LANES), write


@operation
def summed(_: Any, lanes: Any) -> Lowering:
    """The sum over the lanes."""

    def write(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _VECTOR])
        reduce = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{LANES}f32")
        return builder.call(reduce, [ir.FloatType()(-0.0), given[0]], fastmath=("reassoc",))

    return types.float32(_LANES), write


@operation
def lanes_below(_: Any, lanes: Any, limit: Any) -> Lowering:
    """A bit for each lane, set where it is below the limit."""

    def write(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        is_below = builder.fcmp_ordered("<", given[0], _spread(builder, given[1]))
        return builder.zext(builder.bitcast(is_below, ir.IntType(LANES)), ir.IntType(64))

    return types.int64(_LANES, types.float32), write
