"""What happens to raw rows before a training: holding some back, and fitting the transformer."""

import copy
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any

import numpy as np

from neuralsim import checks
from neuralsim.errors import ArgumentTypeError, DataError, SettingError, ShapeError
from neuralsim.networks.arrays import is_sparse
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.samples import listed
from neuralsim.neurons.tables import Indices

Pair = tuple[Any, Any]


@contextmanager
def fitting(net: NeuralNetwork, items: Any) -> Iterator[None]:
    """Fit the transformer if it has not been. If the block raises, it is as it was."""
    transformer = net.transformer
    if transformer is None or transformer.fitted:
        yield
        return
    before = {name: copy.copy(value) for name, value in vars(transformer).items()}
    try:
        transformer.fit(items)
        transformer.fitted = True
        yield
    except BaseException:
        vars(transformer).clear()
        vars(transformer).update(before)
        raise


def held_back(inputs: Any, targets: Any, validation: Any, seed: int) -> tuple[Pair, Pair | None]:
    """The rows to train on and those to validate with, given a pair or a share to hold back."""
    if validation is None:
        return (inputs, targets), None
    if isinstance(validation, tuple | list) and len(validation) == 2:
        return (inputs, targets), (listed(validation[0]), validation[1])
    if not isinstance(validation, float | np.floating):
        raise ArgumentTypeError(
            "validation must be a pair (inputs, targets), or a share such as 0.2"
        )
    count = row_count(inputs)
    if targets is None or row_count(targets) != count:
        raise ShapeError(f"each of the {checks.counted(count, 'sample')} needs one target")
    held = round(checks.within("validation", validation, 0, 1) * count)
    if not 0 < held < count:
        raise SettingError(f"validation={validation} holds back {held} of {count} rows")
    shuffled = _keeping_each_class(np.random.default_rng(seed).permutation(count), targets)
    kept, back = np.sort(shuffled[held:]), np.sort(shuffled[:held])
    return (take(inputs, kept), take(targets, kept)), (take(inputs, back), take(targets, back))


def _keeping_each_class(order: Indices, targets: Any) -> Indices:
    """Move a row of each label to the end, so that no class is held back whole."""
    labels = take(targets, order)
    if is_sparse(labels) or getattr(labels, "ndim", 1) > 1:
        return order
    lasts = {
        label: place for place, label in enumerate(labels) if isinstance(label, str | Integral)
    }
    if 2 * len(lasts) > len(order):  # So many whole numbers are quantities.
        return order
    is_last = np.isin(np.arange(len(order)), list(lasts.values()))
    return order[is_last.argsort(kind="stable")]


@contextmanager
def naming_validation() -> Iterator[None]:
    try:
        yield
    except DataError as error:
        raise type(error)(f"among the validation rows, {error}") from None


@contextmanager
def naming_unsplit_rows(
    net: NeuralNetwork, items: Any, validation: Any, check_all: Callable[[], object]
) -> Iterator[None]:
    """After a share was held back, name a bad row by the number that it had before."""
    try:
        yield
    except DataError:
        if not isinstance(validation, Real):
            raise
        with fitting(net, items):
            check_all()
            raise


def row_count(items: Any) -> int:
    if isinstance(items, Mapping):
        return min(map(len, items.values()), default=0)
    return int(items.shape[0]) if hasattr(items, "shape") else len(items)


def take(items: Any, rows: Indices) -> Any:
    """Some rows of a list, an array, a DataFrame, a table or a dict of columns."""
    if isinstance(items, Mapping):
        return {name: take(column, rows) for name, column in items.items()}
    if hasattr(items, "shape"):
        return getattr(items, "iloc", items.tocsr() if is_sparse(items) else items)[rows]
    return [items[row] for row in rows.tolist()]
