"""Networks that neat-python evolved, from its JSON export.

Its node computes activation(bias + response * aggregation(weight * signal)). The response, and
the count that a mean divides by, are folded into the weights.
"""

import os
from typing import Any

from neuralsim import checks
from neuralsim.drawing.files import checked_path
from neuralsim.errors import FormatError
from neuralsim.formats import fields, json_files, neat_functions
from neuralsim.formats.description import Description, Links, NeuronRecord, build
from neuralsim.networks.network import NeuralNetwork
from neuralsim.neurons import topology
from neuralsim.neurons.activation import ActivationFunction
from neuralsim.neurons.bases import Product
from neuralsim.neurons.functions import LinearFunction, ReLUFunction, SigmoidFunction

#: These have no basis, but up to this many inputs they are a mean.
_MEAN_UP_TO = {"max": 1, "min": 1, "maxabs": 1, "median": 2}

Incoming = list[tuple[int, float]]


def from_neat(path: str | os.PathLike[str]) -> NeuralNetwork:
    """Read a feed-forward or recurrent network that `neat.export.export_network_json` wrote.

    Neurons are named by their keys: "-1" is the first input and "0" the first output. In a
    recurrent one, each `propagate` or `step` is one `activate`.
    """
    path = checked_path(path)
    with fields.about(f"cannot import {str(path)!r}"):
        data = json_files.read_json(path, allow_nan=True)  # The fitness may be Infinity.
        net = build(_description(_checked(data)))
        if len(slots := topology.connections_on_unmarked_cycles(net._wiring)):
            key = net.connections[slots[0]].source.name
            raise FormatError(f"it is called feedforward, but node {key} lies on a cycle")
        return net


def _checked(data: Any) -> dict[str, Any]:
    if not isinstance(data, dict) or "network_type" not in data:
        is_saved = isinstance(data, dict) and "neurons" in data
        hint = "; for a saved network, call ns.load" if is_saved else ""
        raise FormatError(f"it is not what neat.export.export_network_json writes{hint}")
    fields.record("it", data, ("format_version", "topology", "nodes", "connections"), None)
    if str(data["format_version"]).partition(".")[0] != "1":
        raise FormatError(f"it has format version {data['format_version']}, and only 1.x is known")
    if data["network_type"] not in ("feedforward", "recurrent"):
        raise FormatError(
            f"its network type is {data['network_type']!r}; only feedforward and recurrent "
            "networks can be represented"
        )
    return data


def _description(data: dict[str, Any]) -> Description:
    is_recurrent = data["network_type"] == "recurrent"
    inputs, outputs = _ends(data["topology"])
    nodes = {key: node for key, node in _nodes(data["nodes"]).items() if key not in inputs}
    incoming = _incoming(data["connections"], nodes)
    keys = dict.fromkeys([*nodes, *(key for links in incoming.values() for key, _ in links)])
    hidden = [key for key in keys if key not in inputs and key not in outputs]
    places = {key: place for place, key in enumerate([*inputs, *hidden, *outputs])}

    activations = _activations(nodes)
    neurons, rows = [NeuronRecord(str(key), "input") for key in inputs], []
    for key in [*hidden, *outputs]:
        # neat-python never computes a node that is not listed, so it stays 0.
        record = NeuronRecord(str(key), "output" if key in outputs else "hidden", bias_frozen=True)
        if key in nodes:
            with fields.at(f"node {key}"):
                record, links = _neuron(record, nodes[key], incoming[key], activations)
            for source, weight in links:
                is_delayed = is_recurrent and source not in inputs
                rows.append((places[source], places[key], weight, False, is_delayed))
        elif not is_recurrent and key not in outputs:
            raise FormatError(f"a connection comes from node {key}, which is not listed")
        neurons.append(record)
    return Description(neurons, Links.from_rows(rows), seed=0)


def _ends(data: Any) -> tuple[dict[int, None], dict[int, None]]:
    shape = fields.record("the topology", data, ("input_keys", "output_keys"), None)
    inputs, outputs = (
        [fields.typed("a key", key, int) for key in fields.typed(name, shape[name], list)]
        for name in ("input_keys", "output_keys")
    )
    if len({*inputs, *outputs}) < len(inputs) + len(outputs):
        raise FormatError("a key comes twice among input_keys and output_keys")
    return dict.fromkeys(inputs), dict.fromkeys(outputs)


def _nodes(data: Any) -> dict[int, dict[str, Any]]:
    nodes: dict[int, dict[str, Any]] = {}
    for node in fields.typed("nodes", data, list):
        key = fields.typed("a node's id", fields.record("a node", node, ["id"], None)["id"], int)
        if nodes.setdefault(key, node) is not node:
            raise FormatError(f"node {key} is listed twice")
    return nodes


def _incoming(data: Any, nodes: dict[int, Any]) -> dict[int, Incoming]:
    incoming: dict[int, Incoming] = {key: [] for key in nodes}
    for number, link in enumerate(fields.typed("connections", data, list), 1):
        with fields.at(f"connection {number:,}"):
            fields.record("it", link, ("from", "to", "weight", "enabled"), None)
            if fields.typed("enabled", link["enabled"], bool):
                source, target = (fields.typed(end, link[end], int) for end in ("from", "to"))
                if target not in nodes:
                    raise FormatError(f"it leads to {target}, which is not a node that computes")
                incoming[target].append((source, fields.number("the weight", link["weight"])))
    return incoming


def _activations(nodes: dict[int, dict[str, Any]]) -> dict[str, ActivationFunction]:
    known: dict[str, ActivationFunction] = {"identity": LinearFunction(), "relu": ReLUFunction()}
    for name, cls in vars(neat_functions).items():
        if name.startswith("Neat"):
            known[name.removeprefix("Neat").lower()] = cls()
    # neat-python's sigmoid stops falling at 1e-26, which only these two can bring to light.
    magnifying = [{"name": name, "custom": False} for name in ("inv", "exp")]
    if not any(node.get("activation") in magnifying for node in nodes.values()):
        known["sigmoid"] = SigmoidFunction(steepness=5)
    return known


def _neuron(
    record: NeuronRecord,
    node: dict[str, Any],
    links: Incoming,
    activations: dict[str, ActivationFunction],
) -> tuple[NeuronRecord, Incoming]:
    fields.record("it", node, ("activation", "aggregation", "bias", "response"), None)
    bias, response = (
        checks.number(key, fields.number(key, node[key])) for key in ("bias", "response")
    )
    activation = fields.choice("the activation", _function("activation", node), activations)
    record = record._replace(activation=activation, bias=bias, bias_frozen=False)
    aggregation = _function("aggregation", node)
    if aggregation == "product":
        if not links:  # The product of nothing is 1.
            return record._replace(bias=bias + response), []
        source, weight = links[0]
        return record._replace(basis=Product()), [(source, weight * response), *links[1:]]
    if aggregation == "mean" or len(links) <= _MEAN_UP_TO.get(aggregation, -1):
        response /= max(len(links), 1)
    elif aggregation != "sum":
        raise FormatError(
            f"the aggregation {aggregation!r} of {checks.counted(len(links), 'input')} cannot be "
            "represented; sum, mean and product can"
        )
    return record, [(source, weight * response) for source, weight in links]


def _function(kind: str, node: dict[str, Any]) -> str:
    entry = fields.record(f"the {kind}", node[kind], ["name"], None)
    if entry.get("custom", False) is not False:
        raise FormatError(f"the custom {kind} {entry['name']!r} is not in the file, only its name")
    return fields.typed(f"the {kind}'s name", entry["name"], str)
