"""The compiled half of state merging: folding one node of a prefix tree into another.

A node is a row of cells: its child for each symbol, whether a rejected string ends here, and how
many members go on with each symbol or end here.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from neuralsim.engine.compiler import inline, kernel
from neuralsim.engine.spans import Doubles, Ints, Longs
from neuralsim.engine.structs import Struct
from neuralsim.experiments.languages.recognizer.examples import Examples, Flags, Integers

NONE = -1
#: The Dirichlet prior on what follows a state. Below 1, it expects few symbols to be possible.
PRIOR = 0.3


class Beam(Struct):
    """Partly folded copies of one tree."""

    cells: Ints  # [tree, node, cell]
    states: Longs  # [tree, state]: its node
    sizes: Longs  # the number of states
    edges: Longs  # the cell that points to the node to settle next, or NONE
    choices: Longs  # the state to fold it into; `most_states` makes it a new one
    gains: Doubles  # [tree, choice]
    pending: Longs  # pairs of nodes that are still to be folded
    undo: Longs  # pairs of a cell and its old value
    symbol_bits: Doubles  # by count: the two terms of a node's log-likelihood
    total_bits: Doubles
    width: int
    tree_cells: int
    most_states: int


def first_beam(examples: Examples, most_states: int, shape: float) -> Beam:
    tree, counts = _prefix_tree(examples), np.arange(len(examples.symbols) + 1)

    def bits(prior: float) -> NDArray[np.float64]:
        return np.asarray(shape * (gammaln(counts + prior) - gammaln(prior)) / math.log(2))

    return Beam(
        np.dtype(float),
        cells=tree[None],
        states=np.zeros((1, most_states), np.int64),
        sizes=np.ones(1, np.int64),
        edges=np.zeros(1, np.int64),
        choices=np.zeros(1, np.int64),
        gains=np.zeros(0),
        pending=np.zeros(2 * len(tree) + 2, np.int64),
        undo=np.zeros(2 * tree.size + 2, np.int64),
        symbol_bits=bits(PRIOR),
        total_bits=bits(PRIOR * examples.width),
        width=examples.width,
        tree_cells=tree.size,
        most_states=most_states,
    )


def _prefix_tree(examples: Examples) -> NDArray[np.int32]:
    width = examples.width
    children: dict[int, int] = {}
    edges, node = [], 0
    for symbol in examples.symbols.tolist():
        edges.append(edge := node * 2 * width + symbol)
        node = 0 if symbol == width - 1 else children.setdefault(edge, len(children) + 1)
    tree = np.zeros((len(children) + 1, 2 * width), np.int32)
    tree[:, : width - 1] = NONE
    tree.put(list(children), list(children.values()))
    tree.put(np.take(edges, examples.ends[~examples.accepted]), 1)
    np.add.at(tree.ravel(), np.compress(examples.accepted[examples.rows], edges) + width, 1)
    return tree


def gains(beam: Beam) -> tuple[NDArray[np.float64], Flags]:
    """The evidence for each fold, -inf where labels clash; and which trees are finished."""
    found = np.full((len(beam.sizes), beam.most_states + 1), -np.inf)
    _weigh(beam.replace(gains=found))
    return found, beam.edges == NONE


def advanced(beam: Beam, parents: Integers, choices: Integers) -> Beam:
    """A copy of each parent, with its next node settled as chosen."""
    copies = {name: getattr(beam, name)[parents] for name in ("cells", "states", "sizes", "edges")}
    beam = beam.replace(choices=choices, **copies)
    _settle(beam)
    return beam


@kernel
def _weigh(beam: Beam) -> None:
    for tree in range(len(beam.sizes)):
        beam.edges[tree] = _busiest_edge(beam, tree)
        for state in range(0 if beam.edges[tree] == NONE else beam.sizes[tree]):
            beam.gains[tree * (beam.most_states + 1) + state] = _fold(beam, tree, state, 0)


@kernel
def _settle(beam: Beam) -> None:
    for tree in range(len(beam.sizes)):
        if beam.choices[tree] < beam.most_states:
            _fold(beam, tree, beam.choices[tree], 1)
        else:
            node = beam.cells[tree * beam.tree_cells + beam.edges[tree]]
            beam.states[tree * beam.most_states + beam.sizes[tree]] = node
            beam.sizes[tree] += 1


@kernel
def _busiest_edge(beam: Beam, tree: int) -> int:
    cells, states = beam.cells[tree * beam.tree_cells :], beam.states[tree * beam.most_states :]
    busiest, most = NONE, 0
    for state in range(beam.sizes[tree]):
        for symbol in range(beam.width - 1):
            edge = states[state] * 2 * beam.width + symbol
            is_busier = cells[edge + beam.width] > most
            for other in range(beam.sizes[tree] if is_busier else 0):
                is_busier &= cells[edge] != states[other]
            if is_busier:
                busiest, most = edge, cells[edge + beam.width]
    return busiest


@kernel
def _fold(beam: Beam, tree: int, state: int, is_kept: int) -> float:
    """Fold the tree's next node into a state, and return the evidence for that."""
    cells, width, edge = beam.cells[tree * beam.tree_cells :], beam.width, beam.edges[tree]
    beam.pending[0], beam.pending[1] = beam.states[tree * beam.most_states + state], cells[edge]
    changes, waiting, gain = _write(beam, cells, edge, beam.pending[0], 0), 2, 0.0
    while waiting and gain > -math.inf:
        waiting -= 2
        target, source = beam.pending[waiting] * 2 * width, beam.pending[waiting + 1] * 2 * width
        gain += _evidence(beam, cells[target:], cells[source:])
        for cell in range(width - 1, 2 * width):
            if cells[source + cell]:
                total = cells[target + cell] + cells[source + cell]
                changes = _write(beam, cells, target + cell, total, changes)
        for symbol in range(width - 1):
            own, other = cells[target + symbol], cells[source + symbol]
            if other != NONE and own == NONE:
                changes = _write(beam, cells, target + symbol, other, changes)
            elif other != NONE:
                beam.pending[waiting], beam.pending[waiting + 1] = own, other
                waiting += 2
    for change in range(0 if is_kept else changes, 0, -2):
        cells[beam.undo[change - 2]] = beam.undo[change - 1]
    return gain


@inline
def _evidence(beam: Beam, one: Ints, other: Ints) -> float:
    """Bits in favour of two nodes being one: 1 if their labels agree, plus their likeness."""
    no, yes = beam.width - 1, 2 * beam.width - 1
    if (one[no] and other[yes]) or (one[yes] and other[no]):
        return -math.inf
    gain = 1.0 if (one[no] and other[no]) or (one[yes] and other[yes]) else 0.0
    one_total = other_total = 0
    for cell in range(beam.width, 2 * beam.width):
        gain += _pooling(beam.symbol_bits, one[cell], other[cell])
        one_total, other_total = one_total + one[cell], other_total + other[cell]
    return gain - _pooling(beam.total_bits, one_total, other_total)


@inline
def _pooling(bits: Doubles, one: int, other: int) -> float:
    return float(bits[one + other] - bits[one] - bits[other])


@inline
def _write(beam: Beam, cells: Ints, cell: int, value: int, changes: int) -> int:
    beam.undo[changes], beam.undo[changes + 1] = cell, cells[cell]
    cells[cell] = value
    return changes + 2
