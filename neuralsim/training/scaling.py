"""Lets the default optimizer fit targets of any size, with the answer in their own units.

A linear output is learned in units of its targets' spread. That is the same as training on
standardised targets, but nothing has to be undone: the scale stays in the output's weights.
"""

import numpy as np

from neuralsim.engine.batches import evaluate_all
from neuralsim.engine.program import Program
from neuralsim.neurons.bases import WeightedSum
from neuralsim.neurons.functions import is_linear
from neuralsim.neurons.tables import Floats
from neuralsim.training.lesson import Lesson
from neuralsim.training.losses import SQUARED
from neuralsim.training.scoring import NO_JUDGE

ORDINARY_SPREADS, ORDINARY_MEAN = (0.2, 3.0), 3.0
FIRST_SHARE_OF_SPREAD = 0.3


def choose_scales(program: Program, lesson: Lesson) -> dict[int, float]:
    """The unit of each output that needs one, by slot. Those outputs are moved into range."""
    if lesson.formula != SQUARED or lesson.judge != NO_JUDGE:
        return {}
    wiring, table = program.wiring, lesson.table.astype(float)
    has_frozen = set(
        wiring.connections.target[wiring.connections.frozen & wiring.connections.alive].tolist()
    )
    scales, answers = {}, None
    for column, (output, slot) in enumerate(zip(lesson.outputs, wiring.output_slots, strict=True)):
        is_asked = ~np.isnan(table[:-1, column])
        is_free = not (output.bias_frozen or slot in has_frozen or wiring.neurons.fan_out[slot])
        if not (
            is_free
            and is_asked.any()
            and is_linear(output.activation)
            and output.basis == WeightedSum()
        ):
            continue
        targets = table[:-1, column][is_asked]
        mean, spread = targets.mean(), _spread(targets) or 1.0
        if ORDINARY_SPREADS[0] <= spread <= ORDINARY_SPREADS[1] and abs(mean) <= ORDINARY_MEAN:
            continue
        scales[slot] = spread
        if answers is None:
            answers = evaluate_all(program, lesson.samples.rows, lesson.every_frame).astype(float)
        signals = answers[is_asked, column]
        # Only while the output does no better than the mean would, so nothing learned is lost.
        if (
            np.isfinite(signals).all()
            and np.abs(signals - targets).mean() >= 0.95 * np.abs(targets - mean).mean()
        ):
            factor = FIRST_SHARE_OF_SPREAD * spread / (_spread(signals) or spread)
            incoming = (wiring.connections.alive & (wiring.connections.target == slot)).nonzero()[0]
            wiring.set_connection("weight", incoming, wiring.connections.weight[incoming] * factor)
            output.bias = mean + factor * (output.bias - signals.mean())
    return scales


def _spread(values: Floats) -> float:
    """The standard deviation, or 0 if it is only rounding."""
    size = np.abs(values).max() or 1.0
    spread = float((values / size).std())
    return spread * size if spread > 1e-14 else 0.0
