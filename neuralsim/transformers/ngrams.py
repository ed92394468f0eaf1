"""Words as hashed runs of letters."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralsim import checks
from neuralsim.errors import SettingError
from neuralsim.transformers import text
from neuralsim.transformers.transformer import CheckedTransformer

#: The mark before and after each word. It is past the end of Unicode, so no character equals it.
BOUNDARY = 0x110000
#: Where the hash starts, and its multiplier: 2**64 over the golden ratio.
GOLDEN = 0x9E3779B97F4A7C15

_MOST_INT32 = 2**31 - 1
_LONGEST_RUN = 32


class NGramTransformer(CheckedTransformer):
    """Counts every run of `shortest` to `longest` characters in one of `size` hashed inputs.

    A word is lower-cased and gets a mark at each end, so "ab" has the runs ^, a, b, $, ^a, ab,
    b$, ^ab, ab$ and ^ab$. Each adds 1 / sqrt(number of runs), which puts all words on one scale.
    """

    _attributes = ("size", "shortest", "longest")

    def __init__(self, size: int = 65536, shortest: int = 1, longest: int = 5) -> None:
        self.size = size
        self.shortest = shortest
        self.longest = longest
        self._check()

    def _check(self) -> None:
        self.size = checks.whole("size", self.size)
        self.shortest = checks.whole("shortest", self.shortest)
        self.longest = checks.whole("longest", self.longest, least=self.shortest)
        for name, most in [("size", _MOST_INT32), ("longest", _LONGEST_RUN)]:
            if getattr(self, name) > most:
                raise SettingError(f"{name} must be at most {most:,}, not {getattr(self, name)}")

    def transform(self, item: str) -> NDArray[np.float64]:
        words = text.fold(text.one_string(item))
        lengths = text.lengths_of(words)
        inputs = self._inputs(words, lengths)
        vector = np.zeros(self.size)
        np.add.at(vector, inputs, float(_shares(np.array(len(inputs)))))
        return vector

    def transform_many(self, items: Sequence[str]) -> Any:
        """Sparse float32 rows, with an entry for each run. Entries for one input add up."""
        from scipy.sparse import csr_array  # Slow to import, and single words do not need it.

        words = text.fold(text.many_strings(items))
        lengths = text.lengths_of(words)
        counts = sum(np.maximum(lengths + 3 - run, 0) for run in self._runs())
        starts = np.append(0, np.cumsum(counts))
        inputs = np.empty(starts[-1], np.int32)
        for chunk in text.chunks(len(words)):
            entries = slice(starts[chunk.start], starts[chunk.stop])
            inputs[entries] = self._inputs(words[chunk], lengths[chunk])
        if starts[-1] <= _MOST_INT32:
            starts = starts.astype(np.int32)  # Or SciPy would widen `inputs` to match.
        shares = _shares(counts).repeat(counts)
        return csr_array((shares, inputs, starts), shape=(len(words), self.size))

    def _runs(self) -> range:
        return range(self.shortest, self.longest + 1)

    def _inputs(self, words: list[str], lengths: text.Integers) -> NDArray[np.int32]:
        """The input that each run counts in, word after word."""
        ends = (lengths + 2).cumsum()
        count = int(ends[-1])
        marked = " " + "  ".join(words) + " " * self.longest
        codes = text.code_points(marked).astype(np.uint64)
        codes[ends - 1] = codes[ends - lengths - 2] = BOUNDARY
        room = ends.repeat(lengths + 2) - np.arange(count)

        inputs = np.empty((count, len(self._runs())), np.int32)
        inside = np.empty(inputs.shape, np.bool_)
        hashes = np.full(count, GOLDEN, np.uint64)
        for run in range(1, self.longest + 1):
            hashes ^= codes[run - 1 : run - 1 + count]
            hashes *= GOLDEN
            if run >= self.shortest:
                # The high bits are the well-mixed ones, and scaling them needs no division.
                inputs[:, run - self.shortest] = (hashes >> 32) * self.size >> 32
                inside[:, run - self.shortest] = room >= run
        return inputs.ravel()[inside.ravel()]


def _shares(counts: Any) -> NDArray[np.float32]:
    return np.asarray(1 / np.sqrt(np.maximum(counts, 1)), np.float32)
