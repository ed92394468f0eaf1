"""Checks on the parts of a JSON document, with messages in JSON's own words."""

import reprlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from neuralsim import checks
from neuralsim.errors import FormatError, LimitError, NeuralSimError

T = TypeVar("T")

_WORDS = {
    dict: "an object",
    list: "a list",
    str: "a string",
    int: "a whole number",
    bool: "true or false",
}


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put the place in front of any complaint."""
    try:
        yield
    except NeuralSimError as error:
        kind = LimitError if isinstance(error, LimitError) else FormatError
        raise kind(f"{place}: {error}") from error.__cause__


@contextmanager
def about(subject: str) -> Iterator[None]:
    """The outermost `at`, which also ends values that lead back to themselves."""
    with at(subject):
        try:
            yield
        except RecursionError:
            raise FormatError("a value nests too deeply, or holds itself") from None


def typed(what: str, value: Any, kind: type[T]) -> T:
    if type(value) is not kind:
        raise FormatError(f"{what} must be {_WORDS[kind]}, not {reprlib.repr(value)}")
    return value


def number(what: str, value: Any) -> float:
    if type(value) is not int and not isinstance(value, float):
        raise FormatError(f"{what} must be a number, not {reprlib.repr(value)}")
    try:
        return float(value)
    except OverflowError:
        raise FormatError(f"{what} is too large") from None


def record(
    what: str, value: Any, required: Collection[str], optional: Collection[str] | None = ()
) -> dict[str, Any]:
    """An object with all the required keys. Unless `optional` is None, it lists the others."""
    keys = typed(what, value, dict)
    if missing := [key for key in required if key not in keys]:
        raise FormatError(f"{what} lacks {checks.listing(map(repr, missing))}")
    if optional is not None:
        unknown = [key for key in keys if key not in required and key not in optional]
        if unknown:
            raise FormatError(f"{what} should not hold {checks.listing(map(repr, unknown))}")
    return keys


def choice(what: str, name: Any, choices: Mapping[str, T]) -> T:
    if typed(what, name, str) not in choices:
        known = checks.listing(map(repr, choices), most=8) or "none"
        raise FormatError(f"{what} {reprlib.repr(name)} is unknown; known are {known}")
    return choices[name]
