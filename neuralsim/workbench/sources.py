"""Choosing the data of the Train view. Each source keeps its state while another is shown."""

import math
from collections.abc import Callable, Iterator
from functools import partial

from neuralsim import checks
from neuralsim.drawing.spheres import HUES
from neuralsim.errors import LimitError
from neuralsim.experiments.planes import LABELS, SETS, labelled_points
from neuralsim.workbench import datasets, fields
from neuralsim.workbench.fields import Field
from neuralsim.workbench.plane import MOST_POINTS, Plane, colours_for
from neuralsim.workbench.table_source import TableSource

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
        self.table = TableSource(partial(self.choose, TABLE))
        self.data = datasets.from_points(self._points[self.name])

    def plane(self) -> Plane | None:
        if self.name != TABLE:  # A class keeps its colour while others come and go.
            colours = [HUES[LABELS.index(label)] for label in self.data.labels or ()]
            return Plane(self.data, (0, 1), colours)
        if len(self.data.axes) < 2:
            return None
        return Plane(self.data, self.table.dimensions, colours_for(self.data))

    def choose(self, name: str) -> None:
        self.name = name
        table = self.table.data if name == TABLE else None
        self.data = table or datasets.from_points(self._points[name])
        self._changed(True)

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
        names = [*self._points, *[TABLE] * (self.table.data is not None)]
        yield fields.choice("Data set", self.name, names, self.choose)
        if self.name == TABLE:
            yield from self.table.fields()
            return
        pen = partial(setattr, self, "pen")
        yield Field("toggle", "A click in the picture places", self.pen, pen, (*LABELS, ERASER))
        yield fields.button(
            "Clear points" if self.name == OWN else "Restore points", "", self._clear
        )

    def _clear(self) -> None:
        self._points[self.name] = [] if self.name == OWN else _first_points(self.name)
        self.choose(self.name)


def _first_points(name: str) -> list[Point]:
    points, labels = labelled_points(BUILT_IN[name], noise=0.015 if name == "Spirals" else 0.06)
    return [(x, y, label) for (x, y), label in zip(points.tolist(), labels, strict=True)]
