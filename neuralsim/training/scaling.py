"""Lets the default optimizer fit targets of any size, with the answer in their own units.

A linear output is learned in units of its targets' spread. That is the same as training on
standardised targets, but nothing has to be undone: the scale stays in the output's weights.
"""

import numpy as np

from neuralsim.engine.batches import evaluate_all
from neuralsim.engine.program import FRAMES
from neuralsim.neurons.bases import WeightedSum
from neuralsim.neurons.functions import is_linear
from neuralsim.neurons.neuron import Neuron
from neuralsim.neurons.tables import Floats
from neuralsim.neurons.wiring import Wiring
from neuralsim.training.lesson import Lesson
from neuralsim.training.losses import SQUARED
from neuralsim.training.scoring import NO_JUDGE

ORDINARY_SPREADS, ORDINARY_MEAN = (0.2, 3.0), 3.0
FIRST_SHARE_OF_SPREAD = 0.3
MOST_CHANGE = 100


def is_far_from(size: float, lesson: Lesson) -> bool:
    """Whether units that were chosen for targets of this size would not suit the lesson's."""
    return not size / MOST_CHANGE <= size_of_targets(lesson) <= size * MOST_CHANGE


def size_of_targets(lesson: Lesson) -> float:
    return float(np.nanmax(np.abs(lesson.table)))


def choose_scales(lesson: Lesson) -> dict[int, float]:
    """The unit of each output that needs one, by slot. Those outputs are moved into range."""
    if lesson.formula != SQUARED or lesson.judge != NO_JUDGE:
        return {}
    wiring, table = lesson.net._wiring, lesson.table[:-1].astype(float)
    with_frozen = set(wiring.parameter_owners()[wiring.frozen_parameters()].tolist())
    scales, answers = {}, None
    for column, (output, slot) in enumerate(zip(lesson.outputs, wiring.output_slots, strict=True)):
        is_asked = ~np.isnan(table[:, column])
        is_plain = is_linear(output.activation) and output.basis == WeightedSum()
        if wiring.neurons.fan_out[slot] or not (is_plain and is_asked.any()):
            continue
        targets = table[is_asked, column]
        spread, (least, most) = _spread(targets) or 1.0, ORDINARY_SPREADS
        if least <= spread <= most and abs(targets.mean()) <= ORDINARY_MEAN:
            continue
        if answers is None:
            program = lesson.net._engine.program(FRAMES)
            answers = evaluate_all(program, lesson.samples.rows, lesson.every_frame).astype(float)
        signals = answers[is_asked, column]
        if slot not in with_frozen:
            scales[slot] = spread
            _move_into_range(wiring, output, signals, targets, spread)
        elif most < (gap := float(np.abs(signals - targets).mean())) < np.inf:
            scales[slot] = gap  # What is frozen cannot be moved, so the rest must make up the gap.
    return scales


def _move_into_range(
    wiring: Wiring, output: Neuron, signals: Floats, targets: Floats, spread: float
) -> None:
    """Only while the output does no better than the mean would, so nothing learned is lost."""
    error, error_of_mean = np.abs(signals - targets).mean(), np.abs(targets - targets.mean()).mean()
    if not 0.95 * error_of_mean <= error < np.inf:
        return
    factor = FIRST_SHARE_OF_SPREAD * spread / (_spread(signals) or spread)
    table = wiring.connections
    incoming = np.flatnonzero(table.alive & (table.target == output._slot))
    wiring.set_connection("weight", incoming, table.weight[incoming] * factor)
    output.bias = float(targets.mean() + factor * (output.bias - signals.mean()))


def _spread(values: Floats) -> float:
    """The standard deviation, or 0 if it is only rounding."""
    size = float(np.abs(values).max()) or 1.0
    spread = float((values / size).std())
    return spread * size if spread > 1e-14 else 0.0
