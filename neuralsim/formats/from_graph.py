"""Any networkx graph as a network."""

import copy
import difflib
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import DTypeLike

from neuralsim import checks
from neuralsim.errors import FormatError, SettingError, UnknownNeuronError
from neuralsim.formats import fields, header
from neuralsim.formats.classes import ClassFinder
from neuralsim.formats.description import Description, Links, NeuronRecord, build, record_of
from neuralsim.formats.graph_edges import edges_of, order_in
from neuralsim.formats.graph_origin import Origin
from neuralsim.networks.network import NeuralNetwork
from neuralsim.neurons import connecting, topology
from neuralsim.neurons.activation import ActivationFunction
from neuralsim.neurons.functions import TanhFunction
from neuralsim.neurons.neuron import Node

Nodes = Hashable | Iterable[Hashable]
Records = dict[Hashable, NeuronRecord]


def from_networkx(
    graph: nx.Graph,
    inputs: Nodes | None = None,
    outputs: Nodes | None = None,
    activation: ActivationFunction | None = None,
    weight: str | None = "weight",
    *,
    seed: int | None = None,
    dtype: DTypeLike | None = None,
    classes: Iterable[type] = (),
) -> NeuralNetwork:
    """A neuron for each node and a connection for each edge. Cycles come in marked as delayed.

    By default the inputs are the nodes that no edge leads to, the outputs are those that no edge
    leaves, and the activation is tanh. A graph from `to_networkx` knows its own. An input `n`
    that has incoming edges is fed by a new input `n:in`. `weight` names the edge attribute that
    holds the weights; None draws them at random.
    """
    checks.instance("graph", graph, nx.Graph)
    if activation is not None:
        checks.instance("activation", activation, ActivationFunction)
    origin = Origin(graph, ClassFinder(classes)) if header.FORMAT in graph.graph else None
    edges = edges_of(graph, weight, is_ordered=origin is not None)
    records = _records(graph, origin, activation)
    fed = {target for _, target in edges}
    if origin or any(isinstance(node, Node) for node in graph):
        sensory = [node for node in records if records[node].role == "input"]
        motor = [node for node in records if records[node].role == "output"]
    else:
        feeding = {source for source, _ in edges}
        sensory = [node for node in records if node not in fed and node in feeding]
        motor = [node for node in records if node in fed and node not in feeding]
    sensory = sensory if inputs is None else _chosen("inputs", inputs, records)
    motor = motor if outputs is None else _chosen("outputs", outputs, records)
    records, feeds = _with_roles(records, sensory, motor, fed)

    places = {node: place for place, node in enumerate(records)}
    rows = [
        (places[a], places[b], e.weight, e.frozen, bool(e.delayed)) for (a, b), e in edges.items()
    ]
    rows += [(places[feed], places[node], 1.0, True, False) for node, feed in feeds.items()]
    description = Description(list(records.values()), Links.from_rows(rows))
    if origin:
        orders = {data.get("order"): places[node] for node, data in graph.nodes(data=True)}
        with fields.about("the graph"):
            description = origin.complete(description, orders)
    if seed is not None:
        description.seed, description.progress = seed, None
    description.dtype = description.dtype if dtype is None else dtype

    net = build(description)
    if weight is None:
        _draw_weights(net, np.arange(len(edges)))
    _delay_cycles(net, [slot for slot, edge in enumerate(edges.values()) if edge.delayed is None])
    return net


def _records(
    graph: nx.Graph, origin: Origin | None, activation: ActivationFunction | None
) -> Records:
    defaults = graph.graph.get("node_default") or {}  # as read_graphml leaves them
    nodes = [(node, {**defaults, **data}) for node, data in graph.nodes(data=True)]
    if origin:
        nodes.sort(key=lambda node: order_in(node[1]))
    records: Records = {}
    plain = NeuronRecord("", "hidden", activation or TanhFunction())
    copies: dict[int, Any] = {}  # Shared, so that neurons which shared an activation still do.
    for node, data in nodes:
        with fields.about(f"node {node!r}"):
            if isinstance(node, Node):
                record = record_of(node, node._slot in node._home().output_slots)
                record = record._replace(activation=copy.deepcopy(record.activation, copies))
            else:
                record = _record(plain._replace(name=str(node)), data, origin, activation is None)
        records[node] = record if activation is None else record._replace(activation=activation)
    return records


def _record(
    plain: NeuronRecord, data: dict[str, Any], origin: Origin | None, reads_activation: bool
) -> NeuronRecord:
    """`plain`, with whatever the node's attributes say."""
    own = data.get("activation") if reads_activation else None
    if origin and isinstance(own, str):
        own = origin.activation_of(data)
    if isinstance(own, str):
        raise FormatError(
            f"its activation {own!r} is only a name; make it an ActivationFunction object, "
            "or pass activation= for all neurons"
        )
    record = plain._replace(
        activation=own if isinstance(own, ActivationFunction) else plain.activation,
        bias=checks.number("the bias", data.get("bias", 0.0)),
    )
    return header.with_details(record, data) if origin else record


def _chosen(what: str, given: Any, records: Records) -> list[Hashable]:
    """The nodes that `given` lists, each as itself or by its name."""
    by_name = {record.name: node for node, record in records.items()}
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    if is_one or (isinstance(given, tuple) and _is_node(given, records)):
        given = [given]
    elif isinstance(given, set | frozenset):  # Its order would change from one run to the next.
        given = sorted(given, key=str)
    chosen: dict[Hashable, None] = {}
    for each in given:
        name = each.name if isinstance(each, Node) else str(each)
        if not _is_node(each, records) and name not in by_name:
            close = difflib.get_close_matches(name, by_name, n=1)
            hint = f"; did you mean {close[0]!r}?" if close else ""
            raise UnknownNeuronError(f"{what} lists {each!r}, which is not in the graph{hint}")
        node = each if _is_node(each, records) else by_name[name]
        if node in chosen:
            raise SettingError(f"{what} lists {each!r} twice")
        chosen[node] = None
    return list(chosen)


def _is_node(value: Any, records: Mapping[Hashable, object]) -> bool:
    try:
        return value in records
    except TypeError:
        return False


def _with_roles(
    records: Records, inputs: list[Hashable], outputs: list[Hashable], fed: set[Hashable]
) -> tuple[Records, dict[Hashable, Hashable]]:
    """All neurons in their order, and the new input of each sensory cell that needs one."""
    computing = fed.union(outputs)
    feeds: dict[Hashable, Hashable] = {node: object() for node in inputs if node in computing}
    added = {feed: NeuronRecord(f"{records[n].name}:in", "input") for n, feed in feeds.items()}
    records = added | records
    inputs = [feeds.get(node, node) for node in inputs]
    roles = dict.fromkeys(inputs, "input") | dict.fromkeys(outputs, "output")
    # Inputs and outputs swap places among themselves, to come in the order that was asked for.
    queues = {"input": iter(inputs), "output": iter(outputs)}
    order = [next(queues[roles[node]]) if node in roles else node for node in records]
    named: dict[str, Hashable] = {}
    for node in order:
        if named.setdefault(records[node].name, node) is not node:
            raise FormatError(f"two neurons would be named {records[node].name!r}; rename a node")
    return {n: records[n]._replace(role=roles.get(n, "hidden")) for n in order}, feeds


def _draw_weights(net: NeuralNetwork, slots: Any) -> None:
    wiring, table = net._wiring, net._wiring.connections
    ends = table.source[slots], table.target[slots]
    weights = connecting.random_weights(wiring, *ends, (len(slots),), net._rng)
    wiring.set_connection("weight", slots, weights)


def _delay_cycles(net: NeuralNetwork, unmarked: list[int]) -> None:
    """An edge that says whether it is delayed stays as it says."""
    if unmarked:
        on_cycles = topology.connections_on_unmarked_cycles(net._wiring)
        net._wiring.set_connection("delayed", np.intersect1d(on_cycles, unmarked), True)
