"""What a table's target column asks for: classes or numbers, and on which rows."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralsim import checks
from neuralsim.errors import DataError, LimitError
from neuralsim.formats.tables.splitting import on_lines
from neuralsim.formats.tables.table import Table, name_at
from neuralsim.transformers.cells import default_names, loose, usual_spellings
from neuralsim.transformers.table import TableTransformer

TASKS = ("classification", "regression")
MOST_CLASSES = 1000
#: Whole numbers with up to this many values are classes, if the values repeat.
_FEW = 12
_CLASS_NAME = re.compile(r"(.*[ .-])?(class|label|category|type|species|group|cluster)( ?id)?")


@dataclass(frozen=True)
class Target:
    name: str
    #: The rows of the table that have a target.
    rows: NDArray[np.intp]
    #: For each of those, its number, or its place in `labels`.
    values: NDArray[Any]
    labels: tuple[Any, ...] | None
    notes: list[str]


def column_named(table: Table, column: str | int) -> str:
    """The table's name for a column that is given by name, or by its place counted from 1."""
    return table.name_of(name_at(str(column).strip(), table.columns))


def read_target(table: Table, column: str | int, task: str | None, keep_codes: bool) -> Target:
    name, notes = column_named(table, column), []
    cells = table[name]
    is_text = cells.dtype == object
    empty = np.array([cell is None for cell in cells]) if is_text else np.isnan(cells)
    if empty.all():
        raise DataError(f"the target {name!r} is empty on every row")
    if empty.any():
        notes.append(_left_out(table, empty, f"{name!r} is empty"))
    for code in () if is_text or keep_codes else _codes(cells):
        why = f"{name!r} is {code:.0f}, which looks like a code for a missing value"
        notes.append(_left_out(table, cells == code, why) + "; the option keep-codes keeps them")
        empty |= cells == code
    rows = np.flatnonzero(~empty)
    values = _respelled(cells[rows], notes) if is_text else cells[rows]
    if len(set(values.tolist())) == 1:
        only = repr(values.item(0)).removesuffix(".0")
        raise DataError(f"the target {name!r} is always {only}, so there is nothing to learn")
    if is_text and task == "regression":
        raise DataError(
            f"regression needs numbers, but line {table.lines[rows[0]]} has "
            f"{values[0]!r:.60} in the target {name!r}"
        )
    if task is None and not is_text and _are_class_numbers(name, values):
        task = "classification"
        notes.append(f"the numbers in {name!r} are taken as classes; the option task changes that")
    if not is_text and task != "classification":
        return Target(name, rows, values, None, notes)
    labels, places = _classes(name, values)
    if rare := [repr(labels[place]) for place in np.flatnonzero(np.bincount(places) < 5)]:
        notes.append(f"classes with under 5 rows can hardly be learned: {checks.listing(rare)}")
    return Target(name, rows, places, labels, notes)


def _respelled(texts: NDArray[Any], notes: list[str]) -> NDArray[Any]:
    usual = usual_spellings(Counter(texts))
    if changes := [f"{text!r} as {other!r}" for text, other in usual.items() if text != other]:
        notes.append(f"the target is spelled in several ways; read {checks.listing(changes)}")
    return np.array([usual[text] for text in texts], object)


def _left_out(table: Table, rows: NDArray[np.bool_], why: str) -> str:
    lines = table.lines[rows].tolist()
    return f"left out {checks.counted(len(lines), 'row')} where {why} ({on_lines(lines)})"


def _codes(numbers: NDArray[Any]) -> list[float]:
    """What would count as a code in an input, unless it may be a real limit such as 50,000."""
    (name,) = default_names(1)
    recipe = TableTransformer({name: "number"}).fit(numbers[:, None]).columns[0]
    codes = getattr(recipe, "missing", ())
    return [code for code in codes if code < 0 or set(f"{code:.0f}") == {"9"}]


def _are_class_numbers(name: str, numbers: NDArray[Any]) -> bool:
    distinct, counts = np.unique(numbers, return_counts=True)
    if len(distinct) == 2 and len(numbers) > 2:
        return True
    if (distinct % 1).any() or len(distinct) > MOST_CLASSES:
        return False
    if _CLASS_NAME.fullmatch(loose(name)):
        return len(numbers) >= 2 * len(distinct)
    if len(distinct) <= _FEW:
        return len(numbers) >= 3 * len(distinct)
    # Many codes run on from 0 or 1 and are about equally common. A count thins out instead.
    is_run = distinct[0] in (0, 1) and distinct[-1] - distinct[0] == len(distinct) - 1
    return bool(is_run and len(distinct) <= 64 and counts.min() >= max(5, counts.mean() / 2))


def _classes(name: str, values: NDArray[Any]) -> tuple[tuple[Any, ...], NDArray[np.intp]]:
    distinct, places = np.unique(values, return_inverse=True)
    advice = "choose another target" + ", or regression" * (values.dtype != object)
    if len(distinct) > MOST_CLASSES:
        raise LimitError(
            f"the target {name!r} has {len(distinct):,} different values, and the limit is "
            f"{MOST_CLASSES:,} classes; {advice}"
        )
    if len(distinct) > max(_FEW, 0.8 * len(values)):
        raise DataError(
            f"the target {name!r} has {len(distinct):,} different values on {len(values):,} rows, "
            f"so it holds no classes to learn; {advice}"
        )
    labels = distinct.tolist()
    if values.dtype != object and not (distinct % 1).any():
        labels = list(map(int, labels))
    return tuple(labels), places
