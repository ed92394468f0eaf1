"""Plots of learning and of signals over time. Each returns a figure, saved if given a path."""

import math
from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter
from numpy.typing import ArrayLike

from neuralsim import checks
from neuralsim.drawing import palette
from neuralsim.drawing.figures import Plot, finish, new_figure, plain
from neuralsim.drawing.files import PathLike
from neuralsim.errors import ArgumentTypeError, DataError, ShapeError
from neuralsim.neurons.neuron import Node
from neuralsim.neurons.tables import Floats

MOST_MARKED_POINTS = 30
LEAST_RATIO_FOR_A_LOG_SCALE = 30
HIGHEST_LOSS = 1e200
MOST_TRACES = 10
MOST_NAMED_ROWS = 40
MOST_CELLS_A_SIDE = 2000  # More than a picture has pixels.
SIGNED = LinearSegmentedColormap.from_list(
    "signed", [palette.NEGATIVE, "white", palette.POSITIVE], N=255
).with_extremes(bad=palette.GREY)


def plot_history(
    loss: ArrayLike,
    accuracy: ArrayLike = (),
    validation_loss: ArrayLike = (),
    validation_accuracy: ArrayLike = (),
    path: PathLike | None = None,
) -> Plot:
    """The loss by epoch, and beside it the accuracy if there is any."""
    losses = _numbers("loss", loss), _numbers("validation_loss", validation_loss)
    rates = _numbers("accuracy", accuracy), _numbers("validation_accuracy", validation_accuracy)
    has_rates = any(np.isfinite(each).any() for each in rates)
    figure, panels = new_figure(1, 1 + has_rates, (8.4 if has_rates else 6.4, 3.4))
    _by_epoch(panels[0], "loss", *losses)
    values = np.concatenate(losses)
    above_zero = values[np.isfinite(values) & (values > 0)]
    is_wide = len(above_zero) and above_zero.max() / LEAST_RATIO_FOR_A_LOG_SCALE > above_zero.min()
    if is_wide and not (values <= 0).any():
        if above_zero.max() > HIGHEST_LOSS:  # Near the largest float, matplotlib's axis overflows.
            panels[0].set_ylim(min(above_zero.min(), 1), HIGHEST_LOSS)
        panels[0].set_yscale("log")
    if has_rates:
        _by_epoch(panels[1], "accuracy", *rates)
        _as_percentages(panels[1])
    return finish(figure, path)


def plot_hits(hits: ArrayLike, window: int = 100, path: PathLike | None = None) -> Plot:
    """The share of right predictions in each `window` samples. The last window may be shorter."""
    window, hits = checks.whole("window", window), _numbers("hits", hits)
    starts = np.arange(0, len(hits), window)
    ends = np.minimum(starts + window, len(hits))
    figure, (axes,) = new_figure()
    _curve(axes, ends, np.add.reduceat(hits, starts, dtype=float) / (ends - starts))
    axes.set_ylabel(f"right in each {checks.counted(window, 'sample')}")
    _as_percentages(axes)
    _count_along(axes, "samples seen")
    axes.set_xlim(left=0)
    return finish(figure, path)


def plot_signals(values: ArrayLike, names: Iterable[object], path: PathLike | None = None) -> Plot:
    """`values` is `[steps, neurons]`, and `names` holds those neurons or their names.

    A few neurons get a trace each, and many a row of colours.
    """
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise ArgumentTypeError(f"names must be a list of neurons or of names, not {names!r:.60}")
    labels = [plain(each.name if isinstance(each, Node) else each) for each in names]
    values = _numbers("values", values, dimensions=2)
    if not labels or values.shape[1] != len(labels):
        raise ShapeError(
            f"values has {checks.counted(values.shape[1], 'column')} for "
            f"{checks.counted(len(labels), 'name')}; give one name a column, and at least one"
        )
    is_few = len(labels) <= MOST_TRACES or not len(values)
    figure = _traces(values, labels[:MOST_TRACES]) if is_few else _raster(values, labels)
    return finish(figure, path)


def _traces(values: Floats, labels: list[str]) -> Plot:
    figure, panels = new_figure(len(labels), size=(6.4, 1.4 + 0.65 * len(labels)), sharex=True)
    for axes, label, trace in zip(panels, labels, values.T, strict=False):
        # A signal holds until the next step; a slope would show values that it never had.
        _curve(axes, np.arange(1, len(trace) + 1), trace, drawstyle="steps-mid")
        axes.set_ylabel(label, rotation=0, ha="right", va="center")
        axes.margins(y=0.15)
    figure.align_ylabels()
    _count_along(panels[-1], "step")
    return figure


def _raster(values: Floats, labels: list[str]) -> Plot:
    steps, count = values.shape
    figure, (axes,) = new_figure(size=(7.2, 1.6 + 0.14 * min(count, MOST_NAMED_ROWS)))
    cells = _peaks(_peaks(values).T)
    limit = float(np.abs(cells[np.isfinite(cells)]).max(initial=0)) or 1.0
    extent = (0.5, steps + 0.5, count - 0.5, -0.5)
    image = axes.imshow(cells, SIGNED, aspect="auto", extent=extent, vmin=-limit, vmax=limit)
    figure.colorbar(image, label="signal", aspect=30)
    stride = math.ceil(count / MOST_NAMED_ROWS)
    axes.set_yticks(range(0, count, stride), labels[::stride], fontsize=8)
    axes.set_ylabel(f"{count:,} neurons, one in {stride:,} named" if stride > 1 else "")
    axes.grid(False)
    _count_along(axes, "step")
    return figure


def _peaks(values: Floats) -> Floats:
    """Runs of rows merged until a picture can hold them. Each keeps its value farthest from 0."""
    starts = np.arange(0, len(values), math.ceil(len(values) / MOST_CELLS_A_SIDE))
    highs, lows = (extreme.reduceat(values, starts) * 1.0 for extreme in (np.maximum, np.minimum))
    return np.where(highs >= -lows, highs, lows)


def _by_epoch(axes: Axes, quantity: str, training: Floats, validation: Floats) -> None:
    curves = ("training", training, palette.BLUE), ("validation", validation, palette.VERMILION)
    for label, values, colour in curves:
        if len(values):
            _curve(axes, np.arange(1, len(values) + 1), values, label=label, color=colour)
    if len(validation):
        axes.legend(
            frameon=False, fontsize=9, loc="upper right" if quantity == "loss" else "lower right"
        )
    axes.set_ylabel(quantity)
    _count_along(axes, "epoch")


def _curve(axes: Axes, x: ArrayLike, y: Floats, **looks: str) -> None:
    marker = "o" if len(y) <= MOST_MARKED_POINTS else ""
    (line,) = axes.plot(x, y, marker=marker, markersize=3, linewidth=1.5 if len(y) < 500 else 0.8)
    line.set(**looks)


def _count_along(axes: Axes, noun: str) -> None:
    axes.set_xlabel(noun)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


def _as_percentages(axes: Axes) -> None:
    low, high = axes.get_ylim()
    axes.set_ylim(max(low, -0.01), min(high, 1.01))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _numbers(name: str, values: ArrayLike, dimensions: int = 1) -> Floats:
    try:
        array = np.asarray(values)
        array = array if array.dtype.kind in "biuf" else array.astype(float)
    except (TypeError, ValueError) as error:
        raise DataError(f"{name} must be numbers, in rows of equal length: {error}") from None
    if array.ndim != dimensions:
        wanted = "a flat sequence" if dimensions == 1 else "[steps, neurons]"
        raise ShapeError(f"{name} must be {wanted}, but its shape is {array.shape}")
    return array
