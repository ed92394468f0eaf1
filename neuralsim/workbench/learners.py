"""The two ways to learn in the Train view, each a little at a time."""

import math
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from neuralsim import checks
from neuralsim.drawing.text import number
from neuralsim.errors import DataError, TrainingError
from neuralsim.experiments.tables.scores import number_scores
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.rce.network import RCENetwork
from neuralsim.networks.rce.report import RCEReport
from neuralsim.neurons.bases import Basis, EuclideanDistance
from neuralsim.training.backpropagation import BackPropagationTrainer
from neuralsim.training.rce.changes import Change
from neuralsim.training.rce.trainer import RCENetworkTrainer
from neuralsim.workbench import charts
from neuralsim.workbench.datasets import Dataset, Rows
from neuralsim.workbench.inspector import ACTIVATIONS

SPEEDS = ("Slow", "Normal", "Fast")
MOST_SECONDS_A_PICTURE = 0.1
Figures = list[tuple[str, str]]
Charts = list[tuple[str, dict[str, Any]]]


@dataclass(frozen=True)
class Settings:
    method: str = "Back-propagation"
    hidden: tuple[int, ...] = (8, 8)
    activation: str = "Tanh"
    learning_rate: float = 0.01
    rate: float = 1.0
    max_radius: float = 0.5
    order: str = "given"
    basis: Basis = EuclideanDistance()  # noqa: RUF009 (a basis holds no state)
    seed: int = 0
    #: A network from the Wire view, which back-propagation trains in place of layers.
    wired: NeuralNetwork | None = None


class Learner(ABC):
    net: NeuralNetwork

    def __init__(self, data: Dataset, settings: Settings) -> None:
        self.data, self.settings = data, settings
        #: How many epochs, or for RCE samples, have passed.
        self.position = 0

    @abstractmethod
    def advance(self, speed: str) -> bool:
        """Learn for one picture, and say whether there is more to learn."""

    @abstractmethod
    def story(self) -> str:
        """A sentence to go under the picture."""

    @abstractmethod
    def figures(self) -> Figures: ...

    @abstractmethod
    def charts(self) -> Charts: ...

    def network(self) -> NeuralNetwork:
        """A copy that takes the table's rows as they are."""
        net = self.net.copy()
        if self.data.transformer is not None:
            net.transformer = self.data.transformer
            vars(net)["table"] = self.data.record
        return net

    def _scores(self) -> Figures:
        data, figures = self.data, []
        for name, rows in (("Training", data.training), ("Held out", data.held_out)):
            if len(rows.values) and data.labels is None:
                fit = number_scores(self.net, *rows, data.training.values)["R2"]
                figures.append((f"{name}, R²", f"{fit:.3f}" if fit > -10 else "< -10"))
            elif len(rows.values):
                figures += self._class_scores(name, rows)
        return figures

    def _class_scores(self, name: str, rows: Rows) -> Figures:
        labels = self.data.labels or ()
        truths = [labels[place] for place in rows.values]
        report = RCEReport.of(labels, truths, self.net.classify(rows.inputs))
        # Rounded down, so that 100% means all.
        right = 1000 * report.confusion.trace() // report.samples / 10
        figures = [(f"{name}, right", f"{right}%")]
        if isinstance(self.net, RCENetwork):
            figures.append((f"{name}, don't know", f"{1 - report.answered:.1%}"))
        return figures


class Descent(Learner):
    def __init__(self, data: Dataset, settings: Settings) -> None:
        if data.labels is not None and len(data.labels) < 2:
            raise DataError("back-propagation needs points of at least two classes")
        super().__init__(data, settings)
        self.net = (
            _layers(data, settings) if settings.wired is None else _fitted(settings.wired, data)
        )
        self.trainer = BackPropagationTrainer(self.net)
        self.loss: list[float] = []
        self.accuracy: list[float] = []

    def advance(self, speed: str) -> bool:
        # Early epochs change the picture most, so the normal speed starts slowly.
        epochs = (1, min(1 + self.position // 20, 25), 500)[SPEEDS.index(speed)]
        due = time.monotonic() + MOST_SECONDS_A_PICTURE
        self.trainer.optimizer.learning_rate = self.settings.learning_rate
        try:
            history = self.trainer.train(
                self.data.training.inputs,
                self.data.targets,
                epochs,
                callback=lambda _: time.monotonic() > due,
                progress=False,
            )
        except TrainingError as error:  # The library's advice is for Python.
            cause, is_flat, _ = str(error).partition("; use a smooth")
            if is_flat:
                raise TrainingError(f"{cause}; in Wire, choose a smooth one such as Tanh") from None
            raise
        self.loss += history.loss
        self.accuracy += history.accuracy
        self.position = len(self.loss)
        return True

    def story(self) -> str:
        if not self.position:
            is_wired = self.settings.wired is not None
            return f"The weights are still {'as in Wire' if is_wired else 'random'}."
        if self.data.labels is None:
            return "The background shows the network's answer, in the colours of the points."
        return "Deeper shades are surer answers."

    def figures(self) -> Figures:
        loss = number(self.loss[-1]) if self.loss else "none yet"
        return [("Epoch", f"{self.position:,}"), ("Loss", loss), *self._scores()]

    def charts(self) -> Charts:
        loss = "Loss", charts.curve(self.loss, "epoch")
        accuracy = "Accuracy", charts.curve(self.accuracy, "epoch", max=1, interval=0.25)
        return [loss, accuracy] if self.data.labels else [loss]


def _layers(data: Dataset, settings: Settings) -> NeuralNetwork:
    sizes = [len(data.axes), *settings.hidden, len(data.labels or [None])]
    activation = ACTIVATIONS[settings.activation]()
    net = NeuralNetwork.layered(sizes, activation, seed=settings.seed, labels=data.labels)
    for neuron, axis in zip(net.inputs, data.axes, strict=True):
        if axis.name not in net:
            neuron.name = axis.name
    if data.transformer is None and settings.hidden:
        _scatter(net, settings.hidden[0])
    return net


def _scatter(net: NeuralNetwork, width: int) -> None:
    """Spread the first layer's lines over the square. From the centre they miss the spirals."""
    biases = np.random.default_rng([net.seed, 1]).uniform(-1, 1, width)
    for neuron, bias in zip(net.hidden, biases, strict=False):
        neuron.bias = bias
        for connection in neuron.inputs:
            connection.weight *= 2  # The points' deviation is only about a half.


def _fitted(wired: NeuralNetwork, data: Dataset) -> NeuralNetwork:
    """A copy whose inputs and outputs stand, in order, for those of the data."""
    if isinstance(wired, RCENetwork) or any(each.delayed for each in wired.connections):
        raise DataError("the network from Wire must have no spheres and no delayed connections")
    classes = len(data.labels or [None])
    outputs = (1, 2) if classes == 2 else (classes,)
    if len(wired.inputs) != len(data.axes) or len(wired.outputs) not in outputs:
        raise DataError(
            f"the network from Wire has {checks.counted(len(wired.inputs), 'input')} and "
            f"{checks.counted(len(wired.outputs), 'output')}, but this data needs "
            f"{len(data.axes)} and {' or '.join(map(str, outputs))}"
        )
    net = wired.copy()
    net.transformer, net.labels = None, data.labels
    vars(net).pop("table", None)
    net.forward(data.training.inputs)  # It refuses a cycle, and weights that lead to NaN.
    return net


class Replay(Learner):
    """RCE learns too fast to watch, so it learns first, and its trace is then played back."""

    net: RCENetwork

    def __init__(self, data: Dataset, settings: Settings) -> None:
        if data.labels is None:
            raise DataError("RCE only classifies, and this target holds quantities")
        if not data.labels:
            raise DataError("there are no points yet; click in the picture to place some")
        super().__init__(data, settings)
        names, rule = [axis.name for axis in data.axes], (settings.rate, settings.max_radius)
        net = RCENetwork(names, *rule, basis=settings.basis, labels=data.labels)
        trainer = RCENetworkTrainer(net, settings.order, seed=settings.seed)
        self.history = trainer.train(data.training.inputs, data.targets, progress=False)
        self.trace, self.length = self.history.trace, self.history.samples
        added, self._changed = np.zeros((2, self.length), int)
        for change in self.trace:
            added[change.step - 1] += change.kind == "add"
            self._changed[change.step - 1] = 1
        self._prototypes = added.cumsum().tolist()
        self.seek(0)

    def seek(self, position: int) -> None:
        self.position = min(max(position, 0), self.length)
        self.net = self.trace.replay(self.position)

    def advance(self, speed: str) -> bool:
        rows = len(self.data.targets)
        usual = min(1 + self.position // 12, math.ceil(rows / 4))
        start = self.position % self.length  # From the end, it plays again.
        self.seek(start + (1, usual if start else 1, rows)[SPEEDS.index(speed)])
        return self.position < self.length

    @property
    def row(self) -> int | None:
        """The row of the sample last shown, unless the replay is at one of its ends."""
        return int(self.trace.rows[self.position - 1]) if 0 < self.position < self.length else None

    @property
    def changes(self) -> list[Change]:
        return [change for change in self.trace if change.step == self.position]

    def story(self) -> str:
        if self.row is not None:
            changes = self.changes
            shrunk = sum(change.kind == "shrink" for change in changes)
            deeds = [f"shrinks {checks.counted(shrunk, 'sphere')} of another class"] * (shrunk > 0)
            deeds += ["gets a sphere of its own"] * (len(changes) > shrunk)
            label, deed = self.data.targets[self.row], " and ".join(deeds) or "changes nothing"
            return f"Sample {self.row + 1} ({label!s:.30}) {deed}."
        if not self.position:
            return "There are no spheres yet, so every point is unknown."
        conflicts = len(self.history.conflicts)
        left = f" {checks.counted(conflicts, 'sample')} cannot be told from another class."
        return "Done: a whole pass changed nothing." + left * (conflicts > 0)

    def figures(self) -> Figures:
        passes = math.ceil(self.position / len(self.data.targets))
        return [("Pass", f"{passes:,}"), ("Spheres", f"{len(self.net.hidden):,}"), *self._scores()]

    def charts(self) -> Charts:
        rows, changed = len(self.data.targets), self._changed[: self.position]
        loss = [changed[first : first + rows].mean() for first in range(0, self.position, rows)]
        return [
            ("Loss: share that changed a sphere", charts.curve(loss, "pass")),
            ("Spheres", charts.curve(self._prototypes[: self.position], "sample", minInterval=1)),
        ]


METHODS: dict[str, type[Descent] | type[Replay]] = {"Back-propagation": Descent, "RCE": Replay}
