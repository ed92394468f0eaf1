"""The kernel that turns a gradient into new parameters."""

import math
from typing import Any

import numpy as np

from neuralsim.engine.compiler import inline, kernel
from neuralsim.engine.lanes import (
    Lanes,
    buffer,
    flushed,
    lane_count,
    load,
    multiply_add,
    narrow,
    padded,
    size_of,
    store,
    total,
    where,
)
from neuralsim.engine.spans import Doubles, Reals
from neuralsim.engine.structs import Struct

DESCENT, ADAM, RPROP = range(3)
RPROP_GROWTH, RPROP_SHRINKAGE, RPROP_LEAST_STEP, RPROP_MOST_STEP = 1.2, 0.5, 1e-6, 50.0
ADAM_EPSILON = 1e-8


class Rule(Struct):
    kind: int
    count: int
    settings: Doubles  # learning rate, weight decay, two rates of memory, the gradient's limit
    powers: Doubles  # Adam's two rates of memory, to the power of the updates so far
    values: Reals  # all of the four vectors below
    parameters: Reals
    gradient: Reals
    first: Reals  # the velocity, the mean gradient, or the last gradient
    second: Reals  # the mean squared gradient, or the step size
    paces: Reals  # the unit in which each parameter is learned; 0 if it is frozen

    @classmethod
    def of(cls, kind: int, count: int, dtype: np.dtype[Any]) -> "Rule":
        step = len(buffer(count, dtype)) | lane_count(dtype)
        values = buffer(4 * step, dtype)
        names = ("parameters", "gradient", "first", "second")
        return cls(
            dtype,
            kind=kind,
            count=padded(count, lane_count(dtype)),
            settings=np.zeros(5),
            powers=np.ones(2),
            values=values,
            paces=buffer(count, dtype),
            **{name: values[i * step : (i + 1) * step] for i, name in enumerate(names)},
        )


@kernel
def update(rule: Rule) -> None:
    """Move the parameters against the gradient, and clear it."""
    zero, settings = narrow(rule.parameters), rule.settings
    rate, decay, memory, square_memory = settings[0], settings[1], settings[2], settings[3]
    clipped = clipping_factor(rule)
    rule.powers[0] *= memory if rule.powers[0] > 1e-20 else 0
    rule.powers[1] *= square_memory if rule.powers[1] > 1e-20 else 0
    # Adam's means start at 0, and these take that bias back out.
    unbias, square_unbias = 1 / (1 - rule.powers[0]), 1 / (1 - rule.powers[1])

    for i in range(0, rule.count, size_of(zero)):
        pace = load(zero, rule.paces, i)
        slope = where(pace > 0, load(zero, rule.gradient, i) * pace * clipped, 0)
        if rule.kind == ADAM:
            mean = _remember(zero, rule.first, i, memory, (1 - memory) * slope)
            square = _remember(
                zero, rule.second, i, square_memory, (1 - square_memory) * slope * slope
            )
            step = rate * unbias * mean / (math.sqrt(square * square_unbias) + ADAM_EPSILON)
        elif rule.kind == RPROP:
            step = _rprop_step(zero, rule, i, slope, rate)
        else:
            step = rate * (_remember(zero, rule.first, i, memory, slope) if memory else slope)
        old = load(zero, rule.parameters, i)
        new = flushed(old * (1 - rate * decay) - pace * step)
        store(rule.gradient, i, zero)  # Were this last, the next would become a slow masked store.
        store(rule.parameters, i, where(pace > 0, new, old))


@kernel
def clipping_factor(rule: Rule) -> float:
    """What scales the gradient down to its limit, if it is longer."""
    limit = rule.settings[4]
    if limit == 0:
        return 1.0
    zero, squares = narrow(rule.gradient), 0.0
    for i in range(0, rule.count, size_of(zero)):
        slope = load(zero, rule.gradient, i) * load(zero, rule.paces, i)
        squares += total(where(load(zero, rule.paces, i) > 0, slope * slope, 0))
    if squares == math.inf:  # Too long for float32, which is just when clipping is wanted.
        squares = 0.0
        for i in range(rule.count):
            squares += (np.float64(rule.gradient[i]) * rule.paces[i]) ** 2 if rule.paces[i] else 0.0
    return float(limit / math.sqrt(squares)) if squares > limit * limit else 1.0


@inline
def _remember(zero: Lanes, memories: Reals, i: int, rate: float, news: Lanes) -> Lanes:
    memory = flushed(multiply_add(rate, load(zero, memories, i), news))
    store(memories, i, memory)
    return memory


@inline
def _rprop_step(zero: Lanes, rule: Rule, i: int, slope: Lanes, first_size: float) -> Lanes:
    """The step grows while the slope keeps its sign. When it turns, it shrinks and waits."""
    sign = where(slope > 0, 1, where(slope < 0, -1, slope))
    agreement, size = sign * load(zero, rule.first, i), load(zero, rule.second, i)
    size = where(size == 0, first_size, size)
    size *= where(agreement > 0, RPROP_GROWTH, where(agreement < 0, RPROP_SHRINKAGE, zero + 1))
    size = where(size > RPROP_MOST_STEP, RPROP_MOST_STEP, size)
    size = where(size < RPROP_LEAST_STEP, RPROP_LEAST_STEP, size)
    sign = where(agreement < 0, 0, sign)
    store(rule.first, i, sign)
    store(rule.second, i, size)
    return sign * size
