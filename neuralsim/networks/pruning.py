"""Finding and removing the parts of a network that do little or nothing."""

from typing import NamedTuple

import numpy as np

from neuralsim import checks
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.readout import require_outputs
from neuralsim.neurons import topology
from neuralsim.neurons.bases import WeightedSum
from neuralsim.neurons.connection import Connection, Connections
from neuralsim.neurons.neuron import Neuron
from neuralsim.neurons.tables import Indices


class Pruned(NamedTuple):
    """The names of the neurons that went, and the number of connections."""

    neurons: list[str]
    connections: int


def dead_ends(net: NeuralNetwork) -> list[Neuron]:
    """The hidden neurons whose signal can reach no output."""
    checks.instance("net", net, NeuralNetwork)
    is_heard = topology.upstream(net._wiring, net._wiring.output_slots)
    return [neuron for neuron in net.hidden if not is_heard[neuron._slot]]


def small_weights(net: NeuralNetwork, below: float) -> list[Connection]:
    """The connections whose weight is smaller in size than `below`.

    Only those into weighted sums count, since a factor or a centre of 0 is no small thing. Frozen
    ones do not count either.
    """
    checks.instance("net", net, NeuralNetwork)
    return list(Connections(net._wiring, _small_slots(net, below)))


def prune(net: NeuralNetwork, below: float = 0.0) -> Pruned:
    """Remove the `small_weights`, and then the `dead_ends`. Inputs and outputs always stay."""
    require_outputs(checks.instance("net", net, NeuralNetwork))
    before = len(net.connections)
    net._wiring.unlink(_small_slots(net, below).tolist())
    neurons = dead_ends(net)
    for neuron in neurons:
        net.remove(neuron)
    return Pruned([neuron.name for neuron in neurons], before - len(net.connections))


def _small_slots(net: NeuralNetwork, below: float) -> Indices:
    table, neurons = net._wiring.connections, net._wiring.neurons
    is_small = np.abs(table.weight) < checks.within("below", below, 0)
    is_summed = neurons.basis[table.target] == WeightedSum.code
    return np.flatnonzero(table.alive & is_small & is_summed & ~table.frozen)
