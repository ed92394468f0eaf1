"""Choosing the data of the Train view. Each source keeps its state while another is shown."""

import math
from collections.abc import Callable, Iterator
from functools import partial

from neuralsim import checks
from neuralsim.drawing.spheres import HUES
from neuralsim.errors import LimitError, NeuralSimError
from neuralsim.experiments.planes import LABELS, SETS, labelled_points
from neuralsim.formats.table_data import Table
from neuralsim.formats.table_files import read_table
from neuralsim.workbench import datasets, fields
from neuralsim.workbench.benches import read_upload
from neuralsim.workbench.datasets import Dataset
from neuralsim.workbench.fields import Field
from neuralsim.workbench.plane import MOST_POINTS, Plane, colours_for

OWN, TABLE, ERASER = "My own points", "My table", "Erase"
BUILT_IN = {name.upper() if name == "xor" else name.capitalize(): name for name in SETS}
REACH = 0.06
Point = tuple[float, float, str]


class Sources:
    """`changed(is_new)` is told of other data, or with False of a point more or less."""

    def __init__(self, changed: Callable[[bool], None]) -> None:
        self._changed = changed
        self.name, self.pen = next(iter(BUILT_IN)), LABELS[0]
        self._points: dict[str, list[Point]] = {name: _first_points(name) for name in BUILT_IN}
        self._points[OWN] = []
        self._table: tuple[Table, Dataset] | None = None
        self.data = datasets.from_points(self._points[self.name])
        self._dimensions = (0, 1)

    def plane(self) -> Plane | None:
        if self.name != TABLE:  # A class keeps its colour while others come and go.
            colours = [HUES[LABELS.index(label)] for label in self.data.labels or ()]
            return Plane(self.data, (0, 1), colours)
        if len(self.data.axes) < 2:
            return None
        return Plane(self.data, self._dimensions, colours_for(self.data))

    def choose(self, name: str) -> None:
        self.name = name
        self.data = (
            self._table[1]
            if name == TABLE and self._table
            else datasets.from_points(self._points[name])
        )
        self._changed(True)

    def open_file(self, name: str, content: bytes) -> None:
        table = read_upload(read_table, name, content)
        datasets.require_room(table)
        problems = []
        for target in _likely_targets(table):
            try:
                return self._use(table, target)
            except NeuralSimError as problem:
                problems.append(problem)
        raise problems[0]

    def click(self, across: float, up: float) -> None:
        """Place or erase a point, given as shares of the picture's sides."""
        if self.name == TABLE:
            return
        points = self._points[self.name]
        x, y = (
            axis.low + checks.within("a click", share, 0, 1) * (axis.high - axis.low)
            for axis, share in zip(self.data.axes, (across, up), strict=True)
        )
        if self.pen != ERASER:
            if len(points) >= MOST_POINTS:
                raise LimitError(
                    f"the picture holds {MOST_POINTS:,} points; upload more as a table"
                )
            points.append((x, y, self.pen))
        elif near := [point for point in points if math.dist(point[:2], (x, y)) < REACH]:
            points.remove(min(near, key=lambda point: math.dist(point[:2], (x, y))))
        else:
            return
        self.data = datasets.from_points(points)
        self._changed(False)

    def fields(self) -> Iterator[Field]:
        yield fields.heading("Data")
        names = [*self._points, *[TABLE] * (self._table is not None)]
        yield fields.choice("Data set", self.name, names, self.choose)
        if self.name == TABLE and self._table:
            yield from self._table_fields(self._table[0])
            return
        pen = partial(setattr, self, "pen")
        yield Field("toggle", "A click in the picture places", self.pen, pen, (*LABELS, ERASER))
        yield fields.button(
            "Clear points" if self.name == OWN else "Restore points", "", self._clear
        )

    def _table_fields(self, table: Table) -> Iterator[Field]:
        use = partial(self._use, table)
        yield fields.choice("Column to predict", self.data.record["target"], table.columns, use)
        names = [axis.name for axis in self.data.axes]
        for side, label in enumerate(("Across", "Up") if len(names) > 1 else ()):
            yield fields.choice(
                label, names[self._dimensions[side]], names, partial(self._turn, side)
            )

    def _turn(self, side: int, name: str) -> None:
        pair, place = list(self._dimensions), [axis.name for axis in self.data.axes].index(name)
        if place in pair:
            pair[pair.index(place)] = pair[side]
        pair[side] = place
        self._dimensions = pair[0], pair[1]

    def _use(self, table: Table, target: str) -> None:
        data = datasets.from_table(table, target)
        # Measurements make a better first picture than categories, which are only 0 or 1.
        order = sorted(range(len(data.axes)), key=lambda at: data.axes[at][3:] == (0, 1))
        self._table, self._dimensions = (table, data), (order[0], order[1 % len(order)])
        self.choose(TABLE)

    def _clear(self) -> None:
        self._points[self.name] = [] if self.name == OWN else _first_points(self.name)
        self.choose(self.name)


def _first_points(name: str) -> list[Point]:
    points, labels = labelled_points(BUILT_IN[name], noise=0.015 if name == "Spirals" else 0.06)
    return [(x, y, label) for (x, y), label in zip(points.tolist(), labels, strict=True)]


def _likely_targets(table: Table) -> list[str]:
    """A first guess, which the user sees and can change: text at either end, or else the last."""
    ends = dict.fromkeys([table.columns[-1], table.columns[0], *table.columns[-2:-5:-1]])
    first_two = list(ends)[:2]
    return sorted(ends, key=lambda name: not (name in first_two and table.dtypes[name] == "text"))
