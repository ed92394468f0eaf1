"""Routines that call an activation as Python, for those that cannot be compiled."""

import math
import threading
from collections.abc import Callable, Sequence
from functools import partial
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np

from neuralsim.engine.compiler import rebound
from neuralsim.neurons.activation import ActivationFunction

OVERFLOWING = {"exp": np.exp, "expm1": np.expm1, "cosh": np.cosh, "sinh": np.sinh, "pow": np.power}
IEEE_MATH = SimpleNamespace(**(vars(math) | OVERFLOWING))

_raised = threading.local()


def python_routine(
    objects: Sequence[ActivationFunction], entries: tuple[str, ...]
) -> Callable[..., None]:
    """A routine whose only attribute is an index into `objects`."""

    def routine(
        sums: Any,
        signals: Any,
        slopes: Any,
        attributes: Any,
        _: int,
        count: int,
        varies: int,
        done: Any,
    ) -> None:
        i = 0
        try:
            with np.errstate(over="ignore"):
                for i in range(count):
                    activation, x = objects[int(attributes[i * varies])], sums[i]
                    for entry, results in zip(entries, (signals, slopes), strict=False):
                        results[i] = call_with_overflow(activation, entry, x)
        except BaseException as error:
            _raised.error, done[0] = error, i
        else:
            done[0] = count

    return routine


def take_exception() -> BaseException:
    # Only Ctrl-C can strike before a routine is ready to catch it.
    error: BaseException = vars(_raised).pop("error", KeyboardInterrupt())
    return error


def call_with_overflow(activation: ActivationFunction, entry: str, x: float) -> float:
    """Call a method. Where `math` or `**` would raise OverflowError, carry on with infinity."""
    method = getattr(activation, entry)
    try:
        return float(method(x))
    except OverflowError:
        function: Any = method.__func__
        if function in vars(ActivationFunction).values():  # a numerical derivative
            return float(function(partial(call_with_overflow, activation, "__call__"), x))
        return float(_with_ieee_math(function)(activation, np.float64(x)))


def _with_ieee_math(function: FunctionType, callers: tuple[Any, ...] = ()) -> FunctionType:
    replacements: dict[str, object] = {}
    for name in function.__code__.co_names:
        value = function.__globals__.get(name)
        if value is math:
            replacements[name] = IEEE_MATH
        elif getattr(value, "__self__", None) is math:
            replacements[name] = getattr(IEEE_MATH, getattr(value, "__name__", name))
        elif isinstance(value, FunctionType) and value not in (function, *callers):
            replacements[name] = _with_ieee_math(value, (*callers, function))
    return rebound(function, **replacements)
