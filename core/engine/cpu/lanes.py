"""SIMD vectors of float32 for numba.

A sparse product adds up a few short rows for each output row. Left to itself, the compiler keeps
that sum in memory; as a vector of a fixed width it stays in registers. LLVM splits a vector over
whatever registers the processor has, so nothing here is particular to one instruction set.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

_INT32 = ir.IntType(32)


class Lanes(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        self.llvm = ir.VectorType(ir.FloatType(), width)
        super().__init__(f"Lanes({width})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.llvm)


def _broadcast(builder: Any, scalar: Any, width: int) -> Any:
    undefined = ir.Constant(ir.VectorType(scalar.type, width), ir.Undefined)
    first = builder.insert_element(undefined, scalar, _INT32(0))
    return builder.shuffle_vector(first, undefined, ir.Constant(ir.VectorType(_INT32, width), None))


def _first_lanes(builder: Any, count: Any, width: int) -> Any:
    positions = ir.Constant(ir.VectorType(_INT32, width), list(range(width)))
    return builder.icmp_signed(
        "<", positions, _broadcast(builder, builder.trunc(count, _INT32), width)
    )


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any, lanes: Lanes) -> Any:
    start = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(start, [offset]), lanes.llvm.as_pointer())


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


@intrinsic(prefer_literal=True)
def zeros(_: Any, width: Any) -> Any:
    """A vector of zeros. `width` must be a constant."""
    lanes = Lanes(width.literal_value)
    return lanes(width), lambda *_: ir.Constant(lanes.llvm, None)


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, offset: Any, count: Any, width: Any) -> Any:
    """`count` values of a contiguous array, from a flat offset. The other lanes are zero."""
    lanes = Lanes(width.literal_value)

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address = _address(context, builder, array, values[0], values[1], lanes)
        mask = _first_lanes(builder, values[2], lanes.width)
        name, rest = f"llvm.masked.load.v{lanes.width}f32.p0", ir.Constant(lanes.llvm, None)
        return _call(builder, name, lanes.llvm, address, _INT32(4), mask, rest)

    return lanes(array, types.int64, types.int64, width), generate


@intrinsic
def store(_: Any, array: Any, offset: Any, count: Any, lanes: Lanes) -> Any:
    """Write the first `count` lanes to a contiguous array, at a flat offset."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        address = _address(context, builder, array, values[0], values[1], lanes)
        mask = _first_lanes(builder, values[2], lanes.width)
        name = f"llvm.masked.store.v{lanes.width}f32.p0"
        _call(builder, name, ir.VoidType(), values[3], address, _INT32(4), mask)

    return types.none(array, types.int64, types.int64, lanes), generate


@intrinsic
def add_scaled(_: Any, lanes: Lanes, factor: Any, other: Lanes) -> Any:
    """lanes + factor * other."""

    def generate(_: Any, builder: Any, __: Any, values: Any) -> Any:
        factors = _broadcast(builder, values[1], lanes.width)
        name = f"llvm.fmuladd.v{lanes.width}f32"
        return _call(builder, name, lanes.llvm, factors, values[2], values[0])

    return lanes(lanes, types.float32, other), generate
