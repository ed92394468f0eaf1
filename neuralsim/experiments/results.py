"""The table that a sweep returns: means over seeds, with confidence intervals."""

import html
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from neuralsim import checks
from neuralsim.errors import SettingError


class Run(NamedTuple):
    """One call of an experiment."""

    settings: dict[str, Any]
    seed: int
    measures: dict[str, Any]


class Estimate(NamedTuple):
    """A mean, its confidence interval, and the value for each seed. Formats like a float."""

    mean: float
    low: float
    high: float
    values: tuple[float, ...]

    def __format__(self, spec: str) -> str:
        spec = spec or "#.4g"
        mean, margin = format(self.mean, spec).rstrip("."), self.high - self.mean
        if math.isnan(margin):
            return mean
        if not math.isclose(margin, self.mean - self.low, rel_tol=1e-3):
            return f"{mean} ({self.low:{spec}} to {self.high:{spec}})"
        return f"{mean} ± {margin:{spec}}".rstrip(".")

    def __str__(self) -> str:
        return format(self)


def estimate(values: Sequence[float], confidence: float = 0.95) -> Estimate:
    """Student's t interval for numbers, and Wilson's for True and False."""
    low = high = math.nan
    with np.errstate(invalid="ignore", over="ignore"):
        mean = float(np.mean(values))
        if all(isinstance(value, bool) for value in values):
            test = stats.binomtest(int(sum(values)), len(values))
            low, high = test.proportion_ci(confidence, "wilson")
        elif len(values) > 1 and math.isfinite(mean):
            error = np.std(values, ddof=1) / math.sqrt(len(values))
            margin = stats.t.ppf((1 + confidence) / 2, len(values) - 1) * error
            low, high = mean - margin, mean + margin
    return Estimate(mean, float(low), float(high), tuple(values))


class SweepResult:
    """A row for each point of the grid: a dict of its settings, and an `Estimate` a measure."""

    def __init__(self, runs: list[Run], seeds: int, confidence: float) -> None:
        #: Every call, point by point and seed by seed.
        self.runs = runs
        self.confidence = confidence
        self.settings = list(dict.fromkeys(name for run in runs for name in run.settings))
        self.measures = list(runs[0].measures)
        self.rows = [self._row(runs[first : first + seeds]) for first in range(0, len(runs), seeds)]

    def _row(self, runs: list[Run]) -> dict[str, Any]:
        return runs[0].settings | {
            name: estimate([run.measures[name] for run in runs], self.confidence)
            for name in self.measures
        }

    def records(self) -> list[dict[str, Any]]:
        """The rows with plain numbers (`name`, `name_low`, `name_high`), for pandas or CSV."""
        records = []
        for row in self.rows:
            record = {name: row.get(name) for name in self.settings}
            for name in self.measures:
                record[name], record[f"{name}_low"], record[f"{name}_high"], _ = row[name]
            records.append(record)
        return records

    def markdown(self, formats: str | Mapping[str, str] = "") -> str:
        """The table as text. `formats` is a format such as ".1%", or a dict of one a measure."""
        return markdown_table([*self.settings, *self.measures], self._cells(formats))

    def _cells(self, formats: str | Mapping[str, str]) -> Iterator[list[str]]:
        specs = dict.fromkeys(self.measures, formats) if isinstance(formats, str) else formats
        if unknown := [name for name in specs if name not in self.measures]:
            known = checks.listing(map(repr, self.measures), 20)
            raise SettingError(f"there is no measure {unknown[0]!r}; the measures are {known}")
        for row in self.rows:
            settings = [_label(row.get(name, "")) for name in self.settings]
            yield settings + [format(row[name], specs.get(name, "")) for name in self.measures]

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.rows)

    def __getitem__(self, row: int) -> dict[str, Any]:
        return self.rows[row]

    def __repr__(self) -> str:
        return self.markdown()

    def _repr_html_(self) -> str:
        lines = [("th", [*self.settings, *self.measures]), *(("td", c) for c in self._cells(""))]
        rows = ("".join(f"<{tag}>{html.escape(c)}</{tag}>" for c in cells) for tag, cells in lines)
        return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"


def _label(value: Any) -> str:
    """Functions and classes go by their names, which hold no memory address."""
    return str(getattr(value, "__name__", value))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table that is aligned as plain text too."""
    lines = [[" ".join(c.replace("|", r"\|").split()) for c in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    texts = ["| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines]
    rule = "|" + "|".join("-" * (width + 2) for width in widths) + "|"
    return "\n".join([texts[0], rule, *texts[1:]])
