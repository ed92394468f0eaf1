"""Wiring that is dense but for scattered holes, such as a pruned layer or a Hopfield memory.

It runs several times faster as a dense block. A hole weighs -0.0 and never learns.
"""

import math

import numpy as np

from neuralsim.engine.compiler import kernel
from neuralsim.engine.spans import Reals
from neuralsim.neurons.tables import Indices

HOLE = -0.0
FEWEST_CONNECTIONS = 256
MOST_CELLS_A_CONNECTION = 4
#: If this many targets share each run of sources, the exact blocks are wide enough.
WIDE_ENOUGH = 4


def rectangles_to_fill(
    patches: Indices, sources: Indices, heights: Indices, targets: Indices
) -> list[tuple[range, range]]:
    """The sources and targets of each patch that is better off as one block.

    The arguments describe runs of neighbouring sources that feed one target.
    """
    if heights.sum() < FEWEST_CONNECTIONS:
        return []
    order = patches.argsort(kind="stable")
    firsts = np.diff(patches[order], prepend=-1).nonzero()[0]
    connections = np.add.reduceat(heights[order], firsts)
    stops, rectangles = np.append(firsts[1:], len(order)), []
    for patch in (connections >= FEWEST_CONNECTIONS).nonzero()[0]:
        runs = order[firsts[patch] : stops[patch]]
        tops, bottoms = sources[runs], sources[runs] + heights[runs]
        rows = range(tops.min(), bottoms.max())
        columns = range(targets[runs].min(), targets[runs].max() + 1)
        cells = len(rows) * len(columns)
        if (
            len(columns) >= WIDE_ENOUGH
            and connections[patch] < cells <= MOST_CELLS_A_CONNECTION * connections[patch]
            and len(runs) < WIDE_ENOUGH * len(np.unique(tops * (rows.stop + 1) + bottoms))
        ):
            rectangles.append((rows, columns))
    return rectangles


@kernel
def add_around_holes(sums: Reals, weights: Reals, signal: float, targets: int, step: int) -> None:
    """Add one source to its targets' sums. For infinity and NaN, which 0 would not hold back."""
    for target in range(targets):
        if weights[target] != 0 or math.copysign(1, weights[target]) > 0:
            sums[target * step] += weights[target] * signal
