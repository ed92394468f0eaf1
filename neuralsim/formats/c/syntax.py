"""Numbers, strings and arrays as C writes them. Whatever a user's text holds, it stays text."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

# `?` would make trigraphs, and `*` would open and close comments.
_PLAIN_BYTES = frozenset(range(ord(" "), ord("~") + 1)) - frozenset(b'"\\?*')


def number(value: float, is_single: bool = False) -> str:
    if math.isnan(value):
        return "NAN"
    if math.isinf(value):
        return "INFINITY" if value > 0 else "-INFINITY"
    return f"{value:#.9g}f" if is_single else repr(float(value))


def string(text: str) -> str:
    """A literal with the text's UTF-8 bytes, which is safe inside a comment too."""
    content = text.encode(errors="backslashreplace")
    return '"' + "".join(chr(b) if b in _PLAIN_BYTES else f"\\{b:03o}" for b in content) + '"'


def unsigned_type(largest: int) -> str:
    return next(f"uint{bits}_t" for bits in (8, 16, 32) if largest < 2**bits)


@dataclass(frozen=True)
class Style:
    """Fills templates: `@` is the prefix, `^` the prefix of macros, and `#(` the `f(` of `sqrtf(`.

    Only templates are expanded, never the values that go into them.
    """

    prefix: str
    is_single: bool

    def expand(self, code: str) -> str:
        code = code.replace("#(", "f(" if self.is_single else "(")
        return code.replace("@", self.prefix).replace("^", self.prefix.upper())

    def fill(self, template: str, **values: object) -> str:
        return self.expand(template).format(**values)

    def real(self, value: float) -> str:
        return number(value, self.is_single)

    def lines(self, declaration: str, lines: list[str]) -> str:
        """C has no empty arrays, so one without items gets a zero."""
        return f"{self.expand(declaration)}[] = {{\n    " + "\n    ".join(lines or ["0,"]) + "\n};"

    def array(self, declaration: str, items: Iterable[str], a_line: int = 4) -> str:
        lines, remaining = [], iter(items)
        while line := list(islice(remaining, a_line)):
            lines.append(", ".join(line) + ",")
        return self.lines(declaration, lines)

    def strings(self, declaration: str, texts: Iterable[str]) -> str:
        return self.array(declaration, map(string, texts))
