"""Graphs in, and graphs out."""

import json
import math

import networkx as nx
import pytest

import neuralsim as ns


def wiring(net):
    return {(c.source.name, c.target.name): c.weight for c in net.connections}


def names(neurons):
    return [neuron.name for neuron in neurons]


def weighted(*edges, kind=nx.DiGraph):
    graph = kind()
    graph.add_weighted_edges_from(edges)
    return graph


@pytest.mark.parametrize("seed", range(8))
def test_network_comes_back_whole_through_graphml(seed, random_network, everything, tmp_path):
    net = random_network(seed)
    net.transformer = ns.LetterFrequencyTransformer("aø")
    net.neurons[0].signal = 0.1
    nx.write_graphml(ns.to_networkx(net), tmp_path / "net.graphml")
    assert everything(ns.from_networkx(nx.read_graphml(tmp_path / "net.graphml"))) == everything(
        net
    )


def test_unmarked_cycle_of_an_exported_network_stays_unmarked():
    net = ns.NeuralNetwork()
    pair = net.add_layer(2, ns.SignFunction())
    net.connect(pair, pair, delayed=False)
    assert not any(c.delayed for c in ns.from_networkx(ns.to_networkx(net)).connections)


def test_edits_to_an_exported_graph_are_obeyed():
    net = ns.NeuralNetwork.layered([2, 3, 2], labels=["a", "b"], seed=0)
    graph, gone, kept = ns.to_networkx(net), net.hidden[0].name, net.hidden[1].name
    graph.remove_node(gone)
    graph.add_edge(kept, "new", weight=2.0)
    graph.add_edge("new", kept)
    graph.nodes[kept].update(bias=4.0, activation=ns.ReLUFunction())
    edited = ns.from_networkx(graph)
    assert gone in net and gone not in edited
    assert (edited.labels, [len(layer) for layer in edited.layers]) == (("a", "b"), [2, 2, 2])
    assert (edited[kept].bias, type(edited[kept].activation)) == (4.0, ns.ReLUFunction)
    assert edited.connection("new", kept).delayed


def test_labels_do_not_follow_other_outputs():
    net = ns.NeuralNetwork.layered([2, 2], labels=["a", "b"])
    assert ns.from_networkx(ns.to_networkx(net), outputs=net.outputs[::-1]).labels is None


def test_graph_that_lost_its_activations_is_refused(one_neuron):
    graph = ns.to_networkx(one_neuron(ns.SigmoidFunction(3)))
    graph.graph.clear()
    with pytest.raises(ns.FormatError, match=r"node 'y'.*only a name"):
        ns.from_networkx(graph)


def test_live_graph_brings_its_neurons_values(random_network, everything):
    net = random_network(0)
    copied = ns.from_networkx(net.graph)
    assert everything(copied)["neurons"] == everything(net)["neurons"]
    assert wiring(copied) == wiring(net)
    assert copied.outputs[0].activation is not net.outputs[0].activation


def test_plain_graph_computes_what_its_weights_say():
    net = ns.from_networkx(weighted(("a", "h", 0.5), ("b", "h", -1), ("h", "o", 2), ("a", "o", 1)))
    assert (names(net.inputs), names(net.outputs)) == (["a", "b"], ["o"])
    assert net([1, 0.2])[0] == pytest.approx(math.tanh(2 * math.tanh(0.3) + 1))


def test_inputs_and_outputs_come_in_the_order_given():
    graph = weighted((1, 3, 1), (2, 4, 1), (3, 4, 1))
    net = ns.from_networkx(graph, inputs=[2, 3, "1"], outputs=(4, 3))
    assert (names(net.inputs), names(net.outputs)) == (["2", "3:in", "1"], ["4", "3"])


def test_tuple_names_one_node_if_there_is_one():
    net = ns.from_networkx(nx.grid_2d_graph(2, 2), inputs=(0, 0), outputs=[(1, 1)])
    assert (names(net.inputs), names(net.outputs)) == (["(0, 0):in"], ["(1, 1)"])


def test_sensory_cell_with_incoming_edges_gets_a_frozen_feed():
    graph = weighted(("n", "m", 2), ("m", "n", 3))
    net = ns.from_networkx(graph, inputs=["n"], outputs=["m"], activation=ns.LinearFunction())
    feed = net.connection("n:in", "n")
    assert (feed.weight, feed.frozen, feed.delayed) == (1, True, False)
    assert net.propagate([[1], [0], [0], [0]]).ravel().tolist() == [0, 2, 0, 12]


def test_only_edges_on_cycles_are_delayed():
    net = ns.from_networkx(nx.DiGraph(["ia", "ab", "ba", "bc", "cc", "co"]))
    assert {c.source.name + c.target.name for c in net.connections if c.delayed} == {
        "ab",
        "ba",
        "cc",
    }


def test_parallel_edges_are_summed():
    graph = weighted(("a", "b", 2), ("a", "b", 0.5), kind=nx.MultiDiGraph)
    graph.add_edge("a", "b")
    assert wiring(ns.from_networkx(graph)) == {("a", "b"): 3.5}


def test_undirected_edge_leads_both_ways():
    graph = weighted(("a", "b", 2), ("b", "b", 3), kind=nx.Graph)
    assert wiring(ns.from_networkx(graph)) == {("a", "b"): 2, ("b", "a"): 2, ("b", "b"): 3}


def test_no_weight_attribute_means_a_seeded_draw():
    graph = nx.gnm_random_graph(9, 20, seed=0, directed=True)
    first, again, other = (wiring(ns.from_networkx(graph, weight=None, seed=s)) for s in (1, 1, 2))
    assert first == again != other
    assert len(set(first.values())) == 20


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        (nx.DiGraph([(1, "1")]), {}, "two neurons would be named '1'"),
        (nx.DiGraph([("n:in", "n")]), {"inputs": ["n"]}, "two neurons would be named 'n:in'"),
        (nx.DiGraph([("ASHL", "b")]), {"inputs": ["ASH"]}, "did you mean 'ASHL'"),
        (nx.DiGraph(["ab"]), {"outputs": ["b", "b"]}, "lists 'b' twice"),
        (weighted(("a", "b", "3")), {}, "edge from 'a' to 'b'.*must be a number"),
        (weighted(("a", "b", math.nan)), {}, "edge from 'a' to 'b'.*finite"),
        (weighted(("a", "b", 1)), {"weight": "synapses"}, "no edge has.*they have 'weight'"),
        (nx.DiGraph([("a", "b", {"Weight": 3})]), {}, "they have 'Weight'"),
        (nx.MultiDiGraph([("a", "b", {"delayed": True}), ("a", "b", {})]), {}, "parallel edges"),
        ("net.graphml", {}, "must be an instance of Graph"),
    ],
)
def test_doubtful_graph_is_refused(graph, options, message):
    with pytest.raises(ns.NeuralSimError, match=message):
        ns.from_networkx(graph, **options)


def test_damaged_graph_attribute_is_refused_or_harmless(random_network, mutations):
    net = random_network(0)
    graph, refused = ns.to_networkx(net), 0
    for whole in mutations(json.loads(graph.graph["neuralsim"]), 200, seed=0):
        graph.graph["neuralsim"] = json.dumps(whole)
        try:
            assert wiring(ns.from_networkx(graph)) == wiring(net)
        except ns.NeuralSimError:
            refused += 1
    assert refused > 100


def gate(name, threshold):
    net = ns.NeuralNetwork()
    output = net.add(ns.Neuron(name, ns.ThresholdFunction(threshold)), output=True)
    net.connect(net.add(ns.NeuronInput(f"to {name}")), output, weight=1)
    return net


def test_joined_graphs_never_swap_their_activations():
    low, high = gate("low", 0.5), gate("high", 1.5)
    with pytest.raises(ns.FormatError, match=r"'low'.*another network's graph"):
        ns.from_networkx(nx.union(ns.to_networkx(low), ns.to_networkx(high)))
    assert ns.from_networkx(nx.union(low.graph, high.graph))([1, 1]).tolist() == [1, 0]
    alike = nx.union(ns.to_networkx(low), ns.to_networkx(gate("twin", 0.5)))
    assert ns.from_networkx(alike)([0, 1]).tolist() == [0, 1]
