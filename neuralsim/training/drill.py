"""Calls of `sample` in a user's own loop, which would otherwise be mostly setting up."""

import math
from collections.abc import Hashable
from numbers import Real
from typing import Any

from neuralsim.engine.ports import Inlet
from neuralsim.training.descent import Descent
from neuralsim.training.lesson import Lesson


class Drill:
    """Keeps the descent that learned one vector, and puts the next vector in its place."""

    def __init__(self, descent: Descent, lesson: Lesson, settings: object) -> None:
        self.descent, self.settings = descent, settings
        job = descent.job
        self._inputs, self._targets = Inlet(job.rows.values[0]), Inlet(job.key.table[0])
        self._classes = {label: number for number, label in enumerate(lesson.labels or ())}
        self._has_labels = lesson.net.labels is not None
        self._reaches = lesson.reaches().tolist()

    def learn(self, vector: Any, desired: Any) -> float | None:
        """The loss before the update. None, and no update, unless both are plainly right."""
        if not self._inputs.accepts(vector) or not math.isfinite(sum(self._inputs.values.tolist())):
            return None
        if self._classes:
            if not isinstance(desired, Hashable) or desired not in self._classes:
                return None
            self.descent.job.key.rows[0] = self._classes[desired]
        elif not self._accepts_numbers(desired):
            return None
        try:
            return self.descent.learn(0, 1, 1, 0.0)[1]
        finally:
            self.descent.write_back()

    def _accepts_numbers(self, desired: Any) -> bool:
        is_bare = isinstance(desired, Real) and not self._has_labels
        if not self._targets.accepts([desired] if is_bare else desired):
            return False
        pairs = zip(self._targets.values.tolist(), self._reaches, strict=True)
        return all(math.isfinite(value) and low <= value <= high for value, (low, high) in pairs)
