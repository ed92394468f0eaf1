"""Class labels."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from neuralsim.errors import ArgumentTypeError, DataError, SettingError


def plain_label(label: object, where: str = "a label") -> Any:
    """A string, number or truth value as a Python object, whether or not it came from NumPy."""
    if isinstance(label, np.generic):
        label = label.item()
    if not isinstance(label, str | int | float) or (isinstance(label, float) and math.isnan(label)):
        raise DataError(f"{where} is {label!r}, but labels are strings, numbers, True or False")
    return label


def sorted_labels(labels: Iterable[Any]) -> tuple[Any, ...]:
    """Numbers before strings, so that a mix has an order too."""
    return tuple(sorted(labels, key=lambda label: (isinstance(label, str), label)))


def checked_labels(labels: Iterable[object]) -> tuple[Any, ...]:
    if isinstance(labels, str | set | frozenset) or not isinstance(labels, Iterable):
        raise ArgumentTypeError(f"labels must be a list with one for each output, not {labels!r}")
    checked = tuple(plain_label(label) for label in labels)
    for label, count in Counter(checked).items():
        if count > 1:
            raise SettingError(f"the label {label!r} is given {count} times")
    return checked
