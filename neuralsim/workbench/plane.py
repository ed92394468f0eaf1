"""The picture of the Train view, as SVG. A matplotlib figure would be too slow to animate."""

import html
import math
from collections.abc import Iterator

import numpy as np
from contourpy import contour_generator
from matplotlib.ticker import MaxNLocator

from neuralsim.drawing import palette
from neuralsim.drawing.spheres import HUES, UNIT_SHAPES
from neuralsim.drawing.text import readable
from neuralsim.experiments.planes import plane_rows
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.rce.regions import Outline
from neuralsim.neurons.bases import EuclideanDistance
from neuralsim.neurons.tables import Floats
from neuralsim.workbench.datasets import Dataset, Rows
from neuralsim.workbench.learners import Learner, Replay

SIDE = 600
MOST_POINTS, MOST_SPHERES, MOST_IN_LEGEND = 1200, 500, 16
#: Connections times grid cells for one picture. A large network gets a coarser grid.
WORK = 1e8
BAND_COLOURS = (palette.BLUE, palette.SKY, palette.GREEN, palette.ORANGE, palette.VERMILION)
AMBIGUOUS = "url(#ns_hatch)"
_HATCH = (
    '<pattern id="ns_hatch" width="7" height="7" patternUnits="userSpaceOnUse" '
    f'patternTransform="rotate(45)"><rect width="7" height="7" fill="{palette.FAINT}"/>'
    f'<rect width="2.5" height="7" fill="{palette.GREY}"/></pattern>'
)


class Plane:
    def __init__(self, data: Dataset, dimensions: tuple[int, int], colours: list[str]) -> None:
        self.data, self.dimensions, self.colours = data, dimensions, colours
        self.axes = [data.axes[place] for place in dimensions]
        self.bounds = np.array([[axis.low, axis.high] for axis in self.axes])
        self._stretch = np.array([SIDE, -SIDE]) / np.diff(self.bounds).ravel()

    def pixels(self, points: Floats) -> Floats:
        pixels: Floats = (points - self.bounds[:, 0]) * self._stretch + [0, SIDE]
        return pixels

    def svg(self, learner: Learner | None) -> str:
        square = f'width="{SIDE}" height="{SIDE}"'
        inside: list[str] = []
        if isinstance(learner, Replay):
            inside += self._spheres(learner)
        elif learner is not None:
            inside += self._decisions(learner.net)
        inside += [
            *self._points(self.data.training, False),
            *self._points(self.data.held_out, True),
        ]
        if isinstance(learner, Replay) and learner.row is not None:
            x, y = self.pixels(self.data.training.inputs[learner.row, self.dimensions])
            inside.append(f'<circle class="current" cx="{x:.1f}" cy="{y:.1f}" r="13"/>')
        return (
            f'<svg viewBox="-70 -6 {SIDE + 240} {SIDE + 58}">{_HATCH}<svg {square}>'
            f'{"".join(inside)}</svg><rect class="frame" {square}/>'
            f"{''.join([*self._ticks(), *self._legend(isinstance(learner, Replay))])}</svg>"
        )

    def _decisions(self, net: NeuralNetwork) -> Iterator[str]:
        """Each class where it wins, in a deeper shade where it wins clearly."""
        cells = self._cells(net, 100)
        xs, ys = (np.linspace(low, high, cells) for low, high in self.bounds)
        rows = plane_rows(xs, ys, self.dimensions, self.data.typical)
        if self.data.labels is None:
            values, limits = net.forward(rows), [-np.inf, *self.data.limits, np.inf]
            for colour, low, high in zip(self.colours, limits, limits[1:], strict=False):
                yield self._region(xs, ys, values, low, high, colour, 0.3)
            return
        shares = np.log(net.probabilities(rows) + 1e-300)  # Logarithms give smooth contours.
        second, best = np.sort(shares, axis=1)[:, -2:].T
        for place in np.unique(shares.argmax(axis=1)):
            lead = shares[:, place] - np.where(shares[:, place] == best, second, best)
            for level in np.log([1, 3, 20]):
                yield self._region(xs, ys, lead, level, np.inf, self.colours[place], 0.11)

    def _spheres(self, replay: Replay) -> Iterator[str]:
        view = {"dimensions": self.dimensions, "at": self.data.typical, "bounds": self.bounds}
        plane = replay.net.regions(**view, resolution=self._cells(replay.net, 300))
        # The codes are for the middles of cells, so the outermost are repeated at the edge.
        xs, ys = (
            np.r_[low, middles, high]
            for middles, (low, high) in zip((plane.xs, plane.ys), self.bounds, strict=True)
        )
        codes = np.pad(plane.codes, 1, "edge")
        for code in np.unique(codes[codes != -1]):
            look = (AMBIGUOUS, 0.6) if code == -2 else (self.colours[code], 0.22)
            yield self._region(xs, ys, 1.0 * (codes == code), 0.5, np.inf, *look)
        changed = {change.prototype for change in replay.changes}
        outlines = sorted(plane.outlines, key=lambda outline: -outline.radius)[:MOST_SPHERES]
        for outline in outlines:
            if 0 < outline.radius < math.inf:
                colour = self.colours[plane.labels.index(outline.label)]
                yield self._outline(outline, colour, outline.prototype in changed)

    def _cells(self, net: NeuralNetwork, most: int) -> int:
        work = len(net.connections) + 20 * len(self.data.axes)
        return int(np.clip(math.sqrt(WORK / work), 30, most))

    def _region(
        self, xs: Floats, ys: Floats, values: Floats, low: float, high: float, *look: object
    ) -> str:
        grid = values.reshape(len(ys), len(xs))
        contours = contour_generator(xs, ys, grid, fill_type="ChunkCombinedOffset")
        (points,), (offsets,) = contours.filled(low, high)  # type: ignore[misc]
        if points is None or offsets is None:
            return ""
        path = "".join(
            f"M{_listed(ring)}Z" for ring in np.split(self.pixels(points), offsets[1:-1])
        )
        return f'<path class="region" fill="{look[0]}" opacity="{look[1]}" d="{path}"/>'

    def _outline(self, outline: Outline, colour: str, is_changed: bool) -> str:
        center = self.pixels(np.array([outline.x, outline.y]))
        radii = np.abs(min(outline.radius, 1e4) * self._stretch)
        look = f'class="sphere{" changed" * is_changed}" stroke="{colour}"'
        if outline.basis != EuclideanDistance():
            corners = center + radii * UNIT_SHAPES[outline.basis]
            return f'<polygon {look} points="{_listed(corners)}"/>'
        return '<ellipse {} cx="{:.1f}" cy="{:.1f}" rx="{:.1f}" ry="{:.1f}"/>'.format(
            look, *center, *radii
        )

    def _points(self, rows: Rows, is_held: bool) -> Iterator[str]:
        """One path a colour, of strokes with no length, is far less for a browser than circles."""
        count = len(self.data.training.values) + len(self.data.held_out.values)
        every = max(1, math.ceil(count / MOST_POINTS))
        pixels = self.pixels(rows.inputs[::every, self.dimensions])
        shades, width = self.data.shades(rows.values[::every]), 10 if count < 600 else 7
        for shade in np.unique(shades):
            path = "".join(f"M{x:.1f} {y:.1f}h0" for x, y in pixels[shades == shade].tolist())
            yield from _dots(path, self.colours[shade], width, is_held)

    def _ticks(self) -> Iterator[str]:
        for is_upright, axis in enumerate(self.axes):
            low, high = (axis.center + axis.scale * end for end in (axis.low, axis.high))
            for tick in MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high):
                if low <= tick <= high:
                    place = SIDE * (tick - low) / (high - low)
                    spot = (-7, SIDE - place + 5, "end") if is_upright else (place, SIDE + 21)
                    yield _text(f"{tick + 0.0:.6g}", *spot)
        yield _text(readable(self.axes[0].name), SIDE / 2, SIDE + 45)
        yield f'<g transform="rotate(-90)">{_text(readable(self.axes[1].name), -SIDE / 2, -54)}</g>'

    def _legend(self, has_spheres: bool) -> Iterator[str]:
        names, x = self.data.legend, SIDE + 26
        entries = list(zip(names, self.colours, strict=False))[:MOST_IN_LEGEND]
        entries += [(f"and {len(names) - MOST_IN_LEGEND} more", "")] * (len(names) > MOST_IN_LEGEND)
        entries += [("held out", palette.GREY)] * (len(self.data.held_out.values) > 0)
        areas = [("unknown", "white"), ("ambiguous", AMBIGUOUS)] * has_spheres
        for line, (name, colour) in enumerate(entries + areas):
            y = 14 + 29 * line
            if line >= len(entries):
                yield f'<path class="key" fill="{colour}" d="M{x - 9} {y - 9}h18v18h-18z"/>'
            elif colour:
                yield from _dots(f"M{x} {y}h0", colour, 14, colour == palette.GREY)
            yield _text(readable(name, 15), x + 17, y + 6, "start")


def colours_for(data: Dataset) -> list[str]:
    if data.labels is None:
        return list(BAND_COLOURS)
    count = len(data.labels)
    spread = [
        f"hsl({137.5 * place % 360:.0f} 70% {32 + place % 3 * 12}%)" for place in range(count)
    ]
    return list(HUES) if count <= len(HUES) else spread


def _dots(path: str, colour: str, width: float, is_hollow: bool) -> Iterator[str]:
    layers = [("white", width + 3), (colour, width), *[("white", width / 2)] * is_hollow]
    for paint, size in layers:
        yield f'<path class="dots" stroke="{paint}" stroke-width="{size}" d="{path}"/>'


def _listed(points: Floats) -> str:
    return " ".join(map(str, points.round(1).ravel().tolist()))


def _text(text: str, x: float, y: float, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{html.escape(text)}</text>'
