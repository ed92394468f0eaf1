"""What Python's, math's and NumPy's functions of numbers are in C."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

_OF_ONE = """sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 expm1 log log2
    log10 log1p sqrt cbrt fabs floor ceil trunc erf erfc lgamma"""
_OF_TWO = "atan2 copysign fmod hypot pow"
_NUMPY_NAMES = {name: f"arc{name[1:]}" for name in (_OF_ONE + " atan2").split() if name[0] == "a"}
_NUMPY_NAMES["pow"] = "power"


def _same_in_c(names: str, pattern: str) -> dict[Any, str]:
    patterns = {}
    for name in names.split():
        for function in (getattr(math, name), getattr(np, _NUMPY_NAMES.get(name, name), None)):
            if function is not None:
                patterns[function] = name + pattern
    return patterns


#: For each function, its C with `{}` for each argument.
PATTERNS: dict[Any, str] = {
    **_same_in_c(_OF_ONE, "({})"),
    **_same_in_c(_OF_TWO, "({}, {})"),
    **dict.fromkeys([abs, np.abs], "fabs({})"),
    **dict.fromkeys([round, np.round, np.rint], "rint({})"),
    **dict.fromkeys([float, np.float64], "{}"),
    **dict.fromkeys([math.isnan, np.isnan], "(isnan({}) ? 1.0 : 0.0)"),
    **dict.fromkeys([math.isinf, np.isinf], "(isinf({}) ? 1.0 : 0.0)"),
    **dict.fromkeys([math.isfinite, np.isfinite], "(isfinite({}) ? 1.0 : 0.0)"),
    bool: "({} != 0.0 ? 1.0 : 0.0)",
    int: "trunc({})",
    pow: "pow({}, {})",
    math.gamma: "tgamma({})",
    np.square: "pow({}, 2.0)",
    np.where: "({} != 0.0 ? {} : {})",
}


def larger(a: float, b: float) -> float:
    return b if b > a else a


def smaller(a: float, b: float) -> float:
    return b if b < a else a


def maximum(a: float, b: float) -> float:
    return b if b > a or math.isnan(b) else a


def minimum(a: float, b: float) -> float:
    return b if b < a or math.isnan(b) else a


def clip(a: float, a_min: float = -math.inf, a_max: float = math.inf) -> float:
    return minimum(maximum(a, a_min), a_max)


def sign(x: float) -> float:
    return 1.0 if x > 0 else -1.0 if x < 0 else x


def heaviside(x: float, at_zero: float) -> float:
    return at_zero if x == 0 else maximum(sign(x), 0.0)


def logaddexp(a: float, b: float) -> float:
    return maximum(a, b) + math.log1p(math.exp(-abs(a - b)))


def modulo(a: float, b: float) -> float:
    rest = math.fmod(a, b)
    return rest + b if rest != 0 and (rest < 0) != (b < 0) else rest


def floor_divide(a: float, b: float) -> float:
    return round((a - modulo(a, b)) / b)


#: Where C has no function that means the same, one of the above is translated in its place.
STAND_INS: dict[Any, Callable[..., float]] = {
    max: larger,
    min: smaller,
    np.maximum: maximum,
    np.minimum: minimum,
    np.clip: clip,
    np.sign: sign,
    np.heaviside: heaviside,
    np.logaddexp: logaddexp,
    np.mod: modulo,
}
