"""Routines: functions that apply one activation class to many sums, called through an address.

Kernels therefore never change with the network. Every routine has the C signature

    routine(sums, signals, slopes, attributes, attribute_step, count, varies, done)

Attribute `k` of item `i` is `attributes[k * attribute_step + (i if varies else 0)]`. It sets
`done[0]` to `count`, or to `i` if item `i` raises. A return value would not do: when Ctrl-C stops a
Python routine at its very start, ctypes returns whatever was lying there.
"""

import ctypes
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.ccallback import CFunc

from neuralsim.engine.compiler import OPTIONS, cache_on_disk, named_for_cache, rebound
from neuralsim.engine.hooks import intrinsic
from neuralsim.engine.lanes import lane_count
from neuralsim.engine.spans import item_pointer
from neuralsim.engine.translation import SelfType

_LONG = ir.IntType(64)
_loop: Any = None  # Each routine is a copy of `_routine` that sees its own loop here.


def c_signature(precision: str) -> Any:
    real = ctypes.POINTER(ctypes.c_float if precision == "float32" else ctypes.c_double)
    long = ctypes.c_int64
    attributes, done = ctypes.POINTER(ctypes.c_double), ctypes.POINTER(long)
    return ctypes.CFUNCTYPE(None, *[real] * 3, attributes, *[long] * 3, done)


@intrinsic
def call_routine(
    _: object,
    address: Any,
    sums: Any,
    signals: Any,
    slopes: Any,
    attributes: Any,
    step: Any,
    count: Any,
    varies: Any,
) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        pointers = [item_pointer(context, builder, span, _LONG(0), args[6]) for span in args[1:4]]
        done = cgutils.alloca_once_value(builder, _LONG(-1))
        passed = [*pointers, builder.extract_value(args[4], 0), *args[5:], done]
        declared = ir.FunctionType(ir.VoidType(), [value.type for value in passed])
        builder.call(builder.inttoptr(args[0], declared.as_pointer()), passed)
        return builder.load(done)

    long = types.int64
    return long(long, sums, signals, slopes, attributes, long, long, long), emit


def compile_routine(
    tag: str, precision: str, self_type: Callable[[], SelfType], entries: tuple[str, ...], x: Any
) -> Any:
    """Compile, or load from disk, a routine that calls `entries` with sums of the type `x`."""
    real, long = types.CPointer(getattr(types, precision)), types.int64
    attributes, done = types.CPointer(types.float64), types.CPointer(long)
    arguments = (real, real, real, attributes, long, long, long, done)
    function = named_for_cache(rebound(_routine, _loop=_loop_over(self_type, entries, x)), tag)
    options = {name: OPTIONS[name] for name in ("_nrt", "error_model")}
    routine = CFunc(function, (arguments, types.void), locals={}, options=options)
    cache_on_disk(routine, function)
    routine.compile()
    return routine


def _routine(
    sums: Any,
    signals: Any,
    slopes: Any,
    attributes: Any,
    step: int,
    count: int,
    varies: int,
    done: Any,
) -> None:
    _loop((sums, signals, slopes, attributes, step, count, varies, done))


def _loop_over(self_type: Callable[[], SelfType], entries: tuple[str, ...], x: Any) -> Any:
    def loop(typing: Any, arguments: Any) -> Any:
        owner = self_type()
        calls = [owner.bound(entry).resolve(typing, (x,))[1] for entry in entries]

        def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
            *pointers, step, count, varies, done = cgutils.unpack_tuple(builder, args[0])
            sums, *results, attributes = pointers
            for argument in builder.function.args:
                if isinstance(argument.type, ir.PointerType):
                    argument.add_attribute("noalias")  # Item i depends on item i alone.

            def load(pointer: Any, index: Any, stored: Any, kind: Any) -> Any:
                value = builder.load(builder.gep(pointer, [index]))
                return context.cast(builder, value, stored, kind)

            def item(i: Any, column: Any) -> None:
                this = context.get_constant_undef(owner)
                for k, kind in enumerate(owner.fields.values()):
                    at = builder.add(builder.mul(step, _LONG(k)), column)
                    this = builder.insert_value(this, load(attributes, at, types.float64, kind), k)
                real = arguments[0].dtype
                passed = [this, load(sums, i, real, x)]
                values = []
                for entry, called in zip(entries, calls, strict=True):
                    raised, value = _call(context, builder, owner.methods[entry], called, passed)
                    with builder.if_then(raised, likely=False):
                        builder.store(i, done)
                        context.call_conv.return_native_none(builder)
                    values.append(context.cast(builder, value, called.return_type, real))
                for pointer, value in zip(results, values, strict=False):
                    builder.store(value, builder.gep(pointer, [i]))

            is_shared = builder.icmp_signed("==", varies, _LONG(0))
            with builder.if_else(is_shared if owner.fields else cgutils.true_bit) as (shared, own):
                with shared:
                    whole = builder.and_(count, _LONG(-2 * lane_count(arguments[0].dtype.name)))
                    _vector_loop(builder, _LONG(0), whole, lambda i: item(i, _LONG(0)), False)
                    _vector_loop(builder, whole, count, lambda i: item(i, _LONG(0)), True)
                with own:
                    _vector_loop(builder, _LONG(0), count, lambda i: item(i, i), True)
            builder.store(count, done)
            return context.get_dummy_value()

        return types.none(arguments), emit

    return intrinsic(loop)


def _call(context: Any, builder: Any, method: Any, called: Any, args: list[Any]) -> tuple[Any, Any]:
    """Emit a call that hands back whether it raised, since nothing can raise through C."""
    compiled = method.overloads[called.args]
    context.add_linking_libs([compiled.library])
    omitted = [context.get_constant_null(kind) for kind in called.args[len(args) :]]
    status, value = context.call_internal_no_propagate(
        builder, compiled.fndesc, called, [*args, *omitted]
    )
    return status.is_error, value


def _vector_loop(
    builder: Any, first: Any, stop: Any, body: Callable[[Any], None], is_masked: bool
) -> None:
    """Emit a loop. Masks let a partial vector go in one pass, but they slow the whole ones."""
    with cgutils.for_range(builder, stop, first) as loop:
        body(loop.index)
        last_block = builder.basic_block
    module = builder.module
    hints = [
        module.add_metadata(["llvm.loop.vectorize.predicate.enable", ir.IntType(1)(is_masked)]),
        module.add_metadata(["llvm.loop.interleave.count", ir.IntType(32)(1 if is_masked else 2)]),
    ]
    identity = ir.MDValue(module, [], name=str(len(module.metadata)))
    identity.operands = (identity, *hints)  # LLVM wants a loop's metadata to name itself.
    last_block.terminator.set_metadata("llvm.loop", identity)
