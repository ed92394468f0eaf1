"""SciPy: a sparse matrix times the signals, once a step."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from benchmarks.cycles import Circuit
from benchmarks.harness import Contender
from benchmarks.peers.with_numpy import sigmoid_in_place


def run_circuit(circuit: Circuit, rows: Any, outputs: int) -> Iterator[Contender]:
    inputs, neurons = rows.shape[1], len(circuit.biases)
    places = (circuit.targets - inputs).astype("i4"), circuit.sources.astype("i4")
    by_target = csr_array((circuit.weights, places), shape=(neurons, inputs + neurons))

    def run(matrix: Any, sigmoid: Callable[[Any], Any]) -> Any:
        signals, recorded = np.zeros(inputs + neurons, "f4"), np.empty((len(rows), outputs), "f4")
        for step, row in enumerate(rows):
            signals[:inputs] = row
            sums = matrix @ signals
            sums += circuit.biases
            signals[inputs:] = sigmoid(sums)
            recorded[step] = signals[-outputs:]
        return recorded

    for matrix in (by_target, by_target.tocoo()):
        for name, sigmoid in [("expit", expit), ("exp", sigmoid_in_place)]:
            yield Contender(f"SciPy, {matrix.format}, {name}", partial(run, matrix, sigmoid))
