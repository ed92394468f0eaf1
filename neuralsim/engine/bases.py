"""The bases, forwards: how signals and weights combine for connections outside dense blocks."""

import math

from neuralsim.engine.compiler import inline, kernel
from neuralsim.engine.lanes import Lanes, load, multiply_add, size_of, store, where
from neuralsim.engine.layout import Group
from neuralsim.engine.plan import Plan, Work, row_width
from neuralsim.engine.spans import Reals
from neuralsim.neurons.bases import BASES

WEIGHTED_SUM, PRODUCT, EUCLIDEAN, MANHATTAN, CHEBYSHEV = (basis.code for basis in BASES)


@inline
def add_gap(basis: int, so_far: Lanes, gap: Lanes) -> Lanes:
    """Take the gap in one more dimension into a distance.

    Nothing is fused or reordered, so every caller gets the same bits on a boundary.
    """
    if basis == EUCLIDEAN:
        return so_far + gap * gap
    if basis == MANHATTAN:
        return so_far + abs(gap)
    return where(gap != gap, gap, where(abs(gap) > so_far, abs(gap), so_far))


@inline
def finish_distance(basis: int, so_far: Lanes) -> Lanes:
    return math.sqrt(so_far) if basis == EUCLIDEAN else so_far


@inline
def combined(zero: Lanes, plan: Plan, signals: Reals, width: int, basis: int, neuron: int) -> Lanes:
    """The basis of one neuron. With no connections it is 0, whatever the basis."""
    first, stop = plan.starts[neuron], plan.starts[neuron + 1]
    weights = plan.parameters[plan.first_sparse_cell :]
    result = zero + 1 if basis == PRODUCT and stop > first else zero
    for edge in range(first, stop):
        signal = load(zero, signals, plan.sources[edge] * width)
        if basis == WEIGHTED_SUM:
            result = multiply_add(weights[edge], signal, result)
        elif basis == PRODUCT:
            result *= weights[edge] * signal
        else:
            result = add_gap(basis, result, signal - weights[edge])
    return finish_distance(basis, result)


@kernel
def find_sums(
    zero: Lanes, plan: Plan, work: Work, signals: Reals, sums: Reals, group: Group
) -> None:
    """sum = basis(signals, weights) + bias"""
    width = row_width(zero, work)
    for lane in range(0, width, size_of(zero)):
        strip, results = signals[lane:], sums[lane:]
        if group.basis == WEIGHTED_SUM:  # The usual case gets a loop with no branches.
            _find_sums(zero, plan, strip, results, width, group, WEIGHTED_SUM)
        else:
            _find_sums(zero, plan, strip, results, width, group, group.basis)


@inline
def _find_sums(
    zero: Lanes, plan: Plan, signals: Reals, sums: Reals, width: int, group: Group, basis: int
) -> None:
    for neuron in range(group.first, group.stop):
        result = combined(zero, plan, signals, width, basis, neuron)
        store(sums, neuron * width, result + plan.parameters[neuron])
