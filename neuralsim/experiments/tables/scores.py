"""How well a network does on rows that it has not seen."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.rce.network import RCENetwork
from neuralsim.networks.rce.report import RCEReport
from neuralsim.neurons.tables import Floats

_MEANINGS = {
    "accuracy": "the share of rows that are right",
    "balanced accuracy": "the same with each class counting equally",
    "baseline": "the accuracy of always answering with the commonest class",
    "R2": "1 is perfect, and 0 is no better than the mean",
    "RMSE": "the root mean squared error, in the target's units",
    "MAE": "the mean absolute error",
    "baseline RMSE": "that of always answering with the training mean",
}


@dataclass(frozen=True, repr=False)
class Scores:
    """For classes: accuracy, balanced accuracy and baseline. For numbers: R2, RMSE, MAE and
    baseline RMSE. An RCE network is forced to answer for these, but not for its `report`."""

    values: dict[str, float]
    #: For classes: `labels`, and `confusion[true, answered]`.
    report: RCEReport | None = None

    def __getitem__(self, name: str) -> float:
        return self.values[name]

    def __repr__(self) -> str:
        lines = score_lines(self.values)
        if type(self.report) is RCEReport:
            lines.append('Those scores force an answer. Where it may say "I don\'t know", it')
        return "\n".join([*lines, *([] if self.report is None else [str(self.report)])])


class _Confusion(RCEReport):
    """The report of a network that always answers, so it has no columns for "I don't know"."""

    @property
    def answers(self) -> tuple[Any, ...]:
        return self.labels

    @property
    def answered(self) -> float:
        return 1.0

    @property
    def accuracy(self) -> float:
        return int(self.confusion.trace()) / self.samples

    unknown = ambiguous = 0.0

    @property
    def summary(self) -> str:
        return "Confusion table:"


def score_lines(values: dict[str, float]) -> list[str]:
    figures = {
        name: f"{value:.4g}" if name.endswith(("RMSE", "MAE")) else f"{value:.4f}"
        for name, value in values.items()
    }
    left, right = max(map(len, figures)), max(map(len, figures.values()))
    return [
        f"  {name:{left}}  {figure:>{right}}  {_MEANINGS.get(name, '')}"
        for name, figure in figures.items()
    ]


def class_scores(
    net: NeuralNetwork, rows: Any, truths: NDArray[Any], learned: NDArray[Any]
) -> Scores:
    """`truths` and `learned` are the held-out and the training targets, as places in the labels."""
    labels = net.labels or ()
    answers = net.classify(rows, True) if isinstance(net, RCENetwork) else net.classify(rows)
    true_labels = [labels[place] for place in truths]
    confusion = RCEReport.of(labels, true_labels, answers).confusion[:, : len(labels)]
    counts, report = confusion.sum(axis=1), _Confusion(labels, confusion)
    values = {
        "accuracy": report.accuracy,
        "balanced accuracy": float(np.mean(confusion.diagonal()[counts > 0] / counts[counts > 0])),
        "baseline": float(counts[np.bincount(learned).argmax()] / len(truths)),
    }
    if isinstance(net, RCENetwork):
        return Scores(values, net.report(rows, true_labels))
    return Scores(values, report)


def number_scores(net: NeuralNetwork, rows: Any, truths: Floats, learned: Floats) -> Scores:
    # Squares of very large numbers leave the range of a float.
    unit = float(max(np.abs(truths).max(), np.abs(learned).max()))
    truths = truths / unit
    errors = net.forward(rows)[:, 0] / unit - truths
    error, spread = _root_mean_square(errors), float(truths.std())
    return Scores(
        {
            "R2": 1 - (error / spread) ** 2 if spread else math.nan,
            "RMSE": unit * error,
            "MAE": unit * float(np.abs(errors).mean()),
            "baseline RMSE": unit * _root_mean_square(truths - (learned / unit).mean()),
        }
    )


def _root_mean_square(values: Floats) -> float:
    return math.sqrt(np.square(values).mean())
