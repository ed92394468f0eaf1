"""What an optimizer remembers between updates, kept by slot so that it outlives edits."""

import numpy as np

from neuralsim.engine.layout import Layout
from neuralsim.neurons.wiring import Wiring
from neuralsim.training.updates import Rule


class Memory:
    def __init__(self) -> None:
        self._kind, self._structure = -1, -1
        self._keys, self._values, self._powers = np.zeros(0, int), np.zeros((2, 0)), np.ones(2)

    def store(self, wiring: Wiring, layout: Layout, rule: Rule) -> None:
        if self._structure != wiring.structure:
            self._structure, self._keys = wiring.structure, _keys(wiring)
        self._kind, self._powers = rule.kind, rule.powers.copy()
        self._values = np.array([rule.first[layout.cells], rule.second[layout.cells]])

    def recall(self, wiring: Wiring, layout: Layout, rule: Rule) -> None:
        """Parameters that are newer than the memory start from nothing."""
        if self._kind != rule.kind:
            return
        cells, values = layout.cells, self._values
        if self._structure != wiring.structure:
            _, now, then = np.intersect1d(_keys(wiring), self._keys, True, return_indices=True)
            cells, values = cells[now], values[:, then]
        rule.first[cells], rule.second[cells] = values
        rule.powers[:] = self._powers


def _keys(wiring: Wiring) -> np.ndarray:
    """A number for each parameter that no edit changes."""
    return wiring.by_parameter(np.arange(wiring.connections.used), ~np.arange(wiring.neurons.used))
