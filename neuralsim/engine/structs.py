"""Named bundles of arrays and numbers that reach a kernel as one address.

Passing an array to numba takes 70 ns, which is longer than a small network needs for a step.
"""

import struct
from typing import Any, ClassVar, Self, get_args

import numba
import numpy as np
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)

from neuralsim.engine.spans import SpanType


class Struct:
    """A subclass annotates its fields: int, float, a kind of span, or another struct.

    A span of named tuples is annotated with their class and given as rows of int64. Fields
    are fixed once made, but the arrays' contents are not.
    """

    _fields: ClassVar[dict[str, Any]]
    _format: ClassVar[struct.Struct]

    def __init_subclass__(cls) -> None:
        cls._fields = {
            name: get_args(kind)[1] if get_args(kind) else kind
            for name, kind in cls.__annotations__.items()
        }
        codes = ("d" if kind is float else "q" * _words(kind) for kind in cls._fields.values())
        cls._format = struct.Struct("".join(codes))

    def __init__(self, real: np.dtype[Any], **values: Any) -> None:
        vars(self).update(values)  # This keeps the arrays alive.
        words: list[float] = []
        for name, kind in self._fields.items():
            value = values[name]
            if isinstance(value, np.ndarray):
                expected = real if kind == "real" else kind if isinstance(kind, str) else "int64"
                if value.dtype != expected or not value.flags.c_contiguous:
                    raise TypeError(f"{name} must be a contiguous array of {expected}")
                words += (value.ctypes.data, value.size if isinstance(kind, str) else len(value))
            else:
                words.append(value)
        self.real = real
        self.type_key = (type(self), real)
        self._words = np.frombuffer(self._format.pack(*words), np.int64)
        self.address: int = self._words.ctypes.data

    def replace(self, **changes: Any) -> Self:
        return type(self)(self.real, **{name: vars(self)[name] for name in self._fields} | changes)

    def __index__(self) -> int:
        return self.address


def _words(kind: Any) -> int:
    return 2 if isinstance(kind, str) or issubclass(kind, tuple) else 1


class StructType(types.Type):  # type: ignore[misc]
    def __init__(self, cls: type[Struct], real: str) -> None:
        self.fields: dict[str, tuple[Any, int]] = {}
        offset = 0
        for name, kind in cls._fields.items():
            self.fields[name] = (_field_type(kind, real), offset)
            offset += _words(kind)
        super().__init__(f"{cls.__name__}({real})")


def _field_type(kind: Any, real: str) -> Any:
    if isinstance(kind, str):
        return SpanType(getattr(types, real if kind == "real" else kind))
    if issubclass(kind, tuple):
        return SpanType(types.NamedUniTuple(types.int64, len(kind._fields), kind))
    return StructType(kind, real) if issubclass(kind, Struct) else numba.typeof(kind(0))


register_model(StructType)(models.OpaqueModel)


@typeof_impl.register(Struct)
def _typeof(value: Struct, _: object) -> StructType:
    return StructType(type(value), value.real.name)


@unbox(StructType)
def _unbox(_: StructType, obj: Any, c: Any) -> Any:
    return NativeValue(c.builder.inttoptr(c.pyapi.number_as_ssize_t(obj), cgutils.voidptr_t))


@infer_getattr
class _Field(AttributeTemplate):  # type: ignore[misc]
    key = StructType

    def generic_resolve(self, owner: StructType, name: str) -> Any:
        return owner.fields[name][0] if name in owner.fields else None


@lower_getattr_generic(StructType)
def _get_field(context: Any, builder: Any, owner: StructType, address: Any, name: str) -> Any:
    kind, offset = owner.fields[name]

    def word(index: int, llvm_type: Any) -> Any:
        pointer = builder.gep(address, [cgutils.intp_t(8 * (offset + index))])
        value = builder.load(builder.bitcast(pointer, llvm_type.as_pointer()))
        # Lets LLVM keep the field in a register across stores to the arrays.
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    llvm_type = context.get_value_type(kind)
    if isinstance(kind, SpanType):
        return cgutils.pack_struct(builder, [word(*part) for part in enumerate(llvm_type.elements)])
    return word(0, llvm_type)
