"""Seeded random networks that mix dense layers, stray connections, bases and activations."""

import math

import numpy as np

import neuralsim as ns

BASES = [ns.Product(), ns.EuclideanDistance(), ns.ManhattanDistance(), ns.ChebyshevDistance()]


class Wave(ns.ActivationFunction):
    def __init__(self, pitch):
        self.pitch = pitch

    def __call__(self, x):
        return math.sin(self.pitch * x) / 2 + 0.1


def random_activation(rng, smooth):
    choices = [
        ns.TanhFunction(),
        ns.SigmoidFunction(rng.uniform(0.5, 2)),
        ns.DifferentialRBFFunction(rng.uniform(1, 3)),
        Wave(rng.uniform(0.5, 1.5)),
        ns.PiecewiseLinearFunction(-1.3, 0.9),
    ]
    return choices[rng.integers(4 if smooth else 5)]


def random_network(seed, *, loops=False, smooth=False, dtype="float64"):
    """With `loops`, some connections point backwards and are delayed."""
    rng = np.random.default_rng(seed)
    net = ns.NeuralNetwork(seed=seed, dtype=dtype)
    groups = [list(net.add_inputs(int(rng.integers(1, 20))))]
    for number in range(rng.integers(1, 5), 0, -1):
        shared = random_activation(rng, smooth) if rng.random() < 0.6 else None
        groups.append([])
        for _ in range(rng.choice([1, 2, 3, 5, 9, 18, 37])):
            basis = (
                BASES[rng.integers(4)] if not shared and rng.random() < 0.3 else ns.WeightedSum()
            )
            neuron = ns.Neuron(None, shared or random_activation(rng, smooth), rng.normal(), basis)
            groups[-1].append(net.add(neuron, output=number == 1 or rng.random() < 0.05))
    for s, sources in enumerate(groups):
        for t, targets in enumerate(groups[1:], 1):
            if t <= s and not loops:
                continue
            delayed = bool(t <= s or (loops and rng.random() < 0.2))
            if rng.random() < (0.7 if t == s + 1 else 0.25):
                net.connect(sources, targets, delayed=delayed, frozen=False)
                continue
            share, spread = (0.15, 0.5) if rng.random() < 0.7 else (0.8, 0.2)
            for i, j in np.argwhere(rng.random((len(sources), len(targets))) < share):
                net.connect(sources[i], targets[j], rng.normal() * spread, delayed, frozen=False)
    if loops and not has_delays(net):
        net.connect(groups[-1][0], groups[-1][0], 0.5, frozen=False)
    return net


def has_delays(net):
    return any(connection.delayed for connection in net.connections)


def random_samples(net, rng, count):
    if has_delays(net):
        return [rng.normal(size=(rng.integers(1, 5), len(net.inputs))) for _ in range(count)]
    return rng.normal(size=(count, len(net.inputs)))


def random_edit(net, rng):
    neurons, connections = [*net.hidden, *net.outputs], net.connections
    neuron = neurons[rng.integers(len(neurons))]
    connection = connections[rng.integers(len(connections))] if connections else None
    match rng.integers(8):
        case 0 if connection:
            connection.weight = rng.normal()
        case 1 if connection:
            net.disconnect(connection.source, connection.target)
        case 2 if neuron in net.hidden:
            net.remove(neuron)
        case 3:
            neuron.activation = random_activation(rng, smooth=True)
        case 4 if hasattr(neuron.activation, "pitch"):
            neuron.activation.pitch = rng.uniform(0.5, 1.5)
        case 5:
            added = net.add(ns.Neuron(activation=ns.TanhFunction()))
            net.connect(net.inputs, added)
            net.connect(added, neuron)
        case 6:
            neuron.basis = BASES[rng.integers(4)]
        case _:
            neuron.bias = rng.normal()
