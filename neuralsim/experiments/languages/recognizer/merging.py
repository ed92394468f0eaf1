"""Proposes states by merging the nodes of the strings' prefix tree, in a beam search.

Settled nodes are the states. The unsettled child of a state that most members pass through either
becomes a state or is folded into one. The evidence for a fold is the labels that agree (Lang,
Pearlmutter and Price's EDSM), and how alike the members go on from the two nodes.
"""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from neuralsim.experiments.languages.recognizer import folding
from neuralsim.experiments.languages.recognizer.examples import Examples, Integers
from neuralsim.experiments.languages.recognizer.folding import Beam
from neuralsim.experiments.languages.recognizer.machine import trimmed
from neuralsim.experiments.languages.regular import DEAD

#: The evidence, in bits, that a new state gives up.
STATE_BITS = 3.0
#: Bounds the memory of a beam, and the time of one of its steps.
MOST_CELLS = 6_000_000
MOST_RETRIES = 6
#: A table that is wrong on this share of the strings that were left out has found no pattern.
HOPELESS = 0.3


def smallest_tables(
    examples: Examples, width: int, most_states: int, shape: float
) -> list[Integers]:
    """The few smallest automata found that agree with the labels. `shape` weighs likeness.

    A wide beam has room for only some of the strings. Those that it then gets wrong join them.
    """
    room = _room(examples, width)
    chosen, tables = examples.spread(room), []
    for _ in range(MOST_RETRIES):
        some = examples.only(chosen)
        found = _search(some, width, most_states, shape, by_size=False)
        tables = [table for size in sorted(found)[:2] for table in found[size][:3]]
        if not tables:
            break
        answers = trimmed(tables[0], some.members).answers(examples)
        wrong = np.flatnonzero(answers != examples.accepted)
        if not 0 < len(wrong) < HOPELESS * (~chosen).sum():
            break
        chosen[wrong[: 1 + examples.lengths[wrong].cumsum().searchsorted(room // 4)]] = True
    return tables


def likeliest_tables(members: Examples, width: int, most_states: int) -> list[Integers]:
    """For each number of states, the few automata that describe the members best."""
    some = members.thinned(_room(members, width * most_states))
    found = _search(some, width, most_states, 1.0, by_size=True)
    return [table for size in sorted(found) for table in found[size][:4]]


def _room(examples: Examples, trees: int) -> int:
    """The symbols that a beam of so many trees can hold. Many symbols also take many steps."""
    return int(MOST_CELLS / (trees * examples.width * max(1, examples.width / 12)))


def _search(
    examples: Examples, width: int, most_states: int, shape: float, by_size: bool
) -> dict[int, list[Integers]]:
    """Finished tables by their number of states, best evidence first."""
    beam = folding.first_beam(examples, most_states, shape)
    evidence = np.zeros(1)
    found: dict[int, list[tuple[float, Integers]]] = defaultdict(list)
    while len(evidence):
        gains, is_finished = folding.gains(beam)
        for tree in np.flatnonzero(is_finished).tolist():
            found[beam.sizes[tree]].append((evidence[tree], _table(beam, tree)))
        limit = most_states if by_size else min([most_states, *(size + 1 for size in found)])
        gains[:, -1] = np.where(is_finished, -np.inf, -STATE_BITS)
        sizes = beam.sizes[:, None] + (np.arange(most_states + 1) == most_states)
        totals = np.where(sizes <= limit, evidence[:, None] + gains, -np.inf)
        kept = _best(totals.ravel(), sizes.ravel() * by_size, width)
        evidence = totals.ravel()[kept]
        beam = folding.advanced(beam, *np.divmod(kept, most_states + 1))
    return {
        size: [table for _, table in sorted(tables, key=lambda each: -each[0])]
        for size, tables in found.items()
    }


def _best(totals: NDArray[np.float64], groups: Integers, count: int) -> Integers:
    """The places of the `count` highest finite totals of each group."""
    places = np.flatnonzero(np.isfinite(totals))
    places = places[np.lexsort((-totals[places], groups[places]))]
    ranks = np.arange(len(places)) - groups[places].searchsorted(groups[places])
    return places[ranks < count]


def _table(beam: Beam, tree: int) -> Integers:
    nodes = beam.states[tree, : beam.sizes[tree]]
    is_state = beam.cells[tree, nodes, : beam.width, None] == nodes
    table = np.where(is_state.any(axis=2), is_state.argmax(axis=2), DEAD)
    table[:, -1] = 0
    return table
