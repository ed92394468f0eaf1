"""When a training ends."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from neuralsim import checks
from neuralsim.errors import ArgumentTypeError, SettingError
from neuralsim.training.history import History

USUAL_EPOCHS = 200
FEWEST_UPDATES, FEWEST_UPDATES_TO_A_GOAL, MOST_UPDATES = 2_000, 20_000, 200_000


@dataclass
class Stopping:
    epochs: int | None = None
    max_samples: int | None = None
    until_loss: float | None = None
    until_accuracy: float | None = None
    patience: int | None = None
    callback: Callable[[History], object] | None = None
    callback_every: int | None = None
    #: Whether this is a call of `epoch`, which may have only a part of the data.
    is_one_pass: bool = False

    def __post_init__(self) -> None:
        for name, least in {
            "epochs": 0,
            "max_samples": 0,
            "patience": 1,
            "callback_every": 1,
        }.items():
            if getattr(self, name) is not None:
                setattr(self, name, checks.whole(name, getattr(self, name), least))
        if self.until_loss is not None:
            checks.within("until_loss", self.until_loss, 0)
        if self.until_accuracy is not None:
            checks.within("until_accuracy", self.until_accuracy, 0, 1)
        if self.callback is not None and not callable(self.callback):
            raise ArgumentTypeError(f"callback must be a function, not {self.callback!r}")
        if self.callback_every is not None and self.callback is None:
            raise SettingError("callback_every needs a callback")

    @property
    def has_goal(self) -> bool:
        return self.until_loss is not None or self.until_accuracy is not None

    def set_budget(self, samples: int, batch: int) -> int:
        """Choose the epochs if no budget was given, and return the most samples to be shown."""
        if self.epochs is None and self.max_samples is None:
            updates = math.ceil(samples / batch)
            fewest = FEWEST_UPDATES_TO_A_GOAL if self.has_goal or self.patience else FEWEST_UPDATES
            usual = min(USUAL_EPOCHS, math.ceil(MOST_UPDATES / updates))
            self.epochs = max(usual, math.ceil(fewest / updates))
        by_epochs = None if self.epochs is None else self.epochs * samples
        return min(limit for limit in (by_epochs, self.max_samples) if limit is not None)

    def goal_met(self, loss: float, accuracy: float) -> str | None:
        if self.until_loss is not None and loss <= self.until_loss:
            return "until_loss"
        if self.until_accuracy is not None and accuracy >= self.until_accuracy:
            return "until_accuracy"
        return None

    def budget_spent(self, history: History) -> str | None:
        if self.patience and history.epochs - (history.best_epoch or 0) >= self.patience:
            return "patience"
        if self.epochs is not None and history.epochs >= self.epochs:
            return "epochs"
        if self.max_samples is not None and history.samples >= self.max_samples:
            return "max_samples"
        return None
