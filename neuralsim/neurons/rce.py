"""The prototype of an RCE network: a neuron that fires inside a sphere."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from neuralsim import checks
from neuralsim.errors import ReadOnlyError, SettingError, ShapeError, WiringError
from neuralsim.neurons.bases import DISTANCES, Basis, EuclideanDistance
from neuralsim.neurons.functions import DiscreteRBFFunction
from neuralsim.neurons.neuron import Neuron
from neuralsim.neurons.tables import Floats
from neuralsim.neurons.wiring import Wiring


class NeuronRCE(Neuron):
    """Fires when the distance from the inputs to its `center` is strictly below its `radius`.

    The centre is the weights from the inputs, and the `label` is that of the output that it
    feeds. `RCENetwork.add_prototype` makes one and wires it.
    """

    __slots__ = ()

    def __init__(
        self, name: str | None = None, radius: float = math.inf, basis: Basis = EuclideanDistance()
    ) -> None:
        super().__init__(name, DiscreteRBFFunction(radius), basis=checked_distance(basis))

    @property
    def radius(self) -> float:
        return float(self._sphere().radius)

    @radius.setter
    def radius(self, radius: float) -> None:
        self._sphere().radius = radius

    @property
    def center(self) -> Floats:
        """A value for each input, or NaN where there is no connection. Assign it as a whole."""
        places, slots = self._center_connections()
        wiring = self._home()
        center = np.full(len(wiring.input_slots), np.nan, wiring.dtype)
        center[places] = wiring.connections.weight[slots]
        center.flags.writeable = False
        return center

    @center.setter
    def center(self, center: ArrayLike) -> None:
        places, slots = self._center_connections()
        wiring = self._home()
        values = checked_center(wiring, center)
        if len(places) < len(values):
            raise WiringError(f"{self.name!r} is not connected to every input; connect it first")
        wiring.set_connection("weight", np.array(slots, np.intp), values[places])

    @property
    def label(self) -> Any:
        """The class of the output that it feeds, or None if it feeds none."""
        if self._own is not None:
            return None
        wiring = self._home()
        fed = wiring.connections.target[wiring.graph.slots_out_of(self)].tolist()
        labels = wiring.labels or range(len(wiring.output_slots))
        pairs = zip(wiring.output_slots, labels, strict=False)
        return next((label for slot, label in pairs if slot in fed), None)

    @label.setter
    def label(self, label: object) -> None:
        raise ReadOnlyError(
            "a prototype has the label of the output that it feeds; connect it to another output"
        )

    def _sphere(self) -> Any:
        if not hasattr(self.activation, "radius"):
            raise SettingError(f"{self.name!r} has no radius: its activation is {self.activation}")
        return self.activation

    def _center_connections(self) -> tuple[list[int], list[int]]:
        """The places of the inputs that feed it, and the slots of their connections."""
        if self._own is not None:
            raise WiringError("a prototype has no centre until it is in a network")
        wiring = self._home()
        slots = [wiring.graph.slot(source, self) for source in wiring.inputs]
        found = {place: slot for place, slot in enumerate(slots) if slot is not None}
        return list(found), list(found.values())


def checked_distance(basis: Basis) -> Basis:
    checks.instance("basis", basis, Basis)
    return checks.one_of("the basis of a prototype", basis, DISTANCES)


def checked_center(wiring: Wiring, center: ArrayLike, what: str = "a centre") -> Floats:
    values = wiring.numbers(what, center)
    if values.shape != (len(wiring.input_slots),):
        inputs = checks.counted(len(wiring.input_slots), "input")
        raise ShapeError(f"{what} has shape {values.shape}, but the network has {inputs}")
    return values
