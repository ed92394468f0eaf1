"""The methods side by side, on words that they have not seen."""

import time
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from neuralsim import checks
from neuralsim.drawing.files import PathLike
from neuralsim.experiments.results import SweepResult
from neuralsim.experiments.sweeps import sweep
from neuralsim.experiments.words.lists import WordLists
from neuralsim.experiments.words.methods import METHODS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LAST, UNSEEN, SECONDS = "last 1,000 in training", "unseen words", "seconds"
FORMATS = {LAST: ".1%", UNSEEN: ".1%", SECONDS: ".2f"}


def compare(
    lists: WordLists,
    methods: Iterable[str] = tuple(METHODS),
    seeds: int | Iterable[int] = 3,
    n_jobs: int | None = None,
) -> SweepResult:
    """Each seed holds back other words, and all methods are tested on those."""
    checks.instance("lists", lists, WordLists)
    names = [methods] if isinstance(methods, str) else methods
    grid = {"method": [checks.one_of("method", name, METHODS) for name in names]}
    return sweep(partial(_trial, lists), grid, seeds, n_jobs=n_jobs)


def _trial(lists: WordLists, method: str, seed: int) -> dict[str, float]:
    training, test = lists.split(seed)
    start = time.perf_counter()
    trainer = METHODS[method](training, seed)
    seconds = time.perf_counter() - start
    last = float(trainer.history.hits[-1000:].mean())
    return {LAST: last, UNSEEN: test.accuracy_of(trainer.net), SECONDS: seconds}


def plot_comparison(result: SweepResult, path: PathLike | None = None) -> "Figure":
    """Each method's accuracy on unseen words: a dot for each seed, and a bar at their mean."""
    from matplotlib.ticker import PercentFormatter

    from neuralsim.drawing import palette
    from neuralsim.drawing.figures import finish, new_figure

    figure, (axes,) = new_figure(size=(6.4, 1.0 + 0.42 * len(result)))
    for place, row in enumerate(result):
        mean, values = row[UNSEEN].mean, row[UNSEEN].values
        axes.plot(values, np.full(len(values), place), "o", color=palette.BLUE, alpha=0.35, mew=0)
        axes.plot(mean, place, "|", color=palette.INK, markersize=14, mew=1.5)
        axes.annotate(f"{mean:.1%}", (max(values), place), (8, -3), textcoords="offset points")
    axes.set_yticks(range(len(result)), [row["method"] for row in result])
    axes.set(xlabel="unseen words right (a dot for each seed)", ylim=(len(result) - 0.5, -0.5))
    axes.margins(x=0.12)
    axes.set_xticks([tick for tick in axes.get_xticks() if axes.get_xlim()[0] <= tick <= 1.001])
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return finish(figure, path)
