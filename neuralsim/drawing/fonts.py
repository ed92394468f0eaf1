"""Starting the Fontconfig that is inside pygraphviz's Linux wheel."""

import html
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pygraphviz

STDERR = 2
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


@cache
def load_fonts() -> None:
    """Add matplotlib's font, so that text also shows on a system without fonts."""
    libraries = Path(pygraphviz.__file__).parents[1] / "pygraphviz.libs"
    matplotlib = find_spec("matplotlib")
    is_bundled = any(libraries.glob("libfontconfig*.so*"))
    if not is_bundled or not matplotlib or "FONTCONFIG_FILE" in os.environ:
        return
    fonts = Path(str(matplotlib.origin)).parent / "mpl-data" / "fonts" / "ttf"
    with tempfile.TemporaryDirectory() as folder, _without_font_warnings():
        settings = Path(folder, "fonts.conf")
        places = {"spare_fonts": html.escape(str(fonts)), "spare_cache": html.escape(folder)}
        settings.write_text(FONT_SETTINGS.format(**places), encoding="utf-8")
        os.environ["FONTCONFIG_FILE"] = str(settings)
        try:
            pygraphviz.AGraph(string="graph { a }").draw(format="png", prog="dot")
        finally:
            del os.environ["FONTCONFIG_FILE"]


@contextmanager
def _without_font_warnings() -> Iterator[None]:
    """This Fontconfig is older than most systems' sample settings, and complains about them."""
    with tempfile.TemporaryFile() as held, os.fdopen(os.dup(STDERR), "wb") as stderr:
        os.dup2(held.fileno(), STDERR)
        try:
            yield
        finally:
            os.dup2(stderr.fileno(), STDERR)
            held.seek(0)
            stderr.writelines(line for line in held if not line.startswith(b"Fontconfig warning"))
