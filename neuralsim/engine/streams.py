"""Evaluation that keeps its signals: steps or frames, one after another."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralsim.engine.compiler import inline, kernel
from neuralsim.engine.copying import are_finite, copy, copy_flushed
from neuralsim.engine.feeding import check_inputs, load_inputs
from neuralsim.engine.forward import compute_frame, help_forwards
from neuralsim.engine.plan import BAD_INPUT, NOT_A_NUMBER, RAISED, Plan, Rows, Work, report
from neuralsim.engine.program import NANOSECONDS_BETWEEN_INTERRUPTS, Program
from neuralsim.engine.scratch import crew_for, take_work
from neuralsim.engine.spans import Doubles, Longs, Reals
from neuralsim.engine.structs import Struct
from neuralsim.errors import DataError, NotANumberError
from neuralsim.neurons.tables import Floats

NANOSECONDS_WORTH_THREADS = 4_000_000
# A state that repeats this closely, measured against its last change, is not just dying down.
REPEAT_WITHIN = 1e-7


class Stream(Struct):
    slots: Longs  # by position
    state: Reals  # the signals, by slot
    clock: Longs  # the steps since a reset, and the slot where NaN began or -1
    recorded: Longs  # positions
    answers: Reals  # [step, recorded]
    answer_step: int  # 0 keeps the last step alone
    tolerance: float  # negative unless the stream is to stop once it settles or repeats
    landmark: Reals  # an earlier state, by position
    outcome: Doubles  # the landmark's step, and the period once it is known: 1 if settled


def new_stream(
    program: Program,
    state: Floats,
    clock: NDArray[np.int64],
    recorded: NDArray[np.int64],
    answers: Floats,
    tolerance: float = -1.0,
) -> Stream:
    """`answers` has a row for each step, or is one vector for the last."""
    return Stream(
        program.dtype,
        slots=program.layout.slots,
        state=state,
        clock=clock,
        recorded=recorded,
        answers=answers,
        answer_step=len(recorded) if answers.ndim == 2 else 0,
        tolerance=tolerance,
        landmark=np.full(program.layout.size if tolerance >= 0 else 0, np.inf, program.dtype),
        outcome=np.zeros(2),
    )


def flow(program: Program, stream: Stream, rows: Rows, steps: int) -> int:
    """Take `steps` steps, unless the stream settles first, and return how many it took."""
    work = idle = take_work(program, 1)
    if steps * program.cost > NANOSECONDS_WORTH_THREADS:
        work = idle.replace(crew=crew_for(program, 1))
    chunk, done = max(1, NANOSECONDS_BETWEEN_INTERRUPTS // program.cost), 0
    with work.crew.at_work(help_forwards, program.plan, work):
        while done < steps and not stream.outcome[1]:
            done = advance(program.plan, work, rows, stream, done, min(done + chunk, steps))
            if work.trouble[0]:
                raise stream_error(program, work, f" after {done:,} steps" if steps > 1 else "")
    program.idle[1].append(idle)
    return done


def stream_error(program: Program, work: Work, when: str) -> BaseException:
    if work.trouble[0] == RAISED:
        return program.exception(work)
    if work.trouble[0] == BAD_INPUT:
        return DataError("an input is not finite")
    output, origin = program.name_at(work.trouble[1]), program.wiring.name_of(work.trouble[2])
    return NotANumberError(
        f"the output {output!r} is NaN{when}; the NaN began in {origin!r}, whose sum overflowed "
        "or lies where its activation has no value"
    )


@kernel
def advance(plan: Plan, work: Work, rows: Rows, stream: Stream, first: int, stop: int) -> int:
    """Take steps `first` to `stop`. Inputs hold once the rows run out.

    Returns the next step's number. The state is left as it was if anything goes wrong.
    """
    previous, current = work.signals, work.signals[plan.size :]
    for position in range(plan.size):
        previous[position] = stream.state[stream.slots[position]]
    copy(previous, current, plan.inputs)
    work.samples[0], work.steps[0] = 0, stream.clock[0]
    origin, step = stream.clock[1], first
    while step < stop and stream.outcome[1] == 0:
        if step < rows.count:
            work.rows[0] = step
            load_inputs(plan, work, rows, current)
            check_inputs(plan, work)
        compute_frame(plan, work, 0)
        origin = -1 if are_finite(current, plan.size) else _trace(plan, work, stream, origin)
        if work.trouble[0]:
            return step
        for index in range(len(stream.recorded)):
            stream.answers[step * stream.answer_step + index] = current[stream.recorded[index]]
        step += 1
        work.steps[0] += 1
        if stream.tolerance >= 0:
            _watch(plan, stream, previous, current, step)
        copy_flushed(current, previous, plan.size)
    for position in range(plan.size):
        stream.state[stream.slots[position]] = previous[position]
    stream.clock[0], stream.clock[1] = work.steps[0], origin
    work.steps[0] = 0
    return step


@inline
def _trace(plan: Plan, work: Work, stream: Stream, origin: int) -> int:
    """The slot where NaN began, if there is any. It is trouble once it reaches an output."""
    current, position = work.signals[plan.size :], 0
    while position < plan.size and current[position] == current[position]:
        position += 1
    if position == plan.size:
        return -1
    origin = origin if origin >= 0 else stream.slots[position]
    for index in range(len(plan.outputs)):
        if current[plan.outputs[index]] != current[plan.outputs[index]]:
            work.samples[0] = origin
            report(work, NOT_A_NUMBER, plan.outputs[index], 0)
    return origin


@inline
def _watch(plan: Plan, stream: Stream, previous: Reals, current: Reals, step: int) -> None:
    """Brent's method: compare with a landmark that moves up whenever the step doubles."""
    change = _largest_gap(previous, current, plan.size)
    if change <= stream.tolerance:
        stream.outcome[1] = 1
    elif len(plan.noise_keys) == 0:  # With noise, a repeat is chance.
        if _largest_gap(stream.landmark, current, plan.size) < REPEAT_WITHIN * change:
            stream.outcome[1] = step - stream.outcome[0]
        elif step >= 2 * stream.outcome[0]:
            copy(current, stream.landmark, plan.size)
            stream.outcome[0] = step


@inline
def _largest_gap(a: Reals, b: Reals, count: int) -> Any:
    """NaN if any signal is infinite or NaN, since such a state neither settles nor repeats."""
    largest = 0.0
    for i in range(count):
        largest = max(largest, abs(a[i] - b[i]))
    return largest if are_finite(b, count) else np.nan
