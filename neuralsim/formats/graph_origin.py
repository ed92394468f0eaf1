"""What a graph remembers of the network that it was made from."""

import json
import zlib
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import networkx as nx

from neuralsim.errors import FormatError
from neuralsim.formats import fields, header, json_files
from neuralsim.formats.classes import ClassFinder
from neuralsim.formats.description import Description
from neuralsim.formats.objects import ObjectReader
from neuralsim.networks.network import NeuralNetwork
from neuralsim.neurons.activation import ActivationFunction


def stamp_of(activations: object) -> str:
    """Tells one table of activations from another. Their keys alone may well be the same."""
    return f"#{zlib.crc32(json.dumps(activations).encode()):08x}"


class Origin:
    """The graph attribute that `to_networkx` leaves. The graph may have been edited since."""

    def __init__(self, graph: nx.Graph, finder: ClassFinder) -> None:
        with fields.at(f"the graph's attribute {header.FORMAT!r}"):
            text = fields.typed("it", graph.graph[header.FORMAT], str)
            self.whole = header.checked_header(
                json_files.parse(text), ("inputs", "outputs", "layers")
            )
            self.reader = ObjectReader(self.whole["activations"], finder)
            self._stamp = stamp_of(self.whole["activations"])

    def activation_of(self, data: Mapping[str, Any]) -> ActivationFunction:
        """networkx keeps only one graph's attribute when it joins two."""
        if data.get("origin", self._stamp) != self._stamp:
            raise FormatError(
                f"its activation {data['activation']!r} was described in another network's graph; "
                "make it an ActivationFunction object, or join the two networks' own net.graph"
            )
        return self.reader.activation(data["activation"])

    def complete(self, body: Description, orders: Mapping[Hashable, int]) -> Description:
        """Add all that still fits. `orders` gives the place now of each neuron's former place."""
        description = header.with_header(body, self.whole, self.reader)
        for name, members in self._layers():
            if remaining := [orders[member] for member in members if member in orders]:
                description.layers.append((name, remaining))

        def is_as_before(role: str) -> bool:
            before = _places(self.whole[f"{role}s"])
            return [orders.get(order) for order in before] == body.places(role)

        plain: dict[str, Any] = {"kind": NeuralNetwork, "attributes": {}}
        if not is_as_before("input"):
            description = replace(description, transformer=None, **plain)
        if not is_as_before("output"):
            description = replace(description, labels=None, **plain)
        return description

    def _layers(self) -> list[tuple[str, list[int]]]:
        layers = fields.typed("layers", self.whole["layers"], list)
        if any(len(fields.typed("a layer", layer, list)) != 2 for layer in layers):
            raise FormatError("a layer must be a name and a list of places")
        return [(name, _places(members)) for name, members in layers]


def _places(data: Any) -> list[int]:
    return [fields.typed("a place", each, int) for each in fields.typed("places", data, list)]
