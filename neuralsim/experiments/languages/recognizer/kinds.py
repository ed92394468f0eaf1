"""Finds symbols that seem to act alike, such as digits. As one symbol they need fewer strings."""

from itertools import combinations, compress

import numpy as np
from numpy.typing import NDArray

from neuralsim.experiments.languages.recognizer.examples import Examples, Integers

#: The search ends after so many joins for each symbol were refused.
REFUSALS = 3


def by_kind(examples: Examples, rng: np.random.Generator) -> tuple[Examples, Integers]:
    """The examples with one symbol for each kind, and the column there of each column here."""
    kinds = _kinds(examples)
    alphabet = "".join(sorted(set(kinds)))
    strings = _spelled(examples, kinds)
    columns = np.array([*map(alphabet.index, kinds), len(alphabet)])
    return Examples.of(alphabet, strings, examples.accepted.tolist(), rng), columns


def _kinds(examples: Examples) -> str:
    """A stand-in for each symbol. The likeliest pairs join first, unless labels then clash."""
    kinds, contexts = examples.alphabet, _contexts(examples.members)
    pairs = list(combinations(range(len(kinds)), 2))
    refused: set[frozenset[str]] = set()
    for one, other in sorted(pairs, key=lambda pair: -contexts[pair[0]] @ contexts[pair[1]]):
        pair = frozenset((kinds[one], kinds[other]))
        if len(pair) == 1 or pair in refused:
            continue
        joined = kinds.replace(kinds[other], kinds[one])
        strings = _spelled(examples, joined)
        members = set(compress(strings, examples.accepted))
        if members.isdisjoint(compress(strings, ~examples.accepted)):
            kinds = joined
        elif len(refused) < REFUSALS * len(kinds):
            refused.add(pair)
        else:
            break
    return kinds


def _contexts(members: Examples) -> NDArray[np.float64]:
    """For each symbol, a unit vector of what comes before it and after it."""
    pairs = np.roll(members.symbols, 1) * members.width + members.symbols
    counts = np.bincount(pairs, minlength=members.width**2).reshape(members.width, -1)
    both = np.hstack([counts, counts.T])
    return np.asarray(np.sqrt(both / both.sum(axis=1, keepdims=True).clip(min=1)))


def _spelled(examples: Examples, kinds: str) -> list[str]:
    stand_ins = str.maketrans(examples.alphabet, kinds)
    return [string.translate(stand_ins) for string in examples.strings]
