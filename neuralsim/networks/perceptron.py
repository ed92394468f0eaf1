"""The perceptron."""

from collections.abc import Iterable
from typing import Any

from neuralsim.networks.network import NeuralNetwork
from neuralsim.neurons.activation import ActivationFunction
from neuralsim.neurons.functions import ThresholdFunction


class PerceptronNetwork(NeuralNetwork):
    """Inputs wired straight to threshold outputs. The other keywords are `NeuralNetwork`'s."""

    def __init__(
        self,
        inputs: int | Iterable[str],
        outputs: int = 1,
        activation: ActivationFunction | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        activation = ThresholdFunction() if activation is None else activation
        self.connect(self.add_inputs(inputs), self.add_layer(outputs, activation, output=True))
