"""A picture of a graph, ready to save, restyle or show in a notebook."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import graphviz

from neuralsim import checks
from neuralsim.drawing.files import PathLike, save_picture
from neuralsim.drawing.rendering import render
from neuralsim.neurons.connection import Connection
from neuralsim.neurons.neuron import Node

Part = Node | Connection

FORMATS = ("svg", "png", "pdf", "dot")


class Diagram:
    """Renders a `graphviz.Digraph`, with no Graphviz installed on the system.

    `graph` may be restyled at any time. `notes` says what the picture leaves out. `parts` gives
    the neuron or connection for an id in the SVG, and `ids` is its inverse.
    """

    def __init__(
        self,
        graph: graphviz.Digraph,
        notes: Iterable[str] = (),
        parts: Mapping[str, Part] | None = None,
    ) -> None:
        self.graph: graphviz.Digraph = checks.instance("graph", graph, graphviz.Digraph)
        self.notes = tuple(notes)
        self.parts = dict(parts or {})
        self.ids = {part: id for id, part in self.parts.items()}

    def save(self, path: PathLike) -> Path:
        """Write an .svg, .png, .pdf or .dot file, and return its path."""
        return save_picture(path, FORMATS, self._render)

    def svg(self) -> str:
        """The picture as one `<svg>` element, fit for a file or a web page."""
        document = render(self.graph.source, self.graph.engine, "svg").decode()
        return document[document.index("<svg") :]

    def _render(self, format: str) -> bytes:
        if format in ("dot", "svg"):
            return (self.svg() if format == "svg" else str(self.graph.source)).encode()
        return render(self.graph.source, self.graph.engine, format)

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return " ".join(["<Diagram: write it to a file with save(path).", *self.notes]) + ">"
