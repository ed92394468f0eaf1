"""The samples that an RCE trainer has been shown."""

from typing import Any, NamedTuple

import numpy as np

from neuralsim.errors import TrainingError
from neuralsim.markers import COUNTEREXAMPLE
from neuralsim.networks.rce import RCENetwork
from neuralsim.networks.rce_wiring import class_labels
from neuralsim.neurons.tables import Floats, Indices
from neuralsim.training.rce.rule import NO_CLASS

Key = tuple[int, bytes]


class Examples(NamedTuple):
    """Transformed samples, each with the place of its output or with NO_CLASS."""

    points: Floats
    classes: Indices

    def labels(self, net: RCENetwork) -> list[Any]:
        names = np.array([*class_labels(net), COUNTEREXAMPLE], object)
        labels: list[Any] = names[self.classes].tolist()
        return labels


class Memory:
    """Holds each sample once, under the slot of its output, so that labels may be renamed."""

    def __init__(self, net: RCENetwork) -> None:
        self._net = net
        self._keys: dict[Key, None] = {}
        self._inputs: list[int] = []

    def add(self, examples: Examples) -> None:
        self._keys.update(dict.fromkeys(self._keys_of(examples)))

    def after(self, examples: Examples) -> Examples:
        """These samples as they are, and then the remembered ones that are not among them."""
        if not self._keys:
            return examples
        given = set(self._keys_of(examples))
        others = self._examples([key for key in self._keys if key not in given])
        return Examples(*map(np.concatenate, zip(examples, others, strict=True)))

    def everything(self) -> Examples:
        self.follow_inputs()
        return self._examples(list(self._keys))

    def follow_inputs(self) -> None:
        """Drop the values of inputs that were removed. None can be made up for a new one."""
        inputs = list(self._net._wiring.input_slots)
        if self._keys and inputs != self._inputs:
            for slot in sorted(set(inputs) - set(self._inputs))[:1]:
                raise TrainingError(
                    f"the remembered samples have no value for the new input "
                    f"{self._net._wiring.name_of(slot)!r}; make a new trainer"
                )
            is_kept, dtype = np.isin(self._inputs, inputs), self._net.dtype
            self._keys = {
                (slot, np.frombuffer(row, dtype)[is_kept].tobytes()): None
                for slot, row in self._keys
            }
        self._inputs = inputs

    def _keys_of(self, examples: Examples) -> list[Key]:
        self.follow_inputs()
        slots = np.array([*self._net._wiring.output_slots, NO_CLASS])[examples.classes]
        return list(zip(slots.tolist(), as_bytes(examples.points), strict=True))

    def _examples(self, keys: list[Key]) -> Examples:
        """A class whose output was removed is left out, or it would only grow again."""
        places = {slot: place for place, slot in enumerate(self._net._wiring.output_slots)}
        places[NO_CLASS] = NO_CLASS
        keys = [key for key in keys if key[0] in places]
        values = np.frombuffer(bytearray().join(row for _, row in keys), self._net.dtype)
        classes = np.array([places[slot] for slot, _ in keys], np.int64)
        return Examples(values.reshape(len(keys), len(self._inputs)), classes)


def as_bytes(points: Floats) -> list[bytes]:
    return [row.tobytes() for row in points + 0]  # Adding 0 turns -0.0 into 0.0.
