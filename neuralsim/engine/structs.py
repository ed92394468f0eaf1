"""Named bundles of arrays and numbers that reach a kernel as one address.

Passing an array to numba takes 70 ns, which is longer than a small network needs for a step.
"""

import struct
from itertools import accumulate
from operator import attrgetter
from typing import Any, ClassVar, Self, get_args

import numba
import numpy as np
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import NativeValue, infer_getattr, models, register_model

from neuralsim.engine.hooks import lower_getattr, typeof, unbox
from neuralsim.engine.spans import SpanType

_DTYPES = {name: np.dtype(name) for name in ("float64", "int64", "int32", "uint8")}

Constants = tuple[tuple[str, int], ...]


class Struct:
    """A subclass annotates its fields: int, float, a kind of span, or another struct.

    A span of named tuples is annotated with their class and given as rows of int64. Fields
    are fixed once made, but the arrays' contents are not.
    """

    _fields: ClassVar[dict[str, Any]]
    _starts: ClassVar[dict[str, int]]
    _format: ClassVar[struct.Struct]
    constants: Constants = ()

    def __init_subclass__(cls) -> None:
        cls._fields = {
            name: get_args(kind)[1] if get_args(kind) else kind
            for name, kind in cls.__annotations__.items()
        }
        codes = ("d" if kind is float else "q" * _words(kind) for kind in cls._fields.values())
        cls._format = struct.Struct("".join(codes))
        starts = accumulate(map(_words, cls._fields.values()), initial=0)
        cls._starts = dict(zip(cls._fields, starts, strict=False))

    def __init__(self, real: np.dtype[Any], **values: Any) -> None:
        if values.keys() != self._fields.keys():
            raise TypeError(f"{type(self).__name__} takes the fields {list(self._fields)}")
        self.real, self.type_key = real, (type(self), real, self.constants)
        self._assign(values, [0] * (self._format.size // 8))

    def replace(self, **changes: Any) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        other._assign(changes, self._words.copy())
        return other

    def assuming(self, **constants: int) -> Self:
        """The same, for kernels that are compiled anew with these values of its fields, or of
        those of the structs in it. The branches that they rule out then cost nothing."""
        other = self.replace()
        other.constants = tuple(constants.items())
        other.type_key = (type(self), self.real, other.constants)
        return other

    def _assign(self, values: dict[str, Any], words: list[Any]) -> None:
        vars(self).update(values)  # This keeps the arrays alive.
        for name, value in values.items():
            kind, start = self._fields[name], self._starts[name]
            if not isinstance(value, np.ndarray):
                words[start] = value
                continue
            expected = self.real if kind == "real" else _DTYPES.get(kind, _DTYPES["int64"])
            if value.dtype != expected or not value.flags.c_contiguous:
                raise TypeError(f"{name} must be a contiguous array of {expected}")
            words[start] = value.ctypes.data
            words[start + 1] = value.size if isinstance(kind, str) else len(value)
        self._words, self._packed = words, np.frombuffer(self._format.pack(*words), np.int64)
        self.address: int = self._packed.ctypes.data

    # Not a method, in which Ctrl-C could raise and leave a kernel to run without its address.
    __index__ = property(attrgetter("address.__index__"))


def _words(kind: Any) -> int:
    return 2 if isinstance(kind, str) or issubclass(kind, tuple) else 1


class StructType(types.Type):  # type: ignore[misc]
    def __init__(self, cls: type[Struct], real: str, constants: Constants) -> None:
        self.fields = {
            name: (_field_type(kind, real, constants), cls._starts[name])
            for name, kind in cls._fields.items()
        }
        self.constants = dict(constants)
        super().__init__(f"{cls.__name__}({real}, {constants})")


def _field_type(kind: Any, real: str, constants: Constants) -> Any:
    if isinstance(kind, str):
        return SpanType(getattr(types, real if kind == "real" else kind))
    if issubclass(kind, tuple):
        return SpanType(types.NamedUniTuple(types.int64, len(kind._fields), kind))
    return StructType(kind, real, constants) if issubclass(kind, Struct) else numba.typeof(kind(0))


register_model(StructType)(models.OpaqueModel)


@typeof(Struct)
def _typeof(value: Struct, _: object) -> StructType:
    return StructType(type(value), value.real.name, value.constants)


@unbox(StructType)
def _unbox(_: StructType, obj: Any, c: Any) -> Any:
    address = c.pyapi.number_as_ssize_t(obj)
    has_failed = c.builder.icmp_signed("==", address, address.type(-1))
    return NativeValue(c.builder.inttoptr(address, cgutils.voidptr_t), has_failed)


@infer_getattr
class _Field(AttributeTemplate):  # type: ignore[misc]
    key = StructType

    def generic_resolve(self, owner: StructType, name: str) -> Any:
        return owner.fields[name][0] if name in owner.fields else None


@lower_getattr(StructType)
def _get_field(context: Any, builder: Any, owner: StructType, address: Any, name: str) -> Any:
    if name in owner.constants:
        return context.get_constant(types.int64, owner.constants[name])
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
