"""Several numbers side by side in the processor's vector registers.

Lanes add, multiply and compare like numbers, and a plain number mixes in as a copy in every
lane. A kernel takes its number of lanes from an argument called `zero`, so one formula serves
a single sample and a block of them.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.registry import cpu_target
from numba.core.typing import signature
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import models, register_model
from numpy.typing import DTypeLike, NDArray

from neuralsim.engine.hooks import intrinsic, lower_builtin
from neuralsim.engine.spans import item_pointer

Lanes = Any

_TRIPLE, _, _FEATURES = cpu_target.target_context.codegen().magic_tuple()
REGISTER_BYTES = 64 if "+avx512f" in _FEATURES else 32
REGISTER_COUNT = 32 if "+avx512f" in _FEATURES else 16
WIDE_REGISTERS = 4
CACHE_LINE_BYTES = 64
#: Samples that go side by side fill whole bundles.
BUNDLE_BYTES = 128
_INT32 = ir.IntType(32)


def lane_count(dtype: DTypeLike) -> int:
    return REGISTER_BYTES // np.dtype(dtype).itemsize


def padded(count: Any, lanes: int) -> Any:
    return (count + lanes - 1) // lanes * lanes


def buffer(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """At least `count` zeros, aligned, with room for the widest load to run past the end."""
    lanes = lane_count(dtype)
    size = padded(count, lanes) + WIDE_REGISTERS * lanes
    raw = np.zeros(size + 2 * lanes, dtype)
    skip = -raw.ctypes.data % CACHE_LINE_BYTES // raw.itemsize
    return raw[skip : skip + size]


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, item: Any, count: int) -> None:
        self.item, self.count = item, count
        super().__init__(f"Lanes({item}, {count})")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        item = manager.lookup(lanes.item).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(item, lanes.count))


def _zeros(registers: int) -> Any:
    def zeros(_: object, span: Any) -> Any:
        lanes = LanesType(span.item, max(1, registers * lane_count(span.item.name)))
        return lanes(span), lambda context, *_: context.get_constant_null(lanes)

    return intrinsic(zeros)


# Each gives zeros in the precision of a span: one lane, one register, two or four.
single, narrow, double, wide = map(_zeros, (0, 1, 2, WIDE_REGISTERS))
bundle = _zeros(BUNDLE_BYTES // REGISTER_BYTES)


def common_type(*operands: Any) -> Any:
    """The lanes among the operands or, if all are plain numbers, the type of the last."""
    return next((kind for kind in operands if isinstance(kind, LanesType)), operands[-1])


def widened(context: Any, builder: Any, values: Any, kinds: Any) -> list[Any]:
    """Emit the operands in their common type."""
    common = common_type(*kinds)

    def widen(value: Any, kind: Any) -> Any:
        if isinstance(kind, LanesType):
            return value
        if not isinstance(common, LanesType):
            return context.cast(builder, value, kind, common)
        return _repeated(builder, context.cast(builder, value, kind, common.item), common.count)

    return [widen(value, kind) for value, kind in zip(values, kinds, strict=True)]


def _repeated(builder: Any, value: Any, count: int) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, count)(None), value, _INT32(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT32, count)(None))


def _suffix(llvm_type: Any) -> str:
    if isinstance(llvm_type, ir.VectorType):
        return f"v{llvm_type.count}{llvm_type.element.intrinsic_name}"
    return str(llvm_type.intrinsic_name)


def call_llvm(builder: Any, name: str, result: Any, args: list[Any], **options: Any) -> Any:
    declared = ir.FunctionType(result, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, declared, f"llvm.{name}")
    return builder.call(function, args, **options)


def _math(name: str) -> Callable[..., Any]:
    return lambda builder, *args: call_llvm(
        builder, f"{name}.{_suffix(args[0].type)}", args[0].type, list(args)
    )


emit_multiply_add = _math("fmuladd")


def _comparison(sign: str) -> Callable[..., Any]:
    compare = ir.IRBuilder.fcmp_unordered if sign == "!=" else ir.IRBuilder.fcmp_ordered
    return lambda builder, a, b: compare(builder, sign, a, b)


def _define(operations: tuple[Any, ...], emit: Callable[..., Any], arity: int, item: Any) -> None:
    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, args: tuple[Any, ...], kws: object) -> Any:
            if isinstance(lanes := common_type(*args), LanesType):
                return signature(LanesType(item or lanes.item, lanes.count), *args)
            return None

    def lower(context: Any, builder: Any, called: Any, args: Any) -> Any:
        return emit(builder, *widened(context, builder, args, called.args))

    mixed = [(LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType)]
    for operation in operations:
        infer_global(operation)(Template)
        for operands in mixed if arity == 2 else [(LanesType,)]:
            lower_builtin(operation, *operands)(lower)


_define((operator.add, operator.iadd), ir.IRBuilder.fadd, 2, None)
_define((operator.sub, operator.isub), ir.IRBuilder.fsub, 2, None)
_define((operator.mul, operator.imul), ir.IRBuilder.fmul, 2, None)
_define((operator.truediv,), ir.IRBuilder.fdiv, 2, None)
_define((operator.neg,), ir.IRBuilder.fneg, 1, None)
_define((abs,), _math("fabs"), 1, None)
_define((math.sqrt,), _math("sqrt"), 1, None)
for _sign, _operation in {"<": "lt", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}.items():
    _define((getattr(operator, _operation),), _comparison(_sign), 2, types.boolean)


@intrinsic
def size_of(_: object, lanes: LanesType) -> Any:
    """The number of lanes."""
    return types.int64(lanes), lambda *_: ir.IntType(64)(lanes.count)


@intrinsic
def multiply_add(_: object, a: Any, b: Any, c: Any) -> Any:
    """a * b + c in one instruction, for lanes or plain numbers."""

    def emit(context: Any, builder: Any, called: Any, args: Any) -> Any:
        return emit_multiply_add(builder, *widened(context, builder, args, called.args))

    return common_type(a, b, c)(a, b, c), emit


@intrinsic
def where(_: object, condition: Any, yes: Any, no: Any) -> Any:
    """`yes if condition else no`, lane by lane or for plain numbers."""

    def emit(context: Any, builder: Any, called: Any, args: Any) -> Any:
        return builder.select(args[0], *widened(context, builder, args[1:], called.args[1:]))

    return common_type(yes, no)(condition, yes, no), emit


@intrinsic
def flushed(_: object, lanes: LanesType) -> Any:
    """Subnormal numbers as 0. Whatever decays ends among them, and arithmetic on them is slow."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        vector = args[0].type
        tiny = vector([float(np.finfo(lanes.item.name).tiny)] * lanes.count)
        is_tiny = builder.fcmp_ordered("<", _math("fabs")(builder, args[0]), tiny)
        return builder.select(is_tiny, vector(None), args[0])

    return lanes(lanes), emit


@intrinsic
def total(_: object, lanes: LanesType) -> Any:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        name, item = f"vector.reduce.fadd.{_suffix(args[0].type)}", args[0].type.element
        return call_llvm(builder, name, item, [item(-0.0), args[0]], fastmath=("reassoc",))

    return lanes.item(lanes), emit


@intrinsic
def any_of(_: object, conditions: LanesType) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        name = f"vector.reduce.or.v{conditions.count}i1"
        return call_llvm(builder, name, ir.IntType(1), [args[0]])

    return types.boolean(conditions), emit


def emit_access(
    context: Any, builder: Any, span: Any, index: Any, count: Any, vector: Any, is_store: bool
) -> Any:
    """Emit a store of the first `count` lanes of `vector`, or a load that replaces them."""
    lanes = vector.type.count
    is_whole = builder.icmp_signed(">=", count, count.type(lanes))
    count = builder.select(is_whole, count.type(lanes), count)
    pointer = item_pointer(context, builder, span, index, count)
    pointer = builder.bitcast(pointer, vector.type.as_pointer())
    ramp = ir.VectorType(_INT32, lanes)(list(range(lanes)))
    mask = builder.icmp_signed("<", ramp, _repeated(builder, builder.trunc(count, _INT32), lanes))
    suffix = f"{_suffix(vector.type)}.p0"
    if not is_store:
        args = [pointer, _INT32(1), mask, vector]
        return call_llvm(builder, f"masked.load.{suffix}", vector.type, args)
    # Masked stores are slow on some processors, and a load right after one has to wait.
    with builder.if_else(is_whole) as (whole, partial):
        with whole:
            builder.store(vector, pointer, align=1)
        with partial:
            args = [vector, pointer, _INT32(1), mask]
            call_llvm(builder, f"masked.store.{suffix}", ir.VoidType(), args)
    return context.get_dummy_value()


def _count(builder: Any, lanes: LanesType, args: Any) -> Any:
    """A count that was left out means all lanes, and so does any count for a single lane."""
    given = isinstance(args[3].type, ir.IntType) and lanes.count > 1
    return args[3] if given else ir.IntType(64)(lanes.count)


def _count_type(count: Any) -> Any:
    return types.int64 if isinstance(count, types.Integer) else types.none


@intrinsic
def load(_: object, zero: LanesType, span: Any, index: Any, count: Any = None) -> Any:
    """The numbers from `span[index]` on. Lanes past `count` keep the value they have in `zero`."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        wanted = _count(builder, zero, args)
        return emit_access(context, builder, args[1], args[2], wanted, args[0], False)

    return zero(zero, span, types.int64, _count_type(count)), emit


@intrinsic
def store(_: object, span: Any, index: Any, lanes: LanesType, count: Any = None) -> Any:
    """Write the lanes, or the first `count` of them, from `span[index]` on."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        wanted = _count(builder, lanes, args)
        return emit_access(context, builder, args[0], args[1], wanted, args[2], True)

    return types.none(span, types.int64, lanes, _count_type(count)), emit
