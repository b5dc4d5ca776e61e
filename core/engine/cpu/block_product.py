"""The heart of every dense product: a few rows of one tile of columns, summed in registers.

BLAS spends most of a narrow product repacking its operands, and its rounding changes with the
shapes and the thread count. Here each value is the sum of its terms in their order.
"""

# numba's extension interface has no types.
# mypy: allow-untyped-decorators

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic

from graphlabel.core.engine.cpu.lanes import Lanes, address

# Three quarters of the vector registers, in values. The rest hold the operands.
_SUMS_IN_REGISTERS = 384 if "+avx512f" in (config.CPU_FEATURES or get_host_cpu_features()) else 96
WIDEST_BLOCK = _SUMS_IN_REGISTERS // 6
_INT64 = ir.IntType(64)


@intrinsic(prefer_literal=True)
def multiply_block(
    _: Any, left: Any, right: Any, out: Any, shape: Any, adding: Any, width: Any
) -> Any:
    """out = left @ right, or with `adding`, out += that. `shape` is (rows, inner, columns).

    Each matrix is (array, flat offset, step between rows). `left` also has a step between columns.
    """
    lanes = Lanes(width.literal_value)
    height = min(8, _SUMS_IN_REGISTERS // width.literal_value)

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        def unpack(kind: Any, matrix: Any) -> list[Any]:
            array, offset, *steps = cgutils.unpack_tuple(builder, matrix)
            return [address(context, builder, kind[0], array, offset), *steps]

        def advance(start: Any, count: Any, step: Any) -> Any:
            return builder.gep(start, [builder.mul(count, step)])

        def get(slot: Any) -> Any:
            return cgutils.unpack_tuple(builder, builder.load(slot))

        def put(slot: Any, parts: Any) -> None:
            builder.store(cgutils.pack_array(builder, parts), slot)

        left_start, left_row, left_column = unpack(left, values[0])
        right_start, right_row = unpack(right, values[1])
        out_start, out_row = unpack(out, values[2])
        rows, inner, columns = cgutils.unpack_tuple(builder, values[3])
        sums = [cgutils.alloca_once(builder, lanes.llvm) for _ in range(height)]

        with cgutils.for_range_slice(builder, _INT64(0), rows, _INT64(height)) as (first, _):
            # A group that would pass the last row repeats the first instead.
            wanted = (builder.add(first, _INT64(offset)) for offset in range(height))
            group = [builder.select(builder.icmp_signed("<", n, rows), n, first) for n in wanted]
            sources = [advance(left_start, row, left_row) for row in group]
            targets = [advance(out_start, row, out_row) for row in group]
            for total in sums:
                builder.store(ir.Constant(lanes.llvm, None), total)
            with builder.if_then(values[4]):
                for total, target in zip(sums, targets, strict=True):
                    put(total, lanes.load(builder, target, columns))
            with cgutils.for_range(builder, inner) as step:
                row = lanes.load(builder, advance(right_start, step.index, right_row), columns)
                for total, source in zip(sums, sources, strict=True):
                    factor = builder.load(advance(source, step.index, left_column))
                    put(total, lanes.add_scaled(builder, get(total), factor, row))
            for total, target in zip(sums, targets, strict=True):
                lanes.store(builder, target, columns, get(total))

    return types.none(left, right, out, shape, types.boolean, width), generate
