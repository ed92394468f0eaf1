"""The orders in which an RCE trainer can take its samples."""

import numpy as np

from neuralsim.networks.rce.kernels import distances_to, new_table
from neuralsim.neurons.bases import Basis
from neuralsim.neurons.tables import Floats, Indices

ORDERS = ("given", "shuffled", "alternating", "distant")


def alternating(classes: Indices) -> Indices:
    """The first sample of each class, then the second of each, and so on."""
    _, firsts, kinds, counts = np.unique(
        classes, return_index=True, return_inverse=True, return_counts=True
    )
    turns = np.empty(len(classes), np.int64)
    starts = counts.cumsum() - counts
    turns[kinds.argsort(kind="stable")] = np.arange(len(classes)) - starts.repeat(counts)
    return np.lexsort((firsts[kinds], turns))


def most_distant_first(points: Floats, basis: Basis) -> Indices:
    """The sample farthest from the mean, then always the one farthest from all that are taken."""
    table = new_table(points, 0, 0, np.full(len(points), basis.code), 0)
    mean = (points / len(points)).sum(axis=0)
    order, gaps = np.empty(len(points), np.int64), np.full(len(points), np.inf)
    row = distances_to(table, mean).argmax()
    for place in range(len(points)):
        order[place] = row
        np.minimum(gaps, distances_to(table, points[row]), out=gaps)
        gaps[row] = -1
        row = gaps.argmax()
    return order
