"""Choosing each column's recipe from the training rows."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from neuralsim.errors import DataError
from neuralsim.transformers import moments
from neuralsim.transformers.cells import EMPTY_AMONG_NUMBERS, meant_as_numbers, usual_spellings
from neuralsim.transformers.columns import (
    Column,
    IgnoredColumn,
    NumberColumn,
    Numbers,
    TextColumn,
    numbers_of,
    texts_of,
)
from neuralsim.transformers.moments import DAY, WEEK, YEAR
from neuralsim.transformers.rows import Cells

#: Up to this many distinct values are all categories, however rare.
_FEW = 12
#: The deviation over the median distance from the median. For a normal distribution it is 1.5.
_LONG_TAIL = 6
_ID_NAME = re.compile(r"(?i:(.*[ _.-])?id|index|row|unnamed:? \d+|)|.*[a-z]I[dD]")


class Settings(NamedTuple):
    scaling: str
    missing: list[float]
    max_categories: int


def fit_column(
    name: str, cells: Cells, kind: str | None, settings: Settings, is_text: bool
) -> Column:
    """The recipe for a column. Its `kind` is found from the cells if it is None."""
    if kind == "ignored":
        return IgnoredColumn(name, "it was left out on request")
    if kind == "text":
        counts = _merged(Counter(texts_of(name, cells)))
        return TextColumn(name, _commonest(counts, 1, settings.max_categories))
    if kind is not None:
        return _number_column(name, numbers_of(name, cells, kind), kind, settings)
    if is_text or cells.dtype.kind not in "fiu":
        counts = Counter(texts_of(name, cells))
        if is_text or not meant_as_numbers(counts):
            return _from_texts(name, cells, _merged(counts), settings)
    try:
        numbers = numbers_of(name, cells)
    except DataError as error:
        raise DataError(f"{error}, or for categories pass kinds={{{name!r}: 'text'}}") from None
    if _ID_NAME.fullmatch(name) and _are_serial(numbers):
        return IgnoredColumn(name, "it only numbers the rows")
    return _number_column(name, numbers, "number", settings)


def _merged(counts: Counter[str]) -> Counter[str]:
    merged: Counter[str] = Counter()
    for text, usual in usual_spellings(counts).items():
        merged[usual] += counts[text]
    return merged


def _are_serial(numbers: Numbers) -> bool:
    return len(np.unique(numbers)) == len(numbers) > _FEW and bool((numbers % 1 == 0).all())


def _from_texts(name: str, cells: Cells, counts: Counter[str], settings: Settings) -> Column:
    filled = [text for text in counts if text.lower() not in EMPTY_AMONG_NUMBERS]
    if len(counts) == 1:
        return IgnoredColumn(name, "all its cells are the same" if filled else "it is empty")
    readings = []
    for kind in moments.KINDS if filled else ():
        if all(moments.seconds_in(text, kind) is not None for text in filled):
            readings.append(kind)
            if kind in ("time", "date"):
                break
    if len(readings) == 1:
        return _number_column(name, numbers_of(name, cells, readings[0]), readings[0], settings)
    few = len(counts) <= _FEW
    # An input that one or two rows switch on can only learn those rows by heart.
    categories = _commonest(counts, 1 if few else 3, settings.max_categories)
    if few or 10 * sum(counts[category] for category in categories if category) >= len(cells):
        return TextColumn(name, categories)
    if readings:
        return IgnoredColumn(name, "its dates could be day-first or month-first")
    return IgnoredColumn(name, "its texts hardly repeat, like names or identifiers")


def _commonest(counts: Counter[str], least: int, most: int) -> tuple[str, ...]:
    ranked = sorted((-count, text) for text, count in counts.items() if count >= least)
    return tuple(sorted(text for _, text in ranked[:most]))


def _number_column(name: str, numbers: Numbers, kind: str, settings: Settings) -> Column:
    missing = list(settings.missing) if kind == "number" else []
    known = numbers[~np.isnan(numbers) & ~np.isin(numbers, missing)]
    if not len(known):
        return IgnoredColumn(name, "it is empty")
    if kind == "number" and settings.scaling != "none" and (codes := _codes(known)):
        missing += codes
        known = known[~np.isin(known, codes)]
    center, scale = center_and_scale(known, settings.scaling)
    return NumberColumn(
        name,
        kind,
        center,
        scale,
        fill=_mean_and_spread(known)[0],
        marks_empty=len(known) < len(numbers),
        missing=tuple(missing),
        periods=() if kind == "number" else _periods(known, kind),
        tail=_tail(known, scale) if (kind, settings.scaling) == ("number", "long-tails") else (),
    )


def _codes(numbers: Numbers) -> list[float]:
    """A repeated whole number, such as -200 or 9999, that stands apart from the measurements.

    Scaling with it would flatten the real values. It gets the input for empty cells instead, so
    the network can still tell it from every other number.
    """
    for code in (float(numbers.min()), float(numbers.max())):
        rest = numbers[numbers != code]
        if code == 0 or code % 1 or abs(code) > 1e12 or len(numbers) - len(rest) < 3:
            continue
        if len(np.unique(rest)) <= _FEW:
            continue
        gap = float(np.abs(rest - code).min())
        lone_negative = code <= -9 and rest.min() >= 0
        if lone_negative or gap > float(rest.max()) - float(rest.min()):
            return [code]
    return []


def _tail(numbers: Numbers, deviation: float) -> tuple[float, ...]:
    """Where a few far values set the deviation, scaling leaves all the others nearly equal.

    A second input then tells those apart: it is linear near the median, and logarithmic far off.
    """
    middle = float(np.quantile(numbers, 0.5, method="lower"))
    with np.errstate(over="ignore"):
        gaps = numbers - middle
        knee = float(np.median(np.abs(gaps[gaps != 0]))) if gaps.any() else np.inf
        if deviation <= _LONG_TAIL * knee or np.isinf(gaps / knee).any():
            return ()
    return middle, knee, float(np.arcsinh(gaps / knee).std())


def _mean_and_spread(numbers: Numbers) -> tuple[float, float]:
    # Squares of very large or very small numbers leave the range of a float.
    exponent = int(np.frexp(np.abs(numbers).max())[1])
    near_one = np.ldexp(numbers, -exponent)
    if np.ptp(near_one) <= 2 * np.finfo(float).eps:  # Equal but for rounding.
        return float(numbers[0]), 0.0
    return float(np.ldexp(near_one.mean(), exponent)), float(np.ldexp(near_one.std(), exponent))


def center_and_scale(numbers: Numbers, scaling: str) -> tuple[float, float]:
    if scaling == "none":
        return 0.0, 1.0
    mean, spread = _mean_and_spread(numbers)
    low, high = float(numbers.min()), float(numbers.max())
    if high - low == np.inf:  # Any other center would overflow when it is subtracted.
        return 0.0, max(high, -low)
    return (low, high - low) if scaling == "range" and spread else (mean, spread)


def _periods(seconds: Numbers, kind: str) -> tuple[float, ...]:
    """The daily, weekly and yearly rhythms that the training rows are able to show."""
    span = np.ptp(seconds)
    daily = np.ptp(seconds % DAY) > 3600 and (kind == "time" or span >= DAY)
    shown = {DAY: daily, DAY / 2: daily, WEEK: span >= 2 * WEEK, YEAR: span >= 0.9 * YEAR}
    return tuple(period for period in shown if shown[period])
