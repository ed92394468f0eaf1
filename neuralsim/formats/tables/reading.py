"""Tables in delimited text files, read as people really save them."""

import io
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from neuralsim import checks
from neuralsim.errors import FormatError, SettingError
from neuralsim.formats.tables import headers, splitting
from neuralsim.formats.tables.columns import MARKS, RawColumn
from neuralsim.formats.tables.splitting import Record
from neuralsim.formats.tables.table import Table, name_at
from neuralsim.formats.text_files import read_text
from neuralsim.transformers.cells import places_of, tidy

#: A larger file is refused before it is read.
MOST_BYTES = 250_000_000

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_EXCEL_SEPARATOR_LINE = re.compile(r'"?sep=([^\w"\r\n])"?\s*')
_TOTAL = re.compile(r"(grand )?(totals?|sum)\b.*", re.IGNORECASE)


def read_table(
    path: str | os.PathLike[str],
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip: int | None = None,
    missing: str | float | Iterable[str | float] = (),
    text: str | Iterable[str] = (),
    encoding: str = "utf-8",
    expect: Mapping[str, str] | None = None,
    optional: str | Iterable[str] = (),
    expect_decimal: str | None = None,
) -> Table:
    """Read a CSV file or one of its relatives. What is ambiguous raises a FormatError.

    `separator`, `decimal`, `header` and `skip` (the lines above the table) are found from the
    file unless given. `missing` adds to the cells that mean "empty", and `text` names columns
    that hold categories although they look like numbers.

    The last three make a file read as an earlier one did. `expect` maps that table's columns, in
    order, to their kinds; `optional` names those that may be absent, such as the target; and
    `expect_decimal` settles a number like 1,234 where this file does not.
    """
    separator = _checked_separator(separator)
    checks.one_of("decimal", decimal, (*MARKS, None))
    checks.one_of("expect_decimal", expect_decimal, (*MARKS, None))
    header = None if header is None else checks.flag("header", header)
    skip = None if skip is None else checks.whole("skip", skip, least=0)
    expected: Mapping[str, str] = checks.instance("expect", expect or {}, Mapping)
    empties, notes = tuple(_strings(missing)), list[str]()
    lines = io.StringIO(read_text(path, encoding, MOST_BYTES), newline=None).readlines()
    try:
        records, separator = _records(lines, separator, skip or 0, notes)
        names, body, header = _layout(records, header, skip, expected, _strings(optional), notes)
        places = [record.line for record in body]
        raw = _raw_columns(names, body, separator, empties)
        raw = _named_as_expected(raw, expected, _strings(optional), header)
        numeric = _number_columns(raw, expected, _strings(text))
        marks, shown = _decimal_marks(numeric, separator, decimal, expect_decimal)
        cells = {c.name: c.numbers(marks[c.name]) if c.name in marks else c.texts() for c in raw}
        notes += [f"in column {c.name!r}, 50% is read as 0.5" for c in numeric if c.sign == "%"]
        if header and len(marks) > 1 and all(np.isnan(cells[name][0]) for name in marks):
            notes.append(f"line {places[0]} has no numbers; delete it if it holds units")
        written = {column.name: column.as_written() for column in raw if expected}
        table = Table(cells, np.array(places), header, separator, shown, notes, empties, written)
        _refuse_totals(table)
    except FormatError as error:
        raise FormatError(f"{path}: {error}") from None
    return table


def _strings(given: Any) -> list[str]:
    many = isinstance(given, Iterable) and not isinstance(given, str)
    return [tidy(str(item)) for item in (given if many else [given])]


def _checked_separator(separator: str | None) -> str | None:
    if separator is None:
        return None
    separator = _SEPARATOR_NAMES.get(checks.instance("separator", separator, str), separator)
    if len(separator) != 1 or separator in '"\r\n':
        raise SettingError(f"separator must be one character, or 'tab', not {separator!r}")
    return separator


def _records(
    lines: list[str], separator: str | None, skip: int, notes: list[str]
) -> tuple[list[Record], str]:
    if lines and (told := _EXCEL_SEPARATOR_LINE.fullmatch(lines[0])):
        separator, skip = separator or told[1], max(skip, 1)
    separator = separator or splitting.find_separator(lines[skip:])
    records = splitting.split(lines, separator, skip, notes)
    if not records:
        raise FormatError("the file is empty" + f" after line {skip}" * bool(skip))
    return records, separator


def _layout(
    records: list[Record],
    header: bool | None,
    skip: int | None,
    expect: Mapping[str, str],
    optional: list[str],
    notes: list[str],
) -> tuple[list[str], list[Record], bool]:
    """The column names, the records that hold data, and whether the names were in the file."""
    start, header = headers.find_start(records, header, expect, searching=skip is None)
    if start:
        titles = splitting.on_lines([record.line for record in records[:start]])
        notes.append(f"skipped the title above the header ({titles})")
    if not header:
        notes.append("there is no header, so the first row is data")
        return headers.names_without_header(records, expect, optional), records, False
    top, *body = records[start:]
    if not body:
        raise FormatError(
            f"there are no rows below the header on line {top.line}; "
            "if that line is data, turn the option header off"
        )
    _refuse_more_headers(top, body)
    names = headers.names_in(top)
    named = headers.extent(top.cells)
    if not any("".join(record.cells[named:]).strip() for record in body):
        del names[named:]
    return names, body, True


def _refuse_more_headers(top: Record, body: list[Record]) -> None:
    if len(top.cells) == 1:
        return
    if not "".join(body[0].cells).strip("-= "):
        raise FormatError(f"line {body[0].line} holds only dashes, not data; delete it")
    for record in body:
        if record.cells == top.cells:
            raise FormatError(f"line {record.line} repeats the header; delete it")


def _raw_columns(
    names: list[str], body: list[Record], separator: str, missing: tuple[str, ...]
) -> list[RawColumn]:
    width = len(names)
    for line, cells in body:
        if len(cells) != width and (len(cells) < width or headers.extent(cells) > width):
            advice = (
                f"put quotes around a cell that holds {separator!r}"
                if len(cells) > width
                else f"give it a {separator!r} for each empty cell, or delete it if it is a remark"
            )
            raise FormatError(
                f"line {line} has {checks.counted(len(cells), 'cell')}, but the table has "
                f"{checks.counted(width, 'column')}; {advice}, or set the option separator or skip"
            )
    lines = [record.line for record in body]
    columns = zip(names, zip(*(record.cells for record in body), strict=False), strict=False)
    raw = [RawColumn(name, cells, lines, missing) for name, cells in columns]
    # A spreadsheet saves the margin beside its table as columns with no name and no cells.
    return [c for at, c in enumerate(raw, 1) if c.name != f"unnamed {at}" or not c.is_blank()]


def _named_as_expected(
    raw: list[RawColumn], expect: Mapping[str, str], optional: list[str], header: bool
) -> list[RawColumn]:
    names = [column.name for column in raw]
    places = places_of(expect, names)
    if header and not places and headers.are_unnamed(expect):
        # The earlier file had no header, so places are all that the two have in common.
        for wanted in (list(expect), [name for name in expect if name not in optional]):
            if len(wanted) == len(names):
                places = {name: place for place, name in enumerate(wanted)}
    spared = {*optional, *places}
    if absent := [repr(n) for n, kind in expect.items() if n not in spared and kind != "ignored"]:
        raise FormatError(
            f"there is no column {checks.listing(absent)}; the columns are "
            f"{checks.listing(map(repr, names), 20)}. If those are data, turn the option header off"
        )
    for name, place in places.items():
        raw[place].name = name
    return raw


def _number_columns(
    raw: list[RawColumn], expect: Mapping[str, str], text: list[str]
) -> list[RawColumn]:
    names = [column.name for column in raw]
    text = [name_at(column, names) for column in text]
    places = places_of(text, names)
    if unknown := [repr(name) for name in text if name not in places]:
        raise FormatError(
            f"the option text names {checks.listing(unknown)}, "
            f"but the columns are {checks.listing(map(repr, names), 20)}"
        )
    texts = set(places.values())
    candidates = [column for place, column in enumerate(raw) if place not in texts]
    if expect:  # Other columns are of no use to the model, so nothing in them is refused.
        return [column for column in candidates if expect.get(column.name) == "number"]
    return [column for column in candidates if column.holds_numbers()]


def _decimal_marks(
    numeric: list[RawColumn], separator: str, given: str | None, expected: str | None
) -> tuple[dict[str, str | None], str | None]:
    """Each column's decimal mark, from its own cells or else the file's; and the file's mark."""
    own = {column.name: given or column.shown_mark() for column in numeric}
    shown = set(own.values()) - {None}
    common = next(iter(shown)) if len(shown) == 1 else None
    usual = common if shown else expected
    marks = {name: mark or usual for name, mark in own.items()}
    marks |= {c.name: None for c in numeric if not own[c.name] and c.may_group_thousands()}
    if separator != ";" and "," not in shown:
        # Points that group thousands come with semicolons, or with decimal commas to show it.
        unsettled = [c for c in numeric if not own[c.name] and (separator == "," or not usual)]
        marks |= {column.name: "." for column in unsettled if not column.has_commas()}
    return marks, common


def _refuse_totals(table: Table) -> None:
    """A spreadsheet's last row of sums is not a sample."""
    last = table[-1]
    labels = [cell for cell in last.values() if not isinstance(cell, float)]
    if len(table) < 3 or not any(cell and _TOTAL.fullmatch(cell) for cell in labels):
        return
    for name, kind in table.dtypes.items():
        if kind == "number" and last[name]:
            with np.errstate(over="ignore", invalid="ignore"):
                if np.isclose(np.nansum(table[name][:-1]), last[name], rtol=1e-3, atol=0):
                    raise FormatError(f"line {table.lines[-1]} holds totals, not data; delete it")
