"""Python statements as lines of C."""

import ast
from collections import ChainMap
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any

from neuralsim.formats.c.expressions import Expressions, refuse

#: A loop is written out turn by turn, so its items must be known at export.
MOST_TURNS = 256


def indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


class Statements(Expressions):
    def __init__(self) -> None:
        #: The names whose values are known at export.
        self.scope: ChainMap[str, Any] = ChainMap()
        #: The C name of each of the others.
        self.variables: dict[str, str] = {}

    def block(self, statements: list[ast.stmt]) -> tuple[list[str], bool]:
        """The lines, and whether every way through them returns."""
        lines: list[str] = []
        for statement in statements:
            more, returns = self._statement(statement)
            lines += more
            if returns:
                return lines, True
        return lines, False

    def _statement(self, node: ast.stmt) -> tuple[list[str], bool]:
        match node:
            case ast.Return(ast.expr() as value):
                return [f"return {self.number(value)};"], True
            case ast.Raise():
                return ["return NAN;"], True
            case ast.Pass() | ast.AnnAssign(value=None):
                return [], False
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                return self._assign(target, value), False
            case ast.AugAssign(target, op, value):
                return self._assign(target, ast.BinOp(target, op, value)), False
            case ast.If(test, then, otherwise):
                if (decided := self.decided(test)) is not None:
                    return self.block(then if decided else otherwise)
                condition = self.truth(test)
                (first, returns), (second, also) = self.block(then), self.block(otherwise)
                rest = ["} else {", *indented(second)] if second else []
                return [f"if {condition} {{", *indented(first), *rest, "}"], returns and also
            case ast.For(target, items, body, []):
                return self._unrolled(target, items, body)
        refuse(node)

    def _assign(self, target: ast.expr, value: ast.expr) -> list[str]:
        match target, value:
            case ast.Name(name), _ if name in self.variables:
                return [f"{self.variables[name]} = {self.number(value)};"]
            case ast.Tuple(targets), ast.Tuple(items) if len(targets) == len(items):
                held = [f"const double t{i} = {self.number(item)};" for i, item in enumerate(items)]
                for place, each in enumerate(targets):
                    if not isinstance(each, ast.Name) or each.id not in self.variables:
                        refuse(each, "cannot be assigned to")
                    held.append(f"{self.variables[each.id]} = t{place};")
                return ["{", *indented(held), "}"]
        refuse(target, "cannot be assigned to")

    def _unrolled(
        self, target: ast.expr, items: ast.expr, body: list[ast.stmt]
    ) -> tuple[list[str], bool]:
        known = self.known(items)
        if not isinstance(known, Iterable):
            refuse(items, "is not a fixed sequence")
        if len(turns := list(islice(known, MOST_TURNS + 1))) > MOST_TURNS:
            refuse(items, f"has more than {MOST_TURNS} items")
        lines: list[str] = []
        returns = False
        for item in turns:
            fixed = self.scope.new_child(_unpacked(target, item))
            outer, self.scope = self.scope, fixed
            more, returns = self.block(body)
            self.scope = outer
            lines += more
            if returns:
                break
        return lines, returns


def loop_variables(definition: ast.FunctionDef) -> set[str]:
    """These are constants within each turn, and undefined outside their loop."""
    targets = (node.target for node in ast.walk(definition) if isinstance(node, ast.For))
    return {node.id for each in targets for node in ast.walk(each) if isinstance(node, ast.Name)}


def _unpacked(target: ast.expr, value: Any) -> dict[str, Any]:
    match target:
        case ast.Name(name):
            return {name: value}
        case ast.Tuple(parts) if isinstance(value, Collection) and len(value) == len(parts):
            return dict(ChainMap(*map(_unpacked, parts, value)))
    refuse(target, "cannot be the variable of this loop")
