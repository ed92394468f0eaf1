"""The network of the Wire view: its edits, its undo list and its recent signals."""

import random
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np

from neuralsim.drawing.diagram import Diagram
from neuralsim.errors import CycleError, WiringError
from neuralsim.experiments import circuits
from neuralsim.formats.saved import load, save
from neuralsim.networks.network import NeuralNetwork
from neuralsim.neurons.connection import Connection
from neuralsim.neurons.functions import ThresholdFunction
from neuralsim.neurons.neuron import Neuron, NeuronInput, Node
from neuralsim.neurons.tables import Floats
from neuralsim.workbench.benches import read_upload

#: A neuron's name, or those of a connection's ends. Unlike a handle, it holds in a copy too.
Key = str | tuple[str, str]

STARTS = {**circuits.CIRCUITS, "Empty": NeuralNetwork}
KEPT_STEPS, MOST_ZOOM = 30, 8
MOST_UNDOS, MOST_PARTS_IN_UNDOS = 200, 3_000_000


@dataclass(frozen=True)
class Draft:
    net: NeuralNetwork
    #: `[steps, neurons]` for the last steps, with NaN from before a neuron was added.
    trace: Floats
    steps: int = 0
    selected: Key | None = None


class Editor:
    """Each edit is made on a copy, so one that fails changes nothing, and undo is simple."""

    def __init__(self, net: NeuralNetwork) -> None:
        self.draft = _at_rest(net)
        self.undos: list[Draft] = []
        self.redos: list[Draft] = []
        #: Whether the next neuron chosen is the target of a connection from the selected one.
        self.is_connecting = False
        #: How many times larger than its room the diagram is shown.
        self.zoom = 1.0

    @property
    def net(self) -> NeuralNetwork:
        return self.draft.net

    def open(self, net: NeuralNetwork) -> None:
        self._commit(_at_rest(net))
        self.zoom = 1.0

    def open_file(self, name: str, content: bytes) -> None:
        self.open(read_upload(load, name, content))

    def save(self, path: Path) -> None:
        save(self.net, path)

    def edit(self, change: Callable[[NeuralNetwork], object]) -> None:
        """A neuron or connection that `change` returns becomes the selection."""
        net, draft = self.net.copy(), self.draft
        selected = None if draft.selected is None else part_of(net, draft.selected)
        columns = {neuron: column for column, neuron in enumerate(net.neurons)}
        made = change(net)
        padded = np.pad(draft.trace, [(0, 0), (0, 1)], constant_values=np.nan)
        trace = padded[:, [columns.get(neuron, -1) for neuron in net.neurons]]
        selected = made if isinstance(made, Node | Connection) else selected
        self._commit(Draft(net, trace, draft.steps, _key_if_left(selected)))

    def set(self, key: Key, attribute: str, value: object) -> None:
        self.edit(lambda net: setattr(part_of(net, key), attribute, value))

    def add_input(self) -> None:
        self.edit(lambda net: net.add(NeuronInput(_free_name(net, "in"))))

    def add_neuron(self, output: bool) -> None:
        """It takes after the selected neuron, so that a row of one kind is quick to make."""
        name, key = _free_name(self.net, "out" if output else "n"), self.draft.selected
        model = None if key is None else part_of(self.net, key)
        activation = copy(model.activation) if type(model) is Neuron else ThresholdFunction(0.5)
        self.edit(lambda net: net.add(Neuron(name, activation), output=output))

    def randomize(self) -> None:
        """Neurons that start with the same weights would all learn the same."""

        def change(net: NeuralNetwork) -> None:
            for connection in net.connections:
                if not connection.frozen:
                    connection.weight = round(random.uniform(-1, 1), 2)

        self.edit(change)

    def remove(self, key: Key) -> None:
        self.edit(lambda net: net.remove(key) if isinstance(key, str) else net.disconnect(*key))

    def choose(self, key: Key | None) -> None:
        source, was_connecting = self.draft.selected, self.is_connecting
        self.is_connecting = False
        if was_connecting and isinstance(source, str) and isinstance(key, str):
            self.edit(lambda net: net.connect(source, key, weight=1))
        else:
            self.draft = replace(self.draft, selected=key and key_of(part_of(self.net, key)))

    def step(self) -> None:
        self.net.step()
        self._record()

    def propagate(self) -> None:
        """One frame. The inputs are signals already, so the transformer stands aside."""
        net = self.net
        transformer, net.transformer = net.transformer, None
        try:
            net.propagate([each.signal for each in net.inputs])
        except CycleError as error:  # The library's advice is for Python.
            cycle = str(error).rpartition(";")[0]
            raise CycleError(f"{cycle}; select one and tick Delayed, or use Step") from None
        finally:
            net.transformer = transformer
        self._record()

    def _record(self) -> None:
        trace = np.vstack([self.draft.trace[1 - KEPT_STEPS :], self.net.signals])
        self.draft = replace(self.draft, trace=trace, steps=self.draft.steps + 1)

    def reset(self) -> None:
        self.edit(NeuralNetwork.reset)
        self.draft = replace(self.draft, trace=self.draft.trace[:0], steps=0)

    def undo(self) -> None:
        self._move(self.undos, self.redos)

    def redo(self) -> None:
        self._move(self.redos, self.undos)

    def magnify(self, factor: float) -> None:
        self.zoom = min(max(self.zoom * factor, 1), MOST_ZOOM)

    def diagram(self, marked: bool = True) -> Diagram:
        """All that fits or, if that leaves out the selection, its neighbourhood."""
        net, key = self.net, self.draft.selected
        part = None if key is None else part_of(net, key)
        biases = any(neuron.bias for neuron in (*net.hidden, *net.outputs))
        draw = partial(net.draw, signals=True, biases=biases, highlight=part if marked else None)
        diagram = draw()
        if part is None or part in diagram.ids:
            return diagram
        return draw(around=part.target if isinstance(part, Connection) else part)

    def _commit(self, draft: Draft) -> None:
        self.undos.append(self.draft)
        self.draft, self.redos, self.is_connecting = draft, [], False
        del self.undos[:-MOST_UNDOS]
        sizes = [each.trace.shape[1] + len(each.net.connections) for each in self.undos]
        while len(self.undos) > 1 and sum(sizes) > MOST_PARTS_IN_UNDOS:
            del self.undos[0], sizes[0]

    def _move(self, source: list[Draft], target: list[Draft]) -> None:
        if source:
            target.append(self.draft)
            self.draft, self.is_connecting = source.pop(), False


def part_of(net: NeuralNetwork, key: Key) -> Node | Connection:
    part: Node | Connection = net[key] if isinstance(key, str) else net.connection(*key)
    return part


def key_of(part: Node | Connection) -> Key:
    return (part.source.name, part.target.name) if isinstance(part, Connection) else part.name


def _key_if_left(part: Node | Connection | None) -> Key | None:
    try:
        _ = part and (part.weight if isinstance(part, Connection) else part.signal)
    except WiringError:  # The handle of a removed part refuses to be read.
        return None
    return None if part is None else key_of(part)


def _at_rest(net: NeuralNetwork) -> Draft:
    return Draft(net, np.empty((0, len(net.neurons))))


def _free_name(net: NeuralNetwork, stem: str) -> str:
    return next(name for number in count(1) if (name := f"{stem}{number}") not in net)
