"""Whole-number weights for counters, once the states are known."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, product
from math import gcd

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from neuralsim.experiments.languages.recognizer.examples import Examples, Integers
from neuralsim.experiments.languages.recognizer.machine import ANY_SIGN, Counter, Machine, sign_bits
from neuralsim.experiments.languages.recognizer.simplicity import number_bits

LARGEST_DENOMINATOR = 12
MOST_COMPARED = 12
STARTS = (0, -1, 1, -2, 2, -3, 3)
#: Comparisons are ranked on this many symbols of members, and as many of intruders.
RANKED_SYMBOLS = 1_500


def equalities(machine: Machine, members: Examples) -> list[Counter]:
    """Counters that end at 0 on every member, and of which the states alone do not ensure it."""
    features = _features(machine)
    counts = members.tallies(members.places(machine.table), machine.table.size) @ features.T
    counters = [
        _counter(machine, vector[1:] @ features, vector[0])
        for vector in _null_vectors(np.column_stack([np.ones(len(counts)), counts]))
    ]
    return [counter for counter in counters if not _follows_from_state(machine, counter)]


def best_comparison(machine: Machine, members: Examples, intruders: Examples) -> Counter | None:
    """The counter with small weights whose last sign sets the most intruders apart."""
    features = _features(machine)[:MOST_COMPARED]
    weights = _small_vectors(len(features))
    if not len(weights):
        return None
    sparse = csr_array(weights)
    own, own_ends = _last_values(machine, members, features, sparse)
    other, other_ends = _last_values(machine, intruders, features, sparse)
    caught = np.zeros((len(STARTS), len(weights)))
    for end, (row, start) in product(np.unique(other_ends), enumerate(STARTS)):
        seen = np.bitwise_or.reduce(sign_bits(own[own_ends == end] + start))
        caught[row] += (sign_bits(other[other_ends == end] + start) & seen == 0).sum(axis=0)
    bits = number_bits(weights).sum(axis=1) + number_bits(np.array(STARTS))[:, None]
    row, column = np.unravel_index((caught - bits / 100).argmax(), caught.shape)
    return _counter(machine, weights[column] @ features, STARTS[row])


def _features(machine: Machine) -> Integers:
    """What a counter can count, as rows of steps: each symbol, and then each transition."""
    live = machine.live.copy()
    live[:, -1] = False
    symbol_of = np.arange(live.size) % live.shape[1]
    symbols = (symbol_of == np.flatnonzero(live.any(axis=0))[:, None]) & live.ravel()
    transitions = np.arange(live.size) == np.flatnonzero(live & (live.sum(axis=0) > 1))[:, None]
    return np.vstack([symbols, transitions]).astype(np.int64)


def _counter(machine: Machine, steps: Integers, start: int) -> Counter:
    sign = -1 if steps[(steps != 0).argmax()] < 0 else 1  # It reads best if it rises first.
    shape = machine.table.shape
    return Counter(sign * int(start), sign * steps.reshape(shape), np.full(shape, ANY_SIGN))


def _null_vectors(counts: NDArray[np.float64]) -> Iterator[Integers]:
    """For each column that earlier ones determine, the relation in small whole numbers."""
    rest = counts.T @ counts
    relations = np.eye(len(rest))
    for column, tolerance in enumerate(1e-9 * (1 + rest.diagonal())):
        if rest[column, column] > tolerance:
            factors = rest[column + 1 :, column, None] / rest[column, column]
            relations[column + 1 :] -= factors * relations[column]
            rest[column + 1 :] -= factors * rest[column]
            continue
        multiples = np.arange(1, LARGEST_DENOMINATOR + 1)[:, None] * relations[column]
        vector = multiples[(abs(multiples - multiples.round()).max(axis=1) < 1e-3).argmax()].round()
        if not (counts @ vector).any():
            yield vector.astype(np.int64)


def _follows_from_state(machine: Machine, counter: Counter) -> bool:
    """Whether the counter has one value in each state. States are numbered from the start."""
    values = {0: 0}
    for state, symbol in np.argwhere(machine.live[:, :-1]).tolist():
        value = values[state] + counter.steps[state, symbol]
        if values.setdefault(machine.table[state, symbol], value) != value:
            return False
    return True


@cache
def _small_vectors(size: int) -> Integers:
    """Two to four weights with both signs among them. The more there are, the smaller."""
    vectors = []
    for count, largest in ((2, 4), (3, 2 if size <= 6 else 1), (4, 1 if size <= 8 else 0)):
        numbers = [number for number in range(-largest, largest + 1) if number]
        choices = [
            weights
            for weights in product(numbers, repeat=count)
            if min(weights) < 0 < weights[0] and gcd(*weights) == 1
        ]
        for places, weights in product(combinations(range(size), count), choices):
            vectors.append(np.bincount(places, weights, size))
    return np.array(vectors, np.int64)


def _last_values(
    machine: Machine, examples: Examples, features: Integers, weights: csr_array
) -> tuple[Integers, Integers]:
    """Where each row of `weights` leaves a counter on some of the strings, and where they end."""
    some = examples.thinned(RANKED_SYMBOLS)
    places = some.places(machine.table)
    values = weights @ (features @ some.tallies(places, machine.table.size).T)
    return values.T.clip(-100, 100).astype(np.int8), places[some.ends]
