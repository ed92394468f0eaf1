"""The many shapes of a table in memory, brought to one: an array for each column."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuralsim import checks
from neuralsim.errors import DataError, ShapeError

Cells = NDArray[Any]


class Columns(NamedTuple):
    #: None where the columns have only their places.
    names: list[str] | None
    cells: list[Cells]
    length: int
    #: The columns that the table itself declares to be text, even if they hold digits.
    texts: frozenset[str] = frozenset()


def columns_of_row(row: Any) -> Columns:
    if hasattr(row, "columns") and len(row) == 1:
        return columns_of(row)
    if hasattr(row, "columns") or not _is_row(row):
        raise ShapeError(f"expected one row, as a list or a dict of cells, not {row!r:.60}")
    return _from_rows([row])


def columns_of(table: Any) -> Columns:
    if hasattr(table, "columns"):  # A DataFrame, or what read_table returns.
        columns = _from_columns(list(table.columns), table)
        return columns._replace(texts=_declared_texts(table))
    if isinstance(table, Mapping):
        return _from_columns(list(table), table)
    if hasattr(table, "toarray"):
        table = table.toarray()
    if isinstance(table, np.ndarray) and table.dtype.names:
        return _from_columns(list(table.dtype.names), table)
    if isinstance(table, np.ndarray) and table.ndim == 2:
        return Columns(None, list(_array(table).T), len(table))
    if not _is_row(table):
        raise ShapeError(f"expected a table or a list of rows, not {table!r:.60}")
    return _from_rows(list(table))


def _declared_texts(table: Any) -> frozenset[str]:
    types = getattr(table, "dtypes", None)
    if types is None or not hasattr(types, "items"):
        return frozenset()
    return frozenset(str(key) for key, kind in types.items() if str(kind) in ("text", "category"))


def _from_columns(keys: list[Any], table: Any) -> Columns:
    names = _names(keys)
    cells = []
    for key in keys:
        column = table[key]
        if not _is_row(column) or isinstance(column, Mapping):
            raise ShapeError(
                f"column {key!r} must be a list of cells, not {column!r:.60}; "
                "for one row among many, put it in a list"
            )
        cells.append(_array(column))
        if len(cells[-1]) != len(cells[0]):
            raise ShapeError(
                f"column {key!r} has {checks.counted(len(cells[-1]), 'cell')}, "
                f"but column {keys[0]!r} has {len(cells[0]):,}"
            )
    return Columns(names, cells, len(cells[0]) if cells else 0)


def _from_rows(rows: list[Any]) -> Columns:
    if set(map(type, rows)) - {list, tuple, dict}:
        rows = [_plain_row(row, at) for at, row in enumerate(rows)]
    named = [isinstance(row, dict) for row in rows]
    if any(named):
        if not all(named):
            raise ShapeError(f"row {named.index(False)} has no column names, but other rows do")
        keys = list({key: None for row in rows for key in row})
        return _from_columns(keys, {key: [row.get(key) for row in rows] for key in keys})
    for at, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise ShapeError(
                f"row {at} has {checks.counted(len(row), 'cell')}, but row 0 has {len(rows[0])}"
            )
    return Columns(None, [_array(column) for column in zip(*rows, strict=True)], len(rows))


def _plain_row(row: Any, at: int) -> list[Any] | dict[Any, Any]:
    if not _is_row(row):
        raise ShapeError(
            f"row {at} must be a list or a dict of cells, not {row!r:.60}; "
            "a table is a list of rows, even with one row or one column"
        )
    if hasattr(row, "items"):
        return dict(row.items())
    if isinstance(row, np.void) and row.dtype.names:
        return {name: row[name] for name in row.dtype.names}
    return list(row)


def _is_row(row: Any) -> bool:
    if isinstance(row, np.void):
        return True
    unordered_or_text = isinstance(row, str | bytes | set | frozenset)
    return isinstance(row, Iterable) and not unordered_or_text and getattr(row, "ndim", 1) == 1


def _names(keys: Sequence[Any]) -> list[str]:
    names = [str(key) for key in keys]
    for name, count in Counter(names).items():
        if count > 1:
            raise DataError(f"{count} columns are named {name!r}; give each its own name")
    return names


def _array(cells: Any) -> Cells:
    if np.ma.isMaskedArray(cells):
        return np.array(cells.tolist(), object)  # With None for each masked cell.
    if hasattr(cells, "__array__"):
        return np.asarray(cells)
    cells = list(cells)
    types = set(map(type, cells))
    if types <= {float, np.float64} or types == {int}:
        return np.array(cells)
    # Left to itself, NumPy would turn numbers among texts into texts.
    return np.fromiter(cells, object, len(cells))
