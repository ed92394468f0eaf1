"""What the classes of networks and neurons hold beyond their wiring."""

from functools import cached_property
from typing import Any

from neuralsim.errors import FormatError
from neuralsim.formats import fields
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.rce.network import SETTINGS, RCENetwork
from neuralsim.neurons.neuron import Neuron
from neuralsim.neurons.rce import NeuronRCE

NEURONS = (Neuron, NeuronRCE)


def is_rce(kind: type[NeuralNetwork]) -> bool:
    return issubclass(kind, RCENetwork)


def attributes_of(net: NeuralNetwork) -> dict[str, Any]:
    """An RCE network's settings, and what a user or a subclass has put on the network."""
    usual = vars(NeuralNetwork(seed=0))
    return {
        name: value
        for name, value in vars(net).items()
        if name not in usual and not isinstance(getattr(type(net), name, None), cached_property)
    }


def empty_network(
    kind: type[NeuralNetwork], attributes: dict[str, Any], **settings: Any
) -> NeuralNetwork:
    """A network without neurons. A subclass's constructor would add some, so it is not called."""
    net = object.__new__(kind)
    NeuralNetwork.__init__(net, **settings)
    checked = SETTINGS if is_rce(kind) else {}
    fields.record("the network", attributes, checked, None)
    library_class = RCENetwork if is_rce(kind) else NeuralNetwork
    for name, value in attributes.items():
        if name in vars(net) or hasattr(library_class, name):
            raise FormatError(f"{name!r} cannot be among the attributes of a {kind.__name__}")
        if name in checked:
            setattr(net, name, value)
        else:
            vars(net)[name] = value
    return net
