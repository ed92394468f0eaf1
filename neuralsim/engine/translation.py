"""Turns the methods of an activation class into kernels, without touching their source."""

import math
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core import types
from numba.core.typing import signature
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, models, register_model

from neuralsim.engine import elementary
from neuralsim.engine.compiler import inline
from neuralsim.engine.hooks import lower_builtin, lower_getattr
from neuralsim.engine.reading import Reading


@inline
def _where(condition: bool, yes: float, no: float) -> float:
    return yes if condition else no


@inline
def _clip(x: float, low: float, high: float) -> float:
    return low if x < low else high if x > high else x


@inline
def _round(x: float, digits: int | None = None) -> Any:
    return np.rint(x) if digits is None else round(x, digits)


# Versions that vectorise, that take plain numbers, or that cannot overflow a machine integer.
SUBSTITUTES: dict[Any, Any] = {
    **{
        getattr(module, name): getattr(elementary, name)
        for module in (math, np)
        for name in ("exp", "tanh", "log", "log1p")
    },
    **{math.floor: np.floor, math.ceil: np.ceil, math.trunc: np.trunc, round: _round},
    **{np.where: _where, np.clip: _clip},
}


def _stand_in(module: ModuleType) -> ModuleType:
    """The module's pure functions and constants, with the substitutes in their places."""
    stand_in = ModuleType(module.__name__)
    for name, value in vars(module).items():
        if isinstance(value, float) or value is np.float64 or value is np.float32:
            setattr(stand_in, name, value)
        elif isinstance(value, np.ufunc | type(math.exp) | type(np.where)):
            setattr(stand_in, name, SUBSTITUTES.get(value, value))
    return stand_in


SUBSTITUTES |= {math: _stand_in(math), np: _stand_in(np)}


def translate(reading: Reading, real: type, tag: str) -> dict[str, Any]:
    """A kernel for each method, with its constants in the precision `real`."""
    substitutes = SUBSTITUTES if reading.uses(range) else {**SUBSTITUTES, int: np.trunc}

    def substitute(value: Any) -> Any:
        if not isinstance(value, FunctionType):
            return substitutes.get(value, value)
        code, scope = value.__code__, {k: substitute(v) for k, v in reading.scopes[value].items()}
        if real is np.float32:
            constants = [real(c) if type(c) in (int, float) else c for c in code.co_consts]
            code = code.replace(co_consts=tuple(constants))
        cells = tuple(CellType(scope.get(name)) for name in code.co_freevars)
        copy = FunctionType(code, {**scope, "__name__": __name__}, None, value.__defaults__, cells)
        copy.__qualname__ = f"{value.__name__}_{tag}"  # Cached code is linked by name.
        return inline(copy)

    return {name: substitute(method) for name, method in reading.methods.items()}


class SelfType(types.Callable):  # type: ignore[misc]
    """What `self` is in a kernel: the attributes' values. With `method`, a bound method of it."""

    def __init__(
        self, tag: str, fields: dict[str, Any], methods: dict[str, Any], method: str = "__call__"
    ) -> None:
        self.tag, self.fields, self.methods, self.method = tag, fields, methods, method
        super().__init__(f"Self({tag}, {method})")

    def bound(self, method: str) -> "SelfType":
        return SelfType(self.tag, self.fields, self.methods, method)

    def resolve(self, context: Any, args: tuple[Any, ...]) -> tuple[Any, Any]:
        """The method's kernel, and its signature for these arguments."""
        function = types.Dispatcher(self.methods[self.method])
        return function, function.get_call_type(context, (self.bound("__call__"), *args), {})

    def get_call_type(self, context: Any, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
        if kws or self.method not in self.methods:
            return None
        args = tuple(map(types.unliteral, args))
        return signature(self.resolve(context, args)[1].return_type, *args, recvr=self)

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return [], True

    def get_impl_key(self, _: object) -> type:
        return SelfType


@register_model(SelfType)
class _SelfModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, owner: SelfType) -> None:
        members = [(f"field{index}", kind) for index, kind in enumerate(owner.fields.values())]
        super().__init__(manager, owner, members)


@infer_getattr
class _Attribute(AttributeTemplate):  # type: ignore[misc]
    key = SelfType

    def generic_resolve(self, owner: SelfType, name: str) -> Any:
        if name == "__call__":  # numba would look for it again on the result, without end.
            return None
        return owner.bound(name) if name in owner.methods else owner.fields.get(name)


@lower_getattr(SelfType)
def _get_attribute(context: Any, builder: Any, owner: SelfType, value: Any, name: str) -> Any:
    if name in owner.methods:
        return value
    return builder.extract_value(value, list(owner.fields).index(name))


@lower_builtin(SelfType, SelfType, types.VarArg(types.Any))
def _call_method(context: Any, builder: Any, called: Any, args: Any) -> Any:
    function, inner = called.args[0].resolve(context.typing_context, called.args[1:])
    omitted = [context.get_constant_null(kind) for kind in inner.args[len(args) :]]
    return context.get_function(function, inner)(builder, [*args, *omitted])
