"""Running the Graphviz that pygraphviz carries."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import pygraphviz

from neuralsim import checks
from neuralsim.drawing.fonts import load_fonts
from neuralsim.errors import FormatError, LimitError

PNG_DPI = 144
USUAL_PIXELS_A_SIDE, MOST_PIXELS_A_SIDE = 4000, 10_000
POINTS_AN_INCH = 72
MOST_NODES, MOST_EDGES = 600, 1200
MOST_EDGES_AT_LEISURE = 160
HURRIED = {"nslimit": "2", "nslimit1": "2", "mclimit": "0.1", "splines": "line"}

_graphviz_in_use = threading.Lock()  # Graphviz keeps its state in globals.


def render(source: str, engine: str, format: str) -> bytes:
    """Draw DOT source. A finished layout is kept unless a restyling undoes it."""
    with _parsed(source) as graph:
        if engine == "dot" and _is_laid_out(graph):
            engine = "nop2"
        else:
            _bound_layout(graph)
        if format == "png":
            _bound_pixels(graph)
        return bytes(graph.draw(format=format, prog=engine))


@lru_cache(maxsize=16)  # Stepping draws the same structure again and again.
def positions(source: str, engine: str) -> Any:
    """Graphviz's layout as JSON data, for source that the caller knows to be quick."""
    with _parsed(source) as graph:
        return json.loads(graph.draw(format="json0", prog=engine))


@contextmanager
def _parsed(source: str) -> Iterator[pygraphviz.AGraph]:
    with _graphviz_in_use:
        load_fonts()
        try:
            yield pygraphviz.AGraph().from_string(source)
        except LimitError:
            raise
        except ValueError as error:
            raise FormatError(f"Graphviz cannot draw this graph: {error}") from None


def _is_laid_out(graph: pygraphviz.AGraph) -> bool:
    is_placed = all(node.attr.get("pos") for node in graph.nodes_iter())
    return is_placed and graph.graph_attr.get("rankdir") == "LR"


def _bound_pixels(graph: pygraphviz.AGraph) -> None:
    """Graphviz crashes if it cannot get the memory for a bitmap."""
    dpi, size = graph.graph_attr.get("dpi"), graph.graph_attr.get("size")
    pixels = MOST_PIXELS_A_SIDE if dpi or size else USUAL_PIXELS_A_SIDE
    inches = pixels / checks.positive("dpi", float(dpi or PNG_DPI))
    if size and max(map(float, size.rstrip("!").split(","))) <= inches:
        inches = size
    graph.graph_attr.update(dpi=dpi or PNG_DPI, size=inches)


def _bound_layout(graph: pygraphviz.AGraph) -> None:
    """Nothing can interrupt a layout, not even Ctrl-C."""
    nodes, edges = graph.number_of_nodes(), graph.number_of_edges()
    if nodes > MOST_NODES or edges > MOST_EDGES:
        raise LimitError(
            f"the graph has {nodes:,} nodes and {edges:,} edges, and a new layout takes at most "
            f"{MOST_NODES:,} and {MOST_EDGES:,}; save it as .dot and run Graphviz on that"
        )
    if edges > MOST_EDGES_AT_LEISURE:
        graph.graph_attr.update({key: graph.graph_attr.get(key) or HURRIED[key] for key in HURRIED})
