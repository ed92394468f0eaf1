"""What the text transformers share: checked strings, alphabets and arrays of code points."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralsim.errors import ArgumentTypeError, DataError, SettingError, ShapeError

Integers = NDArray[np.intp]

#: Strings are handled this many at a time, so that the scratch arrays stay in the CPU's cache.
CHUNK = 1024


def one_string(item: Any) -> list[str]:
    if not isinstance(item, str):
        raise DataError(f"the item must be a string, not {item!r:.60}")
    return [item]


def many_strings(items: Any) -> list[str]:
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise ShapeError(f"expected a list of strings, not {items!r:.60}; for one, use transform")
    if getattr(items, "ndim", 1) != 1:
        raise ShapeError("expected a list of strings, not a table; pass one of its columns")
    strings = items.tolist() if hasattr(items, "tolist") else list(items)
    if set(map(type, strings)) - {str}:
        for row, item in enumerate(strings):
            if not isinstance(item, str):
                raise DataError(f"row {row} must be a string, not {item!r:.60}")
    return list(strings)


def fold(words: Iterable[str]) -> list[str]:
    """The words in lower case and composed, so that all ways of typing one are equal."""
    # Not casefold(), which would count a sharp s as two other letters.
    return [word.lower() if word.isascii() else _fold(word) for word in words]


def _fold(word: str) -> str:
    # The Greek capital sigma has two lower-case forms.
    lower = word.lower().replace("\N{GREEK SMALL LETTER FINAL SIGMA}", "\u03c3")
    return unicodedata.normalize("NFC", lower)


def chunks(count: int) -> Iterator[slice]:
    return (slice(first, min(first + CHUNK, count)) for first in range(0, count, CHUNK))


def lengths_of(strings: list[str]) -> Integers:
    return np.fromiter(map(len, strings), np.intp, len(strings))


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def checked_alphabet(alphabet: Any) -> str:
    """One string of distinct characters, from a string or a collection of characters."""
    symbols: list[Any] = list(alphabet) if isinstance(alphabet, Iterable) else [alphabet]
    if not all(isinstance(symbol, str) and len(symbol) == 1 for symbol in symbols):
        raise ArgumentTypeError(
            f"alphabet must be single characters, such as 'abc', not {alphabet!r:.60}"
        )
    if not symbols:
        raise SettingError("alphabet must hold at least one character")
    symbol, count = Counter(symbols).most_common(1)[0]
    if count > 1:
        raise SettingError(f"alphabet holds {symbol!r} more than once")
    return "".join(sorted(symbols) if isinstance(alphabet, set | frozenset) else symbols)


def places_in(alphabet: str, codes: NDArray[np.uint32]) -> Integers:
    """Where each code point stands in the alphabet, or -1."""
    return _places(alphabet).take(codes, mode="clip")


@lru_cache(maxsize=16)
def _places(alphabet: str) -> Integers:
    codes = code_points(alphabet)
    places = np.full(int(codes.max()) + 2, -1, np.intp)  # The last stands for all higher codes.
    places[codes] = np.arange(len(codes))
    return places
