"""The samples that an RCE trainer has been shown."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from neuralsim.errors import TrainingError
from neuralsim.markers import COUNTEREXAMPLE
from neuralsim.networks.rce.building import class_labels
from neuralsim.networks.rce.network import RCENetwork
from neuralsim.neurons.tables import Floats, Indices
from neuralsim.training.rce.rule import NO_CLASS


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
        self._keys: dict[bytes, None] = {}
        self._inputs: list[int] = []

    def add(self, examples: Examples) -> None:
        self._keys.update(dict.fromkeys(self._keys_of(examples)))

    def after(self, examples: Examples) -> Examples:
        """These samples as they are, and then the remembered ones that are not among them."""
        if not self._keys:
            return examples
        given = set(self._keys_of(examples))
        points, classes = self._examples([key for key in self._keys if key not in given])
        return Examples(np.vstack([examples.points, points]), np.append(examples.classes, classes))

    def everything(self) -> Examples:
        self.follow_inputs()
        return self._examples(self._keys)

    def follow_inputs(self) -> None:
        """Drop the values of inputs that were removed. None can be made up for a new one."""
        inputs = list(self._net._wiring.input_slots)
        if self._keys and inputs != self._inputs:
            for slot in sorted(set(inputs) - set(self._inputs))[:1]:
                raise TrainingError(
                    f"the remembered samples have no value for the new input "
                    f"{self._net._wiring.name_of(slot)!r}; make a new trainer"
                )
            records = self._records(self._keys)
            points = records["point"][:, np.isin(self._inputs, inputs)]
            self._keys = dict.fromkeys(as_keys(points, records["tag"]))
        self._inputs = inputs

    def _keys_of(self, examples: Examples) -> list[bytes]:
        self.follow_inputs()
        slots = np.array([*self._net._wiring.output_slots, NO_CLASS])
        return as_keys(examples.points, slots[examples.classes])

    def _records(self, keys: Iterable[bytes]) -> Any:
        return np.frombuffer(b"".join(keys), _record(self._net.dtype, len(self._inputs)))

    def _examples(self, keys: Iterable[bytes]) -> Examples:
        """A class whose output was removed is left out, or it would only grow again."""
        slots = np.array([NO_CLASS, *self._net._wiring.output_slots])  # in rising order
        records = self._records(keys)
        records = records[np.isin(records["tag"], slots)]
        return Examples(records["point"].copy(), slots.searchsorted(records["tag"]) - 1)


def as_keys(points: Floats, tags: Indices) -> list[bytes]:
    """Each point with its tag, in a form that a set can hold."""
    records = np.empty(len(points), _record(points.dtype, points.shape[1]))
    records["tag"], records["point"] = tags, points + 0  # Adding 0 turns -0.0 into 0.0.
    keys: list[bytes] = records.view(f"V{records.itemsize}").tolist()
    return keys


def _record(dtype: Any, width: int) -> np.dtype[Any]:
    return np.dtype([("tag", np.int64), ("point", dtype, (width,))])
