"""A trainer of your own: Hebbian learning stores pictures in a Hopfield memory."""

import numpy as np

import neuralsim as ns

PICTURES = [
    "##### ..#.. ..#.. ..#.. ..#..",
    "#...# .#.#. ..#.. .#.#. #...#",
    "#.... #.... #.... #.... #####",
]


class HebbianTrainer(ns.Trainer):
    """Neurons that fire together wire together."""

    def sample(self, x, desired):
        signal = dict(zip(self.net.outputs, x, strict=True))
        for connection in self.net.connections:
            connection.weight += signal[connection.source] * signal[connection.target] / len(x)


def shown(signals):
    return ["".join("#" if signal > 0 else "." for signal in row) for row in signals.reshape(5, 5)]


net = ns.NeuralNetwork(seed=0)
pixels = net.add_layer(25, ns.SignFunction(), name="pixel", output=True)
net.connect(pixels, pixels, weight=0)
for pixel in pixels:
    net.disconnect(pixel, pixel)

patterns = np.array([[1 if c == "#" else -1 for c in each if c != " "] for each in PICTURES])
HebbianTrainer(net).epoch(patterns)

rng = np.random.default_rng(0)
for pattern in patterns:
    damaged = pattern.copy()
    damaged[rng.choice(25, size=3, replace=False)] *= -1
    net.signals = damaged
    result = net.settle()
    for before, after in zip(shown(damaged), shown(result.outputs), strict=True):
        print(before, "  ", after)
    is_recalled = (result.outputs == pattern).all()
    print(f"{result.status} at step {result.steps}, {'' if is_recalled else 'not '}recalled\n")
