"""Puts samples into the lanes of the work area, frame by frame.

Sequences that share the lanes end together. A lane whose sample has not begun, or that has none,
repeats the longest sample. So every lane always holds numbers that the network really meets,
and no kernel needs a mask.
"""

from neuralsim.engine.compiler import inline, kernel
from neuralsim.engine.copying import are_finite, copy, copy_flushed, fill, transpose
from neuralsim.engine.plan import BAD_INPUT, Plan, Rows, Work, from_frame, report
from neuralsim.engine.spans import Longs, Reals


@inline
def take_samples(work: Work, rows: Rows, order: Longs, first: int, count: int) -> int:
    """Give a lane to each of `count` samples, and return the frames of the longest.

    An empty `order` means the order in which they are stored.
    """
    for lane in range(count):
        work.samples[lane] = order[first + lane] if len(order) else first + lane
    longest, frames = work.samples[0], 1
    if len(rows.offsets):
        for lane in range(count):
            sample = work.samples[lane]
            if rows.offsets[sample + 1] - rows.offsets[sample] > frames:
                longest, frames = sample, rows.offsets[sample + 1] - rows.offsets[sample]
    for lane in range(count, work.width + 1):
        work.samples[lane] = longest
    return frames


@inline
def locate(work: Work, rows: Rows, count: int, frames_left: int) -> None:
    """Find each lane's row, `frames_left` frames before the last."""
    if len(rows.offsets) == 0:
        for lane in range(work.width):
            work.rows[lane], work.is_live[lane] = work.samples[lane], lane < count
        return
    for lane in range(work.width):
        sample = work.samples[lane]
        has_begun = rows.offsets[sample + 1] - rows.offsets[sample] > frames_left
        sample = sample if has_begun else work.samples[work.width]
        work.is_live[lane] = has_begun and lane < count
        work.rows[lane] = rows.offsets[sample + 1] - 1 - frames_left
        work.steps[lane] = work.rows[lane] - rows.offsets[sample]


@kernel
def feed(plan: Plan, work: Work, rows: Rows, frame: int, count: int, frames_left: int) -> None:
    """Load the inputs of `frame + 1`, and put lanes whose sample begins there at rest."""
    locate(work, rows, count, frames_left)
    previous = from_frame(work.signals, plan, work, frame)
    if plan.has_delays:
        for lane in range(work.width):
            if work.steps[lane] == 0:
                clear_lane(plan, work, previous, lane)
                for clamp in range(len(plan.clamped)):
                    previous[plan.clamped[clamp] * work.width + lane] = plan.clamp_values[clamp]
    if work.sparse.count == 0:
        load_inputs(plan, work, rows, from_frame(previous, plan, work, 1))


@inline
def clear_lane(plan: Plan, work: Work, values: Reals, lane: int) -> None:
    for position in range(plan.size):
        values[position * work.width + lane] = 0


@inline
def load_inputs(plan: Plan, work: Work, rows: Rows, signals: Reals) -> None:
    inputs, width = plan.inputs, work.width
    if len(rows.starts):
        fill(signals, 0, inputs * width)
        for lane in range(width):
            for entry in range(rows.starts[work.rows[lane]], rows.starts[work.rows[lane] + 1]):
                signals[rows.columns[entry] * width + lane] += rows.values[entry]
    elif width == 1:
        copy(rows.values[work.rows[0] * inputs :], signals, inputs)
    else:
        transpose(rows.values, inputs, work.rows, width, inputs, signals, width)


@inline
def check_inputs(plan: Plan, work: Work) -> None:
    """Checking here, while they are in the cache, spares a pass over the caller's array."""
    inputs = from_frame(work.signals, plan, work, 1)
    if work.sparse.count == 0 and not are_finite(inputs, plan.inputs * work.width):
        report(work, BAD_INPUT, 0, 0)


@kernel
def rows_are_finite(rows: Rows) -> bool:
    return are_finite(rows.values, len(rows.values))


@kernel
def carry(plan: Plan, work: Work, frame: int) -> None:
    """Make `frame` the one before the first."""
    copy_flushed(from_frame(work.signals, plan, work, frame), work.signals, plan.size * work.width)
