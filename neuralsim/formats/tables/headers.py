"""Where a file's table starts, and whether its first row holds names or data."""

from collections import Counter
from collections.abc import Collection, Mapping
from itertools import pairwise

from neuralsim import checks
from neuralsim.errors import FormatError
from neuralsim.formats.tables.splitting import Record
from neuralsim.transformers import moments
from neuralsim.transformers.cells import (
    EMPTY_AMONG_NUMBERS,
    default_names,
    places_of,
    resembles_number,
    tidy,
)

#: The header is looked for, and compared with the data, within this many rows.
_SAMPLE = 1000
_SAMPLE_CELLS = 100_000
_MOST_TITLE_ROWS = 100


def find_start(
    records: list[Record], header: bool | None, expect: Mapping[str, str], searching: bool
) -> tuple[int, bool]:
    """The table's first record and whether it is a header. Only titles may stand before it."""
    if header is False:
        return 0, False
    records = records[: max(min(_SAMPLE, _SAMPLE_CELLS // len(records[-1].cells)), 20)]
    for start, record in enumerate(records[: _MOST_TITLE_ROWS if searching else 1]):
        known = places_of(expect, [tidy(cell) for cell in record.cells])
        if 2 * len(known) > len(expect) and not any(map(_holds_data, records[:start])):
            return start, True
    starts = _possible_starts(records) if searching else [0]
    if header:
        return starts[0], True
    for start in starts:
        if _is_header(records[start:], expect):
            return start, True
    if starts[-1]:
        width = len(records[starts[-1]].cells)
        raise FormatError(
            f"line {records[0].line} has {checks.counted(len(records[0].cells), 'cell')}, but "
            f"line {records[starts[-1]].line} has {width}. If it is a title, set the option "
            f"skip to {records[starts[-1]].line - 1}; if not, correct it or set the option "
            "separator, and put quotes around cells that hold the separator"
        )
    return 0, False


def _holds_data(record: Record) -> bool:
    return sum(resembles_number(tidy(cell)) for cell in record.cells) > 1


def _possible_starts(records: list[Record]) -> list[int]:
    """The first row that is mostly filled, and then the first that is as wide as the table."""
    width = Counter(len(record.cells) for record in records[::-1]).most_common(1)[0][0]
    extents = [extent(record.cells) for record in records]
    filled = [sum(bool(cell.strip()) for cell in record.cells) for record in records]
    widest = min(width, max(extents[len(extents) // 2 :]))
    fullest = min(widest, max(filled[len(filled) // 2 :]))
    wide = next(at for at, record in enumerate(records) if len(record.cells) >= widest)
    for at in range(wide, min(len(records) - 1, _MOST_TITLE_ROWS)):
        if _holds_data(records[at]):
            break
        # Only the first name may be blank, as above the row numbers that pandas and R write.
        least = max(fullest - (not records[at].cells[0].strip()), min(fullest, 2))
        if extents[at] >= widest and filled[at] >= least:
            return [at, wide]
    return [wide]


def extent(cells: list[str]) -> int:
    """How many cells there are up to the last that is not blank."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def _is_value(text: str) -> bool:
    return resembles_number(text) or any(
        moments.seconds_in(text, kind) is not None for kind in moments.KINDS
    )


def _clue(first: str, below: list[str]) -> str:
    """What the first cell of a column is, in the light of the filled cells below it."""
    above_values = 2 * sum(map(_is_value, below[:20])) > len(below[:20])
    if first.lower() in EMPTY_AMONG_NUMBERS:
        return "gap" if above_values else "nothing"
    if _is_value(first):
        return "value"
    if above_values:
        return "name"
    return "category" if first in below else "word"


def _is_header(records: list[Record], expect: Mapping[str, str]) -> bool:
    firsts = [tidy(cell) for cell in records[0].cells]
    columns = [_filled_cells(records[1:], at) for at in range(len(firsts))]
    clues = list(map(_clue, firsts, columns))
    count = Counter(clues)
    if count["name"] > count["value"] + count["category"]:
        return True
    if count["value"] and not count["name"]:
        places = [at for at, clue in enumerate(clues) if clue == "value"]
        below = [text for at in places for text in columns[at]]
        if not _count_up([firsts[at] for at in places], below, bool(count["word"])):
            return False
    elif not count["name"]:
        lone_row = len(records) == 1 and not places_of(expect, firsts)
        # A word above numbers that it leaves blank is more likely a title than a row.
        as_before = are_unnamed(expect) and not count["gap"]
        if count["category"] >= count["word"] or (expect and (lone_row or as_before)):
            return False
        if not count["category"] and not count["gap"]:
            return True
    raise FormatError(
        f"line {records[0].line} ({checks.listing(firsts):.80}) could be column names or data; "
        "say which with the option header, or if it is a title, set the option skip"
    )


def are_unnamed(expect: Mapping[str, str]) -> bool:
    return list(expect) == default_names(len(expect))


def _filled_cells(records: list[Record], at: int) -> list[str]:
    texts = (tidy(record.cells[at]) for record in records if at < len(record.cells))
    return [text for text in texts if text.lower() not in EMPTY_AMONG_NUMBERS]


def _count_up(firsts: list[str], below: list[str], beside_word: bool) -> bool:
    """Whether numbers look like column names: years, wavelengths, or 0, 1, 2 above fractions."""
    if not below or not all(first.isdecimal() and len(first) < 6 for first in firsts):
        return False
    numbers = [int(first) for first in firsts]
    steps = {after - before for before, after in pairwise(numbers)}
    if len(steps) != 1 or min(steps) <= 0:
        return False
    if numbers[0] >= 200:
        return beside_word or len(numbers) > 3
    fractions = sum("." in text or "," in text for text in below)
    return steps == {1} and numbers[0] <= beside_word and 2 * fractions > len(below)


def names_without_header(
    body: list[Record], expect: Mapping[str, str], optional: Collection[str]
) -> list[str]:
    """The expected names that fit the width of the rows, or else numbered ones."""
    width = len(body[0].cells)
    least = width if body[0].cells[-1].strip() else max(extent(record.cells) for record in body)
    if not expect:
        return default_names(min(least, width))
    needed = [name for name in expect if name not in optional]
    for names in (list(expect), needed):
        if len(names) == width:
            return names
    for names in (list(expect), needed):
        if least <= len(names) < width:  # The rows end in a separator.
            return names
    raise FormatError(
        f"line {body[0].line} has {checks.counted(width, 'cell')} and no column names above it, "
        f"but {len(needed)} are expected ({checks.listing(needed)}); add a header"
    )


def names_in(header: Record) -> list[str]:
    names = [tidy(cell) or f"unnamed {at}" for at, cell in enumerate(header.cells, 1)]
    for name, count in Counter(names).items():
        if count > 1:
            raise FormatError(
                f"line {header.line} names {count} columns {name!r}; give each its own name, "
                "or if the line is not the header, set the option header or skip"
            )
    return names
