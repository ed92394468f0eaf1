"""What a kernel sees of a NumPy array: an address and a length.

A span supports `span[i]`, `span[i] = x`, `span[i:]` and `len(span)`. Unlike an array it costs
nothing to pass or slice. Indices are checked when NUMBA_BOUNDSCHECK=1.
"""

import operator
from typing import Annotated, Any

import numba
from numba.core import cgutils, types
from numba.core.typing import signature
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import models, register_model
from numpy.typing import NDArray

from neuralsim.engine.hooks import lower_builtin

Reals = Annotated[NDArray[Any], "real"]  # in the network's precision
Doubles = Annotated[NDArray[Any], "float64"]
Longs = Annotated[NDArray[Any], "int64"]
Ints = Annotated[NDArray[Any], "int32"]
Bytes = Annotated[NDArray[Any], "uint8"]


class SpanType(types.Type):  # type: ignore[misc]
    def __init__(self, item: Any) -> None:
        self.item = item
        super().__init__(f"Span({item})")


@register_model(SpanType)
class _SpanModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, span: SpanType) -> None:
        members = [("data", types.CPointer(span.item)), ("size", types.int64)]
        super().__init__(manager, span, members)


def item_pointer(context: Any, builder: Any, span: Any, index: Any, count: Any = None) -> Any:
    """Emit the address of `span[index]`, where `count` items are about to be touched."""
    if numba.config.BOUNDSCHECK:
        one = index.type(1)
        count = one if count is None else count
        with builder.if_then(builder.icmp_signed(">", count, index.type(0))):
            for edge in (index, builder.add(index, builder.sub(count, one))):
                cgutils.do_boundscheck(context, builder, edge, builder.extract_value(span, 1))
    return builder.gep(builder.extract_value(span, 0), [index])


@infer_global(operator.getitem)
class _GetItem(AbstractTemplate):  # type: ignore[misc]
    def generic(self, args: tuple[Any, ...], kws: object) -> Any:
        span, index = args
        if isinstance(span, SpanType) and isinstance(index, types.Integer):
            return signature(span.item, span, types.int64)
        if isinstance(span, SpanType) and isinstance(index, types.SliceType):
            return signature(span, span, types.slice2_type)
        return None


@infer_global(operator.setitem)
class _SetItem(AbstractTemplate):  # type: ignore[misc]
    def generic(self, args: tuple[Any, ...], kws: object) -> Any:
        if isinstance(span := args[0], SpanType):
            return signature(types.none, span, types.int64, span.item)
        return None


@infer_global(len)
class _Length(AbstractTemplate):  # type: ignore[misc]
    def generic(self, args: tuple[Any, ...], kws: object) -> Any:
        return signature(types.int64, *args) if isinstance(args[0], SpanType) else None


@lower_builtin(operator.getitem, SpanType, types.Integer)
def _get_item(context: Any, builder: Any, _: Any, args: Any) -> Any:
    return builder.load(item_pointer(context, builder, *args))


@lower_builtin(operator.getitem, SpanType, types.SliceType)
def _get_rest(context: Any, builder: Any, _: Any, args: Any) -> Any:
    span, start = args[0], builder.extract_value(args[1], 0)
    data = builder.gep(builder.extract_value(span, 0), [start])
    size = builder.sub(builder.extract_value(span, 1), start)
    return cgutils.pack_struct(builder, [data, size])


@lower_builtin(operator.setitem, SpanType, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, _: Any, args: Any) -> Any:
    builder.store(args[2], item_pointer(context, builder, args[0], args[1]))
    return context.get_dummy_value()


@lower_builtin(len, SpanType)
def _length(context: Any, builder: Any, _: Any, args: Any) -> Any:
    return builder.extract_value(args[0], 1)
