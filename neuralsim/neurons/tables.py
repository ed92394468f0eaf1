"""The flat arrays behind neurons and connections. A row's number, its slot, is never reused."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Indices = NDArray[np.integer[Any]]

FIRST_CAPACITY = 64


class Table:
    """Columns of equal length, with spare rows at the end. Only `alive` rows count."""

    def __init__(self, **columns: DTypeLike) -> None:
        self.used = 0
        self.alive: Flags = np.zeros(FIRST_CAPACITY, bool)
        for name, dtype in columns.items():
            setattr(self, name, np.zeros(FIRST_CAPACITY, dtype))

    def extend(self, count: int) -> slice:
        """Take `count` new rows, all zero."""
        rows = slice(self.used, self.used + count)
        if rows.stop > len(self.alive):
            self._resize(max(rows.stop, 2 * self.used))
        self.alive[rows] = True
        self.used = rows.stop
        return rows

    def slots(self) -> NDArray[np.intp]:
        """The living rows, in the order they were added."""
        return self.alive[: self.used].nonzero()[0]

    def _resize(self, capacity: int) -> None:
        for name, column in vars(self).items():
            if name != "used":
                grown = np.zeros(capacity, column.dtype)
                grown[: self.used] = column[: self.used]
                setattr(self, name, grown)

    def __getstate__(self) -> dict[str, Any]:
        columns = {name: column for name, column in vars(self).items() if name != "used"}
        return {name: column[: self.used] for name, column in columns.items()}

    def __setstate__(self, columns: dict[str, Any]) -> None:
        # Copies, because joblib and Dask may hand over read-only or shared memory.
        vars(self).update({name: np.array(column) for name, column in columns.items()})
        self.used = len(self.alive)


class NeuronTable(Table):
    handle: NDArray[np.object_]
    activation: NDArray[np.object_]
    basis: Indices
    bias: Floats
    bias_frozen: Flags
    signal: Floats
    is_input: Flags
    fan_in: Indices
    fan_out: Indices

    def __init__(self, dtype: DTypeLike) -> None:
        super().__init__(
            handle=object,
            activation=object,
            basis=np.int8,
            bias=dtype,
            bias_frozen=bool,
            signal=dtype,
            is_input=bool,
            fan_in=np.int32,
            fan_out=np.int32,
        )


class ConnectionTable(Table):
    source: Indices
    target: Indices
    weight: Floats
    frozen: Flags
    delayed: Flags

    def __init__(self, dtype: DTypeLike) -> None:
        super().__init__(source=np.int32, target=np.int32, weight=dtype, frozen=bool, delayed=bool)
