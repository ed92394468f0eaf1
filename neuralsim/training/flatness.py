"""Refuses to train through an activation that has no useful gradient."""

import contextlib

import numpy as np

from neuralsim import checks
from neuralsim.engine.callbacks import call_with_overflow
from neuralsim.engine.program import Program
from neuralsim.errors import TrainingError
from neuralsim.neurons import functions, topology
from neuralsim.neurons.activation import ActivationFunction

PROBES = [sign * 1.0371**power for power in sorted(range(-250, 200), key=abs) for sign in (1, -1)]


def require_gradients(program: Program) -> None:
    """No flat neuron may lie on a path from a trainable parameter to an output."""
    layout, wiring = program.layout, program.wiring
    firsts = {kind: first for first, _, _, kind in layout.groups.tolist()}
    kinds = [kind for kind, first in firsts.items() if _is_flat(program.activations[first])]
    if not kinds:
        return
    flat = layout.slots[layout.inputs :][np.isin(layout.kinds[layout.inputs :], kinds)]
    flat = flat[[_is_flat(each) for each in wiring.neurons.activation[flat]]]
    trainable = np.unique(wiring.parameter_owners()[~wiring.frozen_parameters()]).tolist()
    on_paths = topology.downstream(wiring, trainable) & topology.upstream(
        wiring, wiring.output_slots
    )
    if len(blocking := np.sort(flat[on_paths[flat]])):
        names = checks.listing(repr(wiring.name_of(slot)) for slot in blocking)
        raise TrainingError(
            f"no gradient passes through {names}, "
            f"because {wiring.neurons.activation[blocking[0]]!r} has no useful slope; use a smooth "
            "activation, PerceptronTrainer, or freeze every weight and bias that leads there"
        )


def _is_flat(activation: ActivationFunction) -> bool:
    if functions.is_stochastic(activation):
        return True
    if type(activation).__module__ == functions.__name__:
        return type(activation).derivative is ActivationFunction.derivative
    has_values = False
    with np.errstate(all="ignore"):
        for x in PROBES:
            with contextlib.suppress(Exception):  # It may have no value at this probe.
                # One probe may fall on the jump of a step, but hardly its neighbours too.
                nearby = (x, 1.00013 * x, 1.00037 * x)
                if all(abs(call_with_overflow(activation, "derivative", at)) > 0 for at in nearby):
                    return False
                has_values = True
    return has_values
