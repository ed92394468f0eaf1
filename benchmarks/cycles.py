"""Rows 10 and 11: stepping random graphs that are full of cycles."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

import neuralsim as ns
from benchmarks.harness import Contender, Options, Outcome, race
from benchmarks.peers import peer

INPUTS = OUTPUTS = 4


class Circuit(NamedTuple):
    """Connections sorted by target. The inputs are numbered first, and the outputs last."""

    sources: Any
    targets: Any
    weights: Any
    biases: Any


def random_circuit(neurons: int, connections: int, equal_fan_in: bool = False) -> Circuit:
    rng, total = np.random.default_rng(0), INPUTS + neurons
    if equal_fan_in:
        picks = [rng.choice(total, connections // neurons, replace=False) for _ in range(neurons)]
        pairs = (np.arange(neurons)[:, None] * total + np.array(picks)).ravel()
    else:
        pairs = rng.choice(neurons * total, connections, replace=False)
    targets, sources = np.divmod(np.sort(pairs), total)
    # Weights this small keep the circuit out of chaos, where rounding would decide the answer.
    weights, biases = rng.normal(0, 0.7, connections), rng.normal(0, 0.1, neurons)
    return Circuit(sources, INPUTS + targets, weights.astype("f4"), biases.astype("f4"))


def wired(circuit: Circuit) -> ns.NeuralNetwork:
    net, sigmoid = ns.NeuralNetwork(dtype="float32"), ns.SigmoidFunction()
    neurons: list[Any] = list(net.add_inputs(INPUTS))
    for left, bias in zip(range(len(circuit.biases), 0, -1), circuit.biases.tolist(), strict=True):
        neurons.append(net.add(ns.Neuron(activation=sigmoid, bias=bias), output=left <= OUTPUTS))
    sources, targets = ([neurons[i] for i in ends.tolist()] for ends in circuit[:2])
    net.connect(sources, targets, circuit.weights, pattern="one_to_one")
    return net


def _run(
    options: Options, circuit: Circuit, steps: int, library: str, target: float, note: str = ""
) -> Outcome:
    net, rows = wired(circuit), np.random.default_rng(1).standard_normal((steps, INPUTS), "f4")
    ours = Contender("neuralsim", lambda: net.run(rows))
    peers = [peer(library, "run_circuit", circuit, rows, OUTPUTS)]
    work = f"`run` on {len(circuit.biases):,} neurons, {len(circuit.weights):,} connections{note}"
    return race(options, work, ours, peers, target=target, per=(steps, "step"))


def _small(options: Options) -> Iterator[Outcome]:
    yield _run(options, random_circuit(300, 2400), 5000, "scipy", 4)
    yield _run(options, random_circuit(300, 2400, True), 5000, "jax", 1, ", equal fan-in")


def _large(options: Options) -> Iterator[Outcome]:
    yield _run(options, random_circuit(100_000, 1_000_000), 100, "scipy", 1.5)


ROWS = {"10": _small, "11": _large}
