"""What each call takes as input: one vector, the frames of a run, or many samples."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from neuralsim import checks
from neuralsim.engine.feeding import rows_are_finite
from neuralsim.engine.plan import NO_LONGS, Rows
from neuralsim.errors import ArgumentTypeError, ShapeError
from neuralsim.networks.arrays import (
    Columns,
    Place,
    depth_of,
    is_many,
    is_masked,
    is_sparse,
    row_number,
)
from neuralsim.networks.editing import EditableNetwork

NEEDS_SEQUENCES = "this network has delayed connections, so a sample is a sequence [frames, inputs]"
NEEDS_VECTORS = "this network has no delayed connections, so a sample is one vector"


class Samples:
    """Input rows as a `matrix`, dense or sparse, and for sequences the `offsets` of their rows."""

    def __init__(
        self, columns: Columns, data: Any, offsets: Any = NO_LONGS, place: Place = row_number
    ) -> None:
        self.columns, self.offsets = columns, offsets
        self.place = self._frame_number if len(offsets) else place
        self.matrix = columns.matrix(data, self.place)
        self.rows = Rows.of(self.matrix, offsets)

    def checked(self) -> "Samples":
        """Raise if any value is NaN or infinite."""
        if not rows_are_finite(self.rows):
            self.columns.require_finite(self.matrix, self.place)
        return self

    def __len__(self) -> int:
        return self.rows.samples

    def __getitem__(self, sample: int) -> Any:
        """A dense copy of one vector or sequence."""
        first, stop = (
            self.offsets[sample : sample + 2] if len(self.offsets) else (sample, sample + 1)
        )
        rows = self.matrix[first:stop]
        rows = rows.toarray() if is_sparse(rows) else rows.copy()
        return rows if len(self.offsets) else rows[0]

    def _frame_number(self, row: int) -> str:
        sample = int(np.searchsorted(self.offsets, row, "right")) - 1
        return f"frame {row - self.offsets[sample]} of row {sample}"


def listed(items: Any, what: str = "samples") -> Any:
    """Many items, in a form that has a length and can be read twice."""
    if isinstance(items, str | bytes):
        advice = "; put it in a list, or call net(sample) for one" if what == "samples" else ""
        raise ArgumentTypeError(f"expected many {what}, not the one string {items!r:.40}{advice}")
    if isinstance(items, set | frozenset):
        raise ArgumentTypeError(f"the {what} are a set, which has no order; pass a list")
    if is_sparse(items) or (is_many(items) and hasattr(items, "__getitem__")):
        return items
    if not isinstance(items, Iterable) or getattr(items, "ndim", 1) == 0:
        raise ArgumentTypeError(f"expected a list or an array of {what}, not {items!r:.60}")
    return list(items)


def many_samples(net: EditableNetwork, items: Any, are_sequences: bool) -> Samples:
    items = listed(items)
    if net.transformer is not None:
        items = net.transformer.transform_many(items)
    return numeric_samples(net, items, are_sequences)


def numeric_samples(net: EditableNetwork, data: Any, are_sequences: bool) -> Samples:
    columns, depth = _columns(net), depth_of(data)
    if isinstance(data, Mapping) and not is_sparse(data):
        raise ArgumentTypeError("samples given by column name need a TableTransformer")
    if depth == 1 and len(data) == 0:
        return Samples(columns, data)
    if are_sequences:
        return _sequences(columns, data, depth)
    if depth == 3 and not is_sparse(next(iter(data))):
        raise ShapeError(f"got sequences, but {NEEDS_VECTORS}; use run or propagate for frames")
    if depth == 1 and len(columns.neurons) == 1 and not is_sparse(data):
        return Samples(columns, _as_column(data))
    if depth == 1 and not is_sparse(data) and len(data) == len(columns.neurons):
        Samples(columns, [data])  # If it is no vector either, this says why.
        raise ShapeError("got one vector where many are due; put it in a list, or call net(sample)")
    return Samples(columns, data)


def one_sample(net: EditableNetwork, data: Any, is_sequence: bool) -> Samples:
    data = _drained(data)
    if not is_sequence:
        return _vector(net, data, f"{NEEDS_VECTORS}; use forward for many")
    if depth_of(data) < 2 and not isinstance(data, str):
        raise ShapeError(f"{NEEDS_SEQUENCES}; use propagate or step for one vector")
    return _sequences(_columns(net), [data], 3)


def one_vector(net: EditableNetwork, data: Any) -> Samples:
    return _vector(net, _drained(data), "a step takes one vector; use run for many")


def frames(net: EditableNetwork, inputs: Any, is_one_item: bool) -> tuple[Samples, bool]:
    """The rows of a run, and whether they were given as one bare vector."""
    if net.transformer is None:
        data = _drained(inputs)
    elif isinstance(inputs, str | bytes | Mapping) or not isinstance(inputs, Iterable):
        data = net.transformer.transform(inputs)
    else:
        data = _transformed_frames(net.transformer, listed(inputs), is_one_item)
    if depth_of(data) == 1 and not is_sparse(data):
        if len(data) == 0 and net.inputs:
            return Samples(_columns(net), data), False
        if len(net.inputs) == 1 < len(data):
            data = _as_column(data)
    if depth_of(data) < 2:
        return _vector(net, data, "").checked(), True
    return Samples(_columns(net), data).checked(), False


def _transformed_frames(transformer: Any, inputs: Any, is_one_item: bool) -> Any:
    """A list may be one item, such as a table row, or an item for each frame."""
    readings = [transformer.transform, transformer.transform_many]
    likely, other = readings if is_one_item else readings[::-1]
    try:
        data = likely(inputs)
    except (TypeError, ValueError, AttributeError) as error:
        try:
            return other(inputs)
        except (TypeError, ValueError, AttributeError):
            raise error from None
    if depth_of(data) > 2:
        raise ShapeError("the transformer makes a sequence of each item, so pass one item")
    return data


def _drained(data: Any) -> Any:
    return list(data) if isinstance(data, Iterator) else data


def _columns(net: EditableNetwork) -> Columns:
    return Columns("input", net.inputs, net.dtype)


def transformed(net: EditableNetwork, item: Any) -> Any:
    return item if net.transformer is None else net.transformer.transform(item)


def _vector(net: EditableNetwork, data: Any, advice: str) -> Samples:
    is_sparse_row = is_sparse(data) and (data.ndim == 1 or data.shape[0] == 1)
    if depth_of(data) > 1 and not is_sparse_row:
        raise ShapeError(f"got several rows, but {advice}")
    if depth_of(data) == 0 and len(net.inputs) == 1 and not isinstance(data, str):
        data = [data]
    return Samples(_columns(net), data if is_sparse_row else [data], place=lambda _: "the sample")


def _as_column(values: Any) -> Any:
    if hasattr(values, "dtype"):
        return np.asanyarray(values)[:, None]
    return [value if isinstance(value, str) else [value] for value in values]


def _sequences(columns: Columns, data: Any, depth: int) -> Samples:
    if getattr(data, "ndim", 0) == 3 and data.shape[1]:
        samples, length, width = data.shape
        rows = np.asanyarray(data).reshape(samples * length, width)
        return Samples(columns, rows, np.arange(samples + 1) * length)
    if is_sparse(data) or (
        depth < 3 and any(depth_of(each) < 2 and _length(each) for each in data)
    ):
        raise ShapeError(
            f"{NEEDS_SEQUENCES}, and many are [samples, frames, inputs]; "
            "use net(sample) for one sequence, or propagate to keep the signals"
        )
    lengths = [_length(sequence) for sequence in data]
    if 0 in lengths:
        empty = lengths.index(0)
        raise ShapeError(
            f"row {empty} has no frames, but a sequence needs {checks.counted(1, 'frame')}"
        )
    offsets = np.cumsum([0, *lengths])
    if all(map(is_sparse, data)):
        from scipy.sparse import vstack

        if len({sequence.shape[1] for sequence in data}) == 1:
            return Samples(columns, vstack(list(data)), offsets)
    data = [_plain_frames(columns, sequence) for sequence in data]
    is_even = {getattr(sequence, "shape", ())[1:] for sequence in data} == {(len(columns.neurons),)}
    if is_even and not any(map(is_masked, data)):
        return Samples(columns, np.concatenate(data), offsets)
    return Samples(columns, [frame for sequence in data for frame in sequence], offsets)


def _plain_frames(columns: Columns, sequence: Any) -> Any:
    if hasattr(sequence, "iloc"):
        return columns.by_name(sequence).to_numpy()
    return sequence.toarray() if is_sparse(sequence) else sequence


def _length(sequence: Any) -> int:
    if is_sparse(sequence):
        return int(sequence.shape[0])
    if not is_many(sequence):
        raise ShapeError(f"got {sequence!r:.40} as a sample, but {NEEDS_SEQUENCES}")
    return len(sequence)
