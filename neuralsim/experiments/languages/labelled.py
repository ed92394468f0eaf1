"""Checks on strings that come labelled as members or not."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from neuralsim import checks
from neuralsim.errors import DataError, ShapeError
from neuralsim.networks.samples import listed
from neuralsim.transformers import text


def checked_rows(strings: Any, accepted: Any) -> tuple[list[str], list[bool]]:
    """Plain strings and their plain labels, or an error that names the row."""
    strings = text.many_strings(listed(strings, "strings"))
    labels = list(listed(accepted, "labels"))
    if len(labels) != len(strings):
        raise ShapeError(
            f"got {checks.counted(len(strings), 'string')} but "
            f"{checks.counted(len(labels), 'label')}; each string needs True or False"
        )
    if not strings:
        raise DataError("there are no strings to learn from")
    for row, label in enumerate(labels):
        if not isinstance(label, int | float | np.number | np.bool_) or label not in (0, 1):
            raise DataError(f"the label in row {row} must be True or False, not {label!r:.60}")
    return strings, [bool(label) for label in labels]


def alphabet_of(strings: list[str], alphabet: Iterable[str] | None) -> str:
    """The alphabet that was given or, failing that, the symbols of the strings in sorted order."""
    if alphabet is None and not any(strings):
        raise DataError("every string is empty, so there are no symbols; give an alphabet")
    return text.checked_alphabet(set("".join(strings)) if alphabet is None else alphabet)
