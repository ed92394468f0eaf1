"""Matrix products for the dense blocks of a plan."""

from typing import NamedTuple

from neuralsim.engine.compiler import inline, kernel
from neuralsim.engine.lanes import (
    REGISTER_COUNT,
    Lanes,
    double,
    load,
    multiply_add,
    narrow,
    size_of,
    store,
    total,
    wide,
)
from neuralsim.engine.spans import Reals

# Four rows of these sums have to fit in the registers.
widest = wide if REGISTER_COUNT > 16 else double


class Matrix(NamedTuple):
    """Item [i, j] is values[i * row_step + j * column_step]."""

    values: Reals
    row_step: int
    column_step: int


@kernel
def add_product(c: Matrix, a: Matrix, b: Matrix, rows: int, columns: int, depth: int) -> None:
    """c[rows, columns] += a[rows, depth] @ b[depth, columns]. Rows of b and c are contiguous."""
    lanes, first = size_of(narrow(c.values)), 0
    while columns - first > 2 * lanes:
        first += _add_strip(widest(c.values), c, a, b, rows, first, columns - first, depth)
    if columns - first > lanes:
        _add_strip(double(c.values), c, a, b, rows, first, columns - first, depth)
    elif columns > first:
        _add_strip(narrow(c.values), c, a, b, rows, first, columns - first, depth)


@kernel
def _add_strip(
    zero: Lanes, c: Matrix, a: Matrix, b: Matrix, rows: int, first: int, count: int, depth: int
) -> int:
    """One strip of columns, four rows at a time so that each load of b serves four sums."""
    last = rows - 1
    for row in range(0, rows, 4):
        a0, a1 = a.values[row * a.row_step :], a.values[min(row + 1, last) * a.row_step :]
        a2 = a.values[min(row + 2, last) * a.row_step :]
        a3 = a.values[min(row + 3, last) * a.row_step :]
        sum0 = sum1 = sum2 = sum3 = zero
        for k in range(depth):
            lanes, i = load(zero, b.values, k * b.row_step + first), k * a.column_step
            sum0, sum1 = multiply_add(a0[i], lanes, sum0), multiply_add(a1[i], lanes, sum1)
            sum2, sum3 = multiply_add(a2[i], lanes, sum2), multiply_add(a3[i], lanes, sum3)
        at = row * c.row_step + first
        add_to(zero, c.values, at, sum0, count)
        if row + 1 < rows:
            add_to(zero, c.values, at + c.row_step, sum1, count)
        if row + 2 < rows:
            add_to(zero, c.values, at + 2 * c.row_step, sum2, count)
        if row + 3 < rows:
            add_to(zero, c.values, at + 3 * c.row_step, sum3, count)
    return int(size_of(zero))


@inline
def add_to(zero: Lanes, values: Reals, index: int, lanes: Lanes, count: int) -> None:
    store(values, index, load(zero, values, index, count) + lanes, count)


@inline
def add_vector_product(y: Reals, x: Reals, w: Matrix, rows: int, columns: int) -> None:
    """y[columns] += x[rows] @ w[rows, columns]"""
    first = 0
    while columns - first > size_of(narrow(y)):
        first += _add_vector_strip(double(y), y, x, w, rows, first, columns - first)
    if columns > first:
        _add_vector_strip(narrow(y), y, x, w, rows, first, columns - first)


@inline
def _add_vector_strip(
    zero: Lanes, y: Reals, x: Reals, w: Matrix, rows: int, first: int, count: int
) -> int:
    # Separate sums, because each multiply-add has to wait for the one before it.
    sum0 = sum1 = sum2 = sum3 = zero
    strip, step = w.values[first:], w.row_step
    for row in range(0, rows - 3, 4):
        sum0 = multiply_add(x[row], load(zero, strip, row * step), sum0)
        sum1 = multiply_add(x[row + 1], load(zero, strip, (row + 1) * step), sum1)
        sum2 = multiply_add(x[row + 2], load(zero, strip, (row + 2) * step), sum2)
        sum3 = multiply_add(x[row + 3], load(zero, strip, (row + 3) * step), sum3)
    for row in range(rows & -4, rows):
        sum0 = multiply_add(x[row], load(zero, strip, row * step), sum0)
    add_to(zero, y, first, (sum0 + sum1) + (sum2 + sum3), count)
    return int(size_of(zero))


@kernel
def add_row_products(x: Reals, w: Matrix, y: Reals, rows: int, columns: int) -> None:
    """x[rows] += w[rows, columns] @ y[columns]"""
    zero = narrow(y)
    whole = (columns - 1) & -size_of(zero)
    tail = load(zero, y, whole, columns - whole)
    for row in range(rows):
        weights = w.values[row * w.row_step :]
        sums = load(zero, weights, whole) * tail
        for i in range(0, whole, size_of(zero)):
            sums = multiply_add(load(zero, weights, i), load(zero, y, i), sums)
        x[row] += total(sums)


@inline
def add_outer_product(w: Matrix, x: Reals, y: Reals, rows: int, columns: int) -> None:
    """w[rows, columns] += x[rows] * y[columns]"""
    first = 0
    while columns - first > size_of(narrow(y)):
        first += _add_outer_strip(double(y), w, x, y, rows, first, columns - first)
    if columns > first:
        _add_outer_strip(narrow(y), w, x, y, rows, first, columns - first)


@inline
def _add_outer_strip(
    zero: Lanes, w: Matrix, x: Reals, y: Reals, rows: int, first: int, count: int
) -> int:
    lanes, room = load(zero, y, first, count), w.row_step - first
    for row in range(rows):
        at = row * w.row_step + first
        store(w.values, at, multiply_add(x[row], lanes, load(zero, w.values, at)), room)
    return int(size_of(zero))


@inline
def add_scaled(y: Reals, factor: float, x: Reals, count: int) -> None:
    """y[count] += factor * x[count]"""
    zero = narrow(y)
    for i in range(0, count, size_of(zero)):
        add_to(zero, y, i, factor * load(zero, x, i, count - i), count - i)
