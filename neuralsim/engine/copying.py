"""Kernels that move numbers about."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from neuralsim.engine.compiler import inline, kernel
from neuralsim.engine.hooks import intrinsic
from neuralsim.engine.lanes import (
    call_llvm,
    emit_access,
    flushed,
    lane_count,
    load,
    multiply_add,
    narrow,
    size_of,
    store,
    total,
    wide,
)
from neuralsim.engine.spans import Longs, Reals, item_pointer


@inline
def copy(source: Reals, target: Reals, count: int) -> None:
    zero = narrow(source)
    for i in range(0, count, size_of(zero)):
        store(target, i, load(zero, source, i, count - i), count - i)


@inline
def copy_flushed(source: Reals, target: Reals, count: int) -> None:
    zero = narrow(source)
    for i in range(0, count, size_of(zero)):
        store(target, i, flushed(load(zero, source, i, count - i)), count - i)


@inline
def are_finite(values: Reals, count: int) -> bool:
    zero = nothing = wide(values)
    whole = count & -size_of(zero)
    for i in range(0, whole, size_of(zero)):
        nothing = multiply_add(load(zero, values, i), 0, nothing)  # NaN unless they are finite
    return bool(total(multiply_add(load(zero, values, whole, count - whole), 0, nothing)) == 0)


@inline
def fill(target: Reals, value: float, count: int) -> None:
    lanes = narrow(target) + value
    for i in range(0, count, size_of(lanes)):
        store(target, i, lanes, count - i)


@intrinsic
def prefetch(_: object, span: Any, index: Any) -> Any:
    """Start bringing `span[index]` into the cache. Any index is harmless."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        item = builder.gep(builder.extract_value(args[0], 0), [args[1]])
        flags = map(ir.IntType(32), (0, 3, 1))  # for reading, into every level, as data
        call_llvm(
            builder,
            "prefetch.p0",
            ir.VoidType(),
            [builder.bitcast(item, cgutils.voidptr_t), *flags],
        )
        return context.get_dummy_value()

    return types.none(span, types.int64), emit


@kernel
def transpose(
    source: Reals, step: int, rows: Longs, count: int, columns: int, target: Reals, width: int
) -> None:
    """target[column, i] = source[rows[i], column]. Rows of `target` are whole registers wide."""
    lanes = size_of(narrow(source))
    for i in range(0, count, lanes):
        for column in range(0, columns, lanes):
            tile = target[column * width + i :]
            _transpose_tile(
                source[column:], step, rows[i:], count - i, columns - column, tile, width
            )


@intrinsic
def _transpose_tile(
    _: object, source: Any, step: Any, rows: Any, count: Any, columns: Any, target: Any, width: Any
) -> Any:
    lanes, long = lane_count(source.item.name), types.int64

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        from_span, row_step, row_span, row_count, column_count, to_span, to_step = args
        number = row_count.type
        zero = ir.VectorType(context.get_value_type(source.item), lanes)(None)
        tile = []
        for i in map(number, range(lanes)):
            exists = builder.icmp_signed("<", i, row_count)
            place = item_pointer(context, builder, row_span, builder.select(exists, i, number(0)))
            start = builder.mul(builder.load(place), row_step)
            tile.append(emit_access(context, builder, from_span, start, column_count, zero, False))

        # Interleaving each row with the one half a tile below, log2(lanes) times, transposes.
        half = lanes // 2
        zips = [[i // 2 + i % 2 * lanes + skip for i in range(lanes)] for skip in (0, half)]
        masks = [ir.VectorType(ir.IntType(32), lanes)(order) for order in zips]
        for _ in range(lanes.bit_length() - 1):
            pairs = zip(tile[:half], tile[half:], strict=True)
            tile = [builder.shuffle_vector(a, b, mask) for a, b in pairs for mask in masks]

        for column, values in zip(map(number, range(lanes)), tile, strict=True):
            with builder.if_then(builder.icmp_signed("<", column, column_count)):
                start = builder.mul(column, to_step)
                emit_access(context, builder, to_span, start, number(lanes), values, True)
        return context.get_dummy_value()

    return types.none(source, long, rows, long, long, target, long), emit
