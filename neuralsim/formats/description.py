"""A network as plain data, which every export starts from and every import ends in."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuralsim import checks
from neuralsim.errors import FormatError
from neuralsim.formats import kinds
from neuralsim.networks.network import NeuralNetwork
from neuralsim.neurons import connecting
from neuralsim.neurons.activation import ActivationFunction
from neuralsim.neurons.bases import Basis, WeightedSum
from neuralsim.neurons.functions import LinearFunction
from neuralsim.neurons.neuron import Neuron, NeuronInput, Node
from neuralsim.neurons.wiring import Wiring
from neuralsim.transformers.transformer import Transformer

ROLES = ("input", "hidden", "output")


class NeuronRecord(NamedTuple):
    """One neuron. Of an input, only the name and the signal count."""

    name: str
    role: str
    activation: ActivationFunction = LinearFunction()
    basis: Basis = WeightedSum()
    bias: float = 0.0
    bias_frozen: bool = False
    signal: float = 0.0
    kind: type[Neuron] = Neuron


class Links(NamedTuple):
    """The connections, a column each. Sources and targets are places in the list of neurons."""

    sources: NDArray[np.intp]
    targets: NDArray[np.intp]
    weights: NDArray[np.float64]
    frozen: NDArray[np.bool_]
    delayed: NDArray[np.bool_]

    @classmethod
    def from_rows(cls, rows: Sequence[tuple[int, int, float, bool, bool]]) -> "Links":
        table = np.array(list(rows), "intp, intp, float64, bool, bool")
        return cls(*(table[column] for column in table.dtype.names or ()))

    def rows(self) -> "zip[tuple[Any, ...]]":
        return zip(*(column.tolist() for column in self), strict=True)


@dataclass
class Description:
    neurons: list[NeuronRecord]
    links: Links
    layers: list[tuple[str, list[int]]] = field(default_factory=list)
    dtype: Any = "float64"
    seed: int | None = None
    labels: Sequence[Any] | None = None
    transformer: Transformer | None = None
    #: Where the random weights and the noise have got to, or None for the start.
    progress: dict[str, int] | None = None
    kind: type[NeuralNetwork] = NeuralNetwork
    #: What a network of this kind holds beyond the above.
    attributes: dict[str, Any] = field(default_factory=dict)

    def places(self, role: str) -> list[int]:
        return [place for place, neuron in enumerate(self.neurons) if neuron.role == role]


def describe(net: NeuralNetwork) -> Description:
    """What `net` holds now. The activations and the transformer are its own, not copies."""
    checks.instance("the network", net, NeuralNetwork)
    wiring = net._wiring
    places = wiring.neurons.alive.cumsum() - 1  # Removed neurons leave gaps among the slots.
    table, slots = wiring.connections, wiring.connections.slots()
    outputs = set(net.outputs)
    return Description(
        neurons=[record_of(neuron, neuron in outputs) for neuron in net.neurons],
        links=Links(
            places[table.source[slots]],
            places[table.target[slots]],
            table.weight[slots].astype(np.float64),
            table.frozen[slots],
            table.delayed[slots],
        ),
        layers=[(layer.name, places[wiring.slots_of(layer)].tolist()) for layer in net.layers],
        dtype=net.dtype.name,
        seed=net.seed,
        labels=net.labels,
        transformer=net.transformer,
        progress=_progress(net),
        kind=type(net),
        attributes=kinds.attributes_of(net),
    )


def record_of(node: Node, is_output: bool) -> NeuronRecord:
    if type(node) is not NeuronInput and type(node) not in kinds.NEURONS:
        raise FormatError(
            f"{node.name!r} is a {type(node).__name__}, and only the library's own neuron classes "
            "can be written; put what is special about it in an ActivationFunction"
        )
    if not isinstance(node, Neuron):
        return NeuronRecord(node.name, "input", signal=node.signal)
    role = "output" if is_output else "hidden"
    values = node.activation, node.basis, node.bias, node.bias_frozen, node.signal
    return NeuronRecord(node.name, role, *values, kind=type(node))


def build(description: Description) -> NeuralNetwork:
    """The network described. Everything passes the checks that an edit by hand would."""
    net = kinds.empty_network(
        description.kind,
        description.attributes,
        seed=description.seed,
        dtype=description.dtype,
        transformer=description.transformer,
    )
    nodes = [net.add(_node(each), each.role == "output") for each in description.neurons]
    net.labels = description.labels
    with np.errstate(over="ignore"):  # A signal may have overflowed, so any value is allowed.
        net._wiring.neurons.signal[: len(nodes)] = [each.signal for each in description.neurons]
    _link(net._wiring, description.links)
    for name, members in description.layers:
        net.group(name, [nodes[place] for place in members])
    if description.progress is not None:
        _resume(net, description.progress)
    return net


def _node(record: NeuronRecord) -> Node:
    if record.role == "input":
        return NeuronInput(record.name)
    neuron = record.kind.__new__(record.kind)
    Neuron.__init__(neuron, record.name, record.activation, record.bias, record.basis)
    neuron.bias_frozen = record.bias_frozen
    return neuron


def _link(wiring: Wiring, links: Links) -> None:
    connecting.require_room(wiring, connections=len(links.sources))
    connecting.require_new(wiring, links.sources, links.targets, may_repeat=True)
    weights = wiring.numbers("weights", links.weights)
    wiring.link(links.sources, links.targets, weights, links.frozen, links.delayed)


def _progress(net: NeuralNetwork) -> dict[str, int]:
    generator = net._rng.bit_generator.state["state"]["state"]
    return {"steps": int(net._clock[0]), "generator": generator}


def _resume(net: NeuralNetwork, progress: dict[str, int]) -> None:
    state = dict(net._rng.bit_generator.state)
    state["state"]["state"] = _below("generator", progress, 2**128)
    net._rng.bit_generator.state = state
    net._clock[0] = _below("steps", progress, 2**63)


def _below(name: str, progress: dict[str, int], limit: int) -> int:
    if checks.whole(name, progress.get(name), least=0) >= limit:
        raise FormatError(f"{name} must be below {limit}")
    return progress[name]
