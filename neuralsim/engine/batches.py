"""Evaluation that leaves signals alone: many samples, each from rest."""

import numpy as np

from neuralsim.engine.compiler import inline, kernel
from neuralsim.engine.feeding import carry, check_inputs, feed, take_samples
from neuralsim.engine.forward import compute_frame
from neuralsim.engine.plan import (
    NO_LONGS,
    NOT_A_NUMBER,
    Plan,
    Rows,
    Work,
    from_frame,
    report,
)
from neuralsim.engine.program import NANOSECONDS_BETWEEN_INTERRUPTS, Program
from neuralsim.engine.scratch import reading, take_work, width_for
from neuralsim.engine.spans import Longs, Reals
from neuralsim.engine.streams import flow, new_stream, stream_error
from neuralsim.engine.structs import Struct
from neuralsim.engine.threads import share_out, thread_count
from neuralsim.errors import NotANumberError
from neuralsim.neurons.tables import Floats

NANOSECONDS_WORTH_THREADS = 200_000


class Batch(Struct):
    order: Longs
    every_frame: int
    answers: Reals  # [sample or row, output]


def evaluate_all(program: Program, rows: Rows, every_frame: bool = False) -> Floats:
    """The outputs for each sample or, with `every_frame`, for each row."""
    samples = rows.samples
    answers = np.empty(
        (rows.count if every_frame else samples, len(program.plan.outputs)), rows.real
    )
    width = width_for(program, rows, samples)
    # Sequences that share the lanes all take as long as the longest.
    order = rows.lengths.argsort() if len(rows.offsets) and width > 1 else NO_LONGS
    batch = Batch(rows.real, order=order, every_frame=every_frame, answers=answers)

    cost = samples * program.cost_of(rows, width)
    threads = thread_count() if cost > NANOSECONDS_WORTH_THREADS and not program.calls_python else 1
    # Several parts for each thread, so that one that starts late holds nobody up.
    parts = max(1 + cost // NANOSECONDS_BETWEEN_INTERRUPTS, 3 * threads if threads > 1 else 1)
    size = width * -(-samples // (parts * width)) or 1

    def evaluate_part(part: int) -> None:
        idle = take_work(program, width)
        work = reading(program, idle, rows)
        if evaluate(program.plan, work, rows, batch, part * size, min((part + 1) * size, samples)):
            raise batch_error(program, work, rows)
        program.idle[width].append(idle)

    share_out(evaluate_part, -(-samples // size), threads)
    return answers


def batch_error(program: Program, work: Work, rows: Rows) -> BaseException:
    if work.trouble[0] != NOT_A_NUMBER:
        return stream_error(program, work, "")
    # Only a stream traces where a NaN began, so run the sample again as one.
    sample = int(work.trouble[2])
    first, stop = rows.offsets[sample : sample + 2] if len(rows.offsets) else (sample, sample + 1)
    if len(rows.starts):
        alone = rows.replace(count=stop - first, starts=rows.starts[first:])
    else:
        alone = Rows.of(rows.values.reshape(rows.count, program.plan.inputs)[first:stop])
    state = np.zeros(program.wiring.neurons.used, program.dtype)
    state[program.layout.slots[program.plan.clamped]] = program.plan.clamp_values
    stream = new_stream(program, state, np.array([0, -1]), NO_LONGS, state[:0])
    message = f"the output {program.name_at(work.trouble[1])!r} is NaN"
    try:
        flow(program, stream, alone, alone.count)
    except NotANumberError as error:
        message = str(error)
    return NotANumberError(f"for row {sample}, {message}" if rows.samples > 1 else message)


@kernel
def evaluate(plan: Plan, work: Work, rows: Rows, batch: Batch, first: int, stop: int) -> int:
    """Answer the samples at places `first` to `stop` of the order. Returns any trouble."""
    for place in range(first, stop, work.width):
        count = min(work.width, stop - place)
        frames = take_samples(work, rows, batch.order, place, count)
        for frames_left in range(frames - 1, -1, -1):
            feed(plan, work, rows, 0, count, frames_left)
            check_inputs(plan, work)
            compute_frame(plan, work, 0)
            if batch.every_frame or frames_left == 0:
                _write_answers(plan, work, batch, count)
            if work.trouble[0]:
                return int(work.trouble[0])
            if frames_left:
                carry(plan, work, 1)
    return 0


@inline
def _write_answers(plan: Plan, work: Work, batch: Batch, count: int) -> None:
    signals, outputs = from_frame(work.signals, plan, work, 1), len(plan.outputs)
    places = work.rows if batch.every_frame else work.samples
    for output in range(outputs):
        lanes = signals[plan.outputs[output] * work.width :]
        for lane in range(count):
            if work.is_live[lane]:
                batch.answers[places[lane] * outputs + output] = lanes[lane]
                if lanes[lane] != lanes[lane]:
                    report(work, NOT_A_NUMBER, plan.outputs[output], lane)
