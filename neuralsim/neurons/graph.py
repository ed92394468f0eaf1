"""The networkx graph of a wiring. It is filled only when something needs it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

from neuralsim.errors import ArgumentTypeError
from neuralsim.neurons.connection import Connection

if TYPE_CHECKING:
    import networkx as nx

    from neuralsim.neurons.neuron import Node
    from neuralsim.neurons.wiring import Wiring


def networkx() -> Any:
    """The module, imported on first use, since many scripts end without asking it anything."""
    import networkx

    return networkx


class EdgeData(Mapping[str, Any]):
    """An edge's attributes, read from the wiring's table so that they are always current."""

    __slots__ = ("slot", "wiring")
    KEYS = ("weight", "frozen", "delayed")

    def __init__(self, wiring: Wiring, slot: int) -> None:
        self.wiring = wiring
        self.slot = slot

    def __getitem__(self, key: str) -> Any:
        if key not in self.KEYS:
            raise KeyError(key)
        return getattr(Connection(self.wiring, self.slot), key)

    def __setitem__(self, key: str, value: object) -> NoReturn:
        raise ArgumentTypeError(
            f"net.graph is read-only; assign net.connection(source, target).{key}, "
            "or work on net.graph.copy()"
        )

    def __iter__(self) -> Iterator[str]:
        return iter(self.KEYS)

    def __len__(self) -> int:
        return len(self.KEYS)

    def copy(self) -> dict[str, Any]:
        return dict(self)

    def __reduce__(self) -> tuple[Any, ...]:
        # networkx deep-copies attributes, which must not copy the network for every edge.
        return dict, (self.copy(),)

    def __repr__(self) -> str:
        return repr(self.copy())


class LazyGraph:
    """Follows a wiring's tables. Additions wait until `current` is called."""

    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._graph = networkx().DiGraph()
        self._neurons_entered = 0
        self._connections_entered = 0
        self._view: nx.DiGraph | None = None

    def current(self) -> nx.DiGraph:
        neurons, connections = self._wiring.neurons, self._wiring.connections
        if self._neurons_entered < neurons.used:
            new = slice(self._neurons_entered, neurons.used)
            self._graph.add_nodes_from(neurons.handle[new][neurons.alive[new]])
            self._neurons_entered = neurons.used
        if self._connections_entered < connections.used:
            first = self._connections_entered
            slots = first + connections.alive[first : connections.used].nonzero()[0]
            sources = neurons.handle[connections.source[slots]]
            targets = neurons.handle[connections.target[slots]]
            # add_edge would copy the attributes into a dict, which would go stale.
            successors, predecessors = self._graph._succ, self._graph._pred
            for slot, source, target in zip(slots.tolist(), sources, targets, strict=True):
                data = EdgeData(self._wiring, slot)
                successors[source][target] = predecessors[target][source] = data
            self._connections_entered = connections.used
        return self._graph

    def view(self) -> nx.DiGraph:
        """The read-only view that users get."""
        if self._view is None:
            view = self.current().copy(as_view=True)
            view.__networkx_cache__ = None  # networkx cannot see edits, so it must not cache.
            self._view = view
        return self._view

    def note_addition(self) -> None:
        if self._view is not None:  # Somebody may be holding it.
            self.current()

    def slot(self, source: Node, target: Node) -> int | None:
        data = self.current().get_edge_data(source, target)
        return None if data is None else int(data.slot)

    def slots_into(self, neuron: Node) -> list[int]:
        return [data.slot for data in self.current()._pred[neuron].values()]

    def slots_out_of(self, neuron: Node) -> list[int]:
        return [data.slot for data in self.current()._succ[neuron].values()]
