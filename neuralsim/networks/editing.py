"""The half of NeuralNetwork that holds neurons and connections and edits them."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from neuralsim import checks
from neuralsim.errors import SettingError, WiringError
from neuralsim.networks.labels import checked_labels
from neuralsim.networks.layer import Layer
from neuralsim.neurons import connecting, topology
from neuralsim.neurons.activation import ActivationFunction
from neuralsim.neurons.bases import Basis, WeightedSum
from neuralsim.neurons.connection import Connection, Connections
from neuralsim.neurons.neuron import Neuron, NeuronInput, Node, checked_name
from neuralsim.neurons.tables import Floats
from neuralsim.neurons.wiring import NodeLike, Nodes, Wiring
from neuralsim.transformers.transformer import Transformer

if TYPE_CHECKING:
    import networkx as nx

N = TypeVar("N", bound=Node)


class EditableNetwork:
    def __init__(
        self,
        seed: int | None = None,
        dtype: DTypeLike = "float64",
        transformer: Transformer | None = None,
        labels: Iterable[Hashable] | None = None,
    ) -> None:
        precisions = (np.dtype("float64"), np.dtype("float32"), np.float64, np.float32, float)
        if not isinstance(dtype, str) and dtype in precisions:
            dtype = np.dtype(dtype).name
        self._wiring = Wiring(checks.one_of("dtype", dtype, ("float64", "float32")))
        self._seed = _checked_seed(seed)
        self._rng = np.random.default_rng(self._seed)
        self._layers: dict[str, Layer[Any]] = {}
        self.transformer = transformer
        self.labels = labels

    @property
    def seed(self) -> int:
        """Governs random weights and noise. If none was given, this is the one that was drawn."""
        return self._seed

    @property
    def dtype(self) -> np.dtype[np.floating[Any]]:
        return self._wiring.dtype

    @property
    def transformer(self) -> Transformer | None:
        """Applied to the raw items in every call that takes inputs."""
        return self._transformer

    @transformer.setter
    def transformer(self, transformer: Transformer | None) -> None:
        if transformer is not None:
            checks.instance("transformer", transformer, Transformer)
        self._transformer = transformer

    @property
    def labels(self) -> tuple[Any, ...] | None:
        """The class of each output, or the two classes of a lone output: low, then high."""
        return self._wiring.labels

    @labels.setter
    def labels(self, labels: Iterable[Hashable] | None) -> None:
        self._wiring.labels = None if labels is None else checked_labels(labels)

    @property
    def inputs(self) -> tuple[NeuronInput, ...]:
        return self._wiring.inputs

    @property
    def hidden(self) -> tuple[Neuron, ...]:
        return self._wiring.hidden

    @property
    def outputs(self) -> tuple[Neuron, ...]:
        return self._wiring.outputs

    @property
    def neurons(self) -> tuple[Node, ...]:
        """Inputs, hidden neurons and outputs together, in the order they were added."""
        return tuple(self._wiring.neurons.handle[self._wiring.neurons.slots()])

    @property
    def connections(self) -> Sequence[Connection]:
        """All connections, in the order they were made."""
        return Connections(self._wiring, self._wiring.connections.slots())

    @property
    def layers(self) -> tuple[Layer[Any], ...]:
        return tuple(self._layers.values())

    @property
    def graph(self) -> "nx.DiGraph":
        """A live, read-only networkx graph whose nodes are the neuron objects."""
        return self._wiring.graph.view()

    def __getitem__(self, name: NodeLike) -> Any:
        return self._wiring.find(name)

    def __contains__(self, neuron: object) -> bool:
        if isinstance(neuron, Node):
            return neuron._wiring is self._wiring
        return neuron in self._wiring.by_name

    def __iter__(self) -> Iterator[Node]:
        return iter(self.neurons)

    def add(self, neuron: N, output: bool = False) -> N:
        """Add a `Neuron` or a `NeuronInput`, and return it."""
        connecting.require_room(self._wiring, neurons=1)
        self._wiring.add(neuron, checks.flag("output", output))
        return neuron

    def add_inputs(
        self, names: int | Iterable[str], *, name: str | None = None
    ) -> Layer[NeuronInput]:
        """Add a layer of inputs, given their number or their names."""
        name = self._layer_name(name, "input")
        if isinstance(names, str):
            names = [names]
        elif not isinstance(names, Iterable):
            names = self._member_names(name, names)
        return self._add_as_layer(name, [NeuronInput(checked_name(each)) for each in names], False)

    def add_layer(
        self,
        size: int,
        activation: ActivationFunction,
        name: str | None = None,
        bias: float = 0.0,
        basis: Basis = WeightedSum(),
        output: bool = False,
    ) -> Layer[Neuron]:
        """Add `size` neurons that share one activation object."""
        name = self._layer_name(name, "output" if output else "hidden")
        neurons = [Neuron(each, activation, bias, basis) for each in self._member_names(name, size)]
        return self._add_as_layer(name, neurons, output)

    def group(self, name: str, neurons: Nodes) -> Layer[Any]:
        """Make a layer of neurons that are in the network already."""
        slots = dict.fromkeys(self._wiring.slots_of(neurons).tolist())
        name = self._layer_name(checked_name(name), "")
        self._layers[name] = Layer(name, self._wiring.neurons.handle[list(slots)])
        return self._layers[name]

    @overload
    def connect(  # type: ignore[overload-overlap]
        self,
        sources: NodeLike,
        targets: NodeLike,
        weight: ArrayLike | None = None,
        delayed: bool | None = None,
        frozen: bool | None = None,
        pattern: str = "all",
    ) -> Connection: ...
    @overload
    def connect(
        self,
        sources: Nodes,
        targets: Nodes,
        weight: ArrayLike | None = None,
        delayed: bool | None = None,
        frozen: bool | None = None,
        pattern: str = "all",
    ) -> Sequence[Connection]: ...
    def connect(
        self,
        sources: Nodes,
        targets: Nodes,
        weight: ArrayLike | None = None,
        delayed: bool | None = None,
        frozen: bool | None = None,
        pattern: str = "all",
    ) -> Connection | Sequence[Connection]:
        """Join all pairs, source by source, or with `"one_to_one"` each to its partner.

        `weight` is a number, a matrix `[source, target]`, or None for a seeded random draw.
        Self-connections, and those from a group to itself, are delayed unless told otherwise.
        """
        wiring = self._wiring
        ends = wiring.slots_of(sources), wiring.slots_of(targets)
        slots = connecting.connect(wiring, *ends, weight, delayed, frozen, pattern, self._rng)
        made = Connections(wiring, slots)
        is_single = isinstance(sources, NodeLike) and isinstance(targets, NodeLike)
        return made[0] if is_single else made

    def connection(self, source: NodeLike, target: NodeLike) -> Connection:
        return self._wiring.connection(source, target)

    def disconnect(self, source: NodeLike, target: NodeLike) -> None:
        self._wiring.unlink([self.connection(source, target)._slot])

    def remove(self, neuron: NodeLike) -> None:
        """Remove a neuron with its connections, and an output with its label."""
        node = self._wiring.find(neuron)
        self._wiring.remove(node)
        for layer in self.layers:
            layer._discard(node)
            if not layer:
                del self._layers[layer.name]

    def delay_cycles(self) -> Sequence[Connection]:
        """Mark every connection on a loop without a delay as delayed, and return them."""
        slots = topology.connections_on_unmarked_cycles(self._wiring)
        self._wiring.set_connection("delayed", slots, True)
        return Connections(self._wiring, slots)

    def parameters(self) -> Floats:
        """A flat copy: weights in the order they were connected, then biases."""
        return self._wiring.parameters()

    def assign(self, vector: ArrayLike) -> None:
        """The inverse of `parameters`."""
        self._wiring.assign(vector)

    def _layer_name(self, name: str | None, role: str) -> str:
        if name is not None:
            if checked_name(name) in self._layers:
                raise WiringError(f"the network already has a layer named {name!r}")
            return name
        name, number = role, 1
        while name in self._layers or f"{name}_0" in self:
            number += 1
            name = f"{role}{number}"
        return name

    def _member_names(self, layer: str, size: object) -> list[str]:
        count = checks.whole("a layer's size", size)
        connecting.require_room(self._wiring, neurons=count)
        return [f"{layer}_{index}" for index in range(count)]

    def _add_as_layer(self, name: str, neurons: list[N], output: bool) -> Layer[N]:
        seen: set[str] = set()
        for neuron in neurons:
            self._wiring.require_free(neuron.name)
            if neuron.name in seen:
                raise WiringError(f"the name {neuron.name!r} is given twice")
            seen.add(neuron.name)
        self._layers[name] = Layer(name, [self.add(neuron, output) for neuron in neurons])
        return self._layers[name]

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__}: {checks.counted(len(self.inputs), 'input')}, "
            f"{len(self.hidden):,} hidden, {checks.counted(len(self.outputs), 'output')}, "
            f"{checks.counted(len(self.connections), 'connection')}>"
        )


def _checked_seed(seed: int | None) -> int:
    if seed is None:
        return int(np.random.default_rng().integers(2**32))
    if checks.whole("seed", seed, least=0) >= 2**128:
        raise SettingError(f"seed must be below 2**128, not {seed}")
    return int(seed)
