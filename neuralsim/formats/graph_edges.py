"""The edges of any networkx graph as connections: one for each ordered pair."""

import math
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import networkx as nx

from neuralsim import checks
from neuralsim.errors import FormatError, NeuralSimError

Pair = tuple[Hashable, Hashable]


@dataclass(slots=True)
class Edge:
    weight: float
    frozen: bool
    #: None where the graph does not say.
    delayed: bool | None


def edges_of(graph: nx.Graph, weight: str | None, is_ordered: bool) -> dict[Pair, Edge]:
    """Parallel edges are summed, and an undirected edge leads both ways."""
    defaults = graph.graph.get("edge_default") or {}  # as read_graphml leaves them
    found = [(pair, {**defaults, **data}) for pair, data in _directed(graph)]
    if is_ordered:
        found.sort(key=lambda edge: order_in(edge[1]))
    if weight is not None and found:
        _require_attribute(weight, {key for _, data in found for key in data})
    edges: dict[Pair, Edge] = {}
    for pair, data in found:
        try:
            edge = _edge(data, weight)
            if (first := edges.setdefault(pair, edge)) is not edge:
                _merge(edge, first)
        except NeuralSimError as error:
            raise FormatError(f"the edge from {pair[0]!r} to {pair[1]!r}: {error}") from None
    return edges


def order_in(data: Mapping[str, Any]) -> float:
    """The place that `to_networkx` noted. What was added since comes last."""
    return checks.number("order", data.get("order", math.inf), infinite=True)


def _directed(graph: nx.Graph) -> Iterator[tuple[Pair, Mapping[str, Any]]]:
    both_ways = not graph.is_directed()
    for source, target, data in graph.edges(data=True):
        yield (source, target), data
        if both_ways and source != target:
            yield (target, source), data


def _require_attribute(weight: str, present: set[Any]) -> None:
    """A graph may have no weights at all, but a misspelt name must not turn them into ones."""
    is_meant = weight != "weight" or weight in (str(key).strip().lower() for key in present)
    if weight not in present and is_meant:
        have = checks.listing(sorted(map(repr, present))) or "no attributes"
        raise FormatError(
            f"no edge has the attribute {weight!r}; they have {have}. Name the one that holds "
            "the weights with weight=, or pass weight=None for random ones"
        )


def _edge(data: Mapping[str, Any], weight: str | None) -> Edge:
    return Edge(
        0.0 if weight is None else checks.number(f"its {weight!r}", data.get(weight, 1.0)),
        checks.flag("frozen", data.get("frozen", False)),
        checks.flag("delayed", data["delayed"]) if "delayed" in data else None,
    )


def _merge(edge: Edge, first: Edge) -> None:
    if (edge.frozen, edge.delayed) != (first.frozen, first.delayed):
        raise FormatError("it has parallel edges that differ in frozen or delayed; keep one")
    first.weight += edge.weight
