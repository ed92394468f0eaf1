"""Finds everything that an activation's methods read, from their bytecode.

Compiled code freezes what it reads, so it is right only while those things stay the same.
"""

import builtins
import dis
import math
from collections.abc import Callable, Iterator
from functools import partial
from types import CodeType, FunctionType, MemberDescriptorType
from typing import Any

import numpy as np

from neuralsim.engine.compiler import digest

Number = bool | int | float | np.bool_ | np.integer | np.floating

PURE_BUILTINS = (abs, bool, float, int, max, min, pow, range, round)
WRITES = ("STORE_ATTR", "STORE_GLOBAL", "STORE_DEREF", "STORE_SUBSCR", "DELETE_ATTR")
MISSING = object()


class UncompilableError(Exception):
    """The message completes the sentence "It is called as Python because ..."."""


class Reading:
    """What the methods named `entries` read, directly or through other functions."""

    def __init__(self, cls: type, entries: tuple[str, ...]) -> None:
        self.cls, self.entries = cls, entries
        self.methods: dict[str, FunctionType] = {}
        self.attributes: list[str] = []
        #: For each function, the values of the globals and closure variables that it names.
        self.scopes: dict[FunctionType, dict[str, Any]] = {}
        self.watched: list[tuple[Callable[[], object], object]] = []
        self.obstacle = ""
        try:
            for name in dict.fromkeys(entries):
                self._read_attribute(name)
        except UncompilableError as error:
            self.obstacle = str(error)

    def is_current(self) -> bool:
        return all(look() is value for look, value in self.watched)

    def uses(self, value: object) -> bool:
        return any(each is value for scope in self.scopes.values() for each in scope.values())

    def fingerprint(self) -> str:
        """Equal for two readings, in any process, only if they compile to the same code."""
        numbers = {function: number for number, function in enumerate(self.scopes)}

        def describe(value: Any) -> object:
            if isinstance(value, CodeType):
                constants = [describe(each) for each in value.co_consts]
                names = (value.co_names, value.co_varnames, value.co_freevars)
                return value.co_code, value.co_exceptiontable, constants, names
            if isinstance(value, FunctionType) and value in numbers:
                return numbers[value]
            return getattr(value, "__module__", ""), getattr(value, "__name__", repr(value))

        functions = [
            (describe(f.__code__), f.__defaults__, [(k, describe(v)) for k, v in scope.items()])
            for f, scope in self.scopes.items()
        ]
        methods = [(name, numbers[method]) for name, method in self.methods.items()]
        return digest(repr((self.entries, methods, self.attributes, functions)).encode())

    def _watch(self, look: Callable[[], Any]) -> Any:
        self.watched.append((look, look()))
        return self.watched[-1][1]

    def _read_attribute(self, name: str) -> None:
        if name in self.methods or name in self.attributes:
            return
        value = self._watch(partial(_class_attribute, self.cls, name))
        if isinstance(value, FunctionType):
            self.methods[name] = value
            self._read_function(value, ())
        elif value is MISSING or isinstance(value, Number | MemberDescriptorType | None):
            self.attributes.append(name)
        else:
            raise UncompilableError(f"its attribute {name!r} is not a plain number")

    def _read_function(self, function: FunctionType, callers: tuple[FunctionType, ...]) -> None:
        if function in callers:
            raise UncompilableError(f"{function.__name__} calls itself")
        if function in self.scopes:
            return
        if not all(isinstance(value, Number) for value in function.__defaults__ or ()):
            raise UncompilableError(f"{function.__name__} has a default that is not a number")
        scope = self.scopes[function] = {}
        self._watch(partial(getattr, function, "__code__"))  # A notebook's autoreload swaps it.
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        is_after_module = False
        for step in _instructions(function.__code__):
            name, value = step.argval, None
            if step.opname in WRITES:
                raise UncompilableError("it changes something outside itself")
            if step.opname == "LOAD_GLOBAL":
                fallback = getattr(builtins, name, MISSING)
                value = scope[name] = self._watch(partial(function.__globals__.get, name, fallback))
            elif step.opname == "LOAD_DEREF" and name in cells:
                value = scope[name] = self._watch(partial(getattr, cells[name], "cell_contents"))
            elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and not is_after_module:
                self._read_attribute(name)
            is_after_module = value is math or value is np
            if value is not None and not _is_constant(value):
                if not isinstance(value, FunctionType):
                    raise UncompilableError(f"it reads {name!r}, which is not a plain number")
                self._read_function(value, (*callers, function))


def _class_attribute(cls: type, name: str) -> object:
    for ancestor in cls.__mro__:
        if name in vars(ancestor):
            return vars(ancestor)[name]
    return MISSING


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _is_constant(value: Any) -> bool:
    return (
        isinstance(value, Number | np.ufunc)
        or any(value is known for known in (math, np, np.where, np.clip, *PURE_BUILTINS))
        or getattr(value, "__self__", None) is math
        or (isinstance(value, type) and issubclass(value, Exception))
    )
