"""Chooses a routine for each activation class: compiled where that is safe, Python otherwise."""

import ctypes
import math
import warnings
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numba.core import types
from numpy.typing import NDArray

from neuralsim.engine import callbacks
from neuralsim.engine.reading import Number, Reading, UncompilableError
from neuralsim.engine.routines import c_signature, compile_routine
from neuralsim.engine.translation import SelfType, translate
from neuralsim.neurons import functions
from neuralsim.neurons.activation import ActivationFunction

# These lose nothing in float32. Any other formula is worked out in float64, as Python would.
SAFE_IN_FLOAT32 = (
    functions.LinearFunction,
    functions.ReLUFunction,
    functions.SigmoidFunction,
    functions.TanhFunction,
)
MOST_COMPILATIONS_OF_A_CLASS = 16
PROBES = (-30.0, -2.75, -1.0, -0.375, 0.0, 0.125, 0.5, 1.0, 1.625, 7.0, 45.0)

_readings: dict[tuple[type, tuple[str, ...]], "_Variants"] = {}
_routines: dict[str, Any] = {}
_compilations: Counter[type] = Counter()


class Routine:
    """The routine for some objects of one class, and the attributes that it needs from them."""

    def __init__(self, objects: Sequence[ActivationFunction], precision: str, slopes: bool) -> None:
        self.cls = type(objects[0])
        is_rough = precision == "float32" and self.cls.derivative is ActivationFunction.derivative
        slope = "_rough_derivative" if is_rough else "derivative"
        self.entries = ("__call__", slope) if slopes else ("__call__",)
        if functions.is_stochastic(objects[0]):
            self.entries = ("probability",)
        variants = _variants_of(self.cls, self.entries)
        is_built_in = self.cls.__module__ == functions.__name__
        self.reading = None if is_built_in else variants.reading
        self.obstacle = ""
        try:
            self.attributes, self._code = variants.compiled(objects, precision)
            self.address: int = self._code.address
        except UncompilableError as error:
            self.obstacle = str(error)
            self.attributes = np.arange(len(objects), dtype=float)[None]
            self._code = c_signature(precision)(callbacks.python_routine(objects, self.entries))
            self.address = ctypes.cast(self._code, ctypes.c_void_p).value or 0

    def exception(self, activation: ActivationFunction, x: float) -> BaseException:
        """What the routine could not raise when it stopped at `x`."""
        if self.obstacle:
            return callbacks.take_exception()
        try:
            for entry in self.entries:
                getattr(activation, entry)(x)
        except Exception as error:
            return error
        return ArithmeticError(f"{activation!r} failed at {x}")


class _Variants:
    """One reading of a class, compiled for each precision and each mix of attribute types."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.fingerprint = "" if reading.obstacle else reading.fingerprint()

    def compiled(
        self, objects: Sequence[ActivationFunction], precision: str
    ) -> tuple[NDArray[np.float64], Any]:
        reading = self.reading
        if reading.obstacle:
            raise UncompilableError(reading.obstacle)
        if any(
            name in getattr(each, "__dict__", ()) for each in objects for name in reading.methods
        ):
            raise UncompilableError("one of its objects has a method of its own")
        real = precision if reading.cls in SAFE_IN_FLOAT32 else "float64"
        columns = [[getattr(each, name, None) for each in objects] for name in reading.attributes]
        kinds = {
            name: self._kind(name, column) or real
            for name, column in zip(reading.attributes, columns, strict=True)
        }
        attributes = np.array(columns, float).reshape(-1, len(objects))
        tag = "_".join([self.fingerprint, precision, real, *kinds.values()])
        if tag not in _routines:
            if _compilations[reading.cls] >= MOST_COMPILATIONS_OF_A_CLASS:
                raise UncompilableError("a global that it reads keeps changing; use an attribute")
            _compilations[reading.cls] += 1
            _routines[tag] = self._compile(tag, precision, real, kinds)
            if _routines[tag] and not _agrees(_routines[tag], precision, objects[0], reading):
                _routines[tag] = None
        if _routines[tag] is None:
            raise UncompilableError("numba cannot compile it")
        return attributes, _routines[tag]

    def _kind(self, name: str, values: list[Any]) -> str:
        """The attribute's type in a kernel, unless it is simply a float."""
        kinds = set(map(type, values))
        if kinds <= {bool, np.bool_}:
            return "boolean"
        if not all(issubclass(kind, Number) and kind is not bool for kind in kinds):
            raise UncompilableError(f"its attribute {name!r} is not a plain number")
        is_whole = all(issubclass(kind, int | np.integer) for kind in kinds)
        return "int64" if is_whole and self.reading.uses(range) else ""

    def _compile(self, tag: str, precision: str, real: str, kinds: dict[str, str]) -> Any:
        @cache
        def self_type() -> SelfType:
            fields = {name: getattr(types, kind) for name, kind in kinds.items()}
            return SelfType(tag, fields, translate(self.reading, getattr(np, real), tag))

        entries = self.reading.entries
        try:
            with warnings.catch_warnings(action="ignore"):
                return compile_routine(tag, precision, self_type, entries, getattr(types, real))
        except Exception:  # numba's refusals come in many classes.
            return None


def _variants_of(cls: type, entries: tuple[str, ...]) -> _Variants:
    known = _readings.get((cls, entries))
    if known is None or not known.reading.is_current():
        known = _readings[cls, entries] = _Variants(Reading(cls, entries))
    return known


def _agrees(routine: Any, precision: str, activation: ActivationFunction, reading: Reading) -> bool:
    """Whether compiled code gives Python's values. Machine integers, for one, may not."""
    call, real = c_signature(precision)(routine.address), np.dtype(precision).type
    attributes = np.array([getattr(activation, name) for name in reading.attributes] + [0], float)
    for x in PROBES:
        arrays = [np.full(1, x, precision) for _ in range(3)]
        call(*map(np.ctypeslib.as_ctypes, [*arrays, attributes]), 1, 1, 0, ctypes.c_int64())
        try:
            with np.errstate(all="ignore"):
                expected = float(real(getattr(activation, reading.entries[0])(x)))
        except Exception:  # Python has no value here to agree with.
            continue
        is_close = math.isclose(arrays[1][0], expected, rel_tol=1e-4, abs_tol=1e-6)
        if math.isfinite(expected) and not is_close:
            return False
    return True
