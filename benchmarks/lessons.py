"""What both sides of a training race are given, and neuralsim's side of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

import neuralsim as ns
from benchmarks.harness import Contender, Options, Outcome, Peer, close, race

#: The weights and the biases, as two lists of arrays, in the order of `net.parameters()`.
Parameters = tuple[list[Any], list[Any]]


@dataclass(frozen=True)
class Lesson:
    """One epoch of plain SGD on half the squared error, with the samples in order."""

    parameters: Parameters
    inputs: Any
    targets: Any
    batch: int
    rate: float = 0.02

    def batches(self) -> tuple[Any, Any]:
        inputs, targets = self.inputs, self.targets
        return tuple(each.reshape(-1, self.batch, *each.shape[1:]) for each in (inputs, targets))


def random_lesson(
    parameters: Parameters, shape: tuple[int, ...], inputs: int, outputs: int, batch: int
) -> Lesson:
    """The targets depend on the inputs, and stay clear of 0 and 1, where FANN clips its slopes."""
    rng = np.random.default_rng(1)
    rows = rng.standard_normal((*shape, inputs), np.float32)
    targets = np.where(rows @ rng.standard_normal((inputs, outputs)) > 0, 0.8, 0.2)
    return Lesson(parameters, rows, targets.astype(np.float32), batch)


def random_parameters(weights: Sequence[tuple[int, int]], biases: Sequence[int]) -> Parameters:
    """Each matrix has a row for each source of a neuron."""
    rng = np.random.default_rng(0)
    return (
        [rng.normal(0, shape[0] ** -0.5, shape).astype(np.float32) for shape in weights],
        [rng.normal(0, 0.1, size).astype(np.float32) for size in biases],
    )


def flat(parameters: Parameters) -> Any:
    return np.concatenate([np.ravel(each) for group in parameters for each in group])


def our_epoch(net: ns.NeuralNetwork, lesson: Lesson, name: str = "neuralsim") -> Contender:
    trainer = ns.BackPropagationTrainer(
        net, ns.SGD(lesson.rate), ns.SquaredError(), lesson.batch, shuffle=False
    )
    inputs, targets = lesson.inputs.astype(net.dtype), lesson.targets.astype(net.dtype)
    return Contender(name, lambda: trainer.epoch(inputs, targets), lambda _: net.parameters())


def training_race(
    options: Options,
    work: str,
    net: ns.NeuralNetwork,
    lesson: Lesson,
    peers: Sequence[Peer],
    target: float,
) -> Outcome:
    """Every side must change the parameters as we do in the first epoch, to one part in 1,000."""
    agree, per = close(1e-3, start=flat(lesson.parameters)), (len(lesson.inputs), "sample")
    return race(options, work, our_epoch(net, lesson), peers, target=target, per=per, agree=agree)
