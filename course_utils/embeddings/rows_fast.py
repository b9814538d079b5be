"""Arithmetic on the rows of a table, eight numbers at a time, for the compiled steps.

Left to itself, Numba takes a row in blocks of 32 and the rest one by one, so that a
width of 48 is slower than one of 96. It also checks at each row whether two tables
overlap. Writing the inner loops in LLVM's own terms avoids both. A table must be
a contiguous array of float32.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from course_utils.embeddings.vector_files import Table
from course_utils.support.jit import jit

# Without `_nrt=False`, counting references to the arrays costs more than the sums.
kernel = jit(fastmath=True, error_model="numpy", _nrt=False, forceinline=True)
instruction: Callable[..., Any] = intrinsic

LANES = 8
EIGHT, LANE = ir.VectorType(ir.FloatType(), LANES), ir.IntType(32)
ROW, FAST = types.float32[::1], ("fast",)


def _eights(context: Any, builder: Any, row: Any) -> Any:
    """A row's address, as that of blocks of eight."""
    data = context.make_array(ROW)(context, builder, row).data
    return builder.bitcast(data, EIGHT.as_pointer())


@instruction
def _add_blocks(typing: Any, to: Any, share: Any, of: Any, blocks: Any) -> Any:
    """to += share * of"""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        to, of = (_eights(context, builder, values[n]) for n in (0, 2))
        share = ir.Constant(EIGHT, None)
        for lane in range(LANES):
            share = builder.insert_element(share, values[1], LANE(lane))
        with cgutils.for_range(builder, values[3]) as loop:
            place, source = (builder.gep(row, [loop.index]) for row in (to, of))
            step = builder.fmul(share, builder.load(source, align=4), flags=FAST)
            total = builder.fadd(builder.load(place, align=4), step, flags=FAST)
            builder.store(total, place, align=4)

    return types.void(ROW, types.float32, ROW, types.intp), write


@instruction
def _dot_blocks(typing: Any, a: Any, b: Any, blocks: Any) -> Any:
    """a @ b"""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rows = [_eights(context, builder, row) for row in values[:2]]
        sums = cgutils.alloca_once_value(builder, ir.Constant(EIGHT, None))
        with cgutils.for_range(builder, values[2]) as loop:
            pair = (builder.load(builder.gep(r, [loop.index]), align=4) for r in rows)
            product = builder.fmul(*pair, flags=FAST)
            builder.store(builder.fadd(builder.load(sums), product, flags=FAST), sums)
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), EIGHT])
        name = f"llvm.vector.reduce.fadd.v{LANES}f32"
        add_up = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(
            add_up, [ir.FloatType()(0), builder.load(sums)], fastmath=FAST
        )

    return types.float32(ROW, ROW, types.intp), write


@instruction
def _prefetch(typing: Any, row: Any, place: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(ROW)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, LANE, LANE, LANE])
        fetch = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(fetch, [address, LANE(0), LANE(3), LANE(1)])  # read, keep, data

    return types.void(ROW, types.intp), write


@kernel
def prefetch_row(table: Table, i: int, dim: int) -> None:
    """Ask for a row to be brought into the cache, and go on without waiting."""
    for k in range(0, dim, 16):  # the numbers in a line of the cache
        _prefetch(table[i], k)


@kernel
def add_row(to: Table, i: int, share: Any, of: Table, j: int, dim: int) -> None:
    _add_blocks(to[i], share, of[j], dim // LANES)
    for k in range(dim - dim % LANES, dim):
        to[i, k] += share * of[j, k]


@kernel
def dot_rows(a: Table, i: int, b: Table, j: int, dim: int) -> Any:
    total = _dot_blocks(a[i], b[j], dim // LANES)
    for k in range(dim - dim % LANES, dim):
        total += a[i, k] * b[j, k]
    return total


@kernel
def clear_row(table: Table, i: int, dim: int) -> None:
    for k in range(dim):
        table[i, k] = 0


@kernel
def copy_row(to: Table, i: int, of: Table, j: int, dim: int) -> None:
    clear_row(to, i, dim)
    add_row(to, i, np.float32(1), of, j, dim)
