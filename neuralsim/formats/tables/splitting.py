"""The text of a table file, split into records by the csv module."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from neuralsim import checks
from neuralsim.errors import FormatError
from neuralsim.transformers.cells import resembles_number

#: In order of preference. Commas come late because they also occur inside numbers.
_SEPARATORS = ("\t", ";", "|", ",")
_ANY_SEPARATOR = re.compile("[\t;|,]")
_PADDING_AFTER_QUOTE = re.compile(r'" +(?=[\t;|,\r\n]|$)')
_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 50


class Record(NamedTuple):
    line: int
    cells: list[str]


def find_separator(lines: list[str]) -> str:
    """The separator that gives the most even rows and leaves the cleanest cells."""
    sample = list(islice(filter(str.strip, lines), _SAMPLE_ROWS))
    scores = {separator: _score(sample, separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if scores[best] or not sample:
        return best
    words = [word for line in sample[1:][-20:] or sample for word in line.split()[:_SAMPLE_CELLS]]
    # Spaces separate columns of numbers; elsewhere they are part of one column of text.
    spaced = _score(sample, " ") and 2 * sum(map(resembles_number, words)) > len(words)
    return " " if spaced else ","


def _score(sample: list[str], separator: str) -> float:
    try:
        rows = list(csv.reader(sample, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return 0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths or (2 * widths.total() < len(rows) and len(rows[-1]) < 2):
        return 0
    cells = [cell.strip() for row in rows for cell in row[:_SAMPLE_CELLS]]
    clean = sum(not _ANY_SEPARATOR.search(cell) or resembles_number(cell) for cell in cells)
    return max(widths.values()) / len(rows) + clean / len(cells)


def split(lines: list[str], separator: str, skip: int, notes: list[str]) -> list[Record]:
    """Every record after the first `skip` lines that is not empty."""
    records, empty, joined = [], [], []
    for first, last, cells in _spans(lines, separator, skip):
        if last > first:
            _check_quotes(lines[first - 1 : last], separator, first)
            joined.append(first)
        if "".join(cells).strip():
            records.append(Record(first, cells))
        else:
            empty.append(first)
    if empty:
        notes.append(f"skipped {checks.counted(len(empty), 'empty row')} ({on_lines(empty)})")
    if joined:
        notes.append(f"a quoted cell runs on into the next line ({on_lines(joined)})")
    return records


def on_lines(lines: list[int]) -> str:
    return f"line{'s' * (len(lines) > 1)} {checks.listing(lines)}"


def _spans(lines: list[str], separator: str, skip: int) -> Iterator[tuple[int, int, list[str]]]:
    reader = csv.reader(islice(lines, skip, None), delimiter=separator, skipinitialspace=True)
    first = skip + 1
    try:
        for cells in reader:
            last = skip + reader.line_num
            yield first, last, cells
            first = last + 1
    except csv.Error as error:
        raise FormatError(
            f"line {first} cannot be split into cells ({error}); is a quote left open?"
        ) from None


def _check_quotes(lines: list[str], separator: str, first: int) -> None:
    """A stray quote would swallow the rows after it, so a record of several lines must be exact."""
    unpadded = (_PADDING_AFTER_QUOTE.sub('"', line) for line in lines)
    try:
        list(csv.reader(unpadded, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        raise FormatError(
            f'line {first} opens a quote (") that its cell does not close; close or remove it'
        ) from None
