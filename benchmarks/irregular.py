"""Rows 6 and 7: an acyclic graph with no layers."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

import neuralsim as ns
from benchmarks.harness import Contender, Options, Outcome, race
from benchmarks.lessons import Lesson, flat, random_lesson, random_parameters, training_race
from benchmarks.peers import peer

INPUTS, HIDDEN, FAN_IN, OUTPUTS = 16, 300, 8, 4
GRAPH = f"an irregular graph ({INPUTS} in, {HIDDEN} hidden with {FAN_IN} sources, {OUTPUTS} out)"


@cache
def levels() -> list[Any]:
    """For each level of neurons that can be computed together, its sources as `[source, neuron]`.

    Neurons are numbered level by level, which suits the peer. The outputs read every neuron that
    feeds no other, so that all of the graph counts.
    """
    rng = np.random.default_rng(0)
    hidden = range(INPUTS, INPUTS + HIDDEN)
    sources = np.array([rng.choice(neuron, FAN_IN, replace=False) for neuron in hidden])
    depths = np.zeros(INPUTS + HIDDEN, int)
    for neuron in hidden:
        depths[neuron] = 1 + depths[sources[neuron - INPUTS]].max()
    numbers = depths.argsort(kind="stable").argsort()
    found = [numbers[sources[depths[INPUTS:] == each]].T for each in range(1, depths.max() + 1)]
    ends = numbers[np.setdiff1d(hidden, sources)]
    return [*found, np.tile(ends[:, None], OUTPUTS)]


def irregular_lesson() -> Lesson:
    shapes = [level.shape for level in levels()]
    parameters = random_parameters(shapes, [size for _, size in shapes])
    return random_lesson(parameters, (19_200,), INPUTS, OUTPUTS, batch=32)


def irregular_network(
    lesson: Lesson, activation: ns.ActivationFunction = ns.SigmoidFunction()
) -> ns.NeuralNetwork:
    net = ns.NeuralNetwork(dtype="float32")
    neurons: list[Any] = list(net.add_inputs(INPUTS))
    for level in levels():
        added = list(net.add_layer(level.shape[1], activation, output=level is levels()[-1]))
        net.connect([neurons[i] for i in level.flat], added * len(level), pattern="one_to_one")
        neurons += added
    net.assign(flat(lesson.parameters))
    return net


def _train(options: Options) -> Iterator[Outcome]:
    lesson = irregular_lesson()
    peers = [peer("jax", "train_graph", lesson, levels())]
    work = f"Train {GRAPH}, batches of 32"
    yield training_race(options, work, irregular_network(lesson), lesson, peers, target=6)


def _forward(options: Options) -> Iterator[Outcome]:
    lesson = irregular_lesson()
    net, rows = irregular_network(lesson), lesson.inputs
    ours = Contender("neuralsim", lambda: net.forward(rows))
    peers = [peer("jax", "forward_graph", lesson.parameters, levels(), rows)]
    yield race(options, "`forward` on that graph", ours, peers, target=15, per=(len(rows), "row"))


ROWS = {"6": _train, "7": _forward}
