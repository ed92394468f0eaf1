"""One call of an RCE trainer's `train`: its passes, its callbacks and its history."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from neuralsim import checks
from neuralsim.errors import SettingError
from neuralsim.networks.rce.answering import answer_codes
from neuralsim.training.progress import Progress
from neuralsim.training.rce.changes import logger
from neuralsim.training.rce.interrupts import uninterrupted
from neuralsim.training.rce.memory import Examples
from neuralsim.training.rce.passes import Passes
from neuralsim.training.rce.trace import RCEHistory, Trace
from neuralsim.training.stopping import Stopping

if TYPE_CHECKING:
    from neuralsim.training.rce.trainer import RCENetworkTrainer

MOST_PASSES_OF_A_SUBCLASS = 1000


def check(stopping: Stopping, validation: object, progress: object) -> None:
    if progress is not None:
        checks.flag("progress", progress)
    if stopping.patience is not None and validation is None:
        raise SettingError("patience needs validation rows to watch")


class Course:
    def __init__(self, passes: Passes, stopping: Stopping, validation: Examples | None) -> None:
        self.trainer: RCENetworkTrainer = passes.trainer
        self.passes, self.stopping, self.validation = passes, stopping, validation
        self.history = RCEHistory(Trace(self.trainer.net))
        #: The row that the trainer's `sample` is being called with, if any.
        self.row: int | None = None
        #: The samples so far that changed the network.
        self.changing = 0
        self._progress = Progress(False, 0)
        stopping.until_loss = stopping.until_loss or 0.0
        if stopping.epochs is None and stopping.max_samples is None:
            # A sample adds at most once, and of two passes that add nothing the second is quiet.
            is_own = self.trainer._overrides("sample") or self.trainer._overrides("epoch")
            stopping.epochs = MOST_PASSES_OF_A_SUBCLASS if is_own else 2 * len(passes) + 2

    def run(self, progress: bool | None, own_epoch: Callable[[], object] | None) -> RCEHistory:
        history = self.history
        self._progress = Progress(progress, self.stopping.max_samples or 0)
        history.reason, history.has_goal = self.stopping.budget_spent(history), True
        try:
            while history.reason is None:
                self._epoch(own_epoch)
        except BaseException as error:
            history.reason = "interrupted" if isinstance(error, KeyboardInterrupt) else "error"
            raise
        finally:
            self._progress.close(history)
        if history.converged:
            history.conflicts = self.passes.conflicts()
        return history

    def show(self, passes: Passes) -> float:
        """Make one pass, or as much as the budget allows, and return its loss."""
        history, every, budget = (
            self.history,
            self.stopping.callback_every,
            self.stopping.max_samples,
        )
        passes.draw_order(self.trainer._epochs_begun)
        self.trainer._epochs_begun += 1
        end = len(passes) if budget is None else min(len(passes), budget - history.samples)
        place, changing = 0, self.changing
        while place < end and history.reason is None:
            stop = min(end, place + every - history.samples % every) if every else end
            count = self._advance(passes, place, stop)
            place += count
            self._progress.show(history)
            if every and count and history.samples % every == 0:
                self._call_back()
        return (self.changing - changing) / max(place, 1)

    def count(self, rows: Any, hits: Any, changing: int) -> None:
        self.history.trace._rows.append(np.array(rows, np.int64))
        self.history.add_hits(hits)
        self.history.samples += len(hits)
        self.changing += changing

    def _advance(self, passes: Passes, place: int, stop: int) -> int:
        history, trainer = self.history, self.trainer
        if trainer._overrides("sample"):
            growth, noted = trainer._current_growth(), len(history.trace)
            self.row = int(passes.order[place])
            try:
                is_hit = passes.hand_over(place)
            finally:
                self.row = None
            has_changed = len(history.trace) > noted or trainer._current_growth() is not growth
            self.count(passes.order[place : place + 1], [is_hit], has_changed)
            return 1
        with uninterrupted():
            hits, changes = passes.learn(place, stop, history.epochs + 1, history.samples)
            history.trace._record(changes)
            rows = passes.order[place : place + len(hits)]
            self.count(rows, hits, len(np.unique(changes.steps)))
        changes.log()
        return len(hits)

    def _epoch(self, own_epoch: Callable[[], object] | None) -> None:
        history, stopping, trainer = self.history, self.stopping, self.trainer
        shown, changing, growth = history.samples, self.changing, trainer._current_growth()
        passes_begun = trainer._epochs_begun
        if own_epoch is None:
            self.show(self.passes)
        else:
            own_epoch()
        if history.samples == shown:  # It used neither `sample` nor the stock epoch.
            count, has_changed = len(self.passes), trainer._current_growth() is not growth
            self.count(range(count), self._hits(self.passes.examples), count * has_changed)
        count = history.samples - shown
        self._mark(count, self.changing - changing)
        is_cut = count < len(self.passes) and (
            history.reason is not None or history.samples == stopping.max_samples
        )
        is_own_loop = trainer._epochs_begun == passes_begun  # It has made no calls on the way.
        if is_own_loop or not stopping.callback_every:
            self._call_back()
        # Half a pass, or one during which somebody edited the network, proves nothing.
        goal = None if is_cut or trainer._current_growth() is not growth else self._goal()
        history.reason = goal or history.reason or stopping.budget_spent(history)

    def _mark(self, count: int, changing: int) -> None:
        history = self.history
        history.loss.append(changing / count)
        history.accuracy.append(float(history.hits[-count:].mean()))
        samples = checks.counted(changing, "sample")
        logger.info("epoch %d: %s changed the network", history.epochs, samples)
        self._validate()

    def _goal(self) -> str | None:
        loss, accuracy = self.history.loss[-1], self.history.accuracy[-1]
        goal = self.stopping.goal_met(loss, accuracy)
        if goal == "until_accuracy":  # The network grew during the pass, so check the last one.
            return self.stopping.goal_met(loss, float(self._hits(self.passes.examples).mean()))
        return goal

    def _validate(self) -> None:
        if self.validation is not None:
            history, accuracy = self.history, float(self._hits(self.validation).mean())
            if accuracy > max(history.validation_accuracy, default=-1):
                history.best_epoch = history.epochs
            history.validation_accuracy.append(accuracy)
            history.validation_loss.append(1 - accuracy)

    def _hits(self, examples: Examples) -> Any:
        """A counterexample's class and UNKNOWN have the same code, as they should."""
        return answer_codes(self.trainer.net, examples.points) == examples.classes

    def _call_back(self) -> None:
        answer = self.stopping.callback and self.stopping.callback(self.history)
        if answer is True or answer is np.True_:
            self.history.reason = "callback"
