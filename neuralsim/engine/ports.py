"""Calls for one vector with everything prepared, since Python's overhead is most of their time."""

import struct
from functools import partial
from typing import Any

import numpy as np

from neuralsim.engine.batches import Batch, evaluate
from neuralsim.engine.plan import NO_LONGS, NO_ROWS, RAISED, Rows
from neuralsim.engine.program import Program
from neuralsim.engine.scratch import new_work
from neuralsim.engine.streams import advance, new_stream
from neuralsim.neurons.tables import Floats

MOST_TO_PACK = 64


class Inlet:
    """An array that takes one vector after another."""

    def __init__(self, values: Floats) -> None:
        self.values, self._shape, self._dtype = values, values.shape, values.dtype
        memory: Any = values
        self._pack = partial(
            struct.Struct(f"={len(values)}{values.dtype.char}").pack_into, memory, 0
        )

    def accepts(self, x: Any) -> bool:
        """Take `x` if it is plainly a vector of numbers of the right length."""
        if type(x) is np.ndarray:
            if x.shape != self._shape:
                return False
            if x.dtype is self._dtype:
                self.values[...] = x
                return True
            if len(x) > MOST_TO_PACK and x.dtype.kind in "biuf":
                with np.errstate(over="ignore"):
                    self.values[...] = x
                return True
            x = x.tolist()
        elif type(x) is not list and type(x) is not tuple:
            return False
        try:
            self._pack(*x)
        except (struct.error, TypeError, ValueError, OverflowError):
            return False
        return True


class Port(Inlet):
    """Evaluates one vector from rest or, given the state to keep, takes one step."""

    def __init__(self, program: Program, kept: tuple[Floats, Any] | None = None) -> None:
        plan, dtype = program.plan, program.dtype
        super().__init__(np.zeros(plan.inputs, dtype))
        self.outputs = np.zeros(len(plan.outputs), dtype)
        self.work, self.rows = new_work(program, 1), Rows.of(self.values[None])
        function: Any
        job: Any
        if kept is None:
            function, job = (
                evaluate,
                Batch(dtype, order=NO_LONGS, every_frame=0, answers=self.outputs),
            )
        else:
            function, job = advance, new_stream(program, *kept, plan.outputs, self.outputs)
        self._job = job  # The calls below hold only its address.
        entry = function.entry(plan, self.work, self.rows, job, 0, 1)
        self.run, self.run_held = (
            partial(entry, plan.address, self.work.address, rows.address, job.address, 0, 1)
            for rows in (self.rows, NO_ROWS[dtype])
        )

    def has_raised(self) -> bool:
        return bool(self.work.trouble[0] == RAISED)
