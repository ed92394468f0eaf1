"""The kernel that compares one frame's outputs with their targets."""

import math

from neuralsim.engine.compiler import inline, kernel
from neuralsim.engine.copying import transpose
from neuralsim.engine.elementary import exp, log, log1p
from neuralsim.engine.lanes import Lanes, load, narrow, single, size_of, store, total, where
from neuralsim.engine.plan import Plan, Work, from_frame, row_width
from neuralsim.engine.spans import Longs, Reals
from neuralsim.engine.structs import Struct
from neuralsim.training.losses import BINARY_FROM_LOGITS, SOFTMAX, SQUARED

# What makes a prediction right: nothing (regression), the largest output, or each output's side.
NO_JUDGE, BY_LARGEST, BY_SIDE = range(3)
LEAST_PROBABILITY = 1e-7


class Key(Struct):
    """The targets, and how to mark outputs against them."""

    table: Reals  # [row, output]. NaN is a gap, and the last row is all gaps.
    rows: Longs  # the table's row for each sample or frame; if empty, its own number
    every_frame: int
    formula: int
    judge: int
    gains: Reals  # by output: its logit over its sum, or 0 if the signal is the logit
    emphases: Reals  # by output: a factor for its pull, which leaves the reported loss alone
    signal_middles: Reals  # by output
    target_middles: Reals
    lane_rows: Longs  # scratch, by lane
    desired: Reals  # scratch, [output, lane]
    mistakes: Reals  # by lane; it adds up over frames


@kernel
def score(plan: Plan, work: Work, key: Key, frame: int, scale: float) -> float:
    """Return the loss of `frame + 1`, and leave its slope times `scale` in `work.pulls`."""
    outputs, width = len(plan.outputs), work.width
    places, gaps = work.rows if key.every_frame else work.samples, len(key.table) // outputs - 1
    for lane in range(width):
        row = key.rows[places[lane]] if len(key.rows) else places[lane]
        key.lane_rows[lane] = row if work.is_live[lane] else gaps
    if width == 1:
        desired = key.table[key.lane_rows[0] * outputs :]
        return _score_lanes(single(desired), plan, work, key, desired, frame, 0, scale)
    transpose(key.table, outputs, key.lane_rows, width, outputs, key.desired, width)
    loss, zero = 0.0, narrow(key.table)
    for lane in range(0, width, size_of(zero)):
        loss += _score_lanes(zero, plan, work, key, key.desired[lane:], frame, lane, scale)
    return loss


@kernel
def _score_lanes(
    zero: Lanes,
    plan: Plan,
    work: Work,
    key: Key,
    desired: Reals,
    frame: int,
    lane: int,
    scale: float,
) -> float:
    width, outputs = row_width(zero, work), len(plan.outputs)
    signals = from_frame(work.signals, plan, work, frame + 1)[lane:]
    pulls = work.pulls[frame * outputs * width + lane :]
    top, is_wrong = _judge(zero, plan, key, signals, desired, width)
    store(key.mistakes, lane, load(zero, key.mistakes, lane) + is_wrong)

    loss, normaliser, mass = zero, zero, zero
    if key.formula == SOFTMAX:
        for output in range(outputs):
            share = exp(load(zero, signals, plan.outputs[output] * width) - top)
            store(pulls, output * width, share)
            t = load(zero, desired, output * width)
            normaliser, mass = normaliser + share, mass + where(t == t, t, 0)
        loss = where(mass > 0, mass * log(normaliser), 0)
        mass = mass / normaliser

    for output in range(outputs):
        at = plan.outputs[output] * width
        y, t = load(zero, signals, at), load(zero, desired, output * width)
        if key.formula == SQUARED:
            part, pull = 0.5 * (y - t) * (y - t), (y - t) * key.emphases[output]
        elif key.formula == SOFTMAX:
            t = where(t == t, t, 0)
            part, pull = t * (top - y), mass * load(zero, pulls, output * width) - t
        elif key.formula == BINARY_FROM_LOGITS:
            gain = key.gains[output]
            logit = gain * load(zero, work.sums, at + lane) if gain else y
            small = exp(-abs(logit))
            part = where(logit > 0, logit, 0) - t * logit + log1p(small)
            pull = gain * (y - t) if gain else where(logit > 0, 1, small) / (1 + small) - t
        else:
            y = where(y < LEAST_PROBABILITY, LEAST_PROBABILITY, y)
            y = where(y > 1 - LEAST_PROBABILITY, 1 - LEAST_PROBABILITY, y)
            part, pull = -t * log(y) - (1 - t) * log(1 - y), (y - t) / (y * (1 - y))
        loss += where(t == t, part, 0)
        store(pulls, output * width, where(t == t, pull * scale, 0))
    return float(total(loss))


@inline
def _judge(
    zero: Lanes, plan: Plan, key: Key, signals: Reals, desired: Reals, width: int
) -> tuple[Lanes, Lanes]:
    """The largest signal, and 1 where the prediction is wrong."""
    top, missed_largest, missed_side = zero - math.inf, zero, zero
    for output in range(len(plan.outputs)):
        y, t = (
            load(zero, signals, plan.outputs[output] * width),
            load(zero, desired, output * width),
        )
        is_on = where(t > key.target_middles[output], zero + 1, 0)
        is_off = where(t < key.target_middles[output], zero + 1, 0)
        missed_side += where(y > key.signal_middles[output], is_off, is_on)
        missed_largest, top = where(y > top, is_off, missed_largest), where(y > top, y, top)
    return top, missed_largest if key.judge == BY_LARGEST else missed_side
