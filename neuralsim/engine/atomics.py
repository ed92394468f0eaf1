"""What kernels on several threads need in order to hand work to one another."""

import os
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from neuralsim.engine.hooks import intrinsic
from neuralsim.engine.spans import item_pointer


@intrinsic
def observe(_: object, span: Any, index: Any) -> Any:
    """`span[index]`, and with it all that its writer had done before."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.load_atomic(item_pointer(context, builder, *args), "acquire", 8)

    return types.int64(span, types.int64), emit


@intrinsic
def publish(_: object, span: Any, index: Any, value: Any) -> Any:
    """Raise `span[index]` to `value`. Returns whether it was lower, so only one thread wins."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        pointer = item_pointer(context, builder, *args[:2])
        old = builder.atomic_rmw("max", pointer, args[2], "acq_rel")
        return builder.icmp_signed("<", old, args[2])

    return types.boolean(span, types.int64, types.int64), emit


@intrinsic
def give_way(_: object) -> Any:
    """Let another thread have this core, in case it is the one that is being waited for."""

    def emit(context: Any, builder: Any, *_: Any) -> Any:
        if os.name == "posix":
            declared = ir.FunctionType(ir.IntType(32), [])
            builder.call(
                cgutils.get_or_insert_function(builder.module, declared, "sched_yield"), []
            )
        return context.get_dummy_value()

    return types.none(), emit
