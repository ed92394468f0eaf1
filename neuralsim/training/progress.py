"""The progress bar."""

import sys
import time
import warnings
from typing import Any

from neuralsim import checks
from neuralsim.training.history import History

SECONDS_BEFORE_A_BAR = 1.0


class Progress:
    """If `wanted` is None, a bar appears after a moment, and only in a terminal or a notebook."""

    def __init__(self, wanted: bool | None, total: int) -> None:
        self._total = total
        self._bar: Any = None
        self._due = 0.0 if wanted is not None and checks.flag("progress", wanted) else None
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        if wanted is None and is_watched:
            self._due = time.monotonic() + SECONDS_BEFORE_A_BAR

    def show(self, history: History) -> None:
        if self._due is None or time.monotonic() < self._due:
            return
        if self._bar is None:
            with warnings.catch_warnings(action="ignore"):  # A notebook without widgets gets text.
                from tqdm.auto import tqdm  # Most trainings end before it would have loaded.

            self._bar = tqdm(
                total=self._total, initial=history.samples, unit=" samples", unit_scale=True
            )
        if history.loss:
            self._bar.set_postfix_str(f"epoch {history.epochs}, loss {history.loss[-1]:.4g}", False)
        self._bar.update(history.samples - self._bar.n)

    def close(self, history: History) -> None:
        if self._bar is not None:
            self.show(history)  # The line that stays should have the last epoch.
            self._bar.close()
