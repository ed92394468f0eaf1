"""The RCE rule as a loop over NumPy and SciPy. No Python library has it."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks.harness import Contender


def grow(rows: Any, classes: Any, min_radius: float, skips: bool) -> Iterator[Contender]:
    yield Contender("NumPy and SciPy", partial(_grow, rows, classes, min_radius, skips))


def _grow(rows: Any, classes: Any, min_radius: float, skips: bool) -> Any:
    """With `skips`, a sample that is still covered meets only the prototypes that are new to it."""
    centers, radii, owners = np.empty_like(rows), np.empty(len(rows)), np.empty_like(classes)
    count, has_changed, kinds = 0, True, classes.tolist()
    visits = [(0, 0, np.inf)] * len(rows)  # prototypes seen, the covering one, its distance
    while has_changed:
        has_changed = False
        for row, kind in enumerate(kinds):
            start, cover, gap = visits[row]
            if not skips or not gap < radii[cover]:
                start, gap = 0, np.inf
            elif start == count:
                continue
            distances = cdist(rows[row : row + 1], centers[start:count])[0]
            for at in (distances < radii[start:count]).nonzero()[0].tolist():
                distance, prototype = distances[at], start + at
                if owners[prototype] == kind:
                    if distance < gap:
                        cover, gap = prototype, distance
                elif radii[prototype] > min_radius:
                    radii[prototype], has_changed = max(distance, min_radius), True
            if gap == np.inf:
                centers[count], radii[count], owners[count] = rows[row], np.inf, kind
                cover, gap, count, has_changed = count, 0.0, count + 1, True
            visits[row] = count, cover, gap
    return np.column_stack([centers[:count], radii[:count], owners[:count]])
