"""What one cell of a table means. Table files and tables in memory share these rules."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np

#: These are empty in any column.
EMPTY_WORDS = frozenset({"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"})
#: These, in any case, are empty among numbers. Among texts they may be real values.
EMPTY_AMONG_NUMBERS = frozenset(
    {word.lower() for word in EMPTY_WORDS} | {"none", "n.a.", "\\n", "?", ".", "-", "--"}
) | {"\N{EN DASH}", "\N{EM DASH}"}
#: In a column of nothing but short codes, such as letters or the genotypes Aa and AA, case counts.
_LONGEST_CODE = 2

_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_SIGNS = "-+(<>~=\N{MINUS SIGN}\N{EN DASH}"
MONEY = "$€£¥₹"
_UNITS = "[kcmµ]?[gmlsh]|[kKM]|[kMG]?(Wh?|Hz|V)|[kKMGT]B|lbs?|oz|ft|in|min|hrs?|mph|km/h"
_DRESSED_NUMBER = re.compile(
    rf"""[{_SIGNS}{MONEY}'\s]{{0,4}} ((USD|EUR|GBP|CHF|kr\.?|R\$)\s?)?
    ( [.,]?\d+ ([.,]\d*)? ([eE][+-]?\d+)? | \d{{1,3}} ([.,'\s]\d{{2,3}}){{0,8}} [.,'\s]\d{{3}}
      ([.,]\d+)? | (?i:inf|infinity) )
    ( \s?[-)%‰{MONEY}] | \s?°[CF]? | \s[^\W\d][^\s]{{0,7}}
      | (?<=[.,]\d)\d*[^\W\d]{{1,4}} | {_UNITS} )?""",
    re.VERBOSE,
)


def text_of(cell: Any) -> str:
    """The cell as text, the same however it was typed or stored. An empty cell gives ""."""
    if isinstance(cell, bytes):
        cell = cell.decode(errors="backslashreplace")
    if isinstance(cell, bool | np.bool_):
        cell = str(cell)
    if isinstance(cell, str):
        text = tidy(cell)
        if text.lower() in ("true", "false"):
            return text.lower()
        return "" if text in EMPTY_WORDS else text
    if isinstance(cell, Integral):
        return str(cell)
    if isinstance(cell, Real | Decimal):
        # pandas turns whole numbers into floats as soon as one of them is missing.
        return "" if math.isnan(cell) else repr(float(cell)).removesuffix(".0")
    return "" if cell is None or str(cell) in ("<NA>", "NaT") else str(cell)


def tidy(text: str) -> str:
    """Without padding, and with one spelling for accents and spaces."""
    if text.isascii():
        return text.strip()
    return unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ").strip()


def number_in(text: str) -> float | None:
    """The number that the text plainly spells, NaN if it is empty, or else None."""
    if _NUMBER.fullmatch(text):
        return float(text)
    return math.nan if text.lower() in EMPTY_AMONG_NUMBERS else None


def resembles_number(text: str) -> bool:
    """Whether a person would see a number here, as in 12, 1.234,5, $12 or 12 kg."""
    return len(text) <= 400 and _DRESSED_NUMBER.fullmatch(text) is not None


def meant_as_numbers(counts: Counter[str]) -> bool:
    """Whether at least half of the filled cells, or of their distinct values, resemble numbers."""
    filled = [text for text in counts if text.lower() not in EMPTY_AMONG_NUMBERS]
    numbers = list(filter(resembles_number, filled))
    return bool(numbers) and (
        2 * len(numbers) >= len(filled)
        or 2 * sum(counts[text] for text in numbers) >= sum(counts[text] for text in filled)
    )


def default_names(count: int) -> list[str]:
    return [f"column {place}" for place in range(1, count + 1)]


def places_of(wanted: Iterable[str], names: Sequence[str]) -> dict[str, int]:
    """Where each wanted name is among `names`. Case and spacing count only to break a tie."""
    exact = {name: place for place, name in enumerate(names)}
    wanted = list(wanted)
    places = {name: exact[name] for name in wanted if name in exact}
    if len(places) < len(wanted):
        spare: dict[str, list[int]] = {}
        for place, name in enumerate(names):
            if name not in places:
                spare.setdefault(loose(name), []).append(place)
        for name in wanted:
            if name not in places and len(spare.get(loose(name), ())) == 1:
                places[name] = spare.pop(loose(name))[0]
    return places


def loose(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())


def usual_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """For each text, the commonest of those that differ from it only in case or spacing."""
    if max(map(len, counts), default=0) <= _LONGEST_CODE:
        return {text: text for text in counts}
    keys = {text: loose(text) or text for text in counts}
    ranked = sorted(counts, key=lambda text: (-counts[text], text))
    commonest = {keys[text]: text for text in reversed(ranked)}
    return {text: commonest[key] for text, key in keys.items()}
