"""An activation of your own. It is compiled as it stands, and needs no derivative."""

import math

import numpy as np

import neuralsim as ns


class Snake(ns.ActivationFunction):
    """A line with a ripple, which suits periodic data."""

    def __init__(self, pitch: float = 1.0) -> None:
        self.pitch = pitch

    def __call__(self, x: float) -> float:
        return x + math.sin(self.pitch * x) ** 2 / self.pitch


xs = np.linspace(-6, 6, 200)
for activation in (ns.TanhFunction(), Snake(pitch=2)):
    net = ns.NeuralNetwork.layered([1, 12, 1], hidden=activation, seed=0)
    history = ns.BackPropagationTrainer(net).train(xs, np.sin(3 * xs), epochs=500)
    print(f"{activation!r:18} fits sin(3x) with a loss of {history.loss[-1]:.4f}")
