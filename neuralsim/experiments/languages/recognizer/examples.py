"""The labelled strings, laid out for passing them through many automata."""

from collections import Counter
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from neuralsim.engine.compiler import kernel
from neuralsim.engine.spans import Longs
from neuralsim.engine.structs import Struct
from neuralsim.errors import DataError
from neuralsim.experiments.languages.regular import DEAD
from neuralsim.transformers import text

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


class Examples:
    """Distinct strings, shortest first, as one run of `symbols` with an end mark after each.

    The end mark is the last column of a table `[state, symbol]`, where 0 accepts and `DEAD`
    rejects. A place is a flat index into such a table.
    """

    def __init__(self, alphabet: str, strings: list[str], accepted: Flags, repeats: Integers):
        self.alphabet, self.strings = alphabet, strings
        self.accepted, self.repeats = accepted, repeats
        self.width = len(alphabet) + 1
        self.lengths = text.lengths_of(strings)
        self.ends = (self.lengths + 1).cumsum() - 1
        self.starts = self.ends - self.lengths
        symbols = text.places_in(alphabet, text.code_points("".join(strings)))
        self.symbols = np.insert(symbols, self.lengths.cumsum(), len(alphabet)).astype(np.int64)
        #: The string that each symbol belongs to.
        self.rows = np.repeat(np.arange(len(strings)), self.lengths + 1)

    @classmethod
    def of(
        cls, alphabet: str, strings: list[str], accepted: list[bool], rng: np.random.Generator
    ) -> Self:
        first_rows: dict[str, int] = {}
        for row, string in enumerate(strings):
            if accepted[first := first_rows.setdefault(string, row)] != accepted[row]:
                raise DataError(
                    f"no network can fit these labels: {string!r:.60} is {accepted[first]} in row "
                    f"{first} and {accepted[row]} in row {row}; correct or remove one of them"
                )
        distinct, repeats = sorted(first_rows), Counter(strings)
        distinct = sorted((distinct[at] for at in rng.permutation(len(distinct))), key=len)
        labels = np.array([accepted[first_rows[string]] for string in distinct])
        return cls(alphabet, distinct, labels, np.array([repeats[each] for each in distinct]))

    def __len__(self) -> int:
        return len(self.strings)

    def only(self, chosen: Flags) -> "Examples":
        if chosen.all():
            return self
        strings = [self.strings[row] for row in np.flatnonzero(chosen)]
        return Examples(self.alphabet, strings, self.accepted[chosen], self.repeats[chosen])

    @cached_property
    def members(self) -> "Examples":
        return self.only(self.accepted)

    def thinned(self, symbols: int) -> "Examples":
        return self.only(self.spread(symbols))

    def spread(self, symbols: int) -> Flags:
        """About this many symbols: half in the shortest strings, half spread over the others."""
        if len(self.symbols) <= symbols:
            return np.ones(len(self), bool)
        stride = -(-2 * len(self.symbols) // symbols)
        chosen = (self.starts <= symbols // 2) | (np.arange(len(self)) % stride == 0)
        chosen[np.flatnonzero(self.accepted)[:10]] = True  # Members may be rare.
        return np.asarray(chosen)

    def places(self, table: Integers) -> Integers:
        """The place that each symbol takes, or `DEAD` from where its string is rejected."""
        places = np.empty_like(self.symbols)
        arrays: dict[str, Any] = {"table": table.ravel(), "symbols": self.symbols, "places": places}
        _walk(_Walk(np.dtype(float), width=self.width, **arrays))
        return places

    def tallies(self, places: Integers, size: int) -> Integers:
        """How often each string takes each of `size` places. No string may be rejected."""
        flat = np.bincount(self.rows * size + places, minlength=len(self) * size)
        return flat.reshape(len(self), size)


class _Walk(Struct):
    table: Longs
    symbols: Longs
    places: Longs
    width: int


@kernel
def _walk(walk: _Walk) -> None:
    state = 0
    for at in range(len(walk.symbols)):
        place = state * walk.width + walk.symbols[at]
        if state != DEAD:
            state = walk.table[place]
        walk.places[at] = DEAD if state == DEAD else place
        if walk.symbols[at] == walk.width - 1:
            state = 0
