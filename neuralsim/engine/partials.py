"""The derivatives of products and distances."""

from neuralsim.engine.bases import CHEBYSHEV, EUCLIDEAN, PRODUCT, combined
from neuralsim.engine.compiler import inline
from neuralsim.engine.lanes import Lanes, load, size_of, store, total, where
from neuralsim.engine.plan import Plan, Work, row_width
from neuralsim.engine.spans import Reals


@inline
def add_partials(
    zero: Lanes,
    plan: Plan,
    work: Work,
    signals: Reals,
    errors: Reals,
    basis: int,
    neuron: int,
    to_weights: bool,
) -> None:
    """Add delta times the basis's slope to the gradient of each weight, or each source's error."""
    width, first, stop = row_width(zero, work), plan.starts[neuron], plan.starts[neuron + 1]
    weights = plan.parameters[plan.first_sparse_cell :]
    delta = load(zero, errors, (plan.size + neuron) * width)
    distance = zero
    if basis == PRODUCT:
        # The slope for a factor is the product of all the others. Dividing would fail at 0.
        after = zero + 1
        for edge in range(stop - 1, first - 1, -1):
            store(work.spare, (edge - first) * size_of(zero), after)
            after *= weights[edge] * load(zero, signals, plan.sources[edge] * width)
    else:
        distance = combined(zero, plan, signals, width, basis, neuron)

    for edge in range(first, stop):
        at = plan.sources[edge] * width
        signal, weight = load(zero, signals, at), weights[edge]
        if basis == PRODUCT:
            others = delta * load(zero, work.spare, (edge - first) * size_of(zero))
            partial = others * signal if to_weights else others * weight
            delta *= weight * signal
        else:
            gap = weight - signal if to_weights else signal - weight
            if basis == EUCLIDEAN:
                partial = where(distance > 0, delta * gap / distance, 0)
            else:
                partial = where(gap > 0, delta, where(gap < 0, -delta, 0))
            if basis == CHEBYSHEV:  # The first of the largest gaps takes it all.
                partial = where(abs(gap) == distance, partial, 0)
                delta = where(abs(gap) == distance, 0, delta)
        if to_weights:
            work.gradient[plan.first_sparse_cell + edge] += total(partial)
        else:
            store(errors, at, load(zero, errors, at) + partial)
