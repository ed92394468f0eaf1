"""Small circuits of threshold neurons, to step by hand and to build on."""

from collections.abc import Callable

from neuralsim.networks.network import NeuralNetwork
from neuralsim.neurons.functions import ThresholdFunction
from neuralsim.neurons.neuron import Neuron, NeuronInput


def gates() -> NeuralNetwork:
    """AND, OR and NOT, one neuron each.

    >>> gates()([0, 1]).tolist()
    [0.0, 1.0, 1.0]
    """
    net = _with_inputs("a", "b")
    _add_gate(net, "and", 1.5, {"a": 1, "b": 1}, output=True)
    _add_gate(net, "or", 0.5, {"a": 1, "b": 1}, output=True)
    _add_gate(net, "not a", -0.5, {"a": -1}, output=True)
    return net


def xor() -> NeuralNetwork:
    """Either but not both, which no single neuron can compute. It answers after two steps."""
    net = _with_inputs("a", "b")
    _add_gate(net, "or", 0.5, {"a": 1, "b": 1})
    _add_gate(net, "and", 1.5, {"a": 1, "b": 1})
    _add_gate(net, "xor", 0.5, {"or": 1, "and": -1}, output=True)
    return net


def latch() -> NeuralNetwork:
    """One bit of memory: a neuron that keeps itself on from `set` until `reset`."""
    net = _with_inputs("set", "reset")
    _add_gate(net, "memory", 0.5, {"set": 1, "reset": -2, "memory": 1}, output=True)
    return net


def clock() -> NeuralNetwork:
    """A loop that is on for two steps and off for two, for as long as `enable` is on."""
    net = _with_inputs("enable")
    _add_gate(net, "tick", 0.5, {"enable": 1})
    _add_gate(net, "tock", 0.5, {"tick": 1}, output=True)
    net.connect("tock", "tick", weight=-1, delayed=True)
    return net


CIRCUITS: dict[str, Callable[[], NeuralNetwork]] = {
    "Gates": gates,
    "XOR": xor,
    "Latch": latch,
    "Clock": clock,
}


def _with_inputs(*names: str) -> NeuralNetwork:
    net = NeuralNetwork(seed=0)
    for name in names:
        net.add(NeuronInput(name))
    return net


def _add_gate(
    net: NeuralNetwork, name: str, threshold: float, weights: dict[str, float], output: bool = False
) -> None:
    net.add(Neuron(name, ThresholdFunction(threshold)), output=output)
    for source, weight in weights.items():
        net.connect(source, name, weight=weight)
