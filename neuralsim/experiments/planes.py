"""Labelled points in the square from -1 to 1, and a network's answers over a plane."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from neuralsim import checks
from neuralsim.neurons.tables import Floats, Indices

LABELS = ("A", "B", "C", "D")
Shape = Callable[[int, np.random.Generator], tuple[Floats, Indices]]


def _clusters(count: int, rng: np.random.Generator) -> tuple[Floats, Indices]:
    classes = np.arange(count) % 3
    return _polar(0.55, 0.5 + 2 * np.pi * classes / 3) + rng.normal(0, 0.13, (count, 2)), classes


def _quadrants(count: int, rng: np.random.Generator) -> tuple[Floats, Indices]:
    quadrants = np.arange(count) % 4
    signs = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])[quadrants]
    return signs * rng.uniform(0.08, 0.9, (count, 2)), quadrants % 2


def _ring(count: int, rng: np.random.Generator) -> tuple[Floats, Indices]:
    classes, spread = np.arange(count) % 2, np.sqrt(rng.random(count))
    radii = np.where(classes, 0.62 + 0.28 * spread, 0.42 * spread)
    return _polar(radii, rng.uniform(0, 2 * np.pi, count)), classes


def _moons(count: int, rng: np.random.Generator) -> tuple[Floats, Indices]:
    classes = np.arange(count) % 2
    upper = _polar(0.58, rng.uniform(0, np.pi, count)) - [0.29, 0.12]
    return upper * (1 - 2 * classes[:, None]), classes


def _spirals(count: int, rng: np.random.Generator) -> tuple[Floats, Indices]:
    classes, along = np.arange(count) % 2, np.sqrt(np.linspace(0.01, 1, count))
    return _polar(0.9 * along, 3 * np.pi * along + np.pi * classes), classes


SETS: dict[str, Shape] = {
    "moons": _moons,
    "ring": _ring,
    "xor": _quadrants,
    "spirals": _spirals,
    "clusters": _clusters,
}


def labelled_points(
    name: str, count: int = 200, noise: float = 0.04, seed: int = 0
) -> tuple[Floats, list[str]]:
    """One of the `SETS` in random order. `noise` is the deviation added to each coordinate.

    >>> points, labels = labelled_points("clusters", 30)
    >>> points.shape, sorted(set(labels))
    ((30, 2), ['A', 'B', 'C'])
    """
    shape = SETS[checks.one_of("name", name, SETS)]
    rng = np.random.default_rng(checks.whole("seed", seed, least=0))
    points, classes = shape(checks.whole("count", count), rng)
    points = (points + rng.normal(0, checks.within("noise", noise, 0), points.shape)).clip(-1, 1)
    order = rng.permutation(count)
    return points[order], [LABELS[each] for each in classes[order]]


def plane_rows(
    xs: ArrayLike, ys: ArrayLike, dimensions: tuple[int, int] = (0, 1), at: ArrayLike = (0, 0)
) -> Floats:
    """A row of inputs for each point of a grid, line by line, to hand to any network.

    The inputs at the places `dimensions` take `xs` and `ys`, and the others stay `at` a vector.

    >>> plane_rows([1, 2], [5], (2, 0), at=[0, 7, 0]).tolist()
    [[5.0, 7.0, 1.0], [5.0, 7.0, 2.0]]
    """
    across, up = np.meshgrid(xs, ys)
    rows = np.tile(np.asarray(at, float), (across.size, 1))
    rows[:, dimensions[0]], rows[:, dimensions[1]] = across.ravel(), up.ravel()
    return rows


def _polar(radii: ArrayLike, angles: Floats) -> Floats:
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])
