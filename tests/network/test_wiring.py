import copy
import gc
import math
import pickle
import subprocess
import sys
import weakref
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import neuralsim as ns


@pytest.fixture
def net():
    net = ns.NeuralNetwork(seed=0)
    net.add_inputs(["a", "b"])
    net.add(ns.Neuron("hidden1", ns.TanhFunction(), bias=0.25))
    net.add(ns.Neuron("out", bias=-1), output=True)
    net.connect(["a", "b"], "hidden1", [2, 3])
    net.connect("hidden1", "out", 4)
    return net


def test_parameters_are_weights_then_biases_in_the_order_of_making(net):
    assert net.parameters().tolist() == [2, 3, 4, 0.25, -1]
    net.disconnect("a", "hidden1")
    net.connect("a", "out", 5)
    assert net.parameters().tolist() == [3, 4, 5, 0.25, -1]
    net.assign([1, 2, 3, 4, 5])
    assert (net.connection("a", "out").weight, net["out"].bias) == (3, 5)


def test_a_matrix_of_weights_is_source_by_target():
    net = ns.NeuralNetwork()
    net.connect(
        net.add_inputs(2),
        net.add_layer(3, ns.LinearFunction(), output=True),
        [[1, 2, 3], [4, 5, 6]],
    )
    assert net([1, 10]).tolist() == [41, 52, 63]


def test_a_product_is_a_plain_frozen_gate_by_default(net):
    gate = net.add(ns.Neuron("gate", basis=ns.Product()), output=True)
    connections = net.connect(["a", "b"], gate)
    assert net([3, -2])[1] == -6
    assert gate.bias_frozen and all(connection.frozen for connection in connections)


def test_only_self_connections_and_a_layer_to_itself_are_delayed_by_default(net):
    layer = net.add_layer(2, ns.TanhFunction())
    assert net.connect("out", "out").delayed
    assert all(connection.delayed for connection in net.connect(layer, layer))
    assert not net.connect("out", "hidden1").delayed


def test_the_graph_is_live_and_read_only(net):
    graph = net.graph
    net.connection("a", "hidden1").weight = 7
    net.connect("a", net.add(ns.Neuron("late")), 1)
    assert nx.shortest_path_length(graph, net["a"], net["out"], weight="weight") == 11
    assert net["late"] in graph
    with pytest.raises(nx.NetworkXError):
        graph.remove_node(net["a"])
    with pytest.raises(ns.NeuralSimError, match="read-only"):
        graph[net["a"]][net["hidden1"]]["weight"] = 0


def test_a_removed_handle_raises(net):
    neuron, connection = net["hidden1"], net.connection("a", "hidden1")
    net.remove(neuron)
    assert net([1, 1]) == [-1]
    for write in (lambda: setattr(neuron, "bias", 1), lambda: setattr(connection, "weight", 1)):
        with pytest.raises(ns.WiringError, match="removed"):
            write()


BAD_CALLS = {
    "already has a neuron named 'a'": lambda net: net.add(ns.Neuron("a")),
    "did you mean 'hidden1'": lambda net: net.connect("a", "hiden1"),
    "another network": lambda net: net.connect(ns.NeuralNetwork().add(ns.Neuron("z")), "out"),
    "call net.add first": lambda net: net.connect(ns.Neuron("z"), "out"),
    "already a connection from 'b'": lambda net: net.connect(["out", "b"], "hidden1"),
    "into the input 'b'": lambda net: net.connect("a", ["out", "b"]),
    "must be finite": lambda net: net.connect("a", "out", math.nan),
    r"shape \(3,\)": lambda net: net.connect(["a", "b"], "out", [1, 2, 3]),
    "3 weights": lambda net: net.assign([1, 2]),
    "write SigmoidFunction": lambda net: net.add(ns.Neuron("z", ns.SigmoidFunction)),
    r"row 1 has 3 values.*2 inputs \(a, b\)": lambda net: net.forward([[1, 2], [1, 2, 3]]),
    "row 70.*'b' is NaN": lambda net: net.forward([[1, 2]] * 70 + [[1, math.nan]]),
    "row 1.*'a' is None": lambda net: net.run([[1, 2], [None, 2]]),
    "row 1.*'b' is infinite": lambda net: net.run([[1, 2], [1, math.inf]]),
    "'a' is '1', not a number": lambda net: net(["1", 2]),
    "the sample.*'b' is NaN": lambda net: net.step(np.array([1, math.nan])),
    "the sample has 1 value,": lambda net: net.step([1]),
    "row 0.*'a' is NaN": lambda net: net.forward(np.ma.masked_equal([[1, 2]], 1)),
    "not a number": lambda net: net(np.array([1j, 2])),
    "use forward": lambda net: net([[1, 2]]),
    r"call net\(sample\)": lambda net: net.forward([1, 2]),
    "one string": lambda net: net.forward("ab"),
    "use run": lambda net: net.step([[1, 2], [3, 4]]),
    "no delayed connections": lambda net: net.forward(np.ones((3, 4, 2))),
    "4 neurons": lambda net: setattr(net, "signals", [1, 2]),
    "at most": lambda net: net.run(steps=10**12),
    "has no labels": lambda net: net.classify([[1, 2]]),
}


@pytest.mark.parametrize("message", BAD_CALLS)
def test_bad_input_names_its_cause_and_changes_nothing(net, message):
    net.step([1, 2])
    before = net.parameters(), net.signals, net([1, 2])
    with pytest.raises(ns.NeuralSimError, match=message):
        BAD_CALLS[message](net)
    for now, then in zip((net.parameters(), net.signals, net([1, 2])), before, strict=True):
        assert_array_equal(now, then)


def test_a_network_with_delays_refuses_vectors_with_the_call_to_use(net):
    net.connect("out", "out")
    for call in (lambda: net([1, 2]), lambda: net.forward([[1, 2]])):
        with pytest.raises(ns.ShapeError, match="propagate"):
            call()
    with pytest.raises(ns.DataError, match="frame 1 of row 1"):
        net.forward([[[1, 2]], [[1, 2], [math.nan, 2]]])
    with pytest.raises(ns.ShapeError, match="row 1 has no frames"):
        net.forward([[[1, 2]], []])


def test_signals_cannot_be_changed_in_a_copy_by_mistake(net):
    with pytest.raises(ValueError, match="read-only"):
        net.signals[0] = 1


def test_no_samples_give_no_answers(net):
    assert net.forward([]).shape == (0, 1)
    assert net.run([]).shape == (0, 1)
    assert ns.NeuralNetwork().step().shape == (0,)


@pytest.mark.parametrize(
    ("sizes", "output", "expected"),
    [
        ([2, 3], ns.LinearFunction(), lambda y: np.exp(y) / np.exp(y).sum(1, keepdims=True)),
        ([2, 3], ns.SigmoidFunction(), lambda y: y / y.sum(1, keepdims=True)),
        ([2, 1], ns.SigmoidFunction(), lambda y: np.hstack([1 - y, y])),
        ([2, 1], ns.TanhFunction(), lambda y: np.hstack([1 - y, 1 + y]) / 2),
        ([2, 1], ns.LinearFunction(), lambda y: 1 / (1 + np.exp(np.hstack([y, -y])))),
    ],
)
def test_probabilities_suit_the_outputs_and_agree_with_classify(sizes, output, expected):
    labels = ["no", 7, "maybe"][: max(sizes[1], 2)]
    net = ns.NeuralNetwork.layered(sizes, output=output, labels=labels, seed=0)
    rows = np.random.default_rng(0).normal(size=(50, 2))
    shares = expected(net.forward(rows))
    assert_allclose(net.probabilities(rows), shares)
    assert net.classify(rows) == [labels[column] for column in shares.argmax(axis=1)]


def test_a_transformer_is_applied_in_every_call():
    class Counts(ns.Transformer):
        size = 2

        def transform(self, item):
            return [item.count("a"), item.count("b")]

    net = ns.NeuralNetwork.layered([2, 1], transformer=Counts())
    net.assign([1, 10, 0])
    assert (
        net("aab") == net.step("aab") == net.propagate("aab") == net.settle("aab").outputs == [12]
    )
    assert net.forward(["a", "b"]).tolist() == net.run(["a", "b"]).tolist() == [[1], [10]]


def test_a_chain_of_5000_needs_no_recursion(tmp_path):
    net = ns.NeuralNetwork()
    chain = [net.add(ns.NeuronInput())]
    chain += [net.add(ns.Neuron(), output=link == 4999) for link in range(5000)]
    for source, target in pairwise(chain):
        net.connect(source, target, 1)
    ns.save(net, tmp_path / "chain.json")
    for twin in (
        copy.deepcopy(net),
        pickle.loads(pickle.dumps(net)),
        ns.load(tmp_path / "chain.json"),
    ):
        assert twin([3]) == [3]
    trainer = ns.BackPropagationTrainer(net, ns.SGD(1e-5))
    assert trainer.train([[1]], [2], epochs=30).loss[-1] < 0.01


def test_a_network_that_nobody_holds_is_freed():
    net = ns.NeuralNetwork.layered([2, 2], seed=0)
    ns.BackPropagationTrainer(net).sample([1, 2], [0, 1])
    neuron = weakref.ref(net.outputs[0])
    del net
    gc.collect()
    assert neuron() is None


def test_pruning_removes_small_weights_and_then_what_they_left_unheard(net):
    net.connect("b", net.add(ns.Neuron("faint")), 1)
    net.connect("faint", "out", 1e-4)
    net.connect("a", net.add(ns.Neuron("unheard")), 1)
    net.connect("a", "out", 0, frozen=True)
    assert ns.dead_ends(net) == [net["unheard"]]
    assert ns.small_weights(net, 0.01) == [net.connection("faint", "out")]
    assert ns.prune(net, 0.01) == (["faint", "unheard"], 3)
    assert net([1, 1]) == pytest.approx([4 * math.tanh(5.25) - 1])


def test_importing_the_package_loads_nothing_heavy():
    heavy = {"numba", "matplotlib", "pandas", "sklearn"}
    code = f"import neuralsim, sys; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_write_that_could_have_no_effect_raises():
    net = ns.NeuralNetwork.layered([2, 2, 1], hidden=ns.SigmoidFunction())
    trainer = ns.BackPropagationTrainer(net)
    for owner, name in [
        (net.layers[1], "bias"),
        (net.layers[1], "name"),
        (net.connections, "frozen"),
        (net.hidden[0].activation, "stepness"),
        (trainer, "learning_rate"),
        (trainer.optimizer, "momentum"),
    ]:
        with pytest.raises(ns.ReadOnlyError, match=name):
            setattr(owner, name, 0.5)


def test_a_copied_neuron_shares_nothing_and_can_be_added():
    net = ns.NeuralNetwork()
    original = net.add(ns.Neuron("a", bias=1, basis=ns.Product()))
    twin = copy.copy(original)
    twin.name, twin.bias = "b", 2
    net.add(twin)
    assert (net["a"].bias, net["b"].bias, net["b"].basis) == (1, 2, ns.Product())


def test_layers_in_a_list_added_together_or_in_a_set_connect_in_order():
    for join in (lambda a, b: [a, b], lambda a, b: a + b, lambda a, b: {*a, *b}):
        net = ns.NeuralNetwork()
        first, second = net.add_inputs(["a", "b"]), net.add_inputs(["c", "d", "e"])
        made = net.connect(join(first, second), net.add(ns.Neuron()))
        assert [connection.source.name for connection in made] == list("abcde")


@pytest.mark.parametrize("call", [ns.dead_ends, ns.prune, lambda net: ns.small_weights(net, 1)])
def test_pruning_asks_for_a_network(call):
    with pytest.raises(ns.ArgumentTypeError, match="NeuralNetwork"):
        call("net.json")
