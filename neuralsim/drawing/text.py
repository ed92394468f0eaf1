"""Names and numbers as they appear in pictures."""

import html
import unicodedata
from typing import NamedTuple

from neuralsim.drawing.palette import INK

MOST_CHARACTERS = 60
MOST_CHARACTERS_IN_A_TOOLTIP = 500
WIDEST_NUMBER = "-0.0000"
JOINERS = "\u200c\u200d"  # Invisible, but part of the spelling of Persian words and of emoji.


class Text(NamedTuple):
    """A run of text. It takes the room of `template`, so that a changing number moves nothing."""

    content: str
    size: float = 12
    colour: str = INK
    bold: bool = False
    template: str = ""

    @property
    def width(self) -> float:
        """An estimate in points, the same on every machine whatever its fonts."""
        return self.size * sum(map(_ems, self.template or self.content))

    @property
    def markup(self) -> str:
        """For a Graphviz HTML-like label, which expands escapes such as \\N too."""
        content = html.escape(self.content).replace("\\", "\\\\").replace("]", "&#93;") or " "
        content = f"<b>{content}</b>" if self.bold else content
        return f'<font point-size="{self.size}" color="{self.colour}">{content}</font>'


def readable(text: object, most: int = MOST_CHARACTERS) -> str:
    """One line, with unprintable characters spelled as in Python and a long middle left out."""
    whole = str(text)
    if len(whole) > most:
        whole = whole[: most - most // 3 - 1] + "…" + whole[-(most // 3) :]
    return "".join(char if _is_visible(char) else ascii(char)[1:-1] for char in whole)


def tooltip(text: str) -> str:
    """Graphviz expands a tooltip's entities once and its backslashes twice."""
    shown = readable(text, MOST_CHARACTERS_IN_A_TOOLTIP)
    return html.escape(shown).replace("\\", "\\" * 4)


def number(value: float) -> str:
    """Two or three significant digits, in about the room of WIDEST_NUMBER.

    >>> [number(value) for value in (1.0, -0.0, -0.12345, 0.001234, 1.234e-5, 1234.5)]
    ['1', '0', '-0.123', '0.0012', '1.2e-5', '1234']
    """
    if 999 < abs(value) < 1e5:
        return f"{value:.0f}"
    digits = 3 if 0.01 <= abs(value) <= 999 else 2
    return f"{value + 0.0:.{digits}g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")


def _is_visible(char: str) -> bool:
    return char.isprintable() or char in JOINERS or unicodedata.category(char) == "Zs"


def _ems(char: str) -> float:
    if char in "MWmw@%…" or unicodedata.east_asian_width(char) in "WF":
        return 1.0
    if char in " ijlftr.,:;'|!()[]/\\-":
        return 0.35
    return 0.72 if char.isupper() or not char.isascii() else 0.58
