"""One call of `train`: its epochs, its callbacks and its history."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol, cast

import numpy as np

from neuralsim.errors import DivergenceError, SettingError
from neuralsim.training.examining import Examiner, share_of
from neuralsim.training.history import History
from neuralsim.training.lesson import Lesson
from neuralsim.training.orders import Order
from neuralsim.training.progress import Progress
from neuralsim.training.sampling import Patterns, examiner_for
from neuralsim.training.scoring import NO_JUDGE
from neuralsim.training.stopping import Stopping

if TYPE_CHECKING:
    from neuralsim.training.trainer import Trainer


class Learner(Protocol):
    def learn(self, first: int, stop: int, end: int, loss: float) -> tuple[int, float]:
        """Work for a moment from place `first` of the order towards `stop`, in an epoch that ends
        at `end`. Returns the next place, and `loss` with that of these samples added."""

    def write_back(self) -> None:
        """Give the network what has been learned."""


class Session:
    def __init__(
        self,
        trainer: "Trainer",
        lesson: Lesson | Patterns,
        stopping: Stopping,
        validation: Lesson | None = None,
        is_epoch: bool = True,
    ) -> None:
        self.trainer, self.lesson, self.stopping = trainer, lesson, stopping
        self.history, self.is_epoch = History(), is_epoch
        self.batch = trainer._batch_size(len(lesson))
        self.budget = stopping.set_budget(len(lesson), self.batch)
        classes = lesson.classes if trainer.balanced and is_epoch else None
        self.order = Order(len(lesson), trainer.shuffle and is_epoch, classes, trainer.seed)
        self.hits = np.zeros(len(lesson), np.uint8)
        #: While a subclass's own `epoch` runs, the histories of the calls that it makes.
        self.delegated: list[History] | None = None
        self.learner: Learner | None = None
        self._validation = None if validation is None else Examiner(validation, len(validation))
        self._examiner = examiner_for(lesson, len(lesson))
        self._is_judged = self._examiner is not None and lesson.judge != NO_JUDGE
        self._best: tuple[float, int, Any] = (math.inf, -1, None)
        if stopping.until_accuracy is not None and not self._is_judged:
            raise SettingError("until_accuracy needs targets that are labels, or all 0 or 1")
        if stopping.patience is not None and validation is None:
            raise SettingError("patience needs validation rows to watch")

    def run(
        self, progress: bool | None = False, own_epoch: Callable[[], object] | None = None
    ) -> History:
        history, self._progress = self.history, Progress(progress, self.budget)
        history.reason = self.stopping.budget_spent(history)
        history.has_goal = self.stopping.has_goal
        try:
            while history.reason is None:
                epoch, shown = history.epochs + 1, history.samples
                loss, accuracy = self._own_epoch(own_epoch) if own_epoch else self._epoch()
                history.loss.append(loss / (history.samples - shown))
                history.accuracy.append(accuracy if self._is_judged else math.nan)
                self._end_epoch(own_epoch is not None)
        except BaseException as error:
            history.reason = "interrupted" if isinstance(error, KeyboardInterrupt) else "error"
            if isinstance(error, DivergenceError) and len(self.trainer._sessions) == 1:
                advice = "the last finite weights remain; try a lower learning rate or scaled data"
                raise DivergenceError(f"{error} in epoch {epoch}; {advice}") from None
            raise
        finally:
            self._write_back()
            self._progress.close(history)
        _, structure, parameters = self._best
        if not history.converged and structure == self.trainer.net._wiring.structure:
            self.trainer.net.assign(parameters)
        return history

    def samples_left(self) -> int | None:
        """What `max_samples` still allows a subclass's own `epoch`."""
        shown = sum(history.samples for history in (self.history, *(self.delegated or ())))
        most = self.stopping.max_samples
        return None if most is None else max(1, most - shown)

    def _epoch(self) -> tuple[float, float]:
        """The summed loss and the accuracy of one pass."""
        history, every = self.history, self.stopping.callback_every
        earlier_hits = len(history.hits)
        self.order.draw(self.trainer._epochs_begun)
        self.trainer._epochs_begun += self.is_epoch
        place, loss, end = 0, 0.0, min(len(self.lesson), self.budget - history.samples)
        while place < end and history.reason is None:
            stop, first = end, place
            if every:  # Only between batches, so that a callback does not change the result.
                due = place + every - history.samples % every
                stop = min(end, math.ceil(due / self.batch) * self.batch)
            if self.learner is None:
                self.learner = self.trainer._learner(self)
            while place < stop:
                start, (place, loss) = place, self.learner.learn(place, stop, end, loss)
                history.samples += place - start
                if self._is_judged:
                    hits, samples = self.hits[start:place], self.order.samples[start:place]
                    history.add_hits(cast(Lesson, self.lesson).marked(hits, samples))
                self._progress.show(history)
            if every and history.samples % every < place - first:
                self._call_back()
        return loss, share_of(history.hits[earlier_hits:])

    def _own_epoch(self, epoch: Callable[[], object]) -> tuple[float, float]:
        history, self.delegated = self.history, []
        returned, loss, earlier_hits = epoch(), 0.0, len(history.hits)
        for inner in self.delegated:
            history.samples += inner.samples
            history.add_hits(inner.hits)
            loss += inner.loss[0] * inner.samples
        accuracy = share_of(history.hits[earlier_hits:])
        if not self.delegated:
            count, marks = (
                len(self.lesson),
                (returned if isinstance(returned, float) else math.nan, 0.0),
            )
            history.samples += count
            marks = self._marks(self._examiner) if self._examiner else marks
            loss, accuracy = marks[0] * count, marks[1]
        self._progress.show(history)
        return loss, accuracy

    def _end_epoch(self, is_own: bool) -> None:
        history, stopping = self.history, self.stopping
        if self._validation is not None:
            loss, accuracy = self._marks(self._validation)
            history.validation_loss.append(loss)
            history.validation_accuracy.append(accuracy)
            if loss < self._best[0]:
                history.best_epoch, net = history.epochs, self.trainer.net
                kept = (
                    (net._wiring.structure, net.parameters()) if stopping.patience else (-1, None)
                )
                self._best = (loss, kept[0], kept[1])
        if stopping.callback and (is_own or not stopping.callback_every):
            self._call_back()
        goal = stopping.goal_met(history.loss[-1], history.accuracy[-1])
        if goal and self._examiner:  # The weights moved during the epoch, so check the last ones.
            goal = stopping.goal_met(*self._marks(self._examiner))
        history.reason = goal or history.reason or stopping.budget_spent(history)

    def _call_back(self) -> None:
        self._write_back()
        learner, self.learner = self.learner, None
        answer = self.stopping.callback and self.stopping.callback(self.history)
        if answer is True or answer is np.True_:
            self.history.reason = "callback"
        if learner is not None and self.trainer._can_keep(learner):
            self.learner = learner

    def _marks(self, examiner: Examiner) -> tuple[float, float]:
        self._write_back()
        return examiner.marks(self.trainer.net._engine.program(self.trainer._purpose))

    def _write_back(self) -> None:
        if self.learner is not None:
            self.learner.write_back()
