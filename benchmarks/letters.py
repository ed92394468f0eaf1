"""The UCI letter data (D. J. Slate), or generated data of its shape."""

import string
from typing import Any, NamedTuple

import numpy as np

from benchmarks.harness import Options

ROWS, TRAINING_ROWS, FEATURES = 20_000, 16_000, 16


class Letters(NamedTuple):
    #: Which data this is, for the table.
    name: str
    inputs: Any
    labels: Any
    test_inputs: Any
    test_labels: Any


def letter_data(options: Options) -> Letters:
    """16,000 float64 rows to train on and 4,000 to test, with a capital letter for each."""
    if options.letters is None:
        name, (inputs, labels) = "generated data shaped like the letter data", _generated()
    else:
        cells = np.loadtxt(options.letters, str, delimiter=",")
        name, inputs, labels = "the letter data", cells[:, 1:].astype(float), cells[:, 0]
    training, test = slice(TRAINING_ROWS), slice(TRAINING_ROWS, None)
    return Letters(name, inputs[training], labels[training], inputs[test], labels[test])


def _generated() -> tuple[Any, Any]:
    """Whole numbers from 0 to 15, in ten overlapping clusters for each of 26 classes."""
    rng = np.random.default_rng(0)
    centres = rng.normal(7, 1.2, (26, 1, FEATURES)) + rng.normal(0, 1.2, (26, 10, FEATURES))
    classes, clusters = rng.integers(26, size=ROWS), rng.integers(10, size=ROWS)
    inputs = rng.normal(centres[classes, clusters], 1.0).round().clip(0, 15)
    return inputs, np.array(list(string.ascii_uppercase))[classes]
