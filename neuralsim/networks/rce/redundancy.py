"""Removing the prototypes that others can stand in for."""

from typing import Any

import numpy as np

from neuralsim.errors import ShapeError, WiringError
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.rce.kernels import firing, new_table
from neuralsim.networks.rce.spheres import Spheres, as_seen, spheres_of
from neuralsim.neurons.tables import Indices
from neuralsim.neurons.wiring import Wiring

CELLS_A_CHUNK = 2**21


def remove_redundant(net: NeuralNetwork, rows: Any) -> list[str]:
    """A prototype goes if every sample that it fires for has another of its class that does.

    Those that fire for the fewest samples are tried first.
    """
    wiring, spheres = net._wiring, spheres_of(net._wiring)
    if spheres.obstacle or wiring.clamps:
        cause = spheres.obstacle or "some signals are clamped"
        raise WiringError(f"cannot tell which prototypes are redundant, because {cause}")
    if rows.shape[0] == 0:
        raise ShapeError("there are no samples, so every prototype would go")
    is_redundant = np.zeros(len(spheres), bool)
    for kind in np.unique(spheres.classes):
        members = (spheres.classes == kind).nonzero()[0]
        covered = _covered_rows(wiring, spheres, members, rows)
        covers = np.bincount(np.concatenate(covered))
        for at in np.argsort([len(each) for each in covered], kind="stable"):
            has_other_use = wiring.neurons.fan_out[spheres.slots[members[at]]] > 1
            if not has_other_use and (covers[covered[at]] > 1).all():
                covers[covered[at]] -= 1
                is_redundant[members[at]] = True
    names = [wiring.name_of(slot) for slot in spheres.slots[is_redundant]]
    for name in names:
        net.remove(name)
    return names


def _covered_rows(wiring: Wiring, spheres: Spheres, members: Indices, rows: Any) -> list[Indices]:
    """For each of some prototypes, the rows that it fires for."""
    count = len(members)
    table = new_table(
        spheres.centers[members],
        spheres.radii[members],
        np.arange(count),  # With a class of its own, each prototype gets a column.
        spheres.bases[members],
        spheres.biases[members],
    )
    size, pairs = max(1, CELLS_A_CHUNK // (count + rows.shape[1])), []
    for first in range(0, rows.shape[0], size):
        fired = firing(table, as_seen(wiring, rows[first : first + size]), count)
        pairs.append(first * count + np.flatnonzero(fired))
    row, prototype = np.divmod(np.concatenate(pairs), count)
    ends = np.bincount(prototype, minlength=count).cumsum()
    return np.split(row[prototype.argsort(kind="stable")], ends[:-1])
