"""Reading the labels of samples, among which may be counterexamples."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from neuralsim import checks
from neuralsim.errors import ArgumentTypeError, DataError, ShapeError
from neuralsim.markers import COUNTEREXAMPLE
from neuralsim.networks.labels import plain_label, sorted_labels
from neuralsim.networks.samples import listed
from neuralsim.neurons.tables import Indices


def read_labels(
    targets: Any, count: int, known: tuple[Any, ...]
) -> tuple[tuple[Any, ...], Indices]:
    """The known labels followed by the new ones, and each sample's place among them.

    A counterexample has the place -1.
    """
    if targets is None or isinstance(targets, Mapping):
        raise ArgumentTypeError(f"expected a label for each sample, not {targets!r:.40}")
    items = listed(targets, "labels")
    if hasattr(items, "__array__"):
        items = np.asanyarray(items).tolist()
    if len(items) != count:
        raise ShapeError(
            f"got {checks.counted(count, 'sample')} but {checks.counted(len(items), 'label')}"
        )
    try:
        found = [plain_label(each) for each in dict.fromkeys(items) if each is not COUNTEREXAMPLE]
    except (DataError, TypeError):
        for row, item in enumerate(items):
            if item is not COUNTEREXAMPLE:
                plain_label(item, f"the label of row {row}")
        raise
    labels = tuple(dict.fromkeys([*known, *sorted_labels(found)]))
    places = {COUNTEREXAMPLE: -1} | {label: place for place, label in enumerate(labels)}
    return labels, np.fromiter(map(places.__getitem__, items), np.int64, count)
