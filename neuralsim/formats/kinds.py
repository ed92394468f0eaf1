"""What the classes of networks and neurons hold beyond their wiring."""

from typing import Any

from neuralsim.errors import FormatError
from neuralsim.networks.network import NeuralNetwork
from neuralsim.neurons.neuron import Neuron

NEURONS = (Neuron,)


def attributes_of(net: NeuralNetwork) -> dict[str, Any]:
    """Those that a user or a subclass has put on the network."""
    blank = NeuralNetwork(seed=0)
    return {name: value for name, value in vars(net).items() if not hasattr(blank, name)}


def empty_network(
    kind: type[NeuralNetwork], attributes: dict[str, Any], **settings: Any
) -> NeuralNetwork:
    """A network without neurons. A subclass's constructor would add some, so it is not called."""
    net = kind.__new__(kind)
    NeuralNetwork.__init__(net, **settings)
    for name, value in attributes.items():
        if name in vars(net) or hasattr(NeuralNetwork, name):
            raise FormatError(f"{name!r} cannot be among the attributes of a {kind.__name__}")
        vars(net)[name] = value
    return net


def is_rce(kind: type[NeuralNetwork]) -> bool:
    return False
