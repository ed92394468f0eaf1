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


class Port:
    """Evaluates one vector from rest or, given the state to keep, takes one step."""

    def __init__(self, program: Program, kept: tuple[Floats, Any] | None = None) -> None:
        plan, dtype = program.plan, program.dtype
        self.inputs, self.outputs = np.zeros(plan.inputs, dtype), np.zeros(len(plan.outputs), dtype)
        self._shape, self._dtype = self.inputs.shape, dtype
        self._pack = partial(struct.Struct(f"={plan.inputs}{dtype.char}").pack_into, self.inputs, 0)
        self.work, self.rows = new_work(program, 1), Rows.of(self.inputs[None])
        job: Any
        if kept is None:
            function, job = (
                evaluate,
                Batch(dtype, order=NO_LONGS, every_frame=0, answers=self.outputs),
            )
        else:
            function, job = advance, new_stream(program, *kept, plan.outputs, self.outputs)
        self._job = job  # The calls below hold only its address.
        entry = function.entry(plan, self.work, self.rows, job, 0, 1)  # type: ignore[attr-defined]
        self.run, self.run_held = (
            partial(entry, plan.address, self.work.address, rows.address, job.address, 0, 1)
            for rows in (self.rows, NO_ROWS[dtype])
        )

    def has_raised(self) -> bool:
        return bool(self.work.trouble[0] == RAISED)

    def accepts(self, x: Any) -> bool:
        """Take `x` as the inputs if it is plainly a vector of numbers of the right length."""
        if type(x) is np.ndarray:
            if x.shape != self._shape:
                return False
            if x.dtype is self._dtype:
                self.inputs[...] = x
                return True
            x = x.tolist()
        elif type(x) is not list and type(x) is not tuple:
            return False
        try:
            self._pack(*x)
        except (struct.error, TypeError, ValueError, OverflowError):
            return False
        return True
