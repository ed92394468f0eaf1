"""Reading outputs as classes."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from neuralsim import checks
from neuralsim.errors import WiringError
from neuralsim.networks.editing import EditableNetwork
from neuralsim.neurons.activation import ActivationFunction
from neuralsim.neurons.functions import SignFunction
from neuralsim.neurons.tables import Floats


def off_and_on(activation: ActivationFunction) -> tuple[float, float]:
    """The two signals by which a lone output tells its classes apart."""
    low, high = activation.bounds
    if math.isinf(low):
        return (-1.0, 1.0) if math.isinf(high) else (high - 1, high)
    return low, low + 1 if math.isinf(high) else high


def midpoint(activation: ActivationFunction) -> float:
    """Above this signal, a lone output answers with its second label."""
    return sum(off_and_on(activation)) / 2


def class_labels(net: EditableNetwork) -> tuple[Any, ...]:
    """The network's labels or, if it has none, the classes' numbers."""
    outputs = net.outputs
    require_outputs(net)
    if net.labels is not None:
        require_outputs_for(net, net.labels)
        return net.labels
    labels = numbered_classes([output.activation for output in outputs])
    if not labels:
        raise WiringError(
            f"the network has no labels, and its output {outputs[0].name!r} is a plain number; "
            "call forward, or set net.labels before training"
        )
    return labels


def numbered_classes(activations: Sequence[ActivationFunction]) -> tuple[int, ...]:
    """The classes of outputs without labels. A lone tanh has none: it may mean 0 or -1 by "no"."""
    if len(activations) > 1:
        return tuple(range(len(activations)))
    if isinstance(activations[0], SignFunction):
        return (-1, 1)
    return (0, 1) if activations[0].bounds == (0, 1) else ()


def require_outputs(net: EditableNetwork) -> None:
    if not net.outputs:
        raise WiringError("the network has no outputs; add one with net.add(neuron, output=True)")


def require_outputs_for(net: EditableNetwork, labels: tuple[Any, ...]) -> None:
    outputs = len(net.outputs)
    if len(labels) != max(outputs, 2):
        raise WiringError(
            f"{checks.counted(len(labels), 'label')} ({checks.listing(map(repr, labels))}) cannot "
            f"stand for {checks.counted(outputs, 'output')}; each output needs a label, and a "
            "lone output needs two; if the samples lack a class, set net.labels first"
        )


def classes(net: EditableNetwork, signals: Floats) -> list[Any]:
    labels = np.array(class_labels(net), object)
    if signals.shape[1] == 1:
        chosen = (signals[:, 0] > midpoint(net.outputs[0].activation)).astype(np.intp)
    else:
        chosen = signals.argmax(axis=1)
    answers: list[Any] = labels[chosen].tolist()
    return answers


def probabilities(net: EditableNetwork, signals: Floats) -> Floats:
    """Softmax for outputs with no floor. For others, each one's share of the total."""
    class_labels(net)
    floors = {output.activation.bounds[0] for output in net.outputs}
    has_floor = len(floors) == 1 and -math.inf not in floors
    if signals.shape[1] == 1:
        off, on = off_and_on(net.outputs[0].activation)
        rival = np.maximum(off + on - signals, off) if has_floor else 0 * signals + (off + on) / 2
        signals = np.hstack([rival, signals])
    signals = signals.clip(-np.finfo(signals.dtype).max / 4, np.finfo(signals.dtype).max / 4)
    if has_floor:
        shares = signals - floors.pop()
        shares[~shares.any(axis=1)] = 1
    else:
        shares = np.exp(signals - signals.max(axis=1, keepdims=True))
    normalised: Floats = shares / shares.sum(axis=1, keepdims=True)
    return normalised
