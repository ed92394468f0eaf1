"""Python expressions as C. Every value is a double, so whole numbers never divide as C's do."""

import ast
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from numbers import Real
from types import FunctionType, MethodType
from typing import Any, NoReturn

import numpy as np

from neuralsim.errors import FormatError
from neuralsim.formats.c import library
from neuralsim.neurons.activation import ActivationFunction

_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_BY_FUNCTION: dict[type, Any] = {
    ast.Pow: pow,
    ast.Mod: library.modulo,
    ast.FloorDiv: library.floor_divide,
}
_COMPARISONS = {
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}
_DECIDED_NOW: dict[type, Callable[[Any, Any], Any]] = {
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}

#: The value of an expression that depends on the sum.
VARYING: Any = object()


def is_number(value: object) -> bool:
    return isinstance(value, Real | np.bool_)


def refuse(node: ast.AST, reason: str = "has no translation") -> NoReturn:
    raise FormatError(f"`{ast.unparse(node).splitlines()[0]}` {reason}")


class Expressions(ABC):
    @abstractmethod
    def known(self, node: ast.expr) -> Any:
        """The Python object that `node` stands for, or VARYING."""

    @abstractmethod
    def leaf(self, node: ast.expr) -> str:
        """The C for a constant, a name, an attribute or an item."""

    @abstractmethod
    def call_python(self, function: Any, given: list[str], named: dict[str, str]) -> str:
        """The C that calls the translation of a function written in Python."""

    def number(self, node: ast.expr) -> str:
        match node:
            case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
                return f"({self.number(left)} {_ARITHMETIC[type(op)]} {self.number(right)})"
            case ast.BinOp(left, op, right) if type(op) in _BY_FUNCTION:
                return self._apply(node, _BY_FUNCTION[type(op)], [left, right], [])
            case ast.UnaryOp(ast.USub(), operand):
                return f"(-{self.number(operand)})"
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.number(operand)
            case ast.Compare() | ast.UnaryOp(ast.Not()):
                return f"({self.truth(node)} ? 1.0 : 0.0)"
            case ast.BoolOp(op, [first, *rest]):
                others = rest[0] if len(rest) == 1 else ast.BoolOp(op, rest)
                branches = (others, first) if isinstance(op, ast.And) else (first, others)
                return self.number(ast.IfExp(first, *branches))
            case ast.IfExp(test, then, otherwise):
                if (decided := self.decided(test)) is not None:
                    return self.number(then if decided else otherwise)
                return f"({self.truth(test)} ? {self.number(then)} : {self.number(otherwise)})"
            case ast.Call() if is_number(self.known(node)):
                return self.leaf(node)
            case ast.Call(function, given, named):
                return self._apply(node, self.known(function), given, named)
            case ast.Constant() | ast.Name() | ast.Attribute() | ast.Subscript():
                return self.leaf(node)
        refuse(node)

    def truth(self, node: ast.expr) -> str:
        if (decided := self.decided(node)) is not None:
            return f"({int(decided)})"
        match node:
            case ast.Compare(left, ops, rest) if all(type(op) in _COMPARISONS for op in ops):
                pairs = pairwise(map(self.number, [left, *rest]))
                signs = (_COMPARISONS[type(op)] for op in ops)
                tests = (f"{a} {sign} {b}" for (a, b), sign in zip(pairs, signs, strict=True))
                return f"({' && '.join(tests)})"
            case ast.Compare():
                refuse(node)
            case ast.BoolOp(op, parts):
                joint = " && " if isinstance(op, ast.And) else " || "
                return f"({joint.join(map(self.truth, parts))})"
            case ast.UnaryOp(ast.Not(), operand):
                return f"(!{self.truth(operand)})"
        return f"({self.number(node)} != 0.0)"

    def decided(self, test: ast.expr) -> bool | None:
        """The outcome of a test on a setting that is not a number, such as `self.cap is None`."""
        match test:
            case ast.Compare(left, [op], [right]) if type(op) in _DECIDED_NOW:
                a, b = self.known(left), self.known(right)
                if a is not VARYING and b is not VARYING and not (is_number(a) and is_number(b)):
                    return bool(_DECIDED_NOW[type(op)](a, b))
            case ast.Attribute() | ast.Name() if isinstance(self.known(test), str | None):
                return bool(self.known(test))
            case ast.BoolOp(op, [first, *_]) if self.decided(first) is isinstance(op, ast.Or):
                return isinstance(op, ast.Or)
        return None

    def _apply(
        self, node: ast.expr, function: Any, given: list[ast.expr], named: list[ast.keyword]
    ) -> str:
        if given and isinstance(function, FunctionType):
            first = self.known(given[0])
            if isinstance(first, ActivationFunction):  # as in Parent.__call__(self, x)
                function, given = MethodType(function, first), given[1:]
        arguments = [self.number(each) for each in given]
        keywords = {each.arg or "**": self.number(each.value) for each in named}
        for known, pattern in library.PATTERNS.items():
            if known is function and pattern.count("{}") == len(given) and not named:
                return pattern.format(*arguments)
        stand_in = next((s for known, s in library.STAND_INS.items() if known is function), None)
        try:
            if (function is max or function is min) and len(given) > 1 and not named:
                return reduce(lambda a, b: self.call_python(stand_in, [a, b], {}), arguments)
            return self.call_python(stand_in or function, arguments, keywords)
        except NotImplementedError as error:
            refuse(node, str(error))
