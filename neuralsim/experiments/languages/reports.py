"""The tables and the picture of the experiment on formal languages."""

import math
import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from neuralsim.experiments.languages.language import Language
from neuralsim.experiments.languages.study import PUBLISHED, recognizer_of
from neuralsim.experiments.results import SweepResult, markdown_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def study_table(reconstructed: SweepResult, unseen: SweepResult) -> str:
    """The study's figure, its reconstruction and the figure on unseen strings, side by side."""
    honest = {(row["language"].name, row["method"]): row["right"] for row in unseen}
    lines = []
    for row in reconstructed:
        name, method, right = row["language"].name, row["method"], row["test right"]
        published = PUBLISHED[method].get(name)
        shares = (right, max(right.values), row["test members seen"].mean, honest[name, method])
        known = "-" if published is None else f"{published:.0%}"
        lines.append([name, method, known, *(f"{share:.0%}" for share in shares)])
    header = ["language", "method", "published", "mean", "best run", "members seen", "unseen"]
    return markdown_table(header, lines)


def filter_table(unseen: SweepResult) -> str:
    """What the YES/NO RCE networks of a sweep do in front of a parser."""
    lines = []
    for row in unseen:
        if row["method"] == "rce":
            saved, errors = 1 - row["don't know"].mean, row["false YES"].mean + row["false NO"].mean
            lines.append([row["language"].name, f"{saved:.0%}", f"{errors:.0%}"])
    return markdown_table(["language", "parser calls saved", "errors"], lines)


def reach_table(result: SweepResult) -> str:
    lines = []
    for row in result:
        exact, errors = row["exact"].values, row["errors"].values
        counts = [f"{sum(exact)} of {len(exact)}", str(sum(map(math.isnan, errors)))]
        spans = [_span(row[name].values) for name in ("errors", "states", "counters")]
        lines.append([row["language"].name, *counts, *spans])
    header = ["language", "seeds without error", "no fit", "errors", "states", "counters"]
    return markdown_table(header, lines)


def _span(values: tuple[float, ...]) -> str:
    known = sorted({int(value) for value in values if not math.isnan(value)})
    return " to ".join(map(str, known[:1] + known[1:][-1:])) or "-"


def plot_answers(unseen: SweepResult, path: str | PathLike[str] | None = None) -> "Figure":
    """A bar for each language and method, split into the four kinds of answer."""
    from neuralsim.drawing import palette
    from neuralsim.drawing.figures import add_legend, finish, new_figure, plain

    figure, (axes,) = new_figure(size=(7.2, 1.2 + 0.28 * len(unseen)))
    colours = (palette.BLUE, palette.VERMILION, palette.ORANGE, palette.FAINT)
    languages = list(dict.fromkeys(row["language"].name for row in unseen))
    heights = [at + languages.index(row["language"].name) / 2 for at, row in enumerate(unseen)]
    left, bars = np.zeros(len(unseen)), []
    for measure, colour in zip(unseen.measures, colours, strict=True):
        shares = np.array([100 * row[measure].mean for row in unseen])
        bars.append(axes.barh(heights, shares, left=left, color=colour)[0])
        left += shares
    axes.axvline(50, color="white", linestyle="--", linewidth=1)
    axes.set_yticks(heights, [f"{plain(row['language'].name)}, {row['method']}" for row in unseen])
    axes.set(xlim=(0, 100), xlabel="% of unseen strings; guessing gets 50 right")
    axes.invert_yaxis()
    axes.grid(visible=False)
    add_legend(axes, bars, unseen.measures, ncols=4, loc="lower center", bbox_to_anchor=(0.5, 1))
    return finish(figure, path)


def draw_recognizers(languages: Sequence[Language], folder: Path) -> None:
    """A diagram of the first seed's recognizer for each language that has one."""
    for number, language in enumerate(languages, 1):
        if net := recognizer_of(language, seed=0):
            name = re.sub("[^A-Za-z0-9]", "", language.name)[:30]
            net.draw().save(folder / f"recognizer-{number}-{name}.svg")
