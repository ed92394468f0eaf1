"""Run an experiment over a grid of settings and several seeds."""

import copy
import itertools
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import joblib
import numpy as np

from neuralsim import checks
from neuralsim.errors import ArgumentTypeError, DataError, SettingError
from neuralsim.experiments.results import Run, SweepResult

Grid = Mapping[str, Iterable[Any]] | Iterable[Mapping[str, Any]]


def sweep(
    experiment: Callable[..., Any],
    grid: Grid | None = None,
    seeds: int | Iterable[int] = 10,
    *,
    n_jobs: int | None = None,
    confidence: float = 0.95,
) -> SweepResult:
    """Call `experiment(**settings, seed=seed)` for each point of the grid and each seed.

    The experiment returns a number, or a dict of named numbers. `grid` gives a list of values
    for each setting, and all combinations are tried; a list of dicts names the points one by one.
    `n_jobs` is joblib's, and `joblib.parallel_config` chooses where the runs go.

    >>> print(sweep(lambda size, seed: size + seed, {"size": [10, 20]}, seeds=3))
    | size | value         |
    |------|---------------|
    | 10   | 11.00 ± 2.484 |
    | 20   | 21.00 ± 2.484 |
    """
    if not callable(experiment):
        raise ArgumentTypeError(f"experiment must be a function, not {experiment!r}")
    if not 0 < checks.number("confidence", confidence) < 1:
        raise SettingError(f"confidence must be between 0 and 1, such as 0.95, not {confidence}")
    if n_jobs is not None and n_jobs != -1:
        checks.whole("n_jobs (or -1 for every core)", n_jobs)
    points, seeds = _points(grid), _seeds(seeds)
    jobs = list(itertools.product(points, seeds))
    measures = joblib.Parallel(n_jobs)(joblib.delayed(_run)(experiment, *job) for job in jobs)
    runs = [Run(point, seed, each) for (point, seed), each in zip(jobs, measures, strict=True)]
    _require_same_measures(runs)
    return SweepResult(runs, len(seeds), confidence)


def _points(grid: Grid | None) -> list[dict[str, Any]]:
    points: list[Any]
    if grid is None:
        return [{}]
    if isinstance(grid, Mapping):
        axes = [_values(f"grid[{name!r}]", values) for name, values in grid.items()]
        points = [dict(zip(grid, values, strict=True)) for values in itertools.product(*axes)]
    else:
        points = _values("grid", grid)
    for point in points:
        if not (isinstance(point, Mapping) and all(isinstance(name, str) for name in point)):
            raise ArgumentTypeError(f"a point of the grid must map names to values, not {point!r}")
        if "seed" in point:
            raise SettingError("the grid cannot set 'seed'; pass seeds=[...] instead")
    return [dict(point) for point in points]


def _values(name: str, values: Any) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise ArgumentTypeError(f"{name} must be a list, such as [{values!r}]")
    if not (listed := list(values)):
        raise SettingError(f"{name} is empty, so there is nothing to run")
    return listed


def _seeds(seeds: int | Iterable[int]) -> list[int]:
    if not isinstance(seeds, Iterable):
        return list(range(checks.whole("seeds", seeds)))
    listed = [checks.whole("a seed", seed, least=0) for seed in _values("seeds", seeds)]
    if len(set(listed)) < len(listed):
        raise SettingError("seeds must differ: a repeated run would narrow the intervals falsely")
    return listed


def _run(experiment: Callable[..., Any], settings: dict[str, Any], seed: int) -> dict[str, Any]:
    try:
        # A copy, so that no run sees what another did to a setting, wherever the two run.
        result = experiment(**copy.deepcopy(settings), seed=seed)
        named = result if isinstance(result, Mapping) else {"value": result}
        return {str(name): _measure(name, value) for name, value in named.items()}
    except Exception as error:
        error.add_note(f"in the sweep's run with {_describe(settings, seed)}")
        raise


def _measure(name: str, value: Any) -> float:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if not isinstance(value, Real):
        raise DataError(
            "an experiment must return a number or a dict of numbers, "
            f"but its {name!r} is of type {type(value).__name__}"
        )
    return int(value) if isinstance(value, Integral) else float(value)


def _require_same_measures(runs: list[Run]) -> None:
    expected = runs[0].measures
    for settings, seed, measures in runs:
        if measures.keys() != expected.keys():
            raise DataError(
                f"the run with {_describe(settings, seed)} measured {list(measures)}, "
                f"but the first run measured {list(expected)}; return NaN for a missing value"
            )
        if shared := settings.keys() & measures.keys():
            raise DataError(f"{min(shared)!r} names both a setting and a measure; rename one")


def _describe(settings: dict[str, Any], seed: int) -> str:
    return ", ".join(f"{name}={value!r:.60}" for name, value in (settings | {"seed": seed}).items())
