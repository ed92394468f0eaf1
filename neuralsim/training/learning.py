"""The epoch: forwards, backwards and an update, batch after batch.

These functions pass only structs and numbers to other kernels. They therefore run as Python too,
with a user's unit or optimizer in place of `backward_stage` or `update`.
"""

import math

from neuralsim.engine.backward import NOWHERE, add_gradients, find_deltas, send_back
from neuralsim.engine.compiler import inline, kernel
from neuralsim.engine.copying import copy_flushed, fill, prefetch
from neuralsim.engine.feeding import carry, clear_lane, feed, locate, take_samples
from neuralsim.engine.forward import compute_frame
from neuralsim.engine.lanes import narrow, size_of
from neuralsim.engine.plan import Plan, Rows, Work
from neuralsim.engine.spans import Bytes, Doubles, Longs
from neuralsim.engine.structs import Struct
from neuralsim.training.scoring import Key, score
from neuralsim.training.updates import Rule, update

# How far a job goes with each batch. IN_PLACE is plain descent with the gradient and the
# parameters in one vector, so that adding up a scaled gradient is the update itself.
GRADIENT, UPDATE, IN_PLACE = range(3)


class Job(Struct):
    plan: Plan
    work: Work
    rows: Rows
    key: Key
    order: Longs
    hits: Bytes  # by place in the order
    window: int  # the most frames that an error travels back through
    pull: int
    loss: Doubles  # its sum so far


@kernel
def learn(job: Job, rule: Rule, mode: int, batch: int, end: int, first: int, stop: int) -> int:
    """Learn from place `first` to `stop` or a little past it, in an epoch that ends at `end`.

    Returns the next place. It is short of `stop` if the loss is not finite or something raised.
    """
    batch_first = first - first % batch
    while first < stop:
        batch_stop = min(batch_first + batch, end)
        count = min(job.work.width, batch_stop - first)
        scale = (-rule.settings[0] if mode == IN_PLACE else 1.0) / (batch_stop - batch_first)
        job.loss[0] += learn_samples(job, first, count, scale)
        if job.work.trouble[0] or not math.isfinite(job.loss[0]):
            break
        first += count
        if first == batch_stop:
            batch_first = first
            if mode == UPDATE:
                update(rule)
    return first


@kernel
def measure(job: Job, first: int, stop: int) -> float:
    """The summed loss of the samples from place `first` to `stop`."""
    loss = 0.0
    for place in range(first, stop, job.work.width):
        loss += learn_samples(job, place, min(job.work.width, stop - place), math.nan)
    return loss


@kernel
def learn_samples(job: Job, first: int, count: int, scale: float) -> float:
    """Return the loss of `count` samples. Unless `scale` is NaN, add their gradient times it."""
    plan, work, loss = job.plan, job.work, 0.0
    left = _begin(job, first, count)
    while left:
        frames = (left - 1) % job.window + 1  # Windows are counted from the last frame.
        left -= frames
        for frame in range(frames):
            frames_left = left + frames - 1 - frame
            feed(plan, work, job.rows, frame, count, frames_left)
            compute_frame(plan, work, frame)
            if job.key.every_frame or frames_left == 0:
                loss += score(plan, work, job.key, frame, scale)
        if scale == scale and (job.key.every_frame or left == 0):
            for frame in range(frames - 1, -1, -1):
                frames_left = left + frames - 1 - frame
                _step_back(job, count, frames_left, frame == frames - 1)
                pull = job.pull if job.key.every_frame or frames_left == 0 else NOWHERE
                for number in range(len(plan.stages) - 1, 0, -1):
                    backward_stage(plan, work, frame, number, pull)
        if left:
            carry(plan, work, frames)
    for lane in range(count):
        job.hits[first + lane] = job.key.mistakes[lane] == 0
    return loss


@inline
def backward_stage(plan: Plan, work: Work, frame: int, number: int, pull: int) -> None:
    find_deltas(plan, work, frame, number, pull)
    send_back(plan, work, frame, number)  # first, because the gradients may go into the weights
    add_gradients(plan, work, frame, number)


@inline
def _begin(job: Job, first: int, count: int) -> int:
    if job.work.width == 1:
        job.key.mistakes[0] = 0
    else:
        fill(job.key.mistakes, 0, job.work.width)
    if len(job.rows.offsets) == 0 and len(job.rows.starts) == 0:
        # Shuffled rows come from far away, so send for the next ones now.
        inputs, outputs = job.plan.inputs, len(job.plan.outputs)
        for place in range(first + count, min(first + 2 * count, len(job.order))):
            sample, lanes = job.order[place], size_of(narrow(job.rows.values))
            for column in range(0, min(inputs, 4 * lanes) + lanes - 1, lanes):
                prefetch(job.rows.values, sample * inputs + column)
            prefetch(job.key.table, sample * outputs)
    return take_samples(job.work, job.rows, job.order, first, count)


@inline
def _step_back(job: Job, count: int, frames_left: int, is_last: bool) -> None:
    """Make the errors that were sent to the previous frame those of the current one."""
    plan, work = job.plan, job.work
    first, size = plan.inputs * work.width, (plan.size - plan.inputs) * work.width
    previous, current = work.errors[first:], work.errors[plan.size * work.width + first :]
    if is_last:
        fill(current, 0, size)
    else:
        copy_flushed(previous, current, size)
        for lane in range(work.width):
            if work.is_live[lane] and work.steps[lane] == 0:  # Nothing came before this sample.
                clear_lane(plan, work, work.errors[plan.size * work.width :], lane)
        locate(work, job.rows, count, frames_left)
    if plan.has_delays:
        fill(previous, 0, size)
