"""The losses. Each is summed over outputs and frames, and averaged over samples."""

from collections.abc import Sequence
from dataclasses import dataclass

from neuralsim.errors import ArgumentTypeError, TrainingError
from neuralsim.neurons.functions import is_linear, is_sigmoid
from neuralsim.neurons.neuron import Neuron

# The formulas in `scoring.py`. Binary cross-entropy is exact from logits, where they can be had.
SQUARED, SOFTMAX, BINARY_FROM_LOGITS, BINARY_FROM_SIGNALS = range(4)


@dataclass(frozen=True)
class Loss:
    """The base of the three losses. The set is closed."""

    def __init_subclass__(cls) -> None:
        if cls.__module__ != __name__:
            raise ArgumentTypeError("the losses are a closed set; subclass Trainer for another")

    def formula(self, outputs: Sequence[Neuron]) -> int:
        return SQUARED


class SquaredError(Loss):
    """Half the sum of the squared differences between signals and targets."""


class BinaryCrossEntropy(Loss):
    """-t log(p) - (1 - t) log(1 - p), where p is the signal, or the sigmoid of a linear one."""

    def formula(self, outputs: Sequence[Neuron]) -> int:
        if all(is_linear(each.activation) or is_sigmoid(each.activation) for each in outputs):
            return BINARY_FROM_LOGITS
        for output in outputs:
            if output.activation.bounds != (0, 1):
                raise TrainingError(
                    "BinaryCrossEntropy needs outputs that are linear or have bounds = (0, 1), "
                    f"but {output.name!r} has {output.activation!r}; use SquaredError"
                )
        return BINARY_FROM_SIGNALS


class SoftmaxCrossEntropy(Loss):
    """-sum(t log(p)), where p is the softmax of linear outputs."""

    def formula(self, outputs: Sequence[Neuron]) -> int:
        if len(outputs) < 2:
            raise TrainingError("SoftmaxCrossEntropy needs two outputs; use BinaryCrossEntropy")
        for output in outputs:
            if not is_linear(output.activation):
                raise TrainingError(
                    f"SoftmaxCrossEntropy needs linear outputs, but {output.name!r} has "
                    f"{output.activation!r}"
                )
        return SOFTMAX


def loss_for_labels(outputs: Sequence[Neuron]) -> Loss:
    """The cross-entropy that suits the outputs or, if none does, squared error."""
    if all(is_linear(output.activation) for output in outputs):
        return SoftmaxCrossEntropy() if len(outputs) > 1 else BinaryCrossEntropy()
    if all(output.activation.bounds == (0, 1) for output in outputs):
        return BinaryCrossEntropy()
    return SquaredError()
