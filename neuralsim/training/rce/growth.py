"""Runs the compiled rule on a table of spheres, and makes each change in the network too."""

import copy
from typing import Any

import numpy as np

from neuralsim.errors import TrainingError
from neuralsim.networks.rce.answering import codes_of
from neuralsim.networks.rce.building import add_prototypes
from neuralsim.networks.rce.kernels import SphereTable, firing, new_table, tile_size
from neuralsim.networks.rce.network import SETTINGS, RCENetwork
from neuralsim.networks.rce.spheres import Spheres, radii_of, spheres_of, stamp_of
from neuralsim.neurons.activation import count_edits_to
from neuralsim.neurons.rce import NeuronRCE
from neuralsim.neurons.tables import Floats, Indices
from neuralsim.training.rce.rule import ENTRY, NO_PROTOTYPE, RuleState, Visits, visit

FEWEST_SPARE_ROWS = 64


def trainable_spheres(net: RCENetwork) -> Spheres:
    spheres = spheres_of(net._wiring)
    if spheres.obstacle:
        raise TrainingError(f"the RCE rule cannot train this network: {spheres.obstacle}")
    return spheres


def new_visits(points: Floats, classes: Indices) -> Visits:
    count = len(points)
    return Visits(
        points.dtype,
        points=np.ascontiguousarray(points),
        classes=classes,
        order=np.arange(count),
        hits=np.zeros(count, np.uint8),
        seen=np.zeros(count, np.int64),
        cover=np.full(count, NO_PROTOTYPE),
        cover_distance=np.zeros(count),
        is_stuck=np.zeros(count, np.uint8),
    )


class Growth:
    """It serves for as long as nobody else edits the network."""

    table: SphereTable
    #: The neuron of each row of the table.
    slots: list[int]
    _rule: RuleState
    _stamp: tuple[int, int]
    _settings: list[Any]

    def __init__(self, net: RCENetwork) -> None:
        self.net = net
        self._give_own_activations()
        self._read()

    def is_current(self) -> bool:
        wiring, table = self.net._wiring, self.table
        if self._settings != self._net_settings() or self._stamp[0] != wiring.version:
            return False
        if self._stamp != stamp_of(wiring):  # The activation may have been another network's.
            is_free = self._rule.is_held[: len(self.slots)] == 0
            radii = table.radii[: len(self.slots)]
            if (radii_of(wiring, self.slots) != radii)[is_free].any():
                return False
            self._stamp = stamp_of(wiring)
        return True

    def advance(self, visits: Visits, first: int, stop: int) -> tuple[int, Floats]:
        """Work for a moment. Returns the next place, and the journal of what has changed."""
        if len(self.slots) == len(self.table.radii):
            self._read()
        self._stamp = (-1, -1)  # If anything below raises, the table is ahead of the network.
        self._rule.entries[0] = 0
        place = visit(self.table, self._rule, visits, first, stop)
        journal = self._rule.journal[: self._rule.entries[0]]
        if len(journal):
            self._write(visits, journal)
        self._stamp = stamp_of(self.net._wiring)
        return place, journal

    def code_for(self, point: Floats) -> int:
        return int(codes_of(firing(self.table, point[None], len(self.net.outputs)))[0])

    def _read(self) -> None:
        net, spheres = self.net, trainable_spheres(self.net)
        self.slots = spheres.slots.tolist()
        self._stamp, self._settings = spheres.stamp, self._net_settings()
        bases, spare = np.append(spheres.bases, net.basis.code), len(spheres) + FEWEST_SPARE_ROWS
        self.table = new_table(
            spheres.centers, spheres.radii, spheres.classes, bases, spheres.biases, spare
        )
        size = len(self.table.radii)
        self._rule = RuleState(
            net.dtype,
            rate=net.rate,
            min_radius=net.min_radius,
            max_radius=net.max_radius,
            is_held=np.pad(spheres.is_held, (0, size - len(spheres))).view(np.uint8),
            found=np.zeros(tile_size(net.dtype), net.dtype),
            entries=np.zeros(1, np.int64),
            journal=np.zeros((4 * size, ENTRY)),
        )

    def _write(self, visits: Visits, journal: Floats) -> None:
        net, wiring, known = self.net, self.net._wiring, len(self.slots)
        for prototype in set(journal[journal[:, 1] < known, 1].astype(int).tolist()):
            wiring.neurons.activation[self.slots[prototype]].radius = self.table.radii[prototype]
        rows = visits.order[journal[np.isnan(journal[:, 3]), 0].astype(int)]
        if len(rows):
            radii = self.table.radii[known : known + len(rows)].tolist()
            added = [NeuronRCE(None, radius, net.basis) for radius in radii]
            add_prototypes(net, added, visits.points[rows], visits.classes[rows])
            for prototype in added:
                count_edits_to(prototype.activation)
                self.slots.append(prototype._slot)

    def _give_own_activations(self) -> None:
        """Prototypes that were made by hand may share one, but must shrink alone."""
        wiring, seen = self.net._wiring, set()
        slots = trainable_spheres(self.net).slots.tolist()
        for slot, activation in zip(slots, wiring.neurons.activation[slots], strict=True):
            if id(activation) in seen:
                wiring.set_neuron("activation", slot, copy.copy(activation))
            seen.add(id(activation))

    def _net_settings(self) -> list[Any]:
        return [self.net.labels, *(getattr(self.net, name) for name in SETTINGS)]
