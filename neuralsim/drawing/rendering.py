"""Running the Graphviz that pygraphviz carries."""

import html
import os
import tempfile
import threading
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pygraphviz

from neuralsim.errors import FormatError

PNG_DPI = 144
MOST_PIXELS_A_SIDE = 4000
POINTS_AN_INCH = 72

FONT_SETTINGS = """<?xml version="1.0"?>
<fontconfig>
  <dir>/usr/share/fonts</dir> <dir>/usr/local/share/fonts</dir>
  <dir prefix="xdg">fonts</dir> <dir>~/.fonts</dir> <dir>{spare_fonts}</dir>
  <cachedir prefix="xdg">fontconfig</cachedir> <cachedir>{spare_cache}</cachedir>
  <alias binding="same"><family>Arial</family>
    <accept><family>Liberation Sans</family></accept></alias>
  <match><edit name="family" mode="append_last"><string>DejaVu Sans</string></edit></match>
  <match><edit name="hinting"><bool>false</bool></edit></match>
  <config><rescan><int>0</int></rescan></config>
</fontconfig>
"""

_graphviz_in_use = threading.Lock()  # Graphviz keeps its state in globals.


def render(source: str, engine: str, format: str) -> bytes:
    """Lay out and draw DOT source. A finished layout is kept unless a restyling undoes it."""
    with _graphviz_in_use:
        _load_fonts()
        try:
            graph = pygraphviz.AGraph().from_string(source)
            if engine == "dot" and _is_laid_out(graph):
                engine = "nop2"
            if format == "png" and not graph.graph_attr.get("dpi"):
                inches = graph.graph_attr.get("size") or f"{MOST_PIXELS_A_SIDE / PNG_DPI}"
                graph.graph_attr.update(dpi=PNG_DPI, size=inches)
            return bytes(graph.draw(format=format, prog=engine))
        except ValueError as error:
            raise FormatError(f"Graphviz cannot draw this graph: {error}") from None


def _is_laid_out(graph: pygraphviz.AGraph) -> bool:
    is_placed = all(node.attr.get("pos") for node in graph.nodes_iter())
    return is_placed and graph.graph_attr.get("rankdir") == "LR"


@cache
def _load_fonts() -> None:
    """Start the Fontconfig inside pygraphviz's Linux wheel with settings that it understands.

    It is older than most systems' settings, and complains about them on stderr. Matplotlib's
    font is added so that text also shows on a system without fonts.
    """
    libraries = Path(pygraphviz.__file__).parents[1] / "pygraphviz.libs"
    matplotlib = find_spec("matplotlib")
    is_bundled = any(libraries.glob("libfontconfig*.so*"))
    if not is_bundled or not matplotlib or "FONTCONFIG_FILE" in os.environ:
        return
    fonts = Path(str(matplotlib.origin)).parent / "mpl-data" / "fonts" / "ttf"
    with tempfile.TemporaryDirectory() as folder:
        settings = Path(folder, "fonts.conf")
        places = {"spare_fonts": html.escape(str(fonts)), "spare_cache": html.escape(folder)}
        settings.write_text(FONT_SETTINGS.format(**places), encoding="utf-8")
        os.environ["FONTCONFIG_FILE"] = str(settings)
        try:
            pygraphviz.AGraph(string="graph { a }").draw(format="png", prog="dot")
        finally:
            del os.environ["FONTCONFIG_FILE"]
