"""Showing samples to the rule, in compiled code or through a subclass's own `sample`."""

from typing import TYPE_CHECKING, Any

import numpy as np

from neuralsim.errors import WiringError
from neuralsim.markers import COUNTEREXAMPLE
from neuralsim.networks.rce.answering import AMBIGUOUS_CODE, answer_codes
from neuralsim.networks.rce.building import class_labels
from neuralsim.networks.rce.kernels import distances_to
from neuralsim.networks.rce.spheres import as_seen, spheres_of
from neuralsim.neurons.tables import Floats, Indices
from neuralsim.training.rce import orders
from neuralsim.training.rce.changes import Changes, Conflict
from neuralsim.training.rce.growth import Growth, new_visits
from neuralsim.training.rce.memory import Examples
from neuralsim.training.rce.rule import NO_CLASS

if TYPE_CHECKING:
    from neuralsim.training.rce.trainer import RCENetworkTrainer


class Passes:
    """One list of samples, which is gone through again and again."""

    def __init__(self, trainer: "RCENetworkTrainer", examples: Examples) -> None:
        self.trainer, self.net, self.examples = trainer, trainer.net, examples
        self.order: Indices = np.arange(len(self))
        self._ends = self.net.inputs, self.net.outputs
        self._growth: Growth | None = None
        self._ordered = "given"

    def __len__(self) -> int:
        return len(self.examples.points)

    def draw_order(self, epoch: int) -> None:
        order = self.trainer.order
        if order == "shuffled":
            self.order = np.random.default_rng([self.trainer.seed, epoch]).permutation(len(self))
        elif order == "given":
            self.order = np.arange(len(self))
        elif order == "alternating":
            self.order = orders.alternating(self.examples.classes)
        elif self._ordered != order:
            self.order = orders.most_distant_first(self.examples.points, self.net.basis)
        self._ordered = order

    def learn(self, first: int, stop: int, epoch: int, shown: int) -> tuple[Any, Changes]:
        """Apply the rule for a moment. Returns a hit or a miss for each sample, and the changes."""
        growth = self._current_growth()
        self._visits.order[first:stop] = self.order[first:stop]
        place, journal = growth.advance(self._visits, first, stop)
        places, prototypes = journal[:, :2].T.astype(int)
        changed, of_each = np.unique(prototypes, return_inverse=True)
        handles = self.net._wiring.neurons.handle.items
        names = np.array([handles[growth.slots[each]].name for each in changed.tolist()], object)
        rows, labels = (
            self.order[places],
            np.array([*class_labels(self.net), COUNTEREXAMPLE], object),
        )
        return self._visits.hits[first:place], Changes(
            epoch,
            shown + 1 + places - first,
            rows,
            labels[self.examples.classes[rows]],
            names[of_each],
            journal[:, 2:].copy(),
            self._visits.points[rows[np.isnan(journal[:, 3])]],
        )

    def hand_over(self, place: int) -> bool:
        """Call the trainer's `sample`. Returns whether the answer was right before it."""
        net, row = self.net, self.order[place]
        growth, kind = self._current_growth(), self.examples.classes[row]
        is_hit = bool(growth.code_for(self._visits.points[row]) == kind)
        label = COUNTEREXAMPLE if kind == NO_CLASS else class_labels(net)[kind]
        # `sample` is given vectors, so calls that it makes must not transform them again.
        transformer, net.transformer = net.transformer, None
        try:
            self.trainer.sample(self.examples.points[row].copy(), label)
        finally:
            net.transformer = transformer
        return is_hit

    def conflicts(self) -> list[Conflict]:
        """For each sample that is inside another class, the nearest prototype to blame."""
        net, (points, classes) = self.net, self.examples
        if self._growth is self.trainer._current_growth() and self._visits.seen.any():
            rows = self._visits.is_stuck.nonzero()[0]
        else:
            codes = answer_codes(net, points)
            rows = ((codes == AMBIGUOUS_CODE) | ((codes >= 0) & (codes != classes))).nonzero()[0]
        seen = as_seen(net._wiring, points[rows])
        found = (self._conflict(row, point) for row, point in zip(rows.tolist(), seen, strict=True))
        return [conflict for conflict in found if conflict]

    def _conflict(self, row: int, point: Floats) -> Conflict | None:
        spheres, kind = spheres_of(self.net._wiring), self.examples.classes[row]
        distances = distances_to(spheres.table, point)
        is_final = spheres.is_held | (spheres.radii <= self.net.min_radius)
        wrong = (is_final & (distances < spheres.radii) & (spheres.classes != kind)).nonzero()[0]
        if not len(wrong):
            return None
        at, labels = wrong[distances[wrong].argmin()], (*class_labels(self.net), COUNTEREXAMPLE)
        name = self.net._wiring.name_of(spheres.slots[at])
        return Conflict(row, labels[kind], name, labels[spheres.classes[at]], float(distances[at]))

    def _current_growth(self) -> Growth:
        """After an edit, nothing that earlier visits showed can be relied on."""
        growth = self.trainer._current_growth()
        if growth is not self._growth:
            inputs, outputs = self._ends
            if self.net.inputs != inputs or self.net.outputs[: len(outputs)] != outputs:
                raise WiringError(
                    "the network's inputs or outputs changed while it was being trained"
                )
            points = as_seen(self.net._wiring, self.examples.points)
            self._growth, self._visits = growth, new_visits(points, self.examples.classes)
        return growth
