"""Dense products with few columns, on which BLAS spends most of its time repacking operands."""

from functools import cache

from graphlabel.core.engine.cpu.compile import Array, Kernel, kernel
from graphlabel.core.engine.cpu.lanes import add_scaled, element, load, store, zeros

_ROW_STRETCH, _STEP_STRETCH = 8, 64


@kernel
def _steps(array: Array) -> tuple[int, int, int]:
    return array.strides[0] // 4, array.strides[1] // 4, array.strides[2] // 4


@cache
def narrow_product(width: int) -> Kernel:
    """out[run] = left[run] @ right[run], for one tile of columns and a range of runs.

    The arrays may be strided views, but the rows of `right` and `out` are contiguous.
    """

    @kernel
    def multiply_narrow(
        start: int, stop: int, tile: int, left: Array, right: Array, out: Array
    ) -> None:
        _, rows, inner = left.shape
        count = out.shape[2] - tile
        left_run, left_row, left_step = _steps(left)
        right_run, right_step, _ = _steps(right)
        out_run, out_row, _ = _steps(out)
        # Runs alternate in memory, so a short stretch of rows is finished for all of them at once.
        for first_row in range(0, rows, _ROW_STRETCH):
            for first_step in range(0, inner, _STEP_STRETCH):
                for run in range(start, stop):
                    at, to = run * left_run, run * out_run + tile
                    # Four rows keep the multipliers busy. At the end, the last row repeats.
                    for a in range(first_row, min(first_row + _ROW_STRETCH, rows), 4):
                        b, c, d = min(a + 1, rows - 1), min(a + 2, rows - 1), min(a + 3, rows - 1)
                        sum_a = sum_b = sum_c = sum_d = zeros(width)
                        if first_step:
                            sum_a = load(out, to + a * out_row, count, width)
                            sum_b = load(out, to + b * out_row, count, width)
                            sum_c = load(out, to + c * out_row, count, width)
                            sum_d = load(out, to + d * out_row, count, width)
                        for step in range(first_step, min(first_step + _STEP_STRETCH, inner)):
                            row = load(
                                right, run * right_run + step * right_step + tile, count, width
                            )
                            column = at + step * left_step
                            sum_a = add_scaled(sum_a, element(left, column + a * left_row), row)
                            sum_b = add_scaled(sum_b, element(left, column + b * left_row), row)
                            sum_c = add_scaled(sum_c, element(left, column + c * left_row), row)
                            sum_d = add_scaled(sum_d, element(left, column + d * left_row), row)
                        store(out, to + a * out_row, count, sum_a)
                        store(out, to + b * out_row, count, sum_b)
                        store(out, to + c * out_row, count, sum_c)
                        store(out, to + d * out_row, count, sum_d)

    return multiply_narrow
