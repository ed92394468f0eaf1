"""Turns users' numbers into arrays, and names the row when that fails."""

import contextlib
import copy
import math
import struct
from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass
from itertools import starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralsim import checks
from neuralsim.errors import DataError, ShapeError
from neuralsim.neurons.neuron import Node
from neuralsim.neurons.tables import Floats

Place = Callable[[int], str]


def row_number(row: int) -> str:
    return f"row {row}"


def is_sparse(data: object) -> bool:
    return hasattr(data, "tocsr")  # Asking SciPy would mean importing it.


def is_masked(data: Any) -> bool:
    return isinstance(data, np.ndarray) and hasattr(data, "mask")


def _unmasked(data: Any) -> Any:
    return np.where(np.ma.getmaskarray(data), np.nan, data.data) if is_masked(data) else data


def is_many(data: object) -> bool:
    """Whether it holds other things. A string counts as one thing."""
    return (
        isinstance(data, Sized)
        and not isinstance(data, str | bytes)
        and getattr(data, "ndim", 1) > 0
    )


def depth_of(data: Any) -> int:
    """The number of dimensions, judged by the first item."""
    if getattr(data, "dtype", object) != np.dtype(object) or getattr(data, "ndim", 0) > 1:
        return int(data.ndim)
    if not is_many(data):
        return 0
    return 1 + (depth_of(next(iter(data))) if len(data) else 0)


@dataclass
class Columns:
    """The neurons that the values of a row belong to."""

    role: str
    neurons: Sequence[Node]
    dtype: np.dtype[Any]

    def matrix(self, data: Any, place: Place = row_number) -> Any:
        """[rows, neurons] as an array or a CSR matrix. It may still hold NaN or infinity."""
        if is_sparse(data):
            return self._sparse_matrix(data, place)
        data = _unmasked(self.by_name(data))
        try:
            array = self._from_list(data) if type(data) is list else np.asarray(data)
        except ValueError:
            array = np.empty(0, object)
        if len(data) == 0:
            return np.zeros((0, len(self.neurons)), self.dtype)
        if array.dtype.kind not in "biuf" or array.shape[1:] != (len(self.neurons),):
            rows = array if getattr(data, "ndim", 1) > 1 else data
            array = np.array([self._numbers(row, place(i)) for i, row in enumerate(rows)])
        if array.dtype == self.dtype:
            return np.ascontiguousarray(array)
        with np.errstate(over="ignore"):
            return np.ascontiguousarray(array, self.dtype)

    def by_name(self, data: Any) -> Any:
        """A DataFrame or Series whose columns are named as the neurons, put in their order."""
        if hasattr(data, "iloc") and len(data.axes[-1]) == len(self.neurons):
            names = [neuron.name for neuron in self.neurons]
            if set(data.axes[-1]) == set(names):
                return data[names]
        return data

    def _from_list(self, rows: list[Any]) -> NDArray[Any]:
        kinds = set(map(type, rows))
        if kinds <= {list, tuple} and self.neurons:
            pack = struct.Struct(f"={len(self.neurons)}d").pack  # thrice as quick as NumPy
            with contextlib.suppress(struct.error, TypeError, ArithmeticError):
                packed = bytearray().join(starmap(pack, rows))
                return np.frombuffer(packed).reshape(len(rows), len(self.neurons))
        if kinds - {list, tuple, np.ndarray}:
            rows = [_unmasked(self.by_name(row)) for row in rows]
        return np.asarray(rows)

    def require_finite(self, matrix: Any, place: Place = row_number) -> None:
        values: Floats = matrix.data if is_sparse(matrix) else matrix.ravel()
        if len(values) == 0 or (math.isfinite(values.min()) and math.isfinite(values.max())):
            return
        first = int(np.isfinite(values).argmin())
        if is_sparse(matrix):
            row, column = matrix.indptr.searchsorted(first, "right") - 1, matrix.indices[first]
        else:
            row, column = divmod(first, len(self.neurons))
        what = "NaN" if np.isnan(values[first]) else f"infinite in {self.dtype}"
        raise DataError(f"{self._value(place(row), column)} is {what}")

    def _sparse_matrix(self, data: Any, place: Place) -> Any:
        matrix = copy.copy((data.reshape(1, -1) if data.ndim == 1 else data).tocsr())
        if matrix.dtype.kind not in "biuf":
            raise DataError(f"sparse rows must hold real numbers, not {matrix.dtype}")
        self._require_length(matrix.shape[1], place(0))
        try:
            matrix.check_format()  # Kernels trust the indices.
        except ValueError as error:
            raise DataError(f"the sparse rows are damaged: {error}") from None
        with np.errstate(over="ignore"):  # SciPy's astype would sort every row.
            matrix.data = np.ascontiguousarray(matrix.data, self.dtype)
        matrix.indices, matrix.indptr = map(np.ascontiguousarray, (matrix.indices, matrix.indptr))
        self.require_finite(matrix, place)
        return matrix

    def _numbers(self, row: Any, place: str) -> list[float]:
        if is_sparse(row):
            row = row.toarray().ravel()
        if not is_many(row) or isinstance(row, dict | set | frozenset):
            raise (ShapeError if is_number(row) else DataError)(
                f"{place} is {row!r:.60}, but it should be a list of numbers for {self._all}"
                + ("; to take text, give the network a transformer" if isinstance(row, str) else "")
            )
        self._require_length(len(row), place)
        for column, value in enumerate(row):
            if not is_number(value):
                error = ShapeError if is_many(value) else DataError
                raise error(f"{self._value(place, column)} is {value!r:.60}, not a number")
        return [
            float(value) if abs(value) <= 1.7e308 or value != value else math.inf for value in row
        ]

    def _require_length(self, length: int, place: str) -> None:
        if length != len(self.neurons):
            values = checks.counted(length, "value")
            raise ShapeError(f"{place} has {values}, but the network has {self._all}")

    def _value(self, place: str, column: int) -> str:
        return f"in {place}, the value for the {self.role} {self.neurons[column].name!r}"

    @property
    def _all(self) -> str:
        names = checks.listing(neuron.name for neuron in self.neurons)
        return checks.counted(len(self.neurons), self.role) + (f" ({names})" if names else "")


def is_number(value: object) -> bool:
    is_other = isinstance(value, str | bytes | complex | np.complexfloating) or is_many(value)
    return hasattr(value, "__float__") and not is_other
