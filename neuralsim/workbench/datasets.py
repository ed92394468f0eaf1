"""What the Train view learns from: points in a plane, or the rows of a table."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuralsim.drawing.text import number
from neuralsim.errors import LimitError
from neuralsim.experiments.planes import LABELS
from neuralsim.experiments.tables import train_table
from neuralsim.experiments.tables.answers import training_record
from neuralsim.experiments.tables.targets import read_target
from neuralsim.formats.tables.table import Table
from neuralsim.neurons.tables import Floats, Indices
from neuralsim.training.automatic import Recipe
from neuralsim.transformers.columns import NumberColumn
from neuralsim.transformers.table import TableTransformer

MOST_ROWS, MOST_COLUMNS = 25_000, 200
BANDS = 5
_SQUARE = 1.08


class Axis(NamedTuple):
    """An input's range in the picture. In the table's units, x is `center + scale * x`."""

    name: str
    low: float
    high: float
    center: float = 0.0
    scale: float = 1.0


class Rows(NamedTuple):
    inputs: Floats
    #: Places in the labels or, where there are none, numbers.
    values: NDArray[Any]


@dataclass(frozen=True, eq=False)
class Dataset:
    training: Rows
    held_out: Rows
    labels: tuple[Any, ...] | None
    axes: list[Axis]
    #: For a table: what made the inputs, and what `neuralsim predict` needs to know of the file.
    transformer: TableTransformer | None = None
    record: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @cached_property
    def targets(self) -> Any:
        values = self.training.values
        return values[:, None] if self.labels is None else [self.labels[each] for each in values]

    @cached_property
    def typical(self) -> Floats:
        """The row nearest to the mean, which unlike the mean has a real value in each column."""
        inputs = self.training.inputs
        if not len(inputs):
            return np.zeros(len(self.axes))
        row: Floats = inputs[np.square(inputs - inputs.mean(axis=0)).sum(axis=1).argmin()]
        return row

    @cached_property
    def limits(self) -> Floats:
        """For numbers, the limits between bands that hold about equally many rows."""
        return np.unique(np.quantile(self.training.values, np.arange(1, BANDS) / BANDS))

    @property
    def legend(self) -> list[str]:
        if self.labels is not None:
            return [str(label) for label in self.labels]
        limits = [number(limit) for limit in self.limits]
        return [f"under {limits[0]}", *(f"from {limit}" for limit in limits)]

    def shades(self, values: NDArray[Any]) -> Indices:
        """Each value's place in the legend."""
        return values if self.labels is not None else np.digitize(values, self.limits)


def from_points(points: list[tuple[float, float, str]]) -> Dataset:
    labels = tuple(label for label in LABELS if any(point[2] == label for point in points))
    inputs = np.array([point[:2] for point in points], float).reshape(-1, 2)
    rows = Rows(inputs, np.array([labels.index(point[2]) for point in points], np.intp))
    axes = [Axis(name, -_SQUARE, _SQUARE) for name in "xy"]
    return Dataset(rows, Rows(inputs[:0], rows.values[:0]), labels, axes)


def require_room(table: Table) -> None:
    if len(table) > MOST_ROWS or len(table.columns) > MOST_COLUMNS:
        raise LimitError(
            f"the table has {len(table):,} rows and {len(table.columns):,} columns, and the "
            f"workbench takes {MOST_ROWS:,} and {MOST_COLUMNS}; use the command neuralsim train"
        )


def from_table(table: Table, target: str, task: str | None) -> Dataset:
    """Split and scaled just as `neuralsim train` would, which the briefest training tells."""
    briefest = Recipe(hidden=[], epochs=1, weight_decay=0)
    result = train_table(table, target, task=task, recipe=briefest)
    transformer, goal = result.network.transformer, read_target(table, target, task, False)
    assert isinstance(transformer, TableTransformer)
    training, held_out = (
        Rows(
            transformer.transform_many(table.without(target)[rows]),
            goal.values[goal.rows.searchsorted(rows)],
        )
        for rows in (result.training_rows, result.held_out_rows)
    )
    axes = _axes(transformer, np.vstack([training.inputs, held_out.inputs]))
    record: dict[str, Any] = training_record(result.network) | {"scores": {}}
    return Dataset(training, held_out, goal.labels, axes, transformer, record, result.notes)


def _axes(transformer: TableTransformer, inputs: Floats) -> list[Axis]:
    units = {
        column.name: (column.center, column.scale or 1.0)
        for column in transformer.columns
        if isinstance(column, NumberColumn) and column.kind == "number"
    }
    lows, highs = inputs.min(axis=0), inputs.max(axis=0)
    margins = 0.08 * np.where(highs > lows, highs - lows, 1)
    return [
        Axis(name, low, high, *units.get(name, ()))
        for name, low, high in zip(transformer.names, lows - margins, highs + margins, strict=True)
    ]
