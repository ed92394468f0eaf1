"""The record of an RCE training: every prototype added and every radius lowered."""

from collections.abc import Sequence
from typing import overload

import numpy as np

from neuralsim import checks
from neuralsim.networks.rce.building import add_classes, add_prototypes, class_labels
from neuralsim.networks.rce.network import SETTINGS, RCENetwork
from neuralsim.networks.rce.spheres import spheres_of
from neuralsim.neurons.bases import BASES
from neuralsim.neurons.rce import NeuronRCE
from neuralsim.neurons.tables import Indices
from neuralsim.training.history import History
from neuralsim.training.rce.changes import Change, Changes, Conflict


class Trace(Sequence[Change]):
    """The changes of one training, in order."""

    def __init__(self, net: RCENetwork) -> None:
        self._unpacked: list[Change] = []
        self._packed: list[Changes] = []
        self._length = 0
        self._rows: list[Indices] = []
        self._start = spheres_of(net._wiring)
        self._names = [net._wiring.name_of(slot) for slot in self._start.slots]
        self._options = {name: getattr(net, name) for name in (*SETTINGS, "dtype", "transformer")}
        self._options |= {"inputs": [each.name for each in net.inputs], "seed": net.seed}
        self._options["labels"] = class_labels(net) or None

    def __len__(self) -> int:
        return self._length

    def _record(self, changes: Changes) -> None:
        if len(changes):
            self._packed.append(changes)
            self._length += len(changes)

    @property
    def _changes(self) -> list[Change]:
        if self._packed:
            self._unpacked += [change for changes in self._packed for change in changes]
            self._packed = []
        return self._unpacked

    @overload
    def __getitem__(self, index: int) -> Change: ...
    @overload
    def __getitem__(self, index: slice) -> list[Change]: ...
    def __getitem__(self, index: int | slice) -> Change | list[Change]:
        return self._changes[index]

    @property
    def rows(self) -> Indices:
        """The row of each sample shown, whether or not it changed anything."""
        return np.concatenate([np.zeros(0, np.int64), *self._rows])

    def replay(self, step: int | None = None) -> RCENetwork:
        """A new network, as this one was after `step` samples, or by default after all."""
        last = np.inf if step is None else checks.whole("step", step, least=0)
        net, start = RCENetwork(**self._options), self._start
        prototypes = {
            name: NeuronRCE(name, radius, BASES[basis])
            for name, radius, basis in zip(self._names, start.radii, start.bases, strict=True)
        }
        for prototype, bias in zip(prototypes.values(), start.biases, strict=True):
            prototype.bias = bias
        changes = [change for change in self._changes if change.step <= last]
        added = [change for change in changes if change.kind == "add"]
        prototypes |= {each.prototype: NeuronRCE(each.prototype, basis=net.basis) for each in added}
        for change in changes:
            if change.prototype in prototypes:  # A callback may have made one of its own.
                prototypes[change.prototype].radius = change.radius
        if prototypes:
            add_classes(net, [each.label for each in added])
            places = {label: place for place, label in enumerate(class_labels(net))}
            centers = np.array([*start.centers, *(each.center for each in added)], net.dtype)
            classes = [*start.classes, *(places[each.label] for each in added)]
            add_prototypes(net, list(prototypes.values()), centers, classes)
        return net

    def __str__(self) -> str:
        return "\n".join(map(str, self._changes))

    def __repr__(self) -> str:
        added = sum(change.kind == "add" for change in self._changes)
        return f"<Trace: {added:,} added, {len(self) - added:,} shrunk>"


class RCEHistory(History):
    """An epoch's `loss` is the share of its samples that changed the network."""

    def __init__(self, trace: Trace) -> None:
        super().__init__()
        self.trace = trace
        #: The samples that no training can set right. They are looked for when it has converged.
        self.conflicts: list[Conflict] = []

    def __repr__(self) -> str:
        conflicts = f", {checks.counted(len(self.conflicts), 'conflict')}" if self.conflicts else ""
        return f"{super().__repr__()[:-1]}{conflicts}>"
