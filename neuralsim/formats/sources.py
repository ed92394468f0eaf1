"""The syntax tree of a Python function."""

import ast
import dis
import linecache
import warnings
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType

_TELLING_INSTRUCTIONS = ("LOAD_", "STORE_", "BINARY_", "COMPARE_", "UNARY_")


def definition_of(function: object) -> ast.FunctionDef | None:
    """The `def` behind a function, or None if its source is gone or was edited since it ran."""
    if not isinstance(function, FunctionType):
        return None
    code = function.__code__
    linecache.checkcache(code.co_filename)  # The module may have been edited and reloaded.
    return _definition(code, "".join(linecache.getlines(code.co_filename, function.__globals__)))


def statements_of(definition: ast.FunctionDef) -> list[ast.stmt]:
    """The body without its docstring."""
    return definition.body[ast.get_docstring(definition) is not None :]


def closure_of(function: FunctionType) -> dict[str, object]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell.cell_contents for name, cell in cells}


@lru_cache(maxsize=256)
def _definition(code: CodeType, text: str) -> ast.FunctionDef | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # They were shown when the file first ran.
            tree = ast.parse(text)
            module = compile(tree, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError:
        return None
    start = (code.co_name, code.co_firstlineno)
    compiled = (each for each in _nested(module) if (each.co_name, each.co_firstlineno) == start)
    if _operands(code) not in map(_operands, compiled):
        return None
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            first_line = (node.decorator_list[0] if node.decorator_list else node).lineno
            if (node.name, first_line) == start:
                return node
    return None


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _operands(code: CodeType) -> list[object]:
    """The names, constants and operators. A notebook compiles to other bytes, but to these."""
    return [
        instruction.argval
        for instruction in dis.get_instructions(code)
        if instruction.opname.startswith(_TELLING_INSTRUCTIONS)
        and not isinstance(instruction.argval, CodeType)
    ]
