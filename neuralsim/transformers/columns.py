"""The recipes that turn one column of a table into inputs. They are plain data."""

import math
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralsim import checks
from neuralsim.errors import DataError, SettingError
from neuralsim.transformers import moments
from neuralsim.transformers.cells import EMPTY_AMONG_NUMBERS, loose, number_in, text_of
from neuralsim.transformers.rows import Cells

Numbers = NDArray[np.float64]

KINDS = ("number", "text", "ignored", *moments.KINDS)
_SYNONYMS = {"1": "true", "0": "false", "true": "1", "false": "0"}
_WANTED = {"number": "a number", "time": "a time of day"}
_TOO_FAR = "is too far from the training values"
_NOT_CELLS = (list, tuple, dict, set, complex, np.ndarray)


@dataclass(frozen=True)
class NumberColumn:
    """A column of numbers, or of dates or times as seconds. With x as the cell, its inputs are:

    1. `(x - center) / scale`, or 0 if `scale` is 0. An empty cell has `x = fill`.
    2. For each of the `periods`, the sine and the cosine of `2 pi x / period`; 0 if empty.
    3. With a `tail` of (middle, knee, spread), `asinh((x - middle) / knee) / spread`; 0 if empty.
    4. If `marks_empty`, 1 for an empty cell and 0 for any other.

    A cell that equals one of `missing` counts as empty.
    """

    name: str
    kind: str
    center: float
    scale: float
    fill: float
    marks_empty: bool
    missing: tuple[float, ...]
    periods: tuple[float, ...]
    tail: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        checks.instance("name", self.name, str)
        checks.one_of("kind", self.kind, ("number", *moments.KINDS))
        checks.number("center", self.center)
        checks.within("scale", self.scale, 0)
        checks.number("fill", self.fill)
        checks.flag("marks_empty", self.marks_empty)
        checks.instance("missing", self.missing, tuple)
        checks.instance("periods", self.periods, tuple)
        for value in self.missing:
            checks.number("missing", value)
        for period in self.periods:
            checks.within("periods", period, 1)
        if len(checks.instance("tail", self.tail, tuple)) not in (0, 3):
            raise SettingError("a tail must be a middle, a knee and a spread")
        for place, value in enumerate(self.tail):
            (checks.positive if place else checks.number)("tail", value)

    @property
    def inputs(self) -> list[str]:
        waves = [
            f"{self.name} {wave} {period / 3600:.0f}h"
            for period in self.periods
            for wave in ("sin", "cos")
        ]
        compressed = [f"{self.name} compressed"] * bool(self.tail)
        return [self.name, *waves, *compressed, *[f"{self.name} is empty"] * self.marks_empty]

    def write(self, cells: Cells, out: Numbers) -> None:
        """Put this column's inputs in `out`, which holds zeros."""
        x = numbers_of(self.name, cells, self.kind)
        empty = np.isnan(x)
        for value in self.missing:
            empty |= x == value
        x = np.where(empty, self.fill, x)
        if self.scale:
            with np.errstate(over="ignore"):
                scaled = (x - self.center) / self.scale
            _refuse(self.name, cells, np.isinf(scaled), _TOO_FAR)
            out[:, 0] = scaled
        for at, period in enumerate(self.periods):
            angle = 2 * np.pi * x / period
            out[:, 1 + 2 * at] = np.where(empty, 0, np.sin(angle))
            out[:, 2 + 2 * at] = np.where(empty, 0, np.cos(angle))
        if self.tail:
            middle, knee, spread = self.tail
            with np.errstate(over="ignore"):
                compressed = np.where(empty, 0, np.arcsinh((x - middle) / knee) / spread)
            _refuse(self.name, cells, np.isinf(compressed), _TOO_FAR)
            out[:, 1 + 2 * len(self.periods)] = compressed
        if self.marks_empty:
            out[:, -1] = empty


@dataclass(frozen=True)
class TextColumn:
    """An input for each of the `categories`: 1 for the cell's own and 0 for the others.

    The category "" is the empty cell. A text that is not listed gives all zeros.
    """

    name: str
    categories: tuple[str, ...]
    kind: str = field(default="text", kw_only=True)

    def __post_init__(self) -> None:
        checks.instance("name", self.name, str)
        checks.instance("categories", self.categories, tuple)
        for category in self.categories:
            checks.instance("a category", category, str)
        if not self.categories or len(set(self.categories)) < len(self.categories):
            raise SettingError(f"column {self.name!r} must have categories, and none twice")

    @property
    def inputs(self) -> list[str]:
        return [f"{self.name}={c}" if c else f"{self.name} is empty" for c in self.categories]

    def write(self, cells: Cells, out: Numbers) -> None:
        texts = texts_of(self.name, cells)
        places = {text: self._place(text) for text in set(texts) - set(self.categories)}
        places |= {category: place for place, category in enumerate(self.categories)}
        active = np.fromiter(map(places.__getitem__, texts), np.intp, len(texts))
        rows = np.flatnonzero(active >= 0)
        out[rows, active[rows]] = 1

    def unseen(self, cells: Cells) -> list[str]:
        """The texts among these cells that switch on no input, in the order of the cells."""
        texts, known = dict.fromkeys(texts_of(self.name, cells)), {"", *self.categories}
        return [text for text in texts if text not in known and self._place(text) < 0]

    def _place(self, text: str) -> int:
        """The one category that is another spelling of this text, or -1."""
        for spelling in (loose(text), _SYNONYMS.get(text), text_of(number_in(text)) or None):
            if spelling in self._loose_places:
                return self._loose_places[spelling]
        return -1

    @cached_property
    def _loose_places(self) -> dict[str | None, int]:
        places: dict[str | None, int] = {}
        for place, category in enumerate(self.categories):
            for spelling in {loose(category), text_of(number_in(category))} - {""}:
                places[spelling] = -1 if spelling in places else place
        return places


@dataclass(frozen=True)
class IgnoredColumn:
    """A column that gives no inputs, and the reason. Tables with names may leave it out."""

    name: str
    reason: str
    kind: str = field(default="ignored", kw_only=True)

    def __post_init__(self) -> None:
        checks.instance("name", self.name, str)
        checks.instance("reason", self.reason, str)

    @property
    def inputs(self) -> list[str]:
        return []


Column = NumberColumn | TextColumn | IgnoredColumn


def column_from(state: Any) -> Column:
    checks.instance("a column", state, dict)
    kind = checks.one_of("kind", state.get("kind"), KINDS)
    recipe: Any = {"text": TextColumn, "ignored": IgnoredColumn}.get(kind, NumberColumn)
    keys = [entry.name for entry in fields(recipe) if entry.name != "tail" or "tail" in state]
    if set(state) != set(keys):
        raise SettingError(f"a {kind} column must hold {', '.join(keys)} and nothing else")
    column: Column = recipe(**{k: tuple(v) if isinstance(v, list) else v for k, v in state.items()})
    return column


def state_of(column: Column) -> dict[str, Any]:
    state = {entry.name: getattr(column, entry.name) for entry in fields(column)}
    if not state.get("tail"):
        state.pop("tail", None)
    return {k: list(v) if isinstance(v, tuple) else v for k, v in state.items()}


def texts_of(name: str, cells: Cells) -> list[str]:
    values = cells.astype(str).tolist() if cells.dtype.kind == "M" else cells.tolist()
    types = set(map(type, values))
    if types <= {str, type(None)}:
        known = {value: text_of(value) for value in set(values)}
        return list(map(known.__getitem__, values))
    if any(issubclass(kind, _NOT_CELLS) for kind in types):
        nested = np.array([isinstance(value, _NOT_CELLS) for value in values])
        _refuse(name, cells, nested, "is not one number, text or date")
    return list(map(text_of, values))


def numbers_of(name: str, cells: Cells, kind: str = "number") -> Numbers:
    """The cells as finite numbers, with NaN for the empty ones."""
    if kind == "number" and cells.dtype.kind in "fiub":
        numbers = cells.astype(np.float64)
    else:
        texts = texts_of(name, cells)
        known = {text: _parse(text, kind) for text in set(texts)}
        if None in known.values():
            unread = np.array([known[text] is None for text in texts])
            wanted = _WANTED.get(kind, "a clear date, such as 2024-12-31")
            _refuse(name, cells, unread, f"is not {wanted}; correct it or leave it empty")
        numbers = np.fromiter(map(known.__getitem__, texts), np.float64, len(texts))
    _refuse(name, cells, np.isinf(numbers), "is not finite; correct it or leave it empty")
    return numbers


def _parse(text: str, kind: str) -> float | None:
    if text.lower() in EMPTY_AMONG_NUMBERS:
        return math.nan
    if kind != "number":
        return moments.seconds_in(text, kind)
    return number_in(_SYNONYMS[text] if text in ("true", "false") else text)


def _refuse(name: str, cells: Cells, wrong: NDArray[np.bool_], reason: str) -> None:
    if wrong.any():
        row = int(wrong.argmax())
        raise DataError(f"row {row} has {cells.item(row)!r:.60} in column {name!r}, which {reason}")
