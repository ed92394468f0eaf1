"""The record of one training."""

import math
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from neuralsim import checks
from neuralsim.errors import DataError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GOALS = ("until_loss", "until_accuracy")
STOPPERS = {"interrupted": "Ctrl-C", "error": "an error"}


class History:
    """What happened in each epoch, and why training stopped.

    `loss` and `accuracy` are taken as each sample is met, before its update. Accuracy is the
    share of samples that are right, and NaN unless the targets are classes.
    """

    def __init__(self) -> None:
        self.loss: list[float] = []
        self.accuracy: list[float] = []
        self.validation_loss: list[float] = []
        self.validation_accuracy: list[float] = []
        #: How many samples were shown, over all epochs.
        self.samples = 0
        #: The argument of `train` that ended it, such as "epochs" or "until_loss"; or
        #: "interrupted" or "error". None while it goes on.
        self.reason: str | None = None
        #: Whether a goal for the loss or the accuracy was set.
        self.has_goal = False
        #: The epoch with the lowest validation loss, counted from 1.
        self.best_epoch: int | None = None
        self._hits, self._hit_count = np.zeros(0, bool), 0

    @property
    def epochs(self) -> int:
        return len(self.loss)

    @property
    def converged(self) -> bool:
        """Whether a goal for the loss or the accuracy was met."""
        return self.reason in GOALS

    @property
    def hits(self) -> NDArray[np.bool_]:
        """For each sample shown with a target, whether it was predicted right before its update."""
        return self._hits[: self._hit_count]

    def add_hits(self, hits: NDArray[Any]) -> None:
        first, self._hit_count = self._hit_count, self._hit_count + len(hits)
        if self._hit_count > len(self._hits):
            self._hits = np.concatenate([self._hits[:first], np.zeros(self._hit_count, bool)])
        self._hits[first : self._hit_count] = hits

    def plot(self, path: str | PathLike[str] | None = None) -> "Figure":
        """The learning curves, saved to `path` if one is given."""
        from neuralsim.drawing.plots import plot_history

        curves = (self.loss, self.accuracy, self.validation_loss, self.validation_accuracy)
        loss, accuracy, *held = ([] if all(map(math.isnan, each)) else each for each in curves)
        return plot_history(loss, accuracy, held[0], held[1], path)

    def plot_hits(self, path: str | PathLike[str] | None = None, window: int = 100) -> "Figure":
        """The share of right predictions in each `window` samples."""
        from neuralsim.drawing.plots import plot_hits

        if not self._hit_count:
            raise DataError("there are no hits to plot, because the targets are not classes")
        return plot_hits(self.hits, window, path)

    def __repr__(self) -> str:
        parts = [checks.counted(self.epochs, "epoch")]
        if self.loss:
            parts.append(f"loss {self.loss[-1]:.4g}")
        if self.accuracy and not math.isnan(self.accuracy[-1]):
            parts.append(f"accuracy {self.accuracy[-1]:.1%}")
        if self.reason and self.has_goal:
            parts.append("converged" if self.converged else "did not converge")
        if self.reason:
            parts.append(f"stopped by {STOPPERS.get(self.reason, self.reason)}")
        return f"<History: {', '.join(parts)}>"
