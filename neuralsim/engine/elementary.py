"""exp, tanh and log as polynomials, because the C library's versions do not vectorise.

Each works on lanes and on plain numbers, and is within a few units in the last place.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import overload

from neuralsim.engine.compiler import OPTIONS, inline
from neuralsim.engine.hooks import intrinsic
from neuralsim.engine.lanes import LanesType, emit_multiply_add, multiply_add, where, widened

# ln 2 in two parts, the first so short that a whole number times it is exact.
LN2_HIGH, LN2_LOW = 0.693359375, -2.1219444005469057e-4


def _precision(kind: Any) -> str:
    item = kind.item if isinstance(kind, LanesType) else kind
    return "float32" if item == types.float32 else "float64"


def _on_bits(change: Callable[..., Any]) -> Any:
    """An intrinsic that treats a float as an integer. `change` also gets the mantissa's width."""

    def on_bits(_: object, x: Any) -> Any:
        info = np.finfo(_precision(x))

        def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
            integer = ir.IntType(info.bits)
            if isinstance(x, LanesType):
                integer = ir.VectorType(integer, x.count)
            changed = change(builder, builder.bitcast(args[0], integer), integer(info.nmant))
            return builder.bitcast(changed, args[0].type)

        return x(x), emit

    return intrinsic(on_bits)


_mantissa_to_exponent = _on_bits(ir.IRBuilder.shl)
_exponent_to_mantissa = _on_bits(
    lambda builder, bits, width: builder.or_(
        builder.lshr(bits, width), builder.shl(_bias_of(builder, bits, width), width)
    )
)


def _bias_of(builder: Any, bits: Any, width: Any) -> Any:
    """The exponent field of 2**width, the float whose last place is worth 1."""
    item = bits.type.element if isinstance(bits.type, ir.VectorType) else bits.type
    return builder.add(width, bits.type(127 if item.width == 32 else 1023))


@intrinsic
def _polynomial(_: object, terms: Any, x: Any) -> Any:
    """Horner's rule on the even and odd terms apart, which halves the wait."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        values = [*cgutils.unpack_tuple(builder, args[0]), args[1]]
        odd, even, *rest, point = widened(context, builder, values, [*terms, x])
        square = builder.fmul(point, point)
        for odd_term, even_term in zip(rest[::2], rest[1::2], strict=True):
            odd = emit_multiply_add(builder, odd, square, odd_term)
            even = emit_multiply_add(builder, even, square, even_term)
        return emit_multiply_add(builder, odd, point, even)

    return x(terms, x), emit


@cache
def _formulas(precision: str) -> dict[str, Any]:
    # Every constant is made in this precision, or numba would widen the arithmetic.
    real, info = np.dtype(precision).type, np.finfo(precision)
    zero, half, one, two, infinity, nan = map(real, (0, 0.5, 1, 2, math.inf, math.nan))
    unit = real(2.0**info.nmant)  # Its last place is worth 1, so adding it rounds.
    rounder, biased = real(1.5 * unit), real(1.5 * unit + (info.maxexp - 1))
    log2e, ln2_high, ln2_low = map(real, (1 / math.log(2), LN2_HIGH, LN2_LOW))
    lowest = real(math.log(info.smallest_subnormal) - 1)
    highest, saturated = real(math.log(info.max) + 1), real(20)
    exp_terms = tuple(real(1 / math.factorial(k)) for k in range(info.nmant // 10 * 2 + 3, 1, -1))
    log_terms = tuple(real(2 / (2 * k + 1)) for k in range(info.nmant // 10 * 2 - 1, -1, -1))
    tiny, root_two, digits = real(info.tiny), real(math.sqrt(2)), real(info.nmant)
    exponent_base = real(unit + (info.maxexp - 1))

    @inline
    def power_of_two(n: Any) -> Any:
        return _mantissa_to_exponent(n + biased)

    @inline
    def split_exp(x: Any) -> tuple[Any, Any]:
        """n and p such that exp(x) = 2**n * (1 + p)."""
        n = multiply_add(x, log2e, rounder) - rounder
        r = multiply_add(n, -ln2_low, multiply_add(n, -ln2_high, x))
        return n, multiply_add(r * r, _polynomial(exp_terms, r), r)

    def exp(x: Any) -> Any:
        x = where(x < lowest, lowest, x * one)
        n, p = split_exp(where(x > highest, highest, x))
        part = multiply_add(n, half, rounder) - rounder  # 2**n alone may be out of range.
        scale = power_of_two(part)
        return multiply_add(p, scale, scale) * power_of_two(n - part)

    def tanh(x: Any) -> Any:
        size = abs(x * one)
        n, p = split_exp(two * where(size > saturated, saturated, size))
        scale = power_of_two(n)
        grown = multiply_add(p, scale, scale - one)  # exp(2 |x|) - 1, with no cancellation
        result = grown / (grown + two)
        return where(x < zero, -result, result)

    def log(x: Any) -> Any:
        x = x * one
        normal = where(x < tiny, x * unit, x)
        n = _exponent_to_mantissa(normal * half * root_two) - exponent_base + one
        part = multiply_add(n, half, rounder) - rounder
        m = normal * power_of_two(-part) * power_of_two(part - n)  # within a root of 2 of 1
        s = (m - one) / (m + one)
        n = where(x < tiny, n - digits, n)
        result = multiply_add(
            n, ln2_high, multiply_add(n, ln2_low, s * _polynomial(log_terms, s * s))
        )
        result = where(x == zero, -infinity, where(x == infinity, infinity, result))
        return where(x < zero, nan, result)

    return {"exp": exp, "tanh": tanh, "log": log}


def _define(name: str) -> Any:
    def function(x: Any) -> Any:
        return getattr(math, name)(x)

    options = {**OPTIONS, "forceinline": True}
    del options["nopython"]
    overload(function, jit_options=options, strict=False)(lambda x: _formulas(_precision(x))[name])
    return function


exp, tanh, log = map(_define, ("exp", "tanh", "log"))


@inline
def log1p(x: Any) -> Any:
    """log(1 + x), with the rounding of the sum taken back out."""
    u = 1 + x
    return where(u == 1, x, log(u) * where(u == math.inf, 1, x / (u - 1)))
