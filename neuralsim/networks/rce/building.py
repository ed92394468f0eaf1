"""Giving an RCE network its outputs and its prototypes."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from neuralsim import checks
from neuralsim.errors import WiringError
from neuralsim.networks.editing import EditableNetwork
from neuralsim.neurons import connecting
from neuralsim.neurons.functions import SignFunction
from neuralsim.neurons.neuron import Neuron
from neuralsim.neurons.rce import NeuronRCE
from neuralsim.neurons.tables import Floats


def class_labels(net: EditableNetwork) -> tuple[Any, ...]:
    """A label for each output, and then any that are still without one."""
    outputs = len(net.outputs)
    labels = tuple(range(outputs)) if net.labels is None else net.labels
    if len(labels) < outputs:
        raise WiringError(
            f"the network has {checks.counted(outputs, 'output')} but "
            f"{checks.counted(len(labels), 'label')}; set net.labels to one for each output"
        )
    return labels


def add_classes(net: EditableNetwork, labels: Iterable[Any]) -> None:
    """See to it that these labels, and the network's own, each have an OR output."""
    known = tuple(dict.fromkeys([*class_labels(net), *labels]))
    if len(known) > len(net.outputs):
        net.labels = known
        for label in known[len(net.outputs) :]:
            name = str(label)
            if not name or name in net:
                name = net._wiring.free_name(f"class {name}#", 1)
            net.add(Neuron(name, SignFunction()), output=True)


def add_prototypes(
    net: EditableNetwork, prototypes: Sequence[NeuronRCE], centers: Floats, classes: Any
) -> None:
    """Add the neurons, each wired to the inputs and to the output at its place in `classes`."""
    wiring, (count, width) = net._wiring, centers.shape
    connecting.require_room(wiring, count, count * (width + 1))
    sources = np.empty((count, width + 1), np.intp)
    targets, weights = sources.copy(), np.ones(sources.shape, centers.dtype)
    slots = wiring.neurons.used + np.arange(count)
    sources[:, :-1], targets[:, :-1], weights[:, :-1] = wiring.input_slots, slots[:, None], centers
    sources[:, -1], targets[:, -1] = slots, np.array(wiring.output_slots)[classes]
    # Numbered from 0 in a new network, and never as one that was removed.
    others = len(wiring.input_slots) + len(wiring.output_slots)
    for prototype in prototypes:
        prototype.name = prototype.name or wiring.free_name("p", wiring.neurons.used - others)
        wiring.add(prototype)
    is_wired = ~np.isnan(weights)
    wiring.link(sources[is_wired], targets[is_wired], weights[is_wired], False, False)
