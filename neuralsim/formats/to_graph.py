"""A network as a plain networkx graph."""

import json

import networkx as nx

from neuralsim import checks
from neuralsim.formats import fields, header
from neuralsim.formats.description import describe
from neuralsim.formats.graph_origin import stamp_of
from neuralsim.formats.objects import ObjectWriter
from neuralsim.networks.network import NeuralNetwork


def to_networkx(net: NeuralNetwork) -> nx.DiGraph:
    """A copy whose nodes are names, and whose attributes are all strings, numbers or flags.

    It writes to GraphML, and `from_networkx` brings it back whole. For a live view that holds
    the neurons themselves, use `net.graph`.
    """
    checks.instance("the network", net, NeuralNetwork)
    with fields.about("cannot make a plain graph"):
        description, writer, graph = describe(net), ObjectWriter(), nx.DiGraph()
        # Graphs and their files reorder nodes and edges, so each carries its own place.
        graph.add_nodes_from(
            (neuron.name, header.write_neuron(neuron, writer) | {"order": place})
            for place, neuron in enumerate(description.neurons)
        )
        whole = header.write_header(description, writer)
    names, stamp = list(graph), stamp_of(whole["activations"])
    nx.set_node_attributes(graph, stamp, "origin")
    for order, (source, target, weight, frozen, delayed) in enumerate(description.links.rows()):
        graph.add_edge(
            names[source], names[target], weight=weight, frozen=frozen, delayed=delayed, order=order
        )
    whole["inputs"], whole["outputs"] = description.places("input"), description.places("output")
    whole["layers"] = description.layers
    graph.graph[header.FORMAT] = json.dumps(whole)
    return graph
