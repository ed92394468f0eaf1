"""The network."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from neuralsim import checks
from neuralsim.engine.batches import evaluate_all
from neuralsim.engine.ports import Port
from neuralsim.engine.program import FRAMES, Program
from neuralsim.errors import DataError, SettingError
from neuralsim.networks import readout
from neuralsim.networks.samples import Samples, listed, many_samples, one_sample
from neuralsim.networks.stepping import SteppingNetwork
from neuralsim.neurons import connecting
from neuralsim.neurons.activation import ActivationFunction
from neuralsim.neurons.functions import LinearFunction, TanhFunction
from neuralsim.neurons.tables import Floats

if TYPE_CHECKING:
    from neuralsim.drawing.diagram import Diagram


class NeuralNetwork(SteppingNetwork):
    """Neurons and connections in any topology.

    >>> import neuralsim as ns
    >>> net = ns.NeuralNetwork()
    >>> a, b = net.add_inputs(["a", "b"])
    >>> both = net.add(ns.Neuron("and", ns.ThresholdFunction(2)), output=True)
    >>> _ = net.connect([a, b], both, weight=1)
    >>> net.forward([[0, 1], [1, 1]]).tolist()
    [[0.0], [1.0]]
    """

    @classmethod
    def layered(
        cls,
        sizes: Sequence[int],
        hidden: ActivationFunction = TanhFunction(),
        output: ActivationFunction = LinearFunction(),
        **options: Any,
    ) -> Self:
        """Fully connected layers. `sizes` starts with the number of inputs."""
        sizes = [checks.whole("a layer's size", size) for size in listed(sizes, "sizes")]
        if len(sizes) < 2:
            raise SettingError(f"sizes needs at least the inputs and the outputs, not {sizes}")
        net = cls(**options)
        connecting.require_room(net._wiring, sum(sizes), sum(a * b for a, b in pairwise(sizes)))
        names = getattr(net.transformer, "names", None) or ()
        layers: list[Any] = [net.add_inputs(names if len(names) == sizes[0] else sizes[0])]
        layers += [net.add_layer(size, hidden) for size in sizes[1:-1]]
        layers.append(net.add_layer(sizes[-1], output, output=True))
        for sources, targets in pairwise(layers):
            net.connect(sources, targets)
        return net

    def __call__(self, sample: Any) -> Floats:
        """The outputs for one sample, by frames from rest. The signals are left alone."""
        program = self._engine.program(FRAMES)
        if self._transformer is not None:
            sample = self._transformer.transform(sample)
        if program.takes_plain_vectors:
            try:
                port: Port = program.idle_ports.pop()
            except IndexError:
                port = Port(program)
            if not port.accepts(sample):
                program.idle_ports.append(port)
            elif not port.run():  # If it fails, the long way round says why.
                outputs: Floats = port.outputs.copy()
                program.idle_ports.append(port)
                return outputs
        return _evaluate(program, one_sample(self, sample, program.layout.has_delays)).ravel()

    def forward(self, samples: Any, every_frame: bool = False) -> Any:
        """The outputs for many samples, as `[samples, outputs]`. The signals are left alone.

        With `every_frame`, each sample gets `[frames, outputs]`: in one array if all are equally
        long, else in a list.
        """
        program = self._engine.program(FRAMES)
        data = many_samples(self, samples, program.layout.has_delays)
        answers = _evaluate(program, data, checks.flag("every_frame", every_frame))
        if not every_frame:
            return answers
        lengths = data.rows.lengths
        if len(lengths) and lengths.min() < lengths.max():
            return np.split(answers, data.offsets[1:-1])
        return answers.reshape(len(data), lengths.max(initial=1), len(self.outputs))

    def classify(self, samples: Any) -> list[Any]:
        """The label of each sample's largest output."""
        return readout.classes(self, self.forward(samples))

    def probabilities(self, samples: Any) -> Floats:
        """A row for each sample, with a column for each label, that sums to 1."""
        return readout.probabilities(self, self.forward(samples))

    def draw(self, **options: Any) -> "Diagram":
        """A diagram. The options are `signals`, `biases`, `weights`, `deltas`, `around`,
        `radius` and `highlight`; see `neuralsim.drawing.network.draw`."""
        from neuralsim.drawing.network import draw  # Graphviz is slow to import.

        layers = {name: list(layer) for name, layer in self._layers.items()}
        return draw(self._wiring, layers, self.labels, **options)

    def copy(self) -> Self:
        """An independent network with the same neurons, weights, signals and seed."""
        return deepcopy(self)

    __copy__ = copy


def _evaluate(program: Program, data: Samples, every_frame: bool = False) -> Floats:
    try:
        return evaluate_all(program, data.rows, every_frame)
    except DataError:
        data.checked()  # The kernel saw a bad value; this names its row.
        raise
