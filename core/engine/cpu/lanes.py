"""SIMD vectors of float32 for numba.

A sparse product adds up a few short rows for each output row. Left to itself, the compiler keeps
that sum in memory; as a vector of a fixed width it stays in registers. LLVM maps the vectors to
whatever registers the processor has, so nothing here is particular to one instruction set.
"""

# numba's extension interface has no types.
# mypy: allow-subclassing-any, allow-untyped-decorators

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

_INT32 = ir.IntType(32)


class Lanes(types.Type):
    """8 values, or parts of 16: LLVM makes poor code of one vector of, say, 48."""

    def __init__(self, width: int) -> None:
        self.part = ir.VectorType(ir.FloatType(), min(width, 16))
        self.parts = width // self.part.count
        self.llvm = ir.ArrayType(self.part, self.parts)
        super().__init__(f"Lanes({width})")

    def load(self, builder: Any, start: Any, count: Any) -> list[Any]:
        *whole, last = self._addresses(builder, start)
        name, rest = f"llvm.masked.load.v{self.part.count}f32.p0", ir.Constant(self.part, None)
        parts = [builder.load(address, align=4) for address in whole]
        mask = self._last_mask(builder, count)
        return [*parts, _call(builder, name, self.part, last, _INT32(4), mask, rest)]

    def store(self, builder: Any, start: Any, count: Any, parts: Sequence[Any]) -> None:
        *whole, last = self._addresses(builder, start)
        for part, address in zip(parts, whole, strict=False):
            builder.store(part, address, align=4)
        name, mask = f"llvm.masked.store.v{self.part.count}f32.p0", self._last_mask(builder, count)
        _call(builder, name, ir.VoidType(), parts[-1], last, _INT32(4), mask)

    def prefetch(self, builder: Any, start: Any) -> None:
        to_read, into_the_second_cache, as_data = _INT32(0), _INT32(2), _INT32(1)
        for address in self._addresses(builder, start):
            hints = to_read, into_the_second_cache, as_data
            _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *hints)

    def add_scaled(self, builder: Any, sums: Any, factor: Any, others: Any) -> list[Any]:
        factors = _broadcast(builder, factor, self.part.count)
        name, pairs = f"llvm.fmuladd.v{self.part.count}f32", zip(others, sums, strict=True)
        return [_call(builder, name, self.part, factors, *pair) for pair in pairs]

    def _addresses(self, builder: Any, start: Any) -> list[Any]:
        first = builder.bitcast(start, self.part.as_pointer())
        return [builder.gep(first, [_INT32(part)]) for part in range(self.parts)]

    def _last_mask(self, builder: Any, count: Any) -> Any:
        size = self.part.count
        positions = list(range((self.parts - 1) * size, self.parts * size))
        counts = _broadcast(builder, builder.trunc(count, _INT32), size)
        return builder.icmp_signed("<", ir.Constant(counts.type, positions), counts)


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.llvm)


def _broadcast(builder: Any, scalar: Any, size: int) -> Any:
    undefined = ir.Constant(ir.VectorType(scalar.type, size), ir.Undefined)
    first = builder.insert_element(undefined, scalar, _INT32(0))
    return builder.shuffle_vector(first, undefined, ir.Constant(ir.VectorType(_INT32, size), None))


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


@intrinsic(prefer_literal=True)
def zeros(_: Any, width: Any) -> Any:
    """A vector of zeros. `width` must be a constant."""
    lanes = Lanes(width.literal_value)
    return lanes(width), lambda *_: ir.Constant(lanes.llvm, None)


def address(context: Any, builder: Any, kind: Any, array: Any, offset: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [offset])


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, offset: Any, count: Any, width: Any) -> Any:
    """`count` values from a flat offset, which must fill all parts but the last."""
    lanes = Lanes(width.literal_value)

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        start = address(context, builder, array, *values[:2])
        return cgutils.pack_array(builder, lanes.load(builder, start, values[2]))

    return lanes(array, types.int64, types.int64, width), generate


@intrinsic(prefer_literal=True)
def prefetch(_: Any, array: Any, offset: Any, width: Any) -> Any:
    """Ask for the cache lines that a later `load` will read."""
    lanes = Lanes(width.literal_value)

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        lanes.prefetch(builder, address(context, builder, array, *values[:2]))

    return types.none(array, types.int64, width), generate


@intrinsic
def store(_: Any, array: Any, offset: Any, count: Any, lanes: Lanes) -> Any:
    """The reverse of `load`."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        start = address(context, builder, array, *values[:2])
        lanes.store(builder, start, values[2], cgutils.unpack_tuple(builder, values[3]))

    return types.none(array, types.int64, types.int64, lanes), generate


@intrinsic
def add_scaled(_: Any, lanes: Lanes, factor: Any, other: Lanes) -> Any:
    """lanes + factor * other."""

    def generate(_: Any, builder: Any, __: Any, values: Any) -> Any:
        sums, others = (cgutils.unpack_tuple(builder, values[each]) for each in (0, 2))
        return cgutils.pack_array(builder, lanes.add_scaled(builder, sums, values[1], others))

    return lanes(lanes, types.float32, other), generate
