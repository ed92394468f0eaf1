"""Checks on settings. Each returns the value, or raises an error that names the rule."""

import math
import sys
from collections.abc import Collection, Iterable
from functools import cache
from inspect import signature
from itertools import islice
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np

from neuralsim.errors import ArgumentTypeError, ReadOnlyError, SettingError

T = TypeVar("T")


def number(name: str, value: Any, *, infinite: bool = False) -> float:
    if not isinstance(value, float | Real | np.bool_):
        raise ArgumentTypeError(f"{name} must be a number, not {value!r}")
    if isinstance(value, int) and abs(value) > sys.float_info.max:
        raise SettingError(f"{name} is too large to be a floating-point number")
    if math.isnan(value) or (math.isinf(value) and not infinite):
        raise SettingError(f"{name} must be {'a' if infinite else 'a finite'} number, not {value}")
    return float(value)


def positive(name: str, value: Any, *, infinite: bool = False) -> float:
    if number(name, value, infinite=infinite) <= 0:
        raise SettingError(f"{name} must be above 0, not {value}")
    return float(value)


def within(name: str, value: Any, low: float, high: float = math.inf) -> float:
    if not low <= number(name, value) <= high:
        rule = f"at least {low}" if high == math.inf else f"from {low} to {high}"
        raise SettingError(f"{name} must be {rule}, not {value}")
    return float(value)


def whole(name: str, value: Any, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, int | Integral):
        raise ArgumentTypeError(f"{name} must be a whole number, not {value!r}")
    if int(value) < least:
        raise SettingError(f"{name} must be at least {least}, not {value}")
    return int(value)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, int | np.bool_) or value not in (0, 1):
        raise ArgumentTypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def one_of(name: str, value: T, choices: Collection[T]) -> T:
    if value not in list(choices):
        raise SettingError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def instance(name: str, value: Any, kind: type[T] | Any) -> T:
    if isinstance(value, type) and issubclass(value, kind):
        raise ArgumentTypeError(f"{name} must be an object, not a class: write {value.__name__}()")
    if not isinstance(value, kind):
        raise ArgumentTypeError(f"{name} must be an instance of {kind.__name__}, not {value!r}")
    checked: T = value
    return checked


def is_built_in(thing: object) -> bool:
    """Whether a class or a function is the library's own."""
    return str(getattr(thing, "__module__", "")).startswith("neuralsim.")


def assignable(cls: type, name: str) -> None:
    """Refuse a name that a class of the library would never read, such as a misspelt setting."""
    if is_built_in(cls) and not (name[0] == "_" or name in _settings(cls) or hasattr(cls, name)):
        known = listing(_settings(cls)) or "none"
        raise ReadOnlyError(f"{cls.__name__} has no setting {name!r}; it has {known}")


@cache
def _settings(cls: type) -> Collection[str]:
    return signature(cls).parameters


def listing(items: Iterable[object], most: int = 6) -> str:
    """The first few items, for a message."""
    shown = [str(item) for item in islice(items, most + 1)]
    return ", ".join(shown if len(shown) <= most else [*shown[:most], "..."])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
