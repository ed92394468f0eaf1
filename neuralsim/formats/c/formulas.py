"""Activations as C functions, translated from their Python source."""

import ast
import builtins
import inspect
import re
from collections import ChainMap
from types import FunctionType, MethodType
from typing import Any

from neuralsim.errors import FormatError
from neuralsim.formats import fields, sources
from neuralsim.formats.c import syntax
from neuralsim.formats.c.expressions import VARYING, is_number, refuse
from neuralsim.formats.c.statements import Statements, indented, loop_variables
from neuralsim.neurons.activation import ActivationFunction
from neuralsim.neurons.functions import is_stochastic

MOST_CALL_DEPTH = 20


class Formulas:
    """The C functions of some activations. Their attributes are data, so objects share code."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        #: The attributes of all the objects. A function sees its own object's as `a[0]`, `a[1]`...
        self.attributes: list[float] = []
        #: The C that applies each distinct activation to `x`.
        self.calls: dict[str, int] = {}
        self._names: dict[tuple[str, str], str] = {}
        self._added: dict[int, tuple[int, int]] = {}
        self._own: dict[tuple[int, str], int] = {}
        self.depth = 0

    def add(self, activation: ActivationFunction) -> tuple[int, int]:
        """The number of its call, and where its attributes start."""
        if id(activation) not in self._added:
            first, self._own = len(self.attributes), {}
            with fields.about(f"its activation {type(activation).__name__}"):
                try:
                    call = _Function(self).call_python(activation, ["x"], {})
                except NotImplementedError as error:
                    raise FormatError(f"it {error}") from None
            self._added[id(activation)] = self.calls.setdefault(call, len(self.calls)), first
        return self._added[id(activation)]

    def attribute(self, owner: object, name: str, value: float) -> str:
        if (id(owner), name) not in self._own:
            self._own[id(owner), name] = len(self._own)
            self.attributes.append(value)
        return f"a[{self._own[id(owner), name]}]"

    def define(self, title: str, text: str) -> str:
        """The name of the function with this text, which follows the name in its definition."""
        words = re.sub(r"[^A-Za-z0-9]+", "_", title).strip("_")
        return self._names.setdefault((title, text), f"{self.prefix}_{words}_{len(self._names)}")

    def definitions(self) -> list[str]:
        return [f"static double {name}{text}" for (_, text), name in self._names.items()]


class _Function(Statements):
    """The translation of one Python function, or without one, a place to call others from."""

    def __init__(self, formulas: Formulas, function: Any = None, owner: object = VARYING) -> None:
        super().__init__()
        self.formulas, self.function, self.owner = formulas, function, owner
        self.read: set[str] = set()
        self.uses_attributes = False

    def call_python(self, function: Any, given: list[str], named: dict[str, str]) -> str:
        function, owner = _unbound(function)
        definition = sources.definition_of(function)
        if definition is None:
            raise NotImplementedError(
                "has no source to translate; write it with `def` in a file or a notebook, "
                "and run it again if it was edited"
            )
        if self.formulas.depth >= MOST_CALL_DEPTH:
            raise NotImplementedError(f"calls itself, or nests {MOST_CALL_DEPTH} calls deep")
        arguments = _bind(function, owner, given, named)
        self.formulas.depth += 1
        called = _Function(self.formulas, function, owner)
        name = called.define(definition, list(arguments))
        self.formulas.depth -= 1
        self.uses_attributes |= called.uses_attributes
        return f"{name}({', '.join(['a'] * called.uses_attributes + list(arguments.values()))})"

    def define(self, definition: ast.FunctionDef, arguments: list[str]) -> str:
        """The name of its C function."""
        code = self.function.__code__
        captured = sources.closure_of(self.function)
        counters = loop_variables(definition)
        if reused := counters.intersection(arguments):
            raise FormatError(f"{definition.name} uses its parameter {reused.pop()} for a loop")
        own = captured | dict.fromkeys(counters, VARYING)
        self.scope = ChainMap(own, self.function.__globals__, vars(builtins))
        names = [name for name in code.co_varnames if name not in counters]
        if self.owner is not VARYING:
            self.scope[names.pop(0)] = self.owner
        # The final underscore keeps them apart from C's keywords and macros.
        self.variables = {
            name: f"{name}_" if re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) else f"v{place}"
            for place, name in enumerate(names)
        }
        body, returns = self.block(sources.statements_of(definition))
        if not returns:
            raise FormatError(f"{definition.name} may end without returning a number")
        head = [f"double {c} = 0.0;" for name, c in self.variables.items() if name not in arguments]
        head += [f"(void){c};" for name, c in self.variables.items() if name not in self.read]
        parameters = ["const double *a"] * self.uses_attributes
        parameters += [f"double {self.variables[name]}" for name in arguments]
        lines = [f"({', '.join(parameters) or 'void'})", "{", *indented(head + body), "}"]
        title = code.co_qualname.rpartition("<locals>.")[2].removesuffix(".__call__")
        return self.formulas.define(title, "\n".join(lines))

    def known(self, node: ast.expr) -> Any:
        try:
            match node:
                case ast.Constant(value):
                    return value
                case ast.UnaryOp(ast.USub(), ast.Constant(int() as value)):
                    return -value
                case ast.Name(name) if name not in self.variables:
                    return self.scope[name]
                case ast.Call(ast.Name("super"), []) if "__class__" in self.scope:
                    return super(self.scope["__class__"], self.owner)
                case ast.Call(ast.Name() as function, given, []) if self._lists(function):
                    items = [self.known(each) for each in given]
                    is_fixed = all(item is not VARYING for item in items)
                    return self.known(function)(*items) if is_fixed else VARYING
                case ast.Attribute(whole, name) if (owner := self.known(whole)) is not VARYING:
                    return getattr(owner, name)
                case ast.Subscript(whole, index):
                    owner, key = self.known(whole), self.known(index)
                    return VARYING if owner is VARYING or key is VARYING else owner[key]
        except (AttributeError, LookupError, TypeError):
            refuse(node, "is not defined")
        return VARYING

    def _lists(self, function: ast.Name) -> bool:
        return any(self.known(function) is each for each in (range, len, zip, enumerate, reversed))

    def leaf(self, node: ast.expr) -> str:
        if isinstance(node, ast.Name) and node.id in self.variables:
            self.read.add(node.id)
            return self.variables[node.id]
        if not is_number(value := self.known(node)):
            refuse(node, "is not a number")
        if isinstance(node, ast.Attribute) and self.known(node.value) is self.owner:
            self.uses_attributes = True
            return self.formulas.attribute(self.owner, node.attr, float(value))
        return _constant(value)


def _unbound(function: Any) -> tuple[FunctionType, object]:
    """The Python function behind something callable, and the `self` that it is called with."""
    if isinstance(function, ActivationFunction):
        if is_stochastic(function):
            raise NotImplementedError("draws random numbers")
        function = function.__call__
    if isinstance(function, MethodType) and isinstance(function.__func__, FunctionType):
        return function.__func__, function.__self__
    function = getattr(function, "py_func", function)  # what numba keeps of a compiled function
    if not isinstance(function, FunctionType):
        raise NotImplementedError("has no translation")
    return function, VARYING


def _bind(function: Any, owner: object, given: list[str], named: dict[str, str]) -> dict[str, str]:
    """The C for each parameter but `self`, in order."""
    bound = function if owner is VARYING else MethodType(function, owner)
    try:
        call = inspect.signature(bound, follow_wrapped=False).bind(*given, **named)
    except (TypeError, ValueError) as error:
        raise NotImplementedError(f"cannot be called like this ({error})") from None
    arguments = {}
    for name, parameter in call.signature.parameters.items():
        if isinstance(call.arguments.get(name), str):
            arguments[name] = call.arguments[name]
        elif is_number(parameter.default):
            arguments[name] = _constant(parameter.default)
        else:
            raise NotImplementedError(f"has the parameter {name!r}, which is not a number")
    return arguments


def _constant(value: Any) -> str:
    text = syntax.number(float(value))
    return f"({text})" if text.startswith("-") else text
