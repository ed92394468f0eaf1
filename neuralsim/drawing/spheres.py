"""The picture of an RCE network in a plane: its regions, its spheres and the samples."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_hex, to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from neuralsim import checks
from neuralsim.drawing import palette
from neuralsim.drawing.figures import Plot, add_legend, finish, new_figure, plain
from neuralsim.drawing.files import PathLike
from neuralsim.neurons.bases import ChebyshevDistance, EuclideanDistance, ManhattanDistance
from neuralsim.neurons.tables import Floats, Indices

_TURN = np.linspace(0, 2 * math.pi, 181)
UNIT_SHAPES = {
    EuclideanDistance(): np.array([np.cos(_TURN), np.sin(_TURN)]).T,
    ManhattanDistance(): np.array([[1, 0], [0, 1], [-1, 0], [0, -1], [1, 0]]),
    ChebyshevDistance(): np.array([[1, 1], [-1, 1], [-1, -1], [1, -1], [1, 1]]),
}
HUES = tuple(colour for colour in palette.SERIES if colour != palette.INK)  # Grey is ambiguous.
MARKERS = "os^Dv"
UNKNOWN_COLOUR, AMBIGUOUS_COLOUR = "#ffffff", palette.tint(palette.GREY, 0.6)
MOST_NAMED_CLASSES, LEGEND_ROWS = 36, 20
MOST_UNEVEN_SIDES = 3


def plot_spheres(
    plane: Any,
    labels: Sequence[Any],
    points: Floats,
    classes: Indices | None,
    held: Mapping[str, float],
    path: PathLike | None,
) -> Plot:
    """`plane` is a `Regions`. `classes` are places in `labels`, with -1 for a counterexample."""
    figure, (axes,) = new_figure(size=(7.4 if len(labels) < LEGEND_ROWS - 4 else 8.6, 5.4))
    colours = _colours(len(labels))
    fills = [*(palette.tint(colour, 0.22) for colour in colours), AMBIGUOUS_COLOUR, UNKNOWN_COLOUR]
    image = (255 * np.array([to_rgb(fill) for fill in fills])).round().astype(np.uint8)[plane.codes]
    axes.imshow(image, origin="lower", extent=tuple(plane.bounds.flat))
    _draw_spheres(axes, plane.outlines, dict(zip(labels, colours, strict=True)))
    _draw_samples(axes, points, classes, colours)
    _frame(axes, plane, held)
    _legend(axes, labels, colours, classes, len(points) > 0)
    return finish(figure, path)


def _colours(count: int) -> list[str]:
    if count <= len(HUES):
        return list(HUES[:count])
    return [to_hex(colour) for colour in colormaps["turbo"](np.linspace(0.05, 0.95, count))]


def _draw_spheres(axes: Axes, outlines: Sequence[Any], colours: Mapping[Any, str]) -> None:
    cut = [each for each in outlines if 0 < each.radius < math.inf]
    lines = [(each.x, each.y) + each.radius * UNIT_SHAPES[each.basis] for each in cut]
    width = 1.1 if len(cut) < 30 else 0.6
    edges = LineCollection(lines, colors=[colours[each.label] for each in cut], linewidths=width)
    axes.add_collection(edges, autolim=False)
    xs, ys = [each.x for each in outlines], [each.y for each in outlines]
    size = 120 if len(outlines) < 30 else 45 if len(outlines) < 300 else 12
    tones = [colours[each.label] for each in outlines]
    axes.scatter(xs, ys, size, tones, marker="+", linewidths=width, zorder=3)


def _draw_samples(axes: Axes, points: Floats, classes: Indices | None, colours: list[str]) -> None:
    size = 36 if len(points) < 60 else 13 if len(points) < 2000 else 5
    groups = {None: points} if classes is None else {k: points[classes == k] for k in set(classes)}
    for kind, group in groups.items():
        marker, colour = _style(kind, colours)
        rim: Any = {"edgecolors": "white", "linewidths": size / 60} if marker != "x" else {}
        is_many = len(points) > 5000  # An SVG would hold an element for each.
        xs, ys = group.T
        axes.scatter(xs, ys, size, colour, marker=marker, zorder=4, rasterized=is_many, **rim)


def _style(kind: int | None, colours: list[str]) -> tuple[str, str]:
    if kind is None or kind < 0:
        return "o" if kind is None else "x", palette.INK
    return MARKERS[kind % len(MARKERS)], colours[kind]


def _frame(axes: Axes, plane: Any, held: Mapping[str, float]) -> None:
    across, up = plane.bounds[:, 1] - plane.bounds[:, 0]
    is_even = max(across, up) <= MOST_UNEVEN_SIDES * min(across, up)
    axes.set(xlim=plane.bounds[0], ylim=plane.bounds[1], aspect="equal" if is_even else "auto")
    axes.set(xlabel=plain(plane.names[0]), ylabel=plain(plane.names[1]))
    axes.spines[:].set_visible(True)
    axes.grid(False)
    if held:
        values = checks.listing((f"{plain(k, 16)} = {v:.3g}" for k, v in held.items()), most=2)
        title = f"regions in the plane where {values}\nsamples and centres are projected onto it"
        axes.set_title(title, fontsize=9, color=palette.GREY, loc="left")


def _legend(
    axes: Axes, labels: Sequence[Any], colours: list[str], classes: Indices | None, has_points: bool
) -> None:
    def symbol(marker: str, colour: str) -> Line2D:
        return Line2D([], [], marker=marker, color=colour, linestyle="none")

    named = list(labels[:MOST_NAMED_CLASSES])
    entries: list[Any] = [(symbol(*_style(at, colours)), label) for at, label in enumerate(named)]
    if len(labels) > len(named):
        entries.append((symbol("none", palette.INK), f"and {len(labels) - len(named):,} more"))
    if classes is None and has_points:
        entries.append((symbol(*_style(None, colours)), "sample"))
    if classes is not None and (classes < 0).any():
        entries.append((symbol(*_style(-1, colours)), "counterexample"))
    entries.append((symbol("+", palette.INK), "centre"))
    for fill, name in ((UNKNOWN_COLOUR, "unknown"), (AMBIGUOUS_COLOUR, "ambiguous")):
        entries.append((Patch(facecolor=fill, edgecolor=palette.GREY, linewidth=0.6), name))
    handles, names = zip(*entries, strict=True)
    columns = math.ceil(len(entries) / LEGEND_ROWS)
    add_legend(axes, handles, names, loc="upper left", bbox_to_anchor=(1.01, 1), ncols=columns)
