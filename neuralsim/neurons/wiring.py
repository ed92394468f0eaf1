"""The wiring: every neuron and connection of one network, and the edits to them."""

from __future__ import annotations

import difflib
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from neuralsim import checks
from neuralsim.errors import (
    ArgumentTypeError,
    SettingError,
    ShapeError,
    UnknownConnectionError,
    UnknownNeuronError,
    WiringError,
)
from neuralsim.neurons.connection import Connection
from neuralsim.neurons.graph import LazyGraph
from neuralsim.neurons.neuron import Neuron, NeuronInput, Node
from neuralsim.neurons.tables import ConnectionTable, Floats, Indices, NeuronTable

NodeLike = Node | str
Nodes = NodeLike | Iterable[NodeLike | Sequence[NodeLike]]

STRUCTURAL_COLUMNS = ("activation", "basis", "delayed")
MOST_NAMES_TO_SUGGEST_FROM = 10_000


class Wiring:
    """Values live in flat tables, and topology questions go to a networkx graph of them.

    `version` moves on every edit. `structure` moves when the order of evaluation may change.
    """

    def __init__(self, dtype: DTypeLike) -> None:
        self.dtype: np.dtype[Any] = np.dtype(dtype)
        self.largest = float(np.finfo(self.dtype.name).max)
        self.neurons = NeuronTable(dtype)
        self.connections = ConnectionTable(dtype)
        self.by_name: dict[str, Node] = {}
        self.input_slots: list[int] = []
        self.output_slots: list[int] = []
        self.labels: tuple[Any, ...] | None = None
        self.clamps: dict[int, float] = {}
        self.structure = 0
        self.version = 0

    @cached_property
    def graph(self) -> LazyGraph:
        return LazyGraph(self)

    @cached_property
    def inputs(self) -> tuple[NeuronInput, ...]:
        return tuple(self.neurons.handle[self.input_slots])

    @cached_property
    def outputs(self) -> tuple[Neuron, ...]:
        return tuple(self.neurons.handle[self.output_slots])

    @cached_property
    def hidden(self) -> tuple[Neuron, ...]:
        hidden = self.neurons.alive & ~self.neurons.is_input
        hidden[self.output_slots] = False
        return tuple(self.neurons.handle[hidden])

    def find(self, neuron: NodeLike) -> Node:
        """The neuron of this wiring that a name or a handle stands for."""
        if isinstance(neuron, Node):
            if neuron._wiring is self:
                return neuron
            if neuron._own is not None:
                raise UnknownNeuronError(f"{neuron!r} is not in the network; call net.add first")
            neuron._home()
            raise UnknownNeuronError(f"{neuron!r} belongs to another network")
        if not isinstance(neuron, str):
            raise ArgumentTypeError(f"expected a neuron or its name, not {neuron!r}")
        if neuron not in self.by_name:
            names = self.by_name if len(self.by_name) <= MOST_NAMES_TO_SUGGEST_FROM else ()
            close = difflib.get_close_matches(neuron, names, n=1)
            hint = f"; did you mean {close[0]!r}?" if close else ""
            raise UnknownNeuronError(f"no neuron named {neuron!r}{hint}")
        return self.by_name[neuron]

    def slots_of(self, neurons: Nodes) -> NDArray[np.intp]:
        if isinstance(neurons, str) or not isinstance(neurons, Iterable):
            neurons = [neurons]
        slots: list[int] = []
        for item in neurons:
            if isinstance(item, NodeLike) or not isinstance(item, Sequence):
                slots.append(self.find(item)._slot)
            else:  # one of several layers
                slots += [self.find(neuron)._slot for neuron in item]
        # The order of a set changes from one process to the next.
        return np.array(sorted(slots) if isinstance(neurons, set | frozenset) else slots, np.intp)

    def name_of(self, slot: int | np.integer[Any]) -> str:
        return str(self.neurons.handle[slot].name)

    def connection(self, source: NodeLike, target: NodeLike) -> Connection:
        source, target = self.find(source), self.find(target)
        slot = self.graph.slot(source, target)
        if slot is None:
            raise UnknownConnectionError(f"no connection from {source.name!r} to {target.name!r}")
        return Connection(self, slot)

    def incoming(self, neuron: Node) -> tuple[Connection, ...]:
        return tuple(Connection(self, slot) for slot in self.graph.slots_into(neuron))

    def add(self, neuron: Node, output: bool = False) -> None:
        if not isinstance(neuron, Neuron | NeuronInput):
            raise ArgumentTypeError(f"add takes one Neuron or NeuronInput, not {neuron!r}")
        if neuron._own is None:
            where = "this" if neuron._home() is self else "another"
            raise WiringError(f"{neuron.name!r} is already in {where} network")
        is_input = isinstance(neuron, NeuronInput)
        if output and is_input:
            raise WiringError(f"the input {neuron.name!r} cannot be an output; feed a Neuron")
        name = neuron.name or self.free_name("x" if is_input else "n", self.neurons.used)
        self.require_free(name)
        for value in neuron._own.values():
            self._require_in_range(value)

        slot = self.neurons.extend(1).start
        for column, value in {**neuron._own, "handle": neuron, "is_input": is_input}.items():
            getattr(self.neurons, column)[slot] = value
        neuron._name, neuron._own, neuron._wiring, neuron._slot = name, None, self, slot
        self.by_name[name] = neuron
        if is_input or output:
            (self.input_slots if is_input else self.output_slots).append(slot)
        self._neurons_changed()

    def link(
        self,
        sources: Indices,
        targets: Indices,
        weights: ArrayLike,
        frozen: ArrayLike,
        delayed: ArrayLike,
    ) -> range:
        """Add one connection for each pair of slots. The caller has checked them all."""
        table = self.connections
        new = table.extend(len(sources))
        table.source[new], table.target[new], table.weight[new] = sources, targets, weights
        table.frozen[new], table.delayed[new] = frozen, delayed
        np.add.at(self.neurons.fan_out, sources, np.int32(1))
        np.add.at(self.neurons.fan_in, targets, np.int32(1))
        self._structure_changed()
        return range(new.start, new.stop)

    def unlink(self, slots: Iterable[int]) -> None:
        graph, table, neurons = self.graph.current(), self.connections, self.neurons
        for slot in slots:
            source, target = table.source[slot], table.target[slot]
            graph.remove_edge(neurons.handle[source], neurons.handle[target])
            table.alive[slot] = False
            neurons.fan_out[source] -= 1
            neurons.fan_in[target] -= 1
        self._structure_changed()

    def remove(self, neuron: Node) -> None:
        self.unlink({*self.graph.slots_into(neuron), *self.graph.slots_out_of(neuron)})
        self.graph.current().remove_node(neuron)
        slot, table = neuron._slot, self.neurons
        role = self.input_slots if table.is_input[slot] else self.output_slots
        place = bisect_left(role, slot)  # Slots only grow, so both lists are sorted.
        if role[place : place + 1] == [slot]:
            if self.labels and role is self.output_slots and len(self.labels) == len(role):
                self.labels = self.labels[:place] + self.labels[place + 1 :] or None
            del role[place]
        table.alive[slot], table.handle[slot], table.activation[slot] = False, None, None
        self.clamps.pop(slot, None)
        del self.by_name[neuron.name]
        neuron._wiring = None
        self._neurons_changed()

    def rename(self, neuron: Node, name: str) -> None:
        if name != neuron.name:
            self.require_free(name)
            self.by_name[name] = self.by_name.pop(neuron.name)
            self._structure_changed()  # A stochastic neuron's noise follows its name.

    def require_free(self, name: str) -> None:
        if name in self.by_name:
            raise WiringError(f"the network already has a neuron named {name!r}")

    def free_name(self, prefix: str, number: int) -> str:
        while f"{prefix}{number}" in self.by_name:
            number += 1
        return f"{prefix}{number}"

    def set_neuron(self, column: str, slot: int, value: Any) -> None:
        if column == "signal" and slot in self.clamps:
            raise SettingError(f"{self.name_of(slot)!r} is clamped, so its signal cannot be set")
        self._set(self.neurons, column, slot, value)

    def set_connection(self, column: str, slots: int | Indices, value: Any) -> None:
        self._set(self.connections, column, slots, value)

    def set_clamps(self, clamps: dict[int, float]) -> None:
        values = self.numbers("the clamped values", list(clamps.values()))
        self.neurons.signal[list(clamps)] = values
        self.clamps = {slot: value for slot, value in clamps.items() if self.neurons.alive[slot]}
        self.version += 1

    @cached_property
    def parameter_rows(self) -> tuple[slice | Indices, Indices]:
        """The connections and the neurons whose weights and biases make up `parameters`."""
        return self.connections.living(), (self.neurons.alive & ~self.neurons.is_input).nonzero()[0]

    def by_parameter(self, of_connections: NDArray[Any], of_neurons: NDArray[Any]) -> NDArray[Any]:
        """Two columns, as one array in the order of `parameters`."""
        connections, neurons = self.parameter_rows
        return np.concatenate([of_connections[connections], of_neurons[neurons]])

    def parameters(self) -> Floats:
        return self.by_parameter(self.connections.weight, self.neurons.bias)

    def frozen_parameters(self) -> NDArray[np.bool_]:
        return self.by_parameter(self.connections.frozen, self.neurons.bias_frozen)

    def parameter_owners(self) -> Indices:
        """For each parameter, the slot of the neuron whose sum it is part of."""
        return self.by_parameter(self.connections.target, np.arange(self.neurons.used))

    def assign(self, vector: ArrayLike) -> None:
        values, biases = self.numbers("the parameters", vector), len(self.parameter_rows[1])
        weights = int(np.count_nonzero(self.connections.alive))
        if values.shape != (weights + biases,):
            raise ShapeError(
                f"got values of shape {values.shape}, but the network's parameters are "
                f"{checks.counted(weights, 'weight')} and {biases} for the biases"
            )
        self.set_parameters(values)

    def set_parameters(self, values: Floats) -> None:
        """The same as `assign`, for values that are known to fit."""
        connections, neurons = self.parameter_rows
        weights = len(values) - len(neurons)
        self.connections.weight[connections] = values[:weights]
        self.neurons.bias[neurons] = values[weights:]
        self.version += 1

    def numbers(self, what: str, values: ArrayLike) -> Floats:
        """`values` in this wiring's precision, all finite."""
        try:
            array = np.asarray(values)
        except ValueError:
            raise ShapeError(f"{what} must have rows of equal length") from None
        if array.dtype.kind not in "biuf":
            raise ArgumentTypeError(f"{what} must be numbers, not {checks.listing(array.flat)}")
        usable = np.abs(array, dtype=np.float64) <= self.largest
        if not usable.all():
            raise SettingError(f"{what} must be finite in {self.dtype}, not {array[~usable][0]}")
        return array.astype(self.dtype, copy=False)

    def _set(self, table: object, column: str, slot: int | Indices, value: Any) -> None:
        self._require_in_range(value)
        getattr(table, column)[slot] = value
        if column in STRUCTURAL_COLUMNS:
            self._structure_changed()
        elif column != "signal":  # Kernels read signals straight from the table.
            self.version += 1

    def _require_in_range(self, value: object) -> None:
        if isinstance(value, float) and abs(value) > self.largest:
            raise SettingError(f"{value} is too large for {self.dtype}")

    def _neurons_changed(self) -> None:
        for role in ("inputs", "hidden", "outputs"):
            vars(self).pop(role, None)
        self._structure_changed()

    def _structure_changed(self) -> None:
        vars(self).pop("parameter_rows", None)
        self.structure += 1
        self.version += 1
        if "graph" in vars(self):
            self.graph.note_addition()

    def __getstate__(self) -> dict[str, Any]:
        derived = ("graph", "inputs", "hidden", "outputs", "parameter_rows")
        state = {name: value for name, value in vars(self).items() if name not in derived}
        return {**state, "clamps": {}}  # A copy is outside the `with` block that would free it.
