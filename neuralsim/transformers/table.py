"""Rows of a table as scaled inputs."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np

from neuralsim import checks
from neuralsim.errors import DataError, SettingError, ShapeError
from neuralsim.transformers.cells import default_names, places_of
from neuralsim.transformers.columns import (
    KINDS,
    Column,
    IgnoredColumn,
    NumberColumn,
    Numbers,
    column_from,
    state_of,
)
from neuralsim.transformers.fitting import Settings, center_and_scale, fit_column
from neuralsim.transformers.rows import Cells, Columns, columns_of, columns_of_row
from neuralsim.transformers.transformer import CheckedTransformer


class TableTransformer(CheckedTransformer):
    """Scales numbers, gives each category an input, and fills and marks empty cells.

    `fit` learns a recipe for each column, which `columns` then lists. Columns are matched by
    name where both tables have names, and otherwise by place.

    `kinds` overrules what `fit` would find, as in `{"zip": "text", "notes": "ignored"}`.
    `missing` lists numbers that stand for an empty cell. `scaling` is "standard" (mean 0 and
    deviation 1), "long-tails" (the same, and a compressed second input for a column with far
    values), "range" (0 to 1) or "none".

    >>> table = TableTransformer().fit([{"kg": 2, "pet": "cat"}, {"kg": 30, "pet": "dog"}])
    >>> table.names
    ['kg', 'pet=cat', 'pet=dog']
    >>> table.transform({"pet": "dog", "kg": 23}).tolist()
    [0.5, 0.0, 1.0]
    """

    _attributes = ("given_kinds", "missing", "scaling", "max_categories", "columns", "named")

    def __init__(
        self,
        kinds: Mapping[str, str] | None = None,
        *,
        missing: float | Iterable[float] = (),
        scaling: str = "standard",
        max_categories: int = 200,
    ) -> None:
        given: Mapping[str, str] = checks.instance("kinds", {} if kinds is None else kinds, Mapping)
        self.given_kinds = {str(name): kind for name, kind in given.items()}
        self.missing: list[Any] = list(missing) if isinstance(missing, Iterable) else [missing]
        self.scaling = scaling
        self.max_categories = max_categories
        #: The recipe of each training column, in order. Their inputs follow in that order.
        self.columns: list[Column] = []
        #: Whether the training table had column names.
        self.named = False
        self._check()

    def _check(self) -> None:
        checks.instance("kinds", self.given_kinds, dict)
        checks.instance("missing", self.missing, list)
        for name, kind in self.given_kinds.items():
            checks.one_of(f"the kind of column {name!r}", kind, KINDS)
        self.missing = [checks.number("missing", value) for value in self.missing]
        checks.one_of("scaling", self.scaling, ("standard", "long-tails", "range", "none"))
        self.max_categories = checks.whole("max_categories", self.max_categories)
        self.named = checks.flag("named", self.named)
        self.columns = list(map(column_from, checks.instance("columns", self.columns, list)))
        if len({column.name for column in self.columns}) < len(self.columns):
            raise SettingError("two columns have the same name")
        if self.fitted != any(column.inputs for column in self.columns):
            raise SettingError("it must have inputs if it is fitted, and only then")

    def state(self) -> dict[str, Any]:
        return super().state() | {"columns": [state_of(column) for column in self.columns]}

    @property
    def kinds(self) -> dict[str, str]:
        """The kind of each training column, as `read_table` takes them in `expect`."""
        return {column.name: column.kind for column in self._recipes()}

    @property
    def size(self) -> int:  # type: ignore[override]
        return sum(len(column.inputs) for column in self._recipes())

    @property
    def names(self) -> list[str]:  # type: ignore[override]
        names: dict[str, None] = {}
        for column in self._recipes():
            for name in column.inputs:
                while name in names:  # A column may be called "pet=cat".
                    name += "'"
                names[name] = None
        return list(names)

    @property
    def notes(self) -> list[str]:
        """What `fit` decided that a user may not expect."""
        notes: list[str] = []
        coded: dict[float, list[str]] = {}
        for column in self._recipes():
            if isinstance(column, IgnoredColumn) and column.name not in self.given_kinds:
                notes.append(f"column {column.name!r} is ignored: {column.reason}")
            for code in getattr(column, "missing", ())[len(self.missing) :]:
                coded.setdefault(code, []).append(repr(column.name))
        for code, names in coded.items():
            where = f"column{'s' * (len(names) > 1)} {checks.listing(names, 20)}"
            notes.append(f"in {where}, {code:.0f} counts as an empty cell")
        return notes

    def fit(self, items: Any) -> Self:
        """Learn each column's recipe from these rows, forgetting any earlier ones."""
        table = columns_of(items)
        if not table.length or not table.cells:
            raise ShapeError("a TableTransformer needs at least one row and one column to fit")
        names = table.names or default_names(len(table.cells))
        places = places_of(self.given_kinds, names)
        if unknown := [repr(name) for name in self.given_kinds if name not in places]:
            raise DataError(
                f"kinds names {checks.listing(unknown)}, "
                f"but the columns are {checks.listing(map(repr, names), 20)}"
            )
        kinds = {names[place]: self.given_kinds[name] for name, place in places.items()}
        settings = Settings(self.scaling, self.missing, self.max_categories)
        columns = [
            fit_column(name, cells, kinds.get(name), settings, name in table.texts)
            for name, cells in zip(names, table.cells, strict=True)
        ]
        reasons = [f"{c.name!r}: {c.reason}" for c in columns if isinstance(c, IgnoredColumn)]
        if len(reasons) == len(columns):
            raise DataError(
                f"no column can be learned from ({checks.listing(reasons)}); "
                "to use one all the same, name its kind in kinds"
            )
        self.columns, self.named, self.fitted = columns, table.names is not None, True
        return self

    @classmethod
    def standardising(cls, numbers: Any, names: Iterable[str] | None = None) -> Self:
        """Fitted to a matrix of finite numbers, with exactly one input for each column."""
        table = columns_of(numbers)
        transformer = cls()
        given = default_names(len(table.cells)) if names is None else list(names)
        for name, cells in zip(given, table.cells, strict=True):
            center, scale = center_and_scale(cells.astype(np.float64), "standard")
            transformer.columns.append(
                NumberColumn(name, "number", center, scale, center, False, (), ())
            )
        transformer.named, transformer.fitted = names is not None, True
        return transformer

    def transform(self, item: Any) -> Numbers:
        return self._inputs(columns_of_row(item)).ravel()

    def transform_many(self, items: Any) -> Numbers:
        return self._inputs(columns_of(items))

    def _recipes(self) -> list[Column]:
        if not self.fitted:
            raise SettingError("this TableTransformer is not fitted yet; call fit(rows) first")
        return self.columns

    def _inputs(self, table: Columns) -> Numbers:
        inputs = np.zeros((table.length, self.size))
        if not table.length and not table.names:
            return inputs
        cells = self._match(table)
        first = 0
        for column in self.columns:
            if not isinstance(column, IgnoredColumn):
                stop = first + len(column.inputs)
                column.write(cells[column.name], inputs[:, first:stop])
                first = stop
        return inputs

    def _match(self, table: Columns) -> dict[str, Cells]:
        names = [column.name for column in self.columns]
        if self.named and table.names is not None:
            places = places_of(names, table.names)
            needed = (c.name for c in self.columns if not isinstance(c, IgnoredColumn))
            if absent := [repr(name) for name in needed if name not in places]:
                raise ShapeError(
                    f"the table has no column {checks.listing(absent)}; "
                    f"its columns are {checks.listing(map(repr, table.names), 20)}"
                )
            return {name: table.cells[place] for name, place in places.items()}
        if len(table.cells) != len(names):
            raise ShapeError(
                f"row 0 has {checks.counted(len(table.cells), 'cell')}, but the training rows "
                f"had {len(names)} ({checks.listing(names)})"
            )
        return dict(zip(names, table.cells, strict=True))
