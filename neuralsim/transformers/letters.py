"""Words as the relative frequencies of their letters."""

import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from neuralsim.transformers import text
from neuralsim.transformers.transformer import CheckedTransformer

_FIRST_ACCENT = 0x300


class LetterFrequencyTransformer(CheckedTransformer):
    """Each letter's share of a word's letters, whatever the case.

    A character outside the alphabet is left out, so a word without letters gives zeros.

    >>> LetterFrequencyTransformer("abc").transform("Abba!").tolist()
    [0.5, 0.5, 0.0]
    """

    _attributes = ("alphabet",)

    def __init__(self, alphabet: Iterable[str] = "abcdefghijklmnopqrstuvwxyzæøå") -> None:
        if isinstance(alphabet, str):
            alphabet = unicodedata.normalize("NFC", alphabet)
        self.alphabet = text.checked_alphabet(alphabet)
        self._check()

    def _check(self) -> None:
        self.alphabet = text.checked_alphabet(text.fold(text.checked_alphabet(self.alphabet)))

    @property
    def size(self) -> int:  # type: ignore[override]
        return len(self.alphabet)

    @property
    def names(self) -> list[str]:  # type: ignore[override]
        return list(self.alphabet)

    def transform(self, item: str) -> NDArray[np.float64]:
        return self._frequencies(text.one_string(item)).ravel()

    def transform_many(self, items: Sequence[str]) -> NDArray[np.float64]:
        words = text.many_strings(items)
        frequencies = np.empty((len(words), self.size))
        for chunk in text.chunks(len(words)):
            frequencies[chunk] = self._frequencies(words[chunk])
        return frequencies

    def _frequencies(self, words: list[str]) -> NDArray[np.float64]:
        words = text.fold(words)
        codes = text.code_points("".join(words))
        letters = text.places_in(self.alphabet, codes)
        rows = np.arange(len(words)).repeat(text.lengths_of(words))
        # An accent that has no composed form still makes the letter before it another letter.
        for at in np.flatnonzero((letters < 0) & (codes >= _FIRST_ACCENT)):
            if at and rows[at - 1] == rows[at] and unicodedata.combining(chr(codes[at])):
                letters[at - 1] = -1
        cells = (rows * self.size + letters)[letters >= 0]
        counts = np.bincount(cells, minlength=len(words) * self.size).reshape(-1, self.size)
        frequencies: NDArray[np.float64] = counts / np.maximum(counts.sum(1, keepdims=True), 1)
        return frequencies
