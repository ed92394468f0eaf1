"""How often an RCE network answers, and how often it is right."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralsim import checks
from neuralsim.drawing.text import readable
from neuralsim.errors import DataError, ShapeError
from neuralsim.markers import AMBIGUOUS, COUNTEREXAMPLE, UNKNOWN
from neuralsim.networks.labels import checked_labels
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.rce.answering import AMBIGUOUS_CODE, UNKNOWN_CODE, answer_codes, rows_of
from neuralsim.networks.rce.building import class_labels
from neuralsim.networks.rce.labels import read_labels
from neuralsim.neurons.tables import Indices

MOST_CLASSES_PRINTED, MOST_CHARACTERS = 40, 20


@dataclass(frozen=True, eq=False, repr=False)
class RCEReport:
    """`confusion[i, j]` counts the samples of class `truths[i]` that got `answers[j]`."""

    #: The network's labels, then any that only the samples have.
    labels: tuple[Any, ...]
    confusion: NDArray[np.int64]

    @classmethod
    def of(cls, labels: Iterable[Any], truths: Any, answers: Sequence[Any]) -> "RCEReport":
        """From the true labels and any classifier's answers, which are `labels` or markers."""
        known = checked_labels(labels)
        codes = {label: place for place, label in enumerate(known)}
        codes |= {UNKNOWN: UNKNOWN_CODE, AMBIGUOUS: AMBIGUOUS_CODE}
        for row, answer in enumerate(answers):
            if answer not in codes:
                raise DataError(f"the answer for row {row}, {answer!r}, is not among the labels")
        return _tally(known, truths, np.array([codes[answer] for answer in answers], np.int64))

    @property
    def truths(self) -> tuple[Any, ...]:
        """The labels, and COUNTEREXAMPLE if there were any."""
        return (*self.labels, COUNTEREXAMPLE)[: len(self.confusion)]

    @property
    def answers(self) -> tuple[Any, ...]:
        return (*self.labels, UNKNOWN, AMBIGUOUS)

    @property
    def samples(self) -> int:
        return int(self.confusion.sum())

    @property
    def answered(self) -> float:
        """The share of the samples that got a label."""
        return int(self.confusion[:, :-2].sum()) / self.samples

    @property
    def accuracy(self) -> float:
        """The share of those labels that are right, or NaN if there are none."""
        given = self.confusion[:, :-2]
        return int(given.trace()) / int(given.sum()) if given.any() else math.nan

    @property
    def unknown(self) -> float:
        return int(self.confusion[:, -2].sum()) / self.samples

    @property
    def ambiguous(self) -> float:
        return int(self.confusion[:, -1].sum()) / self.samples

    def __repr__(self) -> str:
        return f"<RCEReport: {self.summary}>"

    def __str__(self) -> str:
        if len(self.labels) > MOST_CLASSES_PRINTED:
            return f"{self.summary}\n(the table of {len(self.labels):,} classes is in .confusion)"
        table = [["true \\ answer", *(readable(each, MOST_CHARACTERS) for each in self.answers)]]
        for truth, counts in zip(self.truths, self.confusion.tolist(), strict=True):
            table.append([readable(truth, MOST_CHARACTERS), *(str(n or ".") for n in counts)])
        first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
        lines = (
            " ".join([name.ljust(first), *map(str.rjust, row, widths)]) for name, *row in table
        )
        return "\n".join([self.summary, *lines])

    @property
    def summary(self) -> str:
        right = f", {self.accuracy:.1%} of those right" if self.answered else ""
        return (
            f"answered {self.answered:.1%} of {checks.counted(self.samples, 'sample')}{right}; "
            f"{self.unknown:.1%} unknown, {self.ambiguous:.1%} ambiguous"
        )


def report(net: NeuralNetwork, samples: Any, targets: Any, force: bool) -> RCEReport:
    rows = rows_of(net, samples)
    return _tally(class_labels(net), targets, answer_codes(net, rows, force))


def _tally(known: tuple[Any, ...], targets: Any, codes: Indices) -> RCEReport:
    if len(codes) == 0:
        raise ShapeError("there are no samples")
    labels, classes = read_labels(targets, len(codes), known)
    count = len(labels)
    confusion = np.zeros((count + int((classes < 0).any()), count + 2), np.int64)
    np.add.at(confusion, (classes, np.where(codes < 0, count - 1 - codes, codes)), 1)
    return RCEReport(labels, confusion)
