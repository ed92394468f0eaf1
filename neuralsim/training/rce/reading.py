"""Checking what an RCE trainer is given, before anything changes."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from neuralsim import checks
from neuralsim.errors import LimitError, ShapeError, TrainingError
from neuralsim.networks.arrays import depth_of, is_sparse
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.rce.building import add_classes, class_labels
from neuralsim.networks.rce.labels import read_labels
from neuralsim.networks.rce.network import RCENetwork
from neuralsim.networks.rce.spheres import spheres_of
from neuralsim.networks.samples import numeric_samples
from neuralsim.training.rce.memory import Examples, as_keys
from neuralsim.training.rce.rule import NO_CLASS

MOST_SPREAD_VALUES = 2**28


class Given(NamedTuple):
    """Checked samples, with the inputs and the labels that the network needs for them."""

    examples: Examples
    labels: tuple[Any, ...]
    reader: NeuralNetwork  # the network itself or, if that has no inputs, a stand-in that has

    def shape(self, net: RCENetwork) -> None:
        if not net.inputs:
            net.add_inputs([each.name for each in self.reader.inputs])
        add_classes(net, self.labels)


def read(net: RCENetwork, items: Any, targets: Any, like: Given | None = None) -> Given:
    data = items if net.transformer is None else net.transformer.transform_many(items)
    reader = like.reader if like else net if net.inputs else _stand_in(net, data)
    matrix = numeric_samples(reader, data, False).checked().matrix
    if matrix.shape[0] == 0:
        raise ShapeError("there are no samples")
    if is_sparse(matrix) and math.prod(matrix.shape) > MOST_SPREAD_VALUES:
        raise LimitError(
            f"RCE training spreads sparse rows out, into at most {MOST_SPREAD_VALUES:,} values, "
            f"not {matrix.shape[0]:,} rows of {matrix.shape[1]:,}; use fewer inputs"
        )
    labels, classes = read_labels(
        targets, matrix.shape[0], (like or net).labels or class_labels(net)
    )
    points = matrix.toarray() if is_sparse(matrix) else matrix.copy()
    return Given(Examples(points, classes), labels, reader)


def holds_every_center(net: RCENetwork, examples: Examples) -> bool:
    """Each centre was a sample once, so this tells whether the earlier samples are here."""
    spheres = spheres_of(net._wiring)
    if not len(spheres):
        return True
    return set(as_keys(*examples)).issuperset(as_keys(spheres.centers, spheres.classes))


def require_bounded_growth(net: RCENetwork, examples: Examples) -> None:
    if math.isinf(net.max_radius) and (examples.classes != NO_CLASS).any():
        count = checks.counted(len(spheres_of(net._wiring)), "prototype")
        raise TrainingError(
            f"the network has {count} from samples that this trainer has not seen, and a new one "
            "with an infinite radius would swallow them; include the earlier samples, pass them "
            "to trainer.remember(inputs, targets), or set a finite net.max_radius"
        )


def _stand_in(net: RCENetwork, data: Any) -> NeuralNetwork:
    width = 1
    if getattr(data, "ndim", 0) == 2:
        width = data.shape[1]
    elif not isinstance(data, Mapping) and depth_of(data) > 1:
        first = next(iter(data))
        width = np.shape(first)[-1] if is_sparse(first) else len(first)
    if width == 0:
        raise ShapeError("row 0 has no values")
    stand_in, names = NeuralNetwork(0, net.dtype), getattr(net.transformer, "names", None) or ()
    if hasattr(data, "iloc") and data.ndim == 2 and data.columns.is_unique:
        names = [name for name in data.columns if isinstance(name, str) and name]
    free = [net._wiring.free_name(f"{name}#", 1) if name in net else name for name in names]
    stand_in.add_inputs(free if len(free) == width else width)
    return stand_in
