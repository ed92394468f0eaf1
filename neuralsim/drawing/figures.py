"""Making and saving matplotlib figures in one style, without pyplot's global state."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from neuralsim.drawing import palette
from neuralsim.drawing.files import PathLike, save_picture
from neuralsim.drawing.text import readable

FORMATS = ("svg", "png", "pdf")
DPI = 144
MOST_CHARACTERS = 30


class Plot(Figure):
    """A figure that a notebook shows even if pyplot was never imported."""

    def render(self, format: str, dpi: int = DPI) -> bytes:
        content = io.BytesIO()
        self.savefig(content, format=format, dpi=dpi)
        return content.getvalue()

    def _repr_png_(self) -> bytes:
        return self.render("png", dpi=100)


def new_figure(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (6.4, 3.6), **sharing: Any
) -> tuple[Plot, list[Axes]]:
    """A figure of `size` inches and its axes, row by row. `sharing` goes to `Figure.subplots`."""
    figure = Plot(figsize=size, layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for axes in panels:
        axes.set_prop_cycle(color=palette.SERIES)
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[:].set_color(palette.GREY)
        axes.tick_params(which="both", color=palette.GREY, labelcolor=palette.INK, labelsize=9)
        axes.grid(color=palette.tint(palette.FAINT, 0.5), linewidth=0.6)
        axes.set_axisbelow(True)
    return figure, panels


def finish(figure: Plot, path: PathLike | None) -> Plot:
    """Save the figure as .svg, .png or .pdf if there is a path, and return it."""
    if path is not None:
        save_picture(path, FORMATS, figure.render)
    return figure


def plain(text: object, most: int = MOST_CHARACTERS) -> str:
    """A user's text for a title or a label, where two dollar signs would start a formula."""
    return readable(text, most).replace("$", r"\$")


def add_legend(
    axes: Axes, handles: Sequence[Artist], names: Iterable[object], **options: Any
) -> None:
    """A legend of users' names. They are set last, since matplotlib drops those that begin `_`."""
    options = {"frameon": False, "fontsize": 9, **options}
    legend = axes.legend(handles, ["-"] * len(handles), **options)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(plain(name))
