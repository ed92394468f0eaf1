"""NumPy by hand, for two layers. SciPy's `expit` is the quickest sigmoid for a few numbers."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import expit

from benchmarks.harness import Contender
from benchmarks.lessons import Parameters


def sigmoid_in_place(sums: Any) -> Any:
    """Quicker than `expit` for many numbers, because NumPy's `exp` is vectorised."""
    np.exp(np.negative(sums, out=sums), out=sums)
    sums += 1
    return np.divide(1, sums, out=sums)


def forward_layers(parameters: Parameters, rows: Any) -> Iterator[Contender]:
    def forward() -> Any:
        signals = rows.T  # Long rows make adding the biases quick.
        for weights, biases in zip(*parameters, strict=True):
            signals = weights.T @ signals
            signals += biases[:, None]
            sigmoid_in_place(signals)
        return signals.T

    yield Contender("NumPy by hand", forward)


def call_layers(parameters: Parameters, rows: list[Any]) -> Iterator[Contender]:
    (w1, w2), (b1, b2) = parameters

    def call(x: Any) -> Any:
        return expit(expit(x.dot(w1) + b1).dot(w2) + b2)

    yield Contender("NumPy by hand", lambda: [call(row) for row in rows])


def step_layers(parameters: Parameters, rows: list[Any]) -> Iterator[Contender]:
    (w1, w2), (b1, b2) = parameters
    hidden = np.zeros_like(b1)

    def step(x: Any) -> Any:
        nonlocal hidden
        outputs, hidden = expit(hidden.dot(w2) + b2), expit(x.dot(w1) + b1)
        return outputs

    yield Contender("NumPy by hand", lambda: [step(row) for row in rows])
