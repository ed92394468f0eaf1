"""Back-propagation's work on one stage, as an object that a user can subclass."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from neuralsim.engine import backward
from neuralsim.engine.layout import Layout
from neuralsim.engine.plan import Plan, Work
from neuralsim.errors import ShapeError, TrainingError
from neuralsim.neurons.connection import Connection, Connections
from neuralsim.neurons.neuron import Neuron
from neuralsim.neurons.tables import Floats, Indices
from neuralsim.neurons.wiring import Wiring


class BackPropagationUnit:
    """Takes the error back through `neurons`, which are one stage, and their `connections`.

    The stock unit runs inside the compiled epoch. A subclass is called for each frame of each
    batch, and may read and change two arrays between its steps:

    - `deltas`, as [samples, neurons]: the slope of the batch's loss over each neuron's sum.
    - `gradients`: the batch's gradient so far, for the connections and then the biases.
    """

    _call: tuple[Plan, Work, int, int, int] | None = None

    def __init__(self, neurons: Sequence[Neuron], connections: Sequence[Connection]) -> None:
        self.neurons, self.connections = neurons, connections
        self.deltas: Floats = np.zeros((0, len(neurons)))
        self.gradients: Floats = np.zeros(len(connections) + len(neurons))
        self._cells: Indices

    def backward(self) -> None:
        self.find_deltas()
        self.add_gradients()
        self.send_back()

    def find_deltas(self) -> None:
        """delta = error * slope of the activation"""
        backward.find_deltas(*self._current())
        self.deltas = self._lanes()[:, self._current()[1].is_live > 0].T

    def add_gradients(self) -> None:
        """gradient += signal of the source * delta"""
        self._hand_over()
        backward.add_gradients(*self._current()[:4])
        self.gradients = self._current()[1].gradient[self._cells]

    def send_back(self, weights: ArrayLike | None = None) -> None:
        """error of the source += weight * delta, with `weights` for `connections` if given."""
        self._hand_over()
        plan, work, frame, number, _ = self._current()
        cells = self._cells[: len(self.connections)]
        own = plan.parameters[cells]
        try:
            if weights is not None:
                plan.parameters[cells] = _of_shape("weights", weights, own.shape)
            backward.send_back(plan, work, frame, number)
        finally:
            plan.parameters[cells] = own

    def _run(self, plan: Plan, work: Work, frame: int, number: int, pull: int) -> None:
        self._call = (plan, work, frame, number, pull)
        self.deltas = np.zeros((int(work.is_live.sum()), len(self.neurons)), work.real)
        self.gradients = work.gradient[self._cells]
        try:
            self.backward()
            self._hand_over()
        finally:
            self._call = None

    def _current(self) -> tuple[Plan, Work, int, int, int]:
        if self._call is None:
            raise TrainingError("a unit works only while its trainer runs it; try trainer.explain")
        return self._call

    def _lanes(self) -> Floats:
        plan, work, _, number, _ = self._current()
        first, stop = (plan.size + plan.stages[number][end] for end in (0, 1))
        lanes: Floats = work.errors[first * work.width : stop * work.width]
        return lanes.reshape(-1, work.width)

    def _hand_over(self) -> None:
        """Give the kernels the two arrays, which a subclass may have changed."""
        work, lanes = self._current()[1], self._lanes()
        shape = (int(work.is_live.sum()), len(lanes))
        lanes[:, work.is_live > 0] = _of_shape("deltas", self.deltas, shape).T
        work.gradient[self._cells] = _of_shape("gradients", self.gradients, self._cells.shape)


def _of_shape(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Any:
    if np.shape(values) != shape:
        raise ShapeError(f"a unit's {name} must have the shape {shape}, not {np.shape(values)}")
    return np.asarray(values)


def new_units(
    cls: type[BackPropagationUnit], wiring: Wiring, layout: Layout
) -> tuple[BackPropagationUnit, ...]:
    slots = wiring.connections.slots()
    targets = layout.position[wiring.connections.target[slots]]
    stages = layout.stages[:, 1].searchsorted(targets, "right")
    order = stages.argsort(kind="stable")
    bounds = stages[order].searchsorted(np.arange(len(layout.stages) + 1))
    units = []
    for number, (first, stop) in enumerate(layout.stages[1:, :2].tolist(), 1):
        own = order[bounds[number] : bounds[number + 1]]
        neurons = tuple(wiring.neurons.handle[layout.slots[first:stop]])
        units.append(cls(neurons, Connections(wiring, slots[own])))
        units[-1]._cells = np.concatenate([layout.cells[own], np.arange(first, stop)])
    return tuple(units)
