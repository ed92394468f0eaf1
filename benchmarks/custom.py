"""Rows 3 and 6 again, with a user's own activation class against the built-in one."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import neuralsim as ns
from benchmarks.harness import Options, Outcome
from benchmarks.irregular import irregular_lesson, irregular_network
from benchmarks.layered import layered_lesson, layered_network
from benchmarks.lessons import Lesson, our_epoch, training_race


class Logistic(ns.ActivationFunction):
    """The sigmoid as a user would write it, with no derivative."""

    def __call__(self, x: float) -> float:
        return 1 / (1 + math.exp(-x))


def _against_built_in(
    options: Options, row: int, build: Callable[..., ns.NeuralNetwork], lesson: Lesson
) -> Outcome:
    peers = [lambda: [our_epoch(build(), lesson, "built-in")]]
    work = f"Row {row} with a user's own activation class"
    return training_race(options, work, build(activation=Logistic()), lesson, peers, target=0.5)


def _custom(options: Options) -> Iterator[Outcome]:
    sizes = [29, 10, 2]
    lesson = layered_lesson(sizes, 32, 64_000)
    yield _against_built_in(options, 3, partial(layered_network, sizes), lesson)
    lesson = irregular_lesson()
    yield _against_built_in(options, 6, partial(irregular_network, lesson), lesson)


ROWS = {"custom": _custom}
