"""The prototypes of a wiring as arrays. They are a cache, read again after any edit."""

import math
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from neuralsim.networks.arrays import is_sparse
from neuralsim.networks.rce.kernels import SphereTable, new_table
from neuralsim.neurons.activation import count_edits_to, edits
from neuralsim.neurons.bases import DISTANCES, WeightedSum
from neuralsim.neurons.functions import DiscreteRBFFunction, SignFunction
from neuralsim.neurons.tables import Flags, Floats, Indices
from neuralsim.neurons.wiring import Wiring


class Spheres:
    """The hidden neurons that measure a distance, have a radius, feed an output and can fire."""

    def __init__(self, wiring: Wiring) -> None:
        self.stamp = stamp_of(wiring)
        neurons, links = wiring.neurons, wiring.connections
        edges = links.slots()
        sources, targets, weights = links.source[edges], links.target[edges], links.weight[edges]
        input_of = _places(wiring, wiring.input_slots)
        class_of = _places(wiring, wiring.output_slots)
        is_sphere = _are_spheres(wiring)
        is_vote = is_sphere[sources] & (class_of[targets] >= 0) & (weights > 0)
        is_center = (input_of[sources] >= 0) & is_sphere[targets]

        is_heard = np.zeros(neurons.used, bool)
        is_heard[sources[is_vote]] = True
        is_stray = ((class_of[targets] >= 0) & ~is_vote) | (is_heard[targets] & ~is_center)
        self.has_delays = bool(links.delayed[edges].any())
        #: What keeps the outputs from being plain ORs of spheres, or None.
        self.obstacle = (
            _odd_connection(wiring, edges[is_stray | links.delayed[edges]])
            or _odd_output(wiring)
            or _odd_prototype(wiring, sources[is_vote])
        )
        is_heard[[slot for slot, value in wiring.clamps.items() if value <= 0]] = False
        class_of[sources[is_vote]] = class_of[targets[is_vote]]

        self.slots = is_heard.nonzero()[0]
        self.classes, self.bases = class_of[self.slots], neurons.basis[self.slots]
        self.biases = neurons.bias[self.slots]
        #: Those that are clamped so that they fire everywhere.
        self.is_held = np.isin(self.slots, list(wiring.clamps))
        self.radii = np.where(self.is_held, math.inf, radii_of(wiring, self.slots))
        self.centers = np.full((len(self.slots), len(wiring.input_slots)), np.nan, wiring.dtype)
        is_center &= is_heard[targets]
        rows = _places(wiring, self.slots)[targets[is_center]]
        self.centers[rows, input_of[sources[is_center]]] = weights[is_center]

    def __len__(self) -> int:
        return len(self.slots)

    @cached_property
    def table(self) -> SphereTable:
        return new_table(self.centers, self.radii, self.classes, self.bases, self.biases)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "table"}


_cache: WeakKeyDictionary[Wiring, Spheres] = WeakKeyDictionary()


def spheres_of(wiring: Wiring) -> Spheres:
    spheres = _cache.get(wiring)
    if spheres is None or spheres.stamp != stamp_of(wiring):
        spheres = _cache[wiring] = Spheres(wiring)
    return spheres


def stamp_of(wiring: Wiring) -> tuple[int, int]:
    """It moves with every edit to this wiring, and to any activation that is in use."""
    return wiring.version, edits.count


def radii_of(wiring: Wiring, slots: Any) -> Floats:
    activations = wiring.neurons.activation[slots]
    for activation in activations:
        count_edits_to(activation)
    return np.array([activation.radius for activation in activations], np.float64)


def as_seen(wiring: Wiring, rows: Any) -> Floats:
    """Dense rows as the prototypes see them, with any clamped inputs at their values."""
    points: Floats = rows.toarray() if is_sparse(rows) else rows
    held = [slot for slot in wiring.clamps if wiring.neurons.is_input[slot]]
    if held:
        points = points.copy()
        points[:, _places(wiring, wiring.input_slots)[held]] = [wiring.clamps[s] for s in held]
    return points


def _places(wiring: Wiring, slots: Any) -> Indices:
    """For each neuron, its place among `slots` or -1."""
    places = np.full(wiring.neurons.used, -1)
    places[slots] = np.arange(len(slots))
    return places


def _are_spheres(wiring: Wiring) -> Flags:
    used = slice(wiring.neurons.used)
    is_sphere = np.isin(wiring.neurons.basis[used], [basis.code for basis in DISTANCES])
    is_sphere &= np.array(
        [hasattr(each, "radius") for each in wiring.neurons.activation[used]], bool
    )
    is_sphere[wiring.output_slots] = False
    return is_sphere


def _odd_connection(wiring: Wiring, slots: Indices) -> str | None:
    for slot in slots[:1]:
        ends = wiring.connections.source[slot], wiring.connections.target[slot]
        source, target = map(wiring.name_of, ends)
        if wiring.connections.delayed[slot]:
            return f"the connection from {source!r} to {target!r} is delayed"
        return (
            f"the connection from {source!r} to {target!r} leads neither from an input to a "
            "prototype nor, with a positive weight, from a prototype to an output"
        )
    return None


def _odd_output(wiring: Wiring) -> str | None:
    for output in wiring.outputs:
        if (type(output.activation), output.basis, output.bias) != (SignFunction, WeightedSum(), 0):
            return f"the output {output.name!r} is not the sign of a weighted sum without a bias"
    return None


def _odd_prototype(wiring: Wiring, voters: Indices) -> str | None:
    for slot in (np.bincount(voters) > 1).nonzero()[0][:1]:
        return f"the prototype {wiring.name_of(slot)!r} feeds several outputs"
    for slot, activation in zip(voters, wiring.neurons.activation[voters], strict=True):
        if type(activation) is not DiscreteRBFFunction:
            return f"the activation of {wiring.name_of(slot)!r} is not a DiscreteRBFFunction"
    return None
