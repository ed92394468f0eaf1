"""Strings of a formal language, symbol by symbol. Nothing is ever cut or recoded."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from neuralsim import checks
from neuralsim.errors import DataError
from neuralsim.transformers import text
from neuralsim.transformers.transformer import CheckedTransformer

Signals = NDArray[np.float64]


def _subject(strings: list[str], row: int, many: bool) -> str:
    shown = repr(strings[row] if len(strings[row]) <= 40 else strings[row][:37] + "...")
    return f"row {row} ({shown})" if many else shown


def _symbols(alphabet: str, strings: list[str], many: bool) -> text.Integers:
    """The place in the alphabet of every symbol, string after string."""
    symbols = text.places_in(alphabet, text.code_points("".join(strings)))
    if (symbols < 0).any():
        row = int(text.lengths_of(strings).cumsum().searchsorted(symbols.argmin(), "right"))
        position = len(strings[row]) - len(strings[row].lstrip(alphabet))
        raise DataError(
            f"{_subject(strings, row, many)} has {strings[row][position]!r} at position "
            f"{position}, which is not in the alphabet {alphabet!r}"
        )
    return symbols


class _PaddedStringTransformer(CheckedTransformer):
    """Pads a string to `max_length`, and puts a code of fixed width in each position."""

    def __init__(self, alphabet: Iterable[str], max_length: int) -> None:
        self.alphabet = text.checked_alphabet(alphabet)
        self.max_length = max_length
        self._check()

    def _check(self) -> None:
        self.alphabet = text.checked_alphabet(self.alphabet)
        self.max_length = checks.whole("max_length", self.max_length)

    @abstractmethod
    def codes(self) -> Signals:
        """The signals of each symbol, a row each in alphabet order, and then of the padding."""

    @abstractmethod
    def _suffixes(self) -> list[str]:
        """What tells apart the names of one position's signals."""

    @property
    def size(self) -> int:  # type: ignore[override]
        return self.max_length * len(self._suffixes())

    @property
    def names(self) -> list[str]:  # type: ignore[override]
        suffixes = self._suffixes()
        return [f"s[{at}]{suffix}" for at in range(self.max_length) for suffix in suffixes]

    def transform(self, item: str) -> Signals:
        return self._encode(text.one_string(item), many=False).ravel()

    def transform_many(self, items: Sequence[str]) -> Signals:
        return self._encode(text.many_strings(items), many=True)

    def _encode(self, strings: list[str], many: bool) -> Signals:
        lengths = text.lengths_of(strings)
        if (too_long := lengths > self.max_length).any():
            row = int(too_long.argmax())
            raise DataError(
                f"{_subject(strings, row, many)} has {lengths[row]} symbols, but max_length is "
                f"{self.max_length}; raise it, or use SymbolSequenceTransformer for any length"
            )
        padded = np.full((len(strings), self.max_length), len(self.alphabet))
        filled = np.arange(self.max_length) < lengths[:, None]
        padded[filled] = _symbols(self.alphabet, strings, many)
        return self.codes().take(padded, axis=0).reshape(len(strings), self.size)


class StringTransformerNumeric(_PaddedStringTransformer):
    """One number a position: the symbol's place in the alphabet. Padding is the next number.

    >>> StringTransformerNumeric("abc", 4).transform("cab").tolist()
    [2.0, 0.0, 1.0, 3.0]
    """

    _attributes = ("alphabet", "max_length")

    def codes(self) -> Signals:
        return np.arange(len(self.alphabet) + 1.0)[:, None]

    def _suffixes(self) -> list[str]:
        return [""]


class StringTransformerBinary(_PaddedStringTransformer):
    """A group of bits a position, all 0 for padding.

    `coding="one_hot"` has a bit for each symbol: a = 001, b = 010, c = 100.
    `coding="compact"` counts in binary: a = 01, b = 10, c = 11.

    >>> StringTransformerBinary("abc", 3, coding="compact").transform("ca").tolist()
    [1.0, 1.0, 0.0, 1.0, 0.0, 0.0]
    """

    _attributes = ("alphabet", "max_length", "coding")

    def __init__(self, alphabet: Iterable[str], max_length: int, coding: str = "one_hot") -> None:
        self.coding = coding
        super().__init__(alphabet, max_length)

    def _check(self) -> None:
        super()._check()
        checks.one_of("coding", self.coding, ("one_hot", "compact"))

    def codes(self) -> Signals:
        count = len(self.alphabet)
        if self.coding == "one_hot":
            return np.eye(count + 1, count)[:, ::-1]
        numbers = np.append(np.arange(1, count + 1), 0)
        bits = numbers[:, None] >> np.arange(count.bit_length())[::-1] & 1
        return np.asarray(bits, np.float64)

    def _suffixes(self) -> list[str]:
        if self.coding == "one_hot":
            return [f"={symbol}" for symbol in reversed(self.alphabet)]
        return [f" bit {bit}" for bit in reversed(range(len(self.alphabet).bit_length()))]


class SymbolSequenceTransformer(CheckedTransformer):
    """A start frame and then a one-hot frame for each symbol, so any length works.

    Input 0 is the start mark, and the symbols follow in alphabet order.

    >>> SymbolSequenceTransformer("ab").transform("b").tolist()
    [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]
    """

    _attributes = ("alphabet",)

    def __init__(self, alphabet: Iterable[str]) -> None:
        self.alphabet = text.checked_alphabet(alphabet)

    def _check(self) -> None:
        self.alphabet = text.checked_alphabet(self.alphabet)

    @property
    def size(self) -> int:  # type: ignore[override]
        return 1 + len(self.alphabet)

    @property
    def names(self) -> list[str]:  # type: ignore[override]
        return ["start", *self.alphabet]

    def transform(self, item: str) -> Signals:
        return self._sequences(text.one_string(item), many=False)[0]

    def transform_many(self, items: Sequence[str]) -> list[Signals]:
        return self._sequences(text.many_strings(items), many=True)

    def _sequences(self, strings: list[str], many: bool) -> list[Signals]:
        bounds = np.append(0, (text.lengths_of(strings) + 1).cumsum())
        active = np.ones(bounds[-1], np.intp)
        active[bounds[:-1]] = 0
        active[active == 1] += _symbols(self.alphabet, strings, many)
        frames = np.zeros((len(active), self.size))
        frames[np.arange(len(active)), active] = 1
        return [frames[first:stop] for first, stop in pairwise(bounds.tolist())]
