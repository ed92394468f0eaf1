"""Rows 1 to 5: training fully connected layers."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

import neuralsim as ns
from benchmarks.harness import Options, Outcome
from benchmarks.lessons import (
    Lesson,
    Parameters,
    flat,
    random_lesson,
    random_parameters,
    training_race,
)
from benchmarks.peers import peer


def layered_parameters(sizes: Sequence[int]) -> Parameters:
    return random_parameters(list(pairwise(sizes)), sizes[1:])


def layered_lesson(sizes: Sequence[int], batch: int, samples: int) -> Lesson:
    return random_lesson(layered_parameters(sizes), (samples,), sizes[0], sizes[-1], batch)


def layered_network(
    sizes: Sequence[int],
    dtype: str = "float32",
    activation: ns.ActivationFunction = ns.SigmoidFunction(),
) -> ns.NeuralNetwork:
    net = ns.NeuralNetwork.layered(sizes, activation, activation, dtype=dtype)
    net.assign(flat(layered_parameters(sizes)))
    return net


def _train(
    sizes: list[int], batch: int, samples: int, target: float, options: Options, dtype="float32"
) -> Iterator[Outcome]:
    lesson = layered_lesson(sizes, batch, samples)
    libraries = ["jax", "torch", "fann"] if batch == 1 else ["jax", "torch"]
    peers = [peer(library, "train_layers", lesson) for library in libraries]
    work = f"Train {'-'.join(map(str, sizes))}, "
    work += "one sample an update" if batch == 1 else f"batches of {batch}"
    work += ", ours in float64" if dtype == "float64" else ""
    yield training_race(options, work, layered_network(sizes, dtype), lesson, peers, target)


ROWS = {
    "1": partial(_train, [29, 10, 2], 1, 20_000, 2, dtype="float64"),
    "2": partial(_train, [64, 64, 32, 10], 1, 10_000, 2),
    "3": partial(_train, [29, 10, 2], 32, 64_000, 3),
    "4": partial(_train, [64, 64, 32, 10], 32, 32_000, 2),
    "5": partial(_train, [784, 256, 10], 128, 12_800, 1.4),
}
