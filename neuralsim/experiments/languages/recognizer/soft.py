"""A recurrent network with soft states and counters, trained by back-propagation through time.

The states hold a probability distribution. A `Product` gate for each state and symbol passes that
state's share on, and the gate's outgoing weights say where to.
"""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from neuralsim.experiments.languages.language import all_strings
from neuralsim.experiments.languages.recognizer.examples import Examples, Integers
from neuralsim.networks.network import NeuralNetwork
from neuralsim.neurons.bases import Product
from neuralsim.neurons.functions import LinearFunction, ReLUFunction
from neuralsim.neurons.tables import Floats
from neuralsim.training.backpropagation import BackPropagationTrainer
from neuralsim.training.optimizers import Adam, Optimizer
from neuralsim.transformers.strings import SymbolSequenceTransformer

BATCH = 32
GOOD_LOSS = 0.005
#: The L1 penalty on the counters' weights, which keeps idle counters from fitting by chance.
SPARSITY = 1e-3
ENDINGS = 64


def trained(
    examples: Examples, states: int, counters: int, updates: int, seed: int
) -> NeuralNetwork:
    symbols, batch = len(examples.alphabet), min(BATCH, len(examples))
    logits = np.random.default_rng(seed).normal(size=(states, symbols, states))
    net = soft_network(examples.alphabet, states, counters, seed)
    optimizer = SoftmaxAdam(net.parameters(), logits, counters * (states + 1) * symbols)
    net.assign(optimizer.weights())
    BackPropagationTrainer(net, optimizer, batch_size=batch).train(
        examples.strings,
        examples.accepted,
        max_samples=updates * batch,
        until_loss=GOOD_LOSS,
        progress=False,
    )
    return net


def snapped(net: NeuralNetwork, states: int) -> Integers:
    """The table in which each transition goes to its likeliest state."""
    shape = (states, len(net.inputs) - 1, states)
    targets = net.parameters()[: math.prod(shape)].reshape(shape).argmax(axis=2)
    return np.column_stack([targets, np.zeros(states, np.int64)])


def probed(net: NeuralNetwork, alphabet: str, most_states: int) -> Iterator[Integers]:
    """A table from the network's answers, for when it fits by blending its states.

    Two beginnings share a state if the network treats every short ending alike after both.
    There is no table if that takes more than `most_states`.
    """
    endings = list(islice(all_strings(alphabet), ENDINGS))

    def answers(beginning: str) -> list[bool]:
        return net.classify([beginning + ending for ending in endings])

    beginnings, known, table = [""], [answers("")], []
    for beginning in beginnings:
        for symbol in alphabet:
            if (own := answers(beginning + symbol)) not in known:
                if len(known) == most_states:
                    return
                beginnings.append(beginning + symbol)
                known.append(own)
            table.append(known.index(own))
        table.append(0)
    yield np.array(table, np.int64).reshape(len(known), -1)


def soft_network(alphabet: str, states: int, counters: int, seed: int) -> NeuralNetwork:
    """Its first parameters are the transitions, and the next the steps of the counters."""
    net = NeuralNetwork(seed, "float32", SymbolSequenceTransformer(alphabet), (False, True))
    start, *symbols = net.add_inputs(len(alphabet) + 1)
    gates = net.add_layer(states * len(symbols), LinearFunction(), "gate", basis=Product())
    shares = net.add_layer(states, LinearFunction(), "state")
    score = net.add_layer(1, LinearFunction(), "score", output=True)
    net.connect(gates, shares)
    if counters:
        counts = net.add_layer(counters, LinearFunction(), "counter")
        net.connect([*symbols, *gates], counts)
        net.connect(counts, counts, 1, frozen=True, pattern="one_to_one")
        for sign in (1, -1):  # Together they take the counters' absolute values from the score.
            parts = net.add_layer(counters, ReLUFunction())
            net.connect(counts, parts, sign, frozen=True, pattern="one_to_one")
            net.connect(parts, score, -1)
    sources = [share for share in shares for _ in symbols]
    net.connect(sources, gates, delayed=True, pattern="one_to_one")
    net.connect(symbols * states, gates, pattern="one_to_one")
    net.connect(start, shares[0], 1, frozen=True)
    net.connect(shares, score)
    for neuron in net.hidden:
        neuron.bias_frozen = True
    return net


class SoftmaxAdam(Optimizer):
    """Adam on the logits behind the transitions, so that each gate's weights always sum to 1."""

    def __init__(self, parameters: Floats, logits: Floats, steps: int) -> None:
        self._shape, self._transitions = (-1, logits.shape[-1]), slice(logits.size)
        self._steps = slice(logits.size, logits.size + steps)
        self._free = np.append(logits, parameters[logits.size :])
        self._paces = np.ones(len(parameters))
        self._paces[self._steps] = 0.2
        self._adam = Adam(0.2, beta2=0.99)

    def weights(self) -> Floats:
        weights, logits = (
            self._free * self._paces,
            self._free[self._transitions].reshape(self._shape),
        )
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        # No weight reaches 0, because shares too small for float32 make the arithmetic crawl.
        weights[self._transitions] = (odds / odds.sum(axis=1, keepdims=True)).ravel() + 1e-7
        return weights

    def update(self, parameters: ArrayLike, gradient: ArrayLike) -> Floats:
        weights, slopes = np.asarray(parameters), np.array(gradient, float)
        chances = weights[self._transitions].reshape(self._shape)
        pulls = chances * slopes[self._transitions].reshape(self._shape)
        slopes[self._transitions] = (pulls - chances * pulls.sum(axis=1, keepdims=True)).ravel()
        slopes[self._steps] += SPARSITY * np.sign(weights[self._steps])
        self._free = self._adam.update(self._free, slopes)
        return self.weights()
