"""The columns of a table file as numbers or as texts."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralsim.errors import FormatError
from neuralsim.transformers.cells import EMPTY_AMONG_NUMBERS, EMPTY_WORDS, meant_as_numbers, tidy

MARKS = (".", ",")


def _spelling(mark: str, grouping: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<group>[{grouping}' ])(\d{{2,3}}(?P=group))*\d{{3}}"
    return re.compile(rf"[+-]?(({grouped}|\d+)([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?")


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}
_TYPOGRAPHY = str.maketrans("\N{MINUS SIGN}\u2019\u2009\u202f", "-'  ")
_NOT_PLAIN = {mark: re.compile(rf"[^0-9eE+\-{mark} ]") for mark in MARKS}
_THREE_DIGITS_AFTER_MARK = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


class RawColumn:
    """The cells of one column, still as text. Each distinct one is read only once."""

    def __init__(
        self, name: str, cells: Sequence[str], lines: Sequence[int], missing: Collection[str]
    ) -> None:
        self.name = name
        self._cells = cells
        self._lines = lines
        self._missing = missing
        self._tidied = {cell: tidy(cell) for cell in dict.fromkeys(cells)}
        self._filled = {
            cell: text if text.isascii() else text.translate(_TYPOGRAPHY)
            for cell, text in self._tidied.items()
            if text not in missing and text.lower() not in EMPTY_AMONG_NUMBERS
        }
        self._readings: dict[str, list[float] | None] = {}

    def holds_numbers(self) -> bool:
        if any(self._read(mark) is not None for mark in MARKS):
            return True
        texts = Counter(self._filled[cell] for cell in self._cells if cell in self._filled)
        return meant_as_numbers(texts)

    def has_commas(self) -> bool:
        return "," in "".join(self._filled.values())

    def shown_mark(self) -> str | None:
        """The decimal mark, if some cell can be read with that one only."""
        for text in self._filled.values():
            if ("." in text or "," in text) and not _THREE_DIGITS_AFTER_MARK.fullmatch(text):
                marks = [mark for mark in MARKS if _SPELLINGS[mark].fullmatch(text)]
                if len(marks) == 1:
                    return marks[0]
        return None

    def numbers(self, mark: str | None) -> NDArray[np.float64]:
        """The numbers. Without a decimal `mark`, a cell whose value depends on it is refused."""
        values = self._read(mark or ".")
        if values is None:
            raise self._unreadable(mark or ".")
        if mark is None:
            self._refuse_ambiguity()
        known = dict.fromkeys(self._tidied, math.nan) | dict(zip(self._filled, values, strict=True))
        numbers = np.fromiter(map(known.__getitem__, self._cells), np.float64, len(self._cells))
        if np.isinf(numbers).any():
            cell = self._cells[int(np.isinf(numbers).argmax())]
            raise FormatError(f"{self._place(cell)}, which is too large for a number")
        for word in self._missing:  # So that -200 also covers -200,0.
            with suppress(ValueError):
                numbers[numbers == float(word.replace(",", "."))] = math.nan
        return numbers

    def texts(self) -> NDArray[Any]:
        known = {
            cell: None if text in EMPTY_WORDS or text in self._missing else text
            for cell, text in self._tidied.items()
        }
        return np.fromiter(map(known.__getitem__, self._cells), object, len(self._cells))

    def _read(self, mark: str) -> list[float] | None:
        if mark not in self._readings:
            self._readings[mark] = _floats(list(self._filled.values()), mark)
        return self._readings[mark]

    def _place(self, cell: str) -> str:
        line = self._lines[self._cells.index(cell)]
        return f"line {line} has {tidy(cell)!r:.60} in column {self.name!r}"

    def _refuse_ambiguity(self) -> None:
        for cell, text in self._filled.items():
            if "." in text or "," in text:
                whole, fraction = re.split("[.,]", text, maxsplit=1)
                raise FormatError(
                    f"{self._place(cell)}, which could mean {whole}{fraction} or "
                    f"{float(f'{whole}.{fraction}')}; set the option decimal to '.' or ','"
                )

    def _unreadable(self, mark: str) -> FormatError:
        spelling = _SPELLINGS[mark]
        cell, text = next(pair for pair in self._filled.items() if not spelling.fullmatch(pair[1]))
        if any(other.fullmatch(text) for other in _SPELLINGS.values()):
            return FormatError(
                f"{self._place(cell)}, but the decimal mark there is {mark!r}; "
                "correct it, or set the option decimal"
            )
        return FormatError(
            f"{self._place(cell)}, which is not a plain number. Correct it; or if it means an "
            "empty cell, add it to the option missing; or if the column holds categories, "
            "add its name to the option text"
        )


def _floats(texts: list[str], mark: str) -> list[float] | None:
    if not _NOT_PLAIN[mark].search("".join(texts)):
        with suppress(ValueError):
            return [float(text.replace(",", ".")) for text in texts]
    if all(map(_SPELLINGS[mark].fullmatch, texts)):
        return [float(text.translate(_TO_PYTHON[mark])) for text in texts]
    return None
