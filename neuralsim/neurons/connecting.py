"""Joining groups of neurons: the checks and the defaults of `connect`."""

import numpy as np
from numpy.typing import ArrayLike

from neuralsim import checks
from neuralsim.errors import LimitError, ShapeError, WiringError
from neuralsim.neurons.bases import Product
from neuralsim.neurons.rce import NeuronRCE
from neuralsim.neurons.tables import Floats, Indices
from neuralsim.neurons.wiring import Wiring

MOST_NEURONS = 10_000_000
MOST_CONNECTIONS = 100_000_000


def connect(
    wiring: Wiring,
    sources: Indices,
    targets: Indices,
    weight: ArrayLike | None,
    delayed: bool | None,
    frozen: bool | None,
    pattern: str,
    rng: np.random.Generator,
) -> range:
    """Join the neurons in two arrays of slots. Nothing changes unless all of it can."""
    shape: tuple[int, ...]
    if checks.one_of("pattern", pattern, ("all", "one_to_one")) == "all":
        shape = (len(sources), len(targets))
        require_room(wiring, connections=len(sources) * len(targets))
        starts, ends = sources.repeat(len(targets)), targets[None].repeat(len(sources), 0).ravel()
    elif len(sources) == len(targets):
        shape, starts, ends = (len(sources),), sources, targets
    else:
        raise ShapeError(
            f"one_to_one needs as many sources ({len(sources)}) as targets ({len(targets)})"
        )

    source_set, target_set = set(sources.tolist()), set(targets.tolist())
    has_repeats = len(source_set) < len(sources) or len(target_set) < len(targets)
    require_new(wiring, starts, ends, has_repeats)
    is_gate = wiring.neurons.basis[ends] == Product.code
    if delayed is None:
        is_delayed = (starts == ends) | (source_set == target_set and pattern == "all")
    else:
        is_delayed = checks.flag("delayed", delayed)
    is_frozen = is_gate if frozen is None else checks.flag("frozen", frozen)

    if weight is None:
        weights = random_weights(wiring, starts, ends, shape, rng)
        weights[is_gate] = 1
        for row, slot in enumerate(sources.tolist()):
            if isinstance(wiring.neurons.handle.items[slot], NeuronRCE):
                weights.reshape(shape)[row] = 1  # It feeds an OR, which a negative would spoil.
    else:
        weights = _given_weights(wiring, weight, shape)
    return wiring.link(starts, ends, weights, is_frozen, is_delayed)


def require_room(wiring: Wiring, neurons: int = 0, connections: int = 0) -> None:
    if wiring.neurons.used + neurons > MOST_NEURONS:
        raise LimitError(f"a network holds at most {MOST_NEURONS:,} neurons")
    if wiring.connections.used + connections > MOST_CONNECTIONS:
        raise LimitError(f"a network holds at most {MOST_CONNECTIONS:,} connections")


def require_new(wiring: Wiring, sources: Indices, targets: Indices, may_repeat: bool) -> None:
    """Refuse pairs of slots that lead into an input, are connected already, or come twice."""
    neurons = wiring.neurons
    into_inputs = targets[neurons.is_input[targets]]
    if len(into_inputs):
        raise WiringError(f"nothing can connect into the input {wiring.name_of(into_inputs[0])!r}")

    def pair(index: int | np.intp) -> str:
        return f"from {wiring.name_of(sources[index])!r} to {wiring.name_of(targets[index])!r}"

    if may_repeat:
        keys = sources.astype(np.int64) * neurons.used + targets
        _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
        if (counts > 1).any():
            raise WiringError(f"the connection {pair(firsts[counts > 1][0])} is asked for twice")

    # A neuron without connections cannot be part of a repeat, so layers never need the graph.
    suspects = np.logical_and(neurons.fan_out[sources], neurons.fan_in[targets]).nonzero()[0]
    if len(suspects):
        exists = wiring.graph.current().has_edge
        ends = neurons.handle[sources[suspects]], neurons.handle[targets[suspects]]
        for index, source, target in zip(suspects, *ends, strict=True):
            if exists(source, target):
                raise WiringError(
                    f"there is already a connection {pair(index)}; "
                    "change it through net.connection(source, target)"
                )


def random_weights(
    wiring: Wiring,
    sources: Indices,
    targets: Indices,
    shape: tuple[int, ...],
    rng: np.random.Generator,
) -> Floats:
    """Glorot's uniform draw, from the fan-in and fan-out that these connections bring about."""
    added = sum(shape) if len(shape) == 2 else 2
    fans = wiring.neurons.fan_in[targets] + wiring.neurons.fan_out[sources] + added
    weights: Floats = rng.uniform(-1, 1, len(sources)) * np.sqrt(6 / fans)
    return weights


def _given_weights(wiring: Wiring, weight: ArrayLike, shape: tuple[int, ...]) -> Floats:
    weights = wiring.numbers("weights", weight)
    is_only_row_or_column = 1 in shape and weights.shape == (max(shape),)
    if weights.ndim and weights.shape != shape and not is_only_row_or_column:
        raise ShapeError(
            f"weight has shape {weights.shape}, but these connections need a number or "
            f"shape {shape}" + (", as [source, target]" if len(shape) == 2 else "")
        )
    return weights.ravel()
