"""Random networks, and everything that a user can see of one."""

import copy
import math

import numpy as np
import pytest

import neuralsim as ns

AWKWARD_NAMES = [
    *("a:b", 'say "hi"', "<x> & y", "back\\", "αβγ", "*/ int x; /*", "??/", "%s{0}", "@^#("),
    *("two\nlines", " padded ", "0", "null", "$float", "double", "🙂", "\u202eright", "NAN"),
]
BASES = [
    ns.WeightedSum(),
    ns.Product(),
    ns.EuclideanDistance(),
    ns.ManhattanDistance(),
    ns.ChebyshevDistance(),
]


def built_in_activations(rng):
    return [
        ns.LinearFunction(),
        ns.ReLUFunction(),
        ns.TanhFunction(),
        ns.TanhFunction(),
        ns.SigmoidFunction(rng.uniform(0.5, 3)),
        ns.SigmoidFunction(),
        ns.ThresholdFunction(rng.normal()),
        ns.SignFunction(),
        ns.PiecewiseLinearFunction(-rng.uniform(0.1, 1), rng.uniform(0.1, 2)),
        ns.DiscreteRBFFunction(rng.uniform(0.5, 2)),
        ns.DiscreteRBFFunction(math.inf),
        ns.DifferentialRBFFunction(rng.uniform(0.5, 2)),
    ]


def make_random_network(seed, delays=True, dtype=None):
    """Neurons of every sort, added out of order, with awkward names and gaps from removals."""
    rng = np.random.default_rng(seed)
    net = ns.NeuralNetwork(seed=seed, dtype=dtype or ["float64", "float32"][seed % 2])
    names = [AWKWARD_NAMES[i] for i in rng.permutation(len(AWKWARD_NAMES))]
    inputs, outputs = rng.integers(1, 4, 2)
    activations = built_in_activations(rng)
    for place in rng.permutation(len(names)):
        if place < inputs:
            net.add(ns.NeuronInput(names[place]))
            continue
        activation = activations[rng.integers(len(activations))]
        basis = BASES[rng.integers(5) if rng.random() < 0.4 else 0]
        neuron = ns.Neuron(names[place], activation, rng.normal(0, 0.5), basis)
        net.add(neuron, output=bool(place >= len(names) - outputs))
        neuron.bias_frozen = rng.random() < 0.3
    pairs = [(a, b) for a in range(len(names)) for b in range(inputs, len(names))]
    for a, b in rng.permutation(pairs)[:110]:
        if delays or a < b:
            delayed = bool(a >= b or (delays and rng.random() < 0.1))
            net.connect(names[a], names[b], rng.uniform(-0.7, 0.7), delayed, rng.random() < 0.2)
    net.group("some */ of them", [names[8], names[0], names[6], names[5]])
    net.remove(names[6])
    labels = [[-1, 2.0, "2"], [True, 'n"o\\', "æ??/*/"], [10**30, math.inf, ""]][seed % 3]
    net.labels = labels[: max(outputs, 2)]
    return net


def see(net):
    """All that the public interface shows, with numbers as their bits."""
    objects = {}
    neurons = []
    for neuron in net.neurons:
        seen = [type(neuron), neuron.name, neuron.signal.hex()]
        if isinstance(neuron, ns.Neuron):
            activation = neuron.activation
            shared_with = objects.setdefault(id(activation), neuron.name)
            seen += [type(activation), repr(activation), shared_with, neuron.basis]
            seen += [neuron.bias.hex(), neuron.bias_frozen]
        neurons.append(seen)
    return {
        "class": type(net),
        "settings": (net.dtype, net.seed, repr(net.labels)),
        "neurons": neurons,
        "ends": [[neuron.name for neuron in ends] for ends in (net.inputs, net.outputs)],
        "layers": [(layer.name, [neuron.name for neuron in layer]) for layer in net.layers],
        "connections": [
            (c.source.name, c.target.name, c.frozen, c.delayed) for c in net.connections
        ],
        "parameters": net.parameters().tobytes(),
        "transformer": net.transformer and (type(net.transformer), repr(net.transformer.state())),
    }


def damaged_copies(document, count, seed):
    """Copies of a JSON document, each with one value dropped, doubled or replaced."""
    rng = np.random.default_rng(seed)
    junk = [None, True, -1, 0, 2**70, 10**400, 1e308, 0.5, "", "x", [], {}, [[]], [1], {"$int": 1}]
    junk += [{"$float": "nan"}, {"$tuple": [[]]}, {"$activation": "TanhFunction"}, "input", "0"]
    for _ in range(count):
        changed = part = copy.deepcopy(document)
        while True:
            keys = list(part) if isinstance(part, dict) else range(len(part))
            key = keys[rng.integers(len(keys))]
            if not isinstance(part[key], dict | list) or not part[key] or rng.random() < 0.15:
                break
            part = part[key]
        if rng.random() < 0.2:
            del part[key]
        elif isinstance(part, list) and rng.random() < 0.2:
            part.append(part[key])
        else:
            part[key] = junk[rng.integers(len(junk))]
        yield changed


@pytest.fixture
def random_network():
    return make_random_network


@pytest.fixture
def everything():
    return see


@pytest.fixture
def mutations():
    return damaged_copies


@pytest.fixture
def reloaded(tmp_path):
    def reload(net):
        ns.save(net, tmp_path / "net.json")
        return ns.load(tmp_path / "net.json")

    return reload


@pytest.fixture
def one_neuron():
    """Makes a network that computes activation(x)."""

    def make(activation, **settings):
        net = ns.NeuralNetwork(seed=0, **settings)
        net.connect(net.add(ns.NeuronInput("x")), net.add(ns.Neuron("y", activation), True), 1.0)
        return net

    return make
