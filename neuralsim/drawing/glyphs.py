"""How one neuron looks: its shape, its colours and what is written in it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from neuralsim.drawing import palette
from neuralsim.drawing.rendering import POINTS_AN_INCH
from neuralsim.drawing.text import WIDEST_NUMBER, Text, number, readable, tooltip
from neuralsim.neurons import functions
from neuralsim.neurons.bases import DISTANCES, Product
from neuralsim.neurons.neuron import Neuron, Node
from neuralsim.neurons.tables import Floats

SMALL = 10
LINE_HEIGHT = 1.1
SLIM_HEIGHT = 22
SMALLEST_SIDE = 38
WIDEST_CIRCLE = 92
ROUNDED = "filled,rounded"
SECOND_OUTLINE = 4  # Graphviz draws it this far outside the shape.


@dataclass(frozen=True)
class Details:
    """What to write in neurons besides their names. The mappings are by slot."""

    signals: bool
    biases: bool
    deltas: Mapping[int, float]
    labels: Mapping[int, str]


@dataclass(frozen=True)
class Glyph:
    label: str
    hint: str
    shape: str
    width: float
    height: float
    outline: str = palette.INK
    fill: str = "#ffffff"
    style: str = "filled"
    is_double: bool = False

    @property
    def reach(self) -> Floats:
        """From the centre to the outline, across and upwards."""
        margin = SECOND_OUTLINE * self.is_double
        return np.array([self.width / 2 + margin, self.height / 2 + margin])

    def covers(self, offsets: Floats) -> Any:
        """For each offset from the centre, whether it lies within the outline."""
        x, y = np.abs(offsets / (self.reach + 1)).T
        if self.shape == "ellipse":
            return np.hypot(x, y) < 1
        slant = {"hexagon": x + y / 2, "octagon": (x + y) / math.sqrt(2)}.get(self.shape, 0)
        return np.maximum(np.maximum(x, y), slant) < 1

    def outline_attributes(self) -> dict[str, str]:
        return {
            "shape": self.shape,
            "width": f"{self.width / POINTS_AN_INCH:.3f}",
            "height": f"{self.height / POINTS_AN_INCH:.3f}",
            "peripheries": "2" if self.is_double else "1",
        }

    def attributes(self) -> dict[str, str]:
        looks = {"color": self.outline, "fillcolor": self.fill, "style": self.style}
        return {"label": self.label, "tooltip": self.hint, **self.outline_attributes(), **looks}


def neuron_glyph(node: Node, is_output: bool, details: Details, is_slim: bool) -> Glyph:
    """A slim glyph has all its text on one line, for where neurons are many."""
    lines = _lines(node, details)
    shape, style, outline, fill = "box", "filled", palette.GREEN, palette.tint(palette.GREEN, 0.14)
    if isinstance(node, Neuron):
        outline, fill = palette.INK, palette.tint(palette.ORANGE, 0.25 * is_output)
        is_gate, is_distance = node.basis == Product(), node.basis in DISTANCES
        shape = "hexagon" if is_gate else "octagon" if is_distance else "ellipse"
    if details.signals:
        colour = palette.NEGATIVE if node.signal < 0 else palette.POSITIVE
        fill = palette.tint(colour, 0.4 * min(1, abs(node.signal)))

    width, height = _size(lines, shape, is_slim)
    if shape == "ellipse" and (is_slim or width > WIDEST_CIRCLE):
        shape, style = "box", ROUNDED
        width, height = _size(lines, shape, is_slim)
    label, hint = _label(lines, is_slim), tooltip(node.name)
    return Glyph(label, hint, shape, width, height, outline, fill, style, is_output)


def summary_glyph(count: int, is_slim: bool) -> Glyph:
    lines = [Text(f"{count:,} more", 11, palette.GREY)]
    width, height = _size(lines, "box", is_slim)
    label, hint = _label(lines, is_slim), f"{count:,} neurons"
    return Glyph(label, hint, "box", width, height, palette.GREY, style="filled,rounded,dotted")


def evened(glyphs: Sequence[Glyph], groups: Iterable[int]) -> list[Glyph]:
    """Glyphs of one shape in one group all get the size of the largest."""
    kinds = [(group, each.shape, each.style) for group, each in zip(groups, glyphs, strict=True)]
    sizes = dict.fromkeys(kinds, (0.0, 0.0))
    for kind, glyph in zip(kinds, glyphs, strict=True):
        sizes[kind] = max(sizes[kind][0], glyph.width), max(sizes[kind][1], glyph.height)
    return [
        replace(glyph, width=sizes[kind][0], height=sizes[kind][1])
        for kind, glyph in zip(kinds, glyphs, strict=True)
    ]


def boxed_alike(glyphs: Sequence[Glyph], groups: Sequence[int]) -> list[Glyph]:
    """Beside a rounded box, circles become such boxes too, or it would hide their lines."""
    pairs = list(zip(groups, glyphs, strict=True))
    boxed = {group for group, glyph in pairs if glyph.style == ROUNDED}
    return [
        replace(glyph, shape="box", style=ROUNDED)
        if glyph.shape == "ellipse" and group in boxed
        else glyph
        for group, glyph in pairs
    ]


def _lines(node: Node, details: Details) -> list[Text]:
    def quantity(prefix: str, value: float, **looks: Any) -> Text:
        return Text(prefix + number(value), template=prefix + WIDEST_NUMBER, **looks)

    lines = [Text(readable(node.name))]
    label = details.labels.get(node._slot, getattr(node, "label", None))
    if label is not None and str(label) != node.name:
        lines.append(Text(f"“{readable(label)}”", 11, bold=True))
    if isinstance(node, Neuron):
        lines += [Text(line, SMALL, palette.GREY) for line in _formula(node)]
        if details.biases:
            lines.append(quantity("b = ", node.bias, size=SMALL))
    if details.signals:
        lines.append(quantity("", node.signal, bold=True))
    if node._slot in details.deltas:
        lines.append(quantity("δ = ", details.deltas[node._slot], size=SMALL))
    return lines


def _formula(neuron: Neuron) -> list[str]:
    """The basis, unless it is the usual sum, and the activation with its telling settings."""
    activation = neuron.activation
    kind = type(activation)
    name = readable(kind.__name__.removesuffix("Function") or kind.__name__)
    if kind.__module__ == functions.__name__:
        spelled = {"ReLU": "ReLU", "DifferentialRBF": "Gaussian", "PiecewiseLinear": "piecewise"}
        name = spelled.get(name, name.lower())
    basis = type(neuron.basis).__name__.removesuffix("Distance")
    if type(activation) is functions.ThresholdFunction and activation.threshold:
        name += f" {number(activation.threshold)}"
    if type(activation) is functions.DiscreteRBFFunction:
        name = f"radius {number(activation.radius)}"
    if neuron.basis == Product():
        return ["product"] if kind is functions.LinearFunction else ["product", name]
    return [basis, name] if neuron.basis in DISTANCES else [name]


def _size(lines: list[Text], shape: str, is_slim: bool) -> tuple[float, float]:
    if is_slim:
        width = sum(line.width + 6 for line in lines)
        return max(width * (1 if shape == "box" else 1.25) + 8, SLIM_HEIGHT), SLIM_HEIGHT
    widths = np.array([line.width for line in lines])
    heights = np.array([line.size * LINE_HEIGHT for line in lines])
    height = float(heights.sum())
    if shape == "ellipse":
        far_edges = np.abs(heights.cumsum() - heights / 2 - height / 2) + heights / 2
        diameter = max(float(np.hypot(widths, 2 * far_edges).max()) + 4, SMALLEST_SIDE + 8)
        return diameter, diameter
    width = float(widths.max()) * (1 if shape == "box" else 1.2) + 16
    return max(width, SMALLEST_SIDE), max(height + (14 if shape == "box" else 20), SMALLEST_SIDE)


def _label(lines: list[Text], is_slim: bool) -> str:
    cells = [f"<td>{line.markup}</td>" for line in lines]
    rows = "".join(cells) if is_slim else "</tr><tr>".join(cells)
    table = f'<table border="0" cellspacing="0" cellpadding="{2 * is_slim}">'
    return f"<{table}<tr>{rows}</tr></table>>"
