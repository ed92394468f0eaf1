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

    def living(self) -> slice | NDArray[np.intp]:
        """An index for the same rows, which is quicker to use while none has been removed."""
        return slice(self.used) if self.alive[: self.used].all() else self.slots()

    def _resize(self, capacity: int) -> None:
        for name, column in self._columns().items():
            grown = np.zeros(capacity, column.dtype)
            grown[: self.used] = column[: self.used]
            setattr(self, name, grown)

    def _columns(self) -> dict[str, NDArray[Any]]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {name: column[: self.used] for name, column in self._columns().items()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._resize(self.used)  # a copy, because joblib and Dask may hand over shared memory


class Handles:
    """The neuron objects by slot, indexed like an array.

    They refer back to the wiring, and the garbage collector cannot see a loop through an array.
    """

    def __init__(self) -> None:
        self.items: list[Any] = []

    def __getitem__(self, slots: Any) -> Any:
        if isinstance(slots, int | np.integer):
            return self.items[slots]
        if isinstance(slots, slice):
            return np.fromiter(self.items[slots], object)
        slots = np.asarray(slots)
        slots = slots.nonzero()[0] if slots.dtype == bool else slots
        return np.fromiter(map(self.items.__getitem__, slots.tolist()), object, len(slots))

    def __setitem__(self, slot: int, handle: Any) -> None:
        self.items[slot : slot + 1] = [handle]


class NeuronTable(Table):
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
            activation=object,
            basis=np.int8,
            bias=dtype,
            bias_frozen=bool,
            signal=dtype,
            is_input=bool,
            fan_in=np.int32,
            fan_out=np.int32,
        )
        self.handle = Handles()


class ConnectionTable(Table):
    source: Indices
    target: Indices
    weight: Floats
    frozen: Flags
    delayed: Flags

    def __init__(self, dtype: DTypeLike) -> None:
        super().__init__(source=np.int32, target=np.int32, weight=dtype, frozen=bool, delayed=bool)
