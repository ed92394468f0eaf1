"""What an optimizer remembers between updates, kept by slot so that it outlives edits."""

import numpy as np

from neuralsim.engine.layout import Layout
from neuralsim.neurons.wiring import Wiring
from neuralsim.training.updates import Rule


class Memory:
    def __init__(self) -> None:
        self._kind: int | None = None
        self._weights, self._biases, self._powers = np.zeros((2, 0)), np.zeros((2, 0)), np.ones(2)

    def store(self, wiring: Wiring, layout: Layout, rule: Rule) -> None:
        connections, neurons = wiring.parameter_slots()
        self._kind, self._powers = rule.kind, rule.powers.copy()
        self._weights = np.zeros((2, wiring.connections.used), rule.real)
        self._biases = np.zeros((2, wiring.neurons.used), rule.real)
        for row, values in enumerate((rule.first, rule.second)):
            self._weights[row, connections] = values[layout.cells[: len(connections)]]
            self._biases[row, neurons] = values[layout.cells[len(connections) :]]

    def recall(self, wiring: Wiring, layout: Layout, rule: Rule) -> None:
        """Parameters that are newer than the memory start from nothing."""
        if self._kind != rule.kind:
            return
        connections, neurons = wiring.parameter_slots()
        rule.powers[:] = self._powers
        parts = (self._weights, connections, 0), (self._biases, neurons, len(connections))
        for known, slots, first in parts:
            slots = slots[: slots.searchsorted(known.shape[1])]
            cells = layout.cells[first : first + len(slots)]
            rule.first[cells], rule.second[cells] = known[0, slots], known[1, slots]
