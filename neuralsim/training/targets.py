"""Reading targets: labels or numbers, for each sample or for each frame."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralsim import checks
from neuralsim.errors import ArgumentTypeError, DataError, ShapeError
from neuralsim.markers import NO_TARGET
from neuralsim.networks.arrays import Columns, Place, is_many, is_masked, is_sparse, row_number
from neuralsim.networks.labels import plain_label, sorted_labels
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.readout import require_outputs_for
from neuralsim.networks.samples import Samples, listed
from neuralsim.neurons.tables import Floats

LONGEST_LOOKUP_TABLE = 2**16


@dataclass
class Targets:
    """Either `numbers` as [rows, outputs] with NaN for gaps, or `classes`, which index `labels`."""

    every_frame: bool
    place: Place
    numbers: Floats | None = None
    labels: tuple[Any, ...] | None = None
    classes: NDArray[np.int64] | None = None  # A gap is one past the last label.


def read_targets(
    net: NeuralNetwork, targets: Any, samples: Samples, labels: tuple[Any, ...] | None
) -> Targets:
    if targets is None or isinstance(targets, Mapping):
        raise ArgumentTypeError(f"targets must be a list, one for each sample, not {targets!r:.40}")
    items = targets.toarray() if is_sparse(targets) else listed(targets, "targets")
    if len(items) != len(samples):
        raise ShapeError(
            f"got {checks.counted(len(samples), 'sample')} "
            f"but {checks.counted(len(items), 'target')}"
        )
    if is_masked(items):
        items = np.where(np.ma.getmaskarray(items), np.array(NO_TARGET), items.data.astype(object))
    items = np.asarray(items) if hasattr(items, "__array__") else _as_rows_if_plain(items)
    every_frame = len(samples.offsets) > 0 and (
        _is_by_frame(items, len(net.outputs)) or _are_frame_labels(items, samples, labels)
    )
    place = samples.place if every_frame else row_number
    if every_frame:
        items = _by_frame(items, samples)

    asked = next((item for item in items if item is not NO_TARGET), NO_TARGET)
    if asked is NO_TARGET:
        raise DataError("every target is NO_TARGET, so there is nothing to learn")
    if not is_many(asked) and (
        labels is not None or len(net.outputs) > 1 or isinstance(asked, str)
    ):
        labels, classes = _classes(net, items, labels, place)
        return Targets(every_frame, place, labels=labels, classes=classes)
    return Targets(every_frame, place, _numbers(net, items, is_many(asked), place))


def _as_rows_if_plain(items: Any) -> Any:
    """An array is far quicker to check. Bare labels stay in their list, which keeps their types."""
    if len(items) and is_many(items[0]):
        with contextlib.suppress(ValueError):  # The lengths differ.
            if (rows := np.asarray(items)).dtype.kind == "f":
                return rows
    return items


def _is_by_frame(items: Any, outputs: int) -> bool:
    """A list of as many numbers as there are outputs is one row, for the last frame."""
    if getattr(items, "dtype", object) != np.dtype(object):
        is_row = items.shape[1:] == (outputs,) and items.dtype.kind in "biuf"
        return bool(items.ndim > 1 and not is_row)
    return any(
        len(item) != outputs or any(is_many(part) or isinstance(part, str) for part in item)
        for item in items
        if is_many(item)
    )


def _are_frame_labels(items: Any, samples: Samples, labels: tuple[Any, ...] | None) -> bool:
    """Whole labels look like rows of numbers if there are as many frames as outputs."""
    if not labels or len(labels) < 2 or getattr(items, "dtype", np.dtype(object)).kind == "f":
        return False
    rows = [row for row in items if is_many(row)]
    if not rows or not (samples.rows.lengths == len(rows[0])).all():
        return False
    values = {value for row in rows for value in row if value is not NO_TARGET}
    if not all(isinstance(value, Integral | np.bool_) and value in labels for value in values):
        return False
    return not all(list(row).count(1) == 1 == len(row) - list(row).count(0) for row in rows)


def _by_frame(items: Any, samples: Samples) -> Any:
    lengths = samples.rows.lengths.tolist()
    if getattr(items, "ndim", 0) > 1 and set(lengths) == {items.shape[1]}:
        return items.reshape(-1, *items.shape[2:])
    for row, (item, frames) in enumerate(zip(items, lengths, strict=True)):
        if item is not NO_TARGET and (not is_many(item) or len(item) != frames):
            raise ShapeError(
                f"the target of row {row} is neither a number for each output nor a target "
                f"for each of its {checks.counted(frames, 'frame')}: {item!r:.60}"
            )
    if len({getattr(item, "shape", (row,) * 2)[1:] for row, item in enumerate(items)}) == 1:
        return np.concatenate([np.asarray(item, getattr(item, "dtype", object)) for item in items])
    pairs = zip(items, lengths, strict=True)
    return [part for item, n in pairs for part in ([item] * n if item is NO_TARGET else item)]


def _numbers(net: NeuralNetwork, items: Any, are_rows: bool, place: Place) -> Floats:
    columns, gaps = Columns("output", net.outputs, net.dtype), []
    if getattr(items, "dtype", object) != np.dtype(object):
        rows = items if are_rows else items[:, None]
    else:
        rows = list(items) if are_rows else [[item] for item in items]
        for index, row in enumerate(rows):
            row = [row] * len(net.outputs) if row is NO_TARGET else row
            is_plain = getattr(row, "dtype", object) != np.dtype(object) or not is_many(row)
            if not is_plain and any(value is NO_TARGET for value in row):
                gaps += [(index, column) for column, value in enumerate(row) if value is NO_TARGET]
                rows[index] = [0 if value is NO_TARGET else value for value in row]

    def target_of(row: int) -> str:
        return f"the target of {place(row)}"

    numbers: Floats = columns.matrix(rows, target_of)
    columns.require_finite(numbers, target_of)
    if gaps:
        numbers[tuple(zip(*gaps, strict=True))] = np.nan
    return numbers


def _classes(
    net: NeuralNetwork, items: Any, labels: tuple[Any, ...] | None, place: Place
) -> tuple[tuple[Any, ...], NDArray[np.int64]]:
    distinct, codes = _distinct(items)
    found = {}
    for code, label in enumerate(distinct):
        if label is not NO_TARGET:
            try:
                found[code] = plain_label(label)
            except DataError:
                plain_label(label, f"the target of {place(int((codes == code).argmax()))}")
    if labels is None:
        labels = sorted_labels(found.values())
    require_outputs_for(net, labels)
    numbers = {label: number for number, label in enumerate(labels)}
    lookup = np.full(len(distinct), len(labels))
    for code, label in found.items():
        if label not in numbers:
            raise DataError(
                f"the target of {place(int((codes == code).argmax()))} is {label!r}, which is not "
                f"one of the network's labels ({checks.listing(map(repr, labels))})"
            )
        lookup[code] = numbers[label]
    return labels, lookup[codes]


def _distinct(items: Any) -> tuple[list[Any], NDArray[np.int64]]:
    """The different items, and for each item its index among them."""
    if isinstance(items, np.ndarray):
        is_whole = items.dtype.kind in "iu"
        if is_whole and items.min() >= 0 and items.max() < LONGEST_LOOKUP_TABLE:
            items = items.astype(np.int64, copy=False)
            is_present = np.bincount(items) > 0
            return is_present.nonzero()[0].tolist(), (is_present.cumsum() - 1)[items]
        items = items.tolist()
    try:
        codes = {item: code for code, item in enumerate(dict.fromkeys(items))}
    except TypeError:
        row = next(row for row, item in enumerate(items) if is_many(item) or not item.__hash__)
        raise ShapeError(f"target {row} is {items[row]!r:.60}, but the first is a label") from None
    return list(codes), np.fromiter(map(codes.__getitem__, items), np.int64, len(items))
