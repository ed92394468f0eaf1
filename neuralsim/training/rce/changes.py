"""What the RCE rule did, and what it could not do, as plain data."""

import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from neuralsim import checks
from neuralsim.neurons.tables import Floats, Indices

logger = logging.getLogger("neuralsim.rce")


class Change(NamedTuple):
    """One prototype added or shrunk, because of one sample."""

    kind: Literal["add", "shrink"]
    epoch: int  # from 1
    step: int  # the samples shown so far over all epochs, this one included
    row: int  # the sample's; -1 if it was given to `sample` alone
    label: Any  # the sample's
    prototype: str
    radius: float
    previous: float | None = None  # the radius before a shrink
    distance: float = 0.0
    center: tuple[float, ...] | None = None  # of an added prototype

    def __str__(self) -> str:
        where = f"epoch {self.epoch}, row {self.row} " if self.row >= 0 else "sample "
        if self.kind == "add":
            center = checks.listing(f"{value:g}" for value in self.center or ())
            what = f"add {self.prototype} at ({center}) with radius {self.radius:g}"
        else:
            what = f"shrink {self.prototype} from {self.previous:g} to {self.radius:g}"
        return f"{where}({self.label!r}): {what}"


@dataclass
class Changes:
    """Many changes, a column each. Making an object of each would take as long as the training."""

    epoch: int
    steps: Indices
    rows: Indices
    labels: Any
    prototypes: Any
    numbers: Floats  # [change, (radius, previous radius or NaN for an add, distance)]
    centers: Floats  # of those that were added

    def __len__(self) -> int:
        return len(self.steps)

    def __iter__(self) -> Iterator[Change]:
        centers = map(tuple, self.centers.tolist())
        columns = self.steps, self.rows, self.labels, self.prototypes, *self.numbers.T
        for step, row, label, name, radius, previous, distance in zip(
            *(column.tolist() for column in columns), strict=True
        ):
            facts = self.epoch, step, row, label, name, radius
            if math.isnan(previous):
                yield Change("add", *facts, center=next(centers))
            else:
                yield Change("shrink", *facts, previous, distance)

    def log(self) -> None:
        if logger.isEnabledFor(logging.DEBUG):
            for change in self:
                logger.debug("%s", change)


class Conflict(NamedTuple):
    """A sample inside a prototype of another class that can shrink no further."""

    row: int
    label: Any
    prototype: str
    prototype_label: Any
    distance: float

    def __str__(self) -> str:
        return (
            f"row {self.row} ({self.label!r}) is at distance {self.distance:g} from "
            f"{self.prototype} ({self.prototype_label!r})"
        )
