"""Questions about loops and reach, answered by networkx."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from neuralsim.errors import CycleError
from neuralsim.neurons.graph import networkx
from neuralsim.neurons.tables import Flags, Indices
from neuralsim.neurons.wiring import Wiring

MOST_NAMES_IN_A_CYCLE = 12


def connections_on_unmarked_cycles(wiring: Wiring) -> Indices:
    """The slots of all connections that lie on a loop without a delay."""
    table = wiring.connections
    slots = (table.alive & ~table.delayed).nonzero()[0]
    component = np.zeros(wiring.neurons.used, np.intp)
    for number, members in enumerate(
        networkx().strongly_connected_components(_graph(wiring, slots))
    ):
        component[list(members)] = number
    on_cycles: Indices = slots[component[table.source[slots]] == component[table.target[slots]]]
    return on_cycles


def unmarked_cycle_error(wiring: Wiring) -> CycleError:
    cycle = networkx().find_cycle(_graph(wiring, connections_on_unmarked_cycles(wiring)))
    names = [repr(wiring.name_of(source)) for source, _ in cycle]
    if len(names) > MOST_NAMES_IN_A_CYCLE:
        names[MOST_NAMES_IN_A_CYCLE:] = ["..."]
    return CycleError(
        f"the cycle {' -> '.join([*names, names[0]])} has no delayed connection; give one of "
        "them delayed=True, call net.delay_cycles(), or use step, run or settle"
    )


def downstream(wiring: Wiring, slots: Iterable[int]) -> Flags:
    """For each neuron slot, whether it is one of `slots` or a signal from them can reach it."""
    return _reached(wiring, _graph(wiring, wiring.connections.slots()), slots)


def upstream(wiring: Wiring, slots: Iterable[int]) -> Flags:
    """For each neuron slot, whether it is one of `slots` or its signal can reach them."""
    return _reached(wiring, _graph(wiring, wiring.connections.slots()).reverse(copy=False), slots)


def _reached(wiring: Wiring, graph: Any, slots: Iterable[int]) -> Flags:
    reached = np.zeros(wiring.neurons.used, bool)
    for layer in networkx().bfs_layers(graph, list(slots)):
        reached[layer] = True
    return reached


def _graph(wiring: Wiring, slots: Indices) -> Any:
    """All neuron slots, joined by the given connections."""
    table = wiring.connections
    graph = networkx().empty_graph(wiring.neurons.used, networkx().DiGraph)
    ends = table.source[slots].tolist(), table.target[slots].tolist()
    graph.add_edges_from(zip(*ends, strict=True))
    return graph
