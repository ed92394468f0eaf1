"""Wires a machine as an ordinary network. Its signals are whole numbers, so no error builds up."""

import numpy as np

from neuralsim.experiments.languages.recognizer.machine import (
    ANY_SIGN,
    NEGATIVE,
    POSITIVE,
    ZERO,
    Counter,
    Machine,
)
from neuralsim.networks.network import NeuralNetwork
from neuralsim.neurons.bases import ManhattanDistance, Product, WeightedSum
from neuralsim.neurons.functions import DiscreteRBFFunction, ThresholdFunction
from neuralsim.neurons.neuron import Neuron
from neuralsim.transformers.strings import SymbolSequenceTransformer

# For each guard: its name, and the activation, basis and weight of a neuron that tests it.
TESTS = {
    POSITIVE: ("> 0", ThresholdFunction, 0.5, WeightedSum(), 1),
    POSITIVE | ZERO: (">= 0", ThresholdFunction, -0.5, WeightedSum(), 1),
    NEGATIVE: ("< 0", ThresholdFunction, 0.5, WeightedSum(), -1),
    NEGATIVE | ZERO: ("<= 0", ThresholdFunction, -0.5, WeightedSum(), -1),
    ZERO: ("= 0", DiscreteRBFFunction, 0.5, ManhattanDistance(), 0),
    NEGATIVE | POSITIVE: ("!= 0", ThresholdFunction, 0.5, ManhattanDistance(), 0),
}


def network_of(machine: Machine, alphabet: str, seed: int | None = None) -> NeuralNetwork:
    net = NeuralNetwork(seed, "float64", SymbolSequenceTransformer(alphabet), (False, True))
    net.add_inputs(["start", *alphabet])
    states = [net.add(Neuron(f"state {number}")) for number in range(machine.states)]
    net.connect("start", states[0], 1)
    if not machine.live[:, :-1].any():  # Only a network with a delay reads sequences.
        net.connect(states[0], states[0], 0)
    counters = {counter: _add_counter(net, machine, counter) for counter in machine.counters}
    for state, symbol in np.argwhere(machine.live[:, :-1]).tolist():
        gate = net.add(Neuron(f"{alphabet[symbol]} in {state}", basis=Product()))
        net.connect(alphabet[symbol], gate)
        net.connect([states[state], *_tests(net, counters, state, symbol)], gate, delayed=True)
        net.connect(gate, states[machine.table[state, symbol]], 1)
        for counter, neuron in counters.items():
            if machine.shared_step(counter, symbol) is None and counter.steps[state, symbol]:
                net.connect(gate, neuron, counter.steps[state, symbol])
    finals = np.flatnonzero(machine.live[:, -1]).tolist()
    _add_output(net, {states[state]: _tests(net, counters, state, -1) for state in finals})
    net.group("states", states)
    if counters:
        net.group("counters", list(counters.values()))
    return net


def _add_counter(net: NeuralNetwork, machine: Machine, counter: Counter) -> Neuron:
    number = f" {machine.counters.index(counter) + 1}" if len(machine.counters) > 1 else ""
    neuron = net.add(Neuron(f"counter{number}"))
    net.connect(neuron, neuron, 1)
    steps = [machine.shared_step(counter, symbol) for symbol in range(len(net.inputs) - 1)]
    for source, step in zip(net.inputs, [counter.start, *steps], strict=True):
        if step:
            net.connect(source, neuron, step)
    return neuron


def _tests(
    net: NeuralNetwork, counters: dict[Counter, Neuron], state: int, symbol: int
) -> list[Neuron]:
    """The neurons that must fire for a place of the table to be taken."""
    tests = []
    for counter, neuron in counters.items():
        if (guard := counter.guards[state, symbol]) != ANY_SIGN:
            relation, activation, limit, basis, weight = TESTS[guard]
            if (name := f"{neuron.name} {relation}") not in net:
                net.connect(neuron, net.add(Neuron(name, activation(limit), basis=basis)), weight)
            tests.append(net[name])
    return tests


def _add_output(net: NeuralNetwork, finals: dict[Neuron, list[Neuron]]) -> None:
    """Fires if an accepting state is on and so are its tests. At most one state is ever on."""
    shared = [
        test
        for test in next(iter(finals.values()), [])
        if all(test in own for own in finals.values())
    ]
    sources = list(shared)
    for state, tests in finals.items():
        if own := [test for test in tests if test not in shared]:
            gate = net.add(Neuron(f"end in {state.name.split()[1]}", basis=Product()))
            net.connect([state, *own], gate)
        sources.append(gate if own else state)
    accept = net.add(Neuron("accept", ThresholdFunction(len(shared) + 0.5)), output=True)
    for source in sources:
        net.connect(source, accept, 1)
