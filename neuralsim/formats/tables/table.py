"""A table as it was read from a file."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralsim import checks
from neuralsim.errors import DataError
from neuralsim.transformers.cells import number_in, places_of


def name_at(column: str, names: list[str]) -> str:
    """The name at a place such as "1" or "-1". Any other text, and any name, stays as it is."""
    if column in names or not re.fullmatch(r"-?[0-9]{1,9}", column):
        return column
    place, count = int(column), len(names)
    if not 0 < abs(place) <= count:
        raise DataError(f"there is no column {place}; count from 1 to {count}, or -1 for the last")
    return names[place - (place > 0)]


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Named columns. Numbers are floats with NaN for empty; texts are strings with None.

    `table["name"]` is a column, `table[3]` is a row as a dict, and a slice, a mask or a list of
    row numbers gives a table of those rows.
    """

    cells: dict[str, NDArray[Any]]
    #: The line of the file on which each row starts, counted from 1.
    lines: NDArray[np.intp]
    has_header: bool
    separator: str
    #: The decimal mark that the file showed, or None if it showed none, or both.
    decimal: str | None
    #: A sentence for each kind of line that did not become a row of its own.
    notes: list[str] = field(default_factory=list)
    #: The cells that were read as empty on request.
    missing: tuple[str, ...] = ()
    #: Each cell's text in the file. Only a table that was read with `expect` keeps it.
    written: dict[str, NDArray[Any]] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        return list(self.cells)

    @property
    def dtypes(self) -> dict[str, str]:
        """Each column's kind: "number" or "text"."""
        return {n: "text" if c.dtype == object else "number" for n, c in self.cells.items()}

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.cells)

    def name_of(self, column: str) -> str:
        """The table's own spelling of a column's name, which may differ in case and spacing."""
        places = places_of([column], self.columns)
        if not places:
            raise DataError(
                f"the table has no column {column!r}; "
                f"its columns are {checks.listing(map(repr, self.cells), 20)}"
            )
        return self.columns[places[column]]

    def without(self, *columns: str) -> "Table":
        dropped = set(map(self.name_of, columns))
        return replace(self, cells={n: c for n, c in self.cells.items() if n not in dropped})

    def copy_of(self, column: str) -> list[Any]:
        """A column to write out again. A code such as 007 or NA stays as the file has it."""
        name = self.name_of(column)
        cells: list[Any] = self.cells[name].tolist()
        for row, text in enumerate(map(str.strip, self.written.get(name, ()))):
            is_number = isinstance(cells[row], float) and not math.isnan(cells[row])
            if not is_number or number_in(text) == cells[row]:
                cells[row] = text
        return cells

    @contextmanager
    def naming_lines(self) -> Iterator[None]:
        """An error about one of these rows names its line in the file instead."""
        try:
            yield
        except DataError as error:
            if found := re.match(r"(in |)row (\d+)\b(.*)", str(error), re.DOTALL):
                before, row, after = found.groups()
                raise type(error)(f"{before}line {self.lines[int(row)]}{after}") from None
            raise

    def __len__(self) -> int:
        return len(self.lines)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return self.cells[key if key in self.cells else self.name_of(key)]
        if isinstance(key, int | np.integer):
            return {name: cells.item(int(key)) for name, cells in self.cells.items()}
        cells = {name: cells[key] for name, cells in self.cells.items()}
        written = {name: texts[key] for name, texts in self.written.items()}
        return replace(self, cells=cells, lines=self.lines[key], written=written)

    def __repr__(self) -> str:
        return f"<Table of {checks.counted(len(self), 'row')}: {checks.listing(self.cells, 12)}>"
