"""Running a lesson through a network without changing it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralsim.engine.backward import AT_SIGNALS, AT_SUMS, help_both_ways
from neuralsim.engine.crew import ALONE
from neuralsim.engine.plan import Plan, Rows
from neuralsim.engine.program import NANOSECONDS_BETWEEN_INTERRUPTS, Program
from neuralsim.engine.scratch import crew_for, new_work, reading, width_for
from neuralsim.errors import LimitError
from neuralsim.neurons.tables import Floats
from neuralsim.training.learning import Job, measure
from neuralsim.training.lesson import Lesson
from neuralsim.training.losses import BINARY_FROM_LOGITS
from neuralsim.training.scoring import NO_JUDGE

MOST_SIGNALS_KEPT = 2**29


def new_job(
    program: Program,
    lesson: Lesson,
    batch: int,
    window: int | None = 1,
    emphases: Floats | None = None,
) -> Job:
    """A job for up to `batch` samples at a time, that keeps `window` frames, or all if None."""
    rows = lesson.samples.rows
    if rows.real != program.dtype:
        rows = Rows.of(lesson.samples.matrix.astype(program.dtype), rows.offsets)
    longest = int(rows.lengths.max()) if len(rows.offsets) else 1
    window = min(window or longest, longest)
    if window * program.layout.size > MOST_SIGNALS_KEPT:
        raise LimitError(
            f"training keeps at most {MOST_SIGNALS_KEPT:,} signals, not {window:,} frames of "
            f"{program.layout.size:,} neurons; set the trainer's truncation"
        )
    width = width_for(program, rows, min(batch, len(lesson)), window)
    # One lane is written in whole registers, in which two threads could meet.
    crew = crew_for(program, width) if width > 1 else ALONE
    return Job(
        program.dtype,
        plan=program.plan,
        work=reading(program, new_work(program, width, window, crew), rows),
        rows=rows,
        key=lesson.key(width, program.dtype, emphases),
        order=np.arange(len(lesson)),
        hits=np.zeros(len(lesson), np.uint8),
        window=window,
        pull=AT_SUMS if lesson.formula == BINARY_FROM_LOGITS else AT_SIGNALS,
        loss=np.zeros(1),
    )


def places_between_interrupts(program: Program, job: Job, passes: int = 1) -> int:
    cost = passes * program.cost_of(job.rows, job.work.width) * job.work.width
    return max(1, NANOSECONDS_BETWEEN_INTERRUPTS // cost) * job.work.width


class Examiner:
    """Finds the loss and the accuracy of one lesson, again and again."""

    def __init__(self, lesson: Lesson, batch: int) -> None:
        self.lesson, self.batch = lesson, batch
        self._plan: Plan | None = None

    def loss(self, program: Program, first: int, stop: int) -> float:
        """The summed loss of some samples. Their hits are left in `job.hits`."""
        if self._plan is not program.plan:
            self._plan, self.job = program.plan, new_job(program, self.lesson, self.batch)
            self._chunk = places_between_interrupts(program, self.job)
        loss = 0.0
        for place in range(first, stop, self._chunk):
            with self.job.work.crew.at_work(help_both_ways, self.job.plan, self.job.work):
                loss += measure(self.job, place, min(place + self._chunk, stop))
            if self.job.work.trouble[0]:
                self._plan = None
                raise program.exception(self.job.work)
        return loss

    def marks(self, program: Program) -> tuple[float, float]:
        """The mean loss and the accuracy, which is NaN unless the targets are classes."""
        count = len(self.lesson)
        loss = self.loss(program, 0, count) / count
        is_judged = self.lesson.judge != NO_JUDGE
        return loss, share_of(self.lesson.marked(self.job.hits)) if is_judged else np.nan


def share_of(hits: NDArray[Any]) -> float:
    return int(np.count_nonzero(hits)) / len(hits) if len(hits) else np.nan
