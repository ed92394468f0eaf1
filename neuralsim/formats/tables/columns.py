"""The columns of a table file as numbers or as texts."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralsim.errors import FormatError
from neuralsim.transformers.cells import (
    EMPTY_AMONG_NUMBERS,
    EMPTY_WORDS,
    MONEY,
    meant_as_numbers,
    resembles_number,
    tidy,
)
from neuralsim.transformers.columns import Numbers

MARKS = (".", ",")


def _spelling(mark: str, grouping: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<group>[{grouping}' ])(\d{{2,3}}(?P=group))*\d{{3}}"
    return re.compile(rf"[+-]?(({grouped}|\d+)([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?")


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}
_TYPOGRAPHY = str.maketrans("\N{MINUS SIGN}\u2019\u2009\u202f", "-'  ")
_NOT_PLAIN = {mark: re.compile(rf"[^0-9eE+\-{mark} ]") for mark in MARKS}
_SIGN = re.compile(f"[%{MONEY}]")
_BRACKETED = re.compile(r"^\((.*)\)$")
_THREE_DIGITS_AFTER_MARK = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


class RawColumn:
    """The cells of one column, still as text."""

    def __init__(
        self, name: str, cells: Sequence[str], lines: Sequence[int], missing: Collection[str]
    ) -> None:
        self.name = name
        self._cells = cells
        self._joined = "".join(cells)
        self._lines = lines
        self._missing = missing
        #: The first currency or percent sign. A cell with another is not a number.
        self.sign = found[0] if (found := _SIGN.search(self._joined)) else ""
        self._readings: dict[str, Numbers | None] = {}

    def is_blank(self) -> bool:
        return not self._joined.strip()

    def has_commas(self) -> bool:
        return "," in self._joined

    def holds_numbers(self) -> bool:
        if any(self._read(mark) is not None for mark in (MARKS if self.has_commas() else ".")):
            return True
        texts = Counter(self._filled[cell] for cell in self._cells if cell in self._filled)
        return meant_as_numbers(texts)

    def shown_mark(self) -> str | None:
        """The decimal mark, if some cell can be read with that one only."""
        for _, text in self._with_marks():
            if not _THREE_DIGITS_AFTER_MARK.fullmatch(text):
                marks = [mark for mark in MARKS if _SPELLINGS[mark].fullmatch(text)]
                if len(marks) == 1:
                    return marks[0]
        return None

    def may_group_thousands(self) -> bool:
        """Whether cells like 1,360 stand among ones like 955, which would dwarf 1.36."""
        if not self.has_commas() or (numbers := self._read(",")) is None:
            return False
        marked = np.array(["," in cell for cell in self._cells])
        large = np.abs(numbers) >= 100
        return bool(large[~marked].any() and not large[marked].any())

    def numbers(self, mark: str | None) -> Numbers:
        """The numbers. Without a decimal `mark`, a cell whose value depends on it is refused."""
        numbers = self._read(mark or ".")
        if numbers is None:
            raise self._unreadable(mark or ".")
        if mark is None:
            self._refuse_ambiguity()
        if np.isinf(numbers).any():
            cell = self._cells[int(np.isinf(numbers).argmax())]
            raise FormatError(f"{self._place(cell)}, which is too large for a number")
        for word in self._missing:  # So that -200 also covers -200,0.
            with suppress(ValueError):
                numbers[numbers == float(word.replace(",", "."))] = math.nan
        return numbers

    def texts(self) -> NDArray[Any]:
        tidied = ((cell, tidy(cell)) for cell in set(self._cells))
        known = {c: t for c, t in tidied if t not in EMPTY_WORDS and t not in self._missing}
        return np.fromiter(map(known.get, self._cells), object, len(self._cells))

    def as_written(self) -> NDArray[Any]:
        return np.array(self._cells, object)

    def _as_number_text(self, cell: str) -> str:
        text = tidy(cell)
        if text in self._missing or text.lower() in EMPTY_AMONG_NUMBERS:
            return ""
        text = text if text.isascii() else text.translate(_TYPOGRAPHY)
        if self.sign == "%":  # A bare 5 among percentages could be 5% or 500%, so it is refused.
            return text[:-1].rstrip() + "e-2" if text.endswith("%") else text + "%"
        if self.sign:  # Accountants put losses in brackets.
            return _BRACKETED.sub(r"-\1", self._beside_sign.sub("", text)) or text
        return text

    @cached_property
    def _beside_sign(self) -> re.Pattern[str]:
        sign = re.escape(self.sign)
        return re.compile(rf"(?<![^-+(]){sign} ?| ?{sign}(?=\)?$)")

    @cached_property
    def _filled(self) -> dict[str, str]:
        """The text of each distinct cell that is not empty, in the order of the file."""
        return {c: text for c in dict.fromkeys(self._cells) if (text := self._as_number_text(c))}

    def _with_marks(self) -> Iterator[tuple[str, str]]:
        for cell in self._cells if "." in self._joined or self.has_commas() else ():
            if ("." in cell or "," in cell) and (text := self._as_number_text(cell)):
                yield cell, text

    def _read(self, mark: str) -> Numbers | None:
        if mark not in self._readings:
            plain = self._read_plain(mark)
            self._readings[mark] = self._read_spelled(mark) if plain is None else plain
        return self._readings[mark]

    def _read_plain(self, mark: str) -> Numbers | None:
        """The quick way, for a column of nothing but bare numbers and blanks."""
        if not _NOT_PLAIN[mark].search(self._joined):
            with suppress(ValueError):
                return np.array([float(cell.replace(",", ".") or "nan") for cell in self._cells])
        return None

    def _read_spelled(self, mark: str) -> Numbers | None:
        if not all(map(_SPELLINGS[mark].fullmatch, self._filled.values())):
            return None
        known = {c: float(text.translate(_TO_PYTHON[mark])) for c, text in self._filled.items()}
        return np.array([known.get(cell, math.nan) for cell in self._cells])

    def _place(self, cell: str) -> str:
        line = self._lines[self._cells.index(cell)]
        return f"line {line} has {tidy(cell)!r:.60} in column {self.name!r}"

    def _refuse_ambiguity(self) -> None:
        for cell, text in self._with_marks():
            whole, fraction = re.split("[.,]", text, maxsplit=1)
            raise FormatError(
                f"{self._place(cell)}, which could mean {whole}{fraction} or "
                f"{whole}.{fraction}; set the option decimal to '.' or ','"
            )

    def _unreadable(self, mark: str) -> FormatError:
        spelling = _SPELLINGS[mark]
        cell, text = next(pair for pair in self._filled.items() if not spelling.fullmatch(pair[1]))
        if any(other.fullmatch(text) for other in _SPELLINGS.values()):
            return FormatError(
                f"{self._place(cell)}, but the decimal mark there is {mark!r}; "
                "correct it, or set the option decimal"
            )
        if self.sign == "%" and "%" not in cell and resembles_number(text):
            return FormatError(f"{self._place(cell)}, but other cells there end in %; add the sign")
        cure = "Correct it"
        if cell == self._cells[0]:
            cure += ", or delete the line if it holds units or a second header"
        return FormatError(
            f"{self._place(cell)}, which is not a plain number. {cure}; or if it means an "
            "empty cell, add it to the option missing; or if the column holds categories, "
            "add its name to the option text"
        )
