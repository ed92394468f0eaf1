"""A plane through the inputs of an RCE network: the answers in it, and the spheres it cuts."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from neuralsim import checks
from neuralsim.errors import ArgumentTypeError, LimitError, SettingError, WiringError
from neuralsim.networks.arrays import is_many
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.rce.answering import answer_codes, rows_of
from neuralsim.networks.rce.building import class_labels
from neuralsim.networks.rce.labels import read_labels
from neuralsim.networks.rce.spheres import as_seen, spheres_of
from neuralsim.neurons.bases import BASES, Basis, EuclideanDistance, ManhattanDistance
from neuralsim.neurons.rce import checked_center
from neuralsim.neurons.tables import Floats, Indices

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_CELLS_A_SIDE = 4000
LEAST_MARGIN, MOST_MARGIN, POINTS_FOR_A_WHOLE_MARGIN = 0.15, 1.1, 4.4


class Outline(NamedTuple):
    """Where a sphere meets the plane: a circle, a diamond or a square, as its basis has it."""

    prototype: str
    label: Any
    x: float
    y: float
    radius: float  # 0 if it misses the plane
    basis: Basis


@dataclass(frozen=True, eq=False)
class Regions:
    #: The places of the two inputs, and their names.
    dimensions: tuple[int, int]
    names: tuple[str, str]
    #: A value for every input, of which those two do not count.
    at: Floats
    #: ((left, right), (bottom, top)), and the middles of the cells between them.
    bounds: Floats
    xs: Floats
    ys: Floats
    #: [y, x]: the place of the answer in `labels`, -1 for UNKNOWN or -2 for AMBIGUOUS.
    codes: Indices
    labels: tuple[Any, ...]
    outlines: tuple[Outline, ...]


def regions(
    net: NeuralNetwork,
    rows: Any,
    dimensions: Any = (0, 1),
    at: Any = None,
    bounds: Any = None,
    resolution: int = 300,
) -> Regions:
    """`dimensions` are two inputs, by place or by name. The others are held `at` their values in
    a vector, by default the mean of the samples, or of the centres if there are none. The
    default `bounds`, ((left, right), (bottom, top)), take in the samples and the centres.
    """
    wiring, pair = net._wiring, _two_inputs(net, dimensions)
    if checks.whole("resolution", resolution) > MOST_CELLS_A_SIDE:
        raise LimitError(f"resolution can be at most {MOST_CELLS_A_SIDE:,}, not {resolution:,}")
    centers = np.nan_to_num(spheres_of(wiring).centers).astype(np.float64)
    points = centers if rows is None or not rows.shape[0] else as_seen(wiring, rows).astype(float)
    at = (points / len(points)).sum(axis=0) if at is None else at
    at = as_seen(wiring, checked_center(wiring, at, "at")[None])[0]
    if bounds is None:
        bounds = _around(np.vstack([points[:, pair], centers[:, pair]]), len(points))
    bounds = wiring.numbers("bounds", bounds).astype(np.float64)
    if bounds.shape != (2, 2) or (bounds[:, 0] >= bounds[:, 1]).any():
        raise SettingError(f"bounds must be ((left, right), (bottom, top)), not {bounds.tolist()}")
    xs, ys = (np.linspace(low, high, 2 * resolution + 1)[1::2] for low, high in bounds)
    names = net.inputs[pair[0]].name, net.inputs[pair[1]].name
    codes, outlines = _codes(net, at, pair, xs, ys), _outlines(net, at, pair)
    return Regions(
        (pair[0], pair[1]), names, at, bounds, xs, ys, codes, class_labels(net), outlines
    )


def plot(net: NeuralNetwork, samples: Any, targets: Any, path: Any, view: Any) -> "Figure":
    from neuralsim.drawing.spheres import plot_spheres  # matplotlib is slow to import.

    rows = rows_of(net, [] if samples is None else samples)
    labels, classes = class_labels(net), None
    if targets is not None:
        labels, classes = read_labels(targets, rows.shape[0], labels)
    plane = regions(net, rows, **view)
    points = as_seen(net._wiring, rows)[:, plane.dimensions]
    held = {
        each.name: float(plane.at[place])
        for place, each in enumerate(net.inputs)
        if place not in plane.dimensions
    }
    return plot_spheres(plane, labels, points, classes, held, path)


def _two_inputs(net: NeuralNetwork, dimensions: Any) -> list[int]:
    inputs = net.inputs
    if len(inputs) < 2:
        raise WiringError(f"a plane needs two inputs, but the network has {len(inputs)}")
    if not is_many(dimensions) or len(dimensions) != 2:
        raise ArgumentTypeError(f"dimensions must be a pair of inputs, not {dimensions!r:.60}")
    pair = []
    for each in dimensions:
        if isinstance(each, int | np.integer):
            place = int(each)
        else:
            place = inputs.index(net[each]) if net[each] in inputs else -1
        if not 0 <= place < len(inputs) or place in pair:
            raise SettingError(
                f"dimensions must be two different inputs, by name or from 0 to {len(inputs) - 1}, "
                f"not {dimensions!r}"
            )
        pair.append(place)
    return pair


def _around(points: Floats, samples: int) -> Floats:
    """Few samples leave large spheres, which need a wide margin to be seen as such."""
    if not len(points):
        return np.array([[-1.0, 1.0], [-1.0, 1.0]])
    low, high = points.min(axis=0), points.max(axis=0)
    spans = high - low
    share = np.clip(POINTS_FOR_A_WHOLE_MARGIN / samples, LEAST_MARGIN, MOST_MARGIN)
    margins = share * np.where(spans > 0, spans, spans.max() or max(1, np.abs(low).max()))
    return np.array([low - margins, high + margins]).T


def _codes(net: NeuralNetwork, at: Floats, pair: list[int], xs: Floats, ys: Floats) -> Indices:
    line, codes = np.tile(at, (len(xs), 1)), np.empty((len(ys), len(xs)), np.int64)
    line[:, pair[0]] = xs
    for place, y in enumerate(ys):
        line[:, pair[1]] = y
        codes[place] = answer_codes(net, line)
    return codes


def _outlines(net: NeuralNetwork, at: Floats, pair: list[int]) -> tuple[Outline, ...]:
    spheres, labels, outlines = spheres_of(net._wiring), class_labels(net), []
    gaps = np.abs(np.nan_to_num(np.delete(spheres.centers - at.astype(float), pair, axis=1)))
    for place, slot in enumerate(spheres.slots):
        basis, (x, y) = BASES[spheres.bases[place]], spheres.centers[place, pair].tolist()
        radius = _cut(basis, float(spheres.radii[place] - spheres.biases[place]), gaps[place])
        label = labels[spheres.classes[place]]
        outlines.append(Outline(net._wiring.name_of(slot), label, x, y, radius, basis))
    return tuple(outlines)


def _cut(basis: Basis, radius: float, gaps: Floats) -> float:
    """What is left of a radius in a plane that is `gaps` away along the other inputs."""
    if basis == EuclideanDistance():
        away = math.hypot(*gaps)
        return radius * math.sqrt(1 - (away / radius) ** 2) if away < radius else 0.0
    if basis == ManhattanDistance():
        return max(radius - float(gaps.sum()), 0.0)
    return radius if gaps.max(initial=0) < radius else 0.0
