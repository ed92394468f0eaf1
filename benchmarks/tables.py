"""Held-out scores of `neuralsim train` beside scikit-learn's MLP, on the same splits.

    python -m benchmarks.tables FOLDER [--seeds 10] [--only wine]

docs/command-line.md names the tables and their sources. Those that are not in FOLDER are skipped.
"""

import argparse
import time
import warnings
from pathlib import Path
from typing import Any, NamedTuple

from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor

import neuralsim as ns
from neuralsim.experiments.results import estimate, markdown_table
from neuralsim.experiments.tables import TableResult, train_table


class Problem(NamedTuple):
    name: str
    file: str
    target: str
    task: str | None = None


PROBLEMS = [
    Problem("iris", "iris.csv", "species"),
    Problem("penguins", "penguins.csv", "species"),
    Problem("wine", "winequality-red.csv", "quality"),
    Problem("wine, as regression", "winequality-red.csv", "quality", "regression"),
    Problem("air quality", "AirQualityUCI.csv", "CO(GT)"),
    Problem("letter", "letter-recognition.data", "column 1"),
]


def peer_score(table: Any, result: TableResult, seed: int) -> float:
    """The default MLP, given the same rows as the same inputs, and a standardised target."""
    inputs, targets = result.network.transformer.transform_many(table), table[result.target]
    learned, held = result.training_rows, result.held_out_rows
    if result.task == "regression":
        targets = (targets - targets[learned].mean()) / targets[learned].std()
    peer = (MLPRegressor if result.task == "regression" else MLPClassifier)(random_state=seed)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        peer.fit(inputs[learned], targets[learned])
    return float(peer.score(inputs[held], targets[held]))


def compare(problem: Problem, path: Path, seeds: int) -> list[str]:
    table, runs = ns.read_table(path), []
    for seed in range(seeds):
        start = time.process_time()
        result = train_table(table, problem.target, task=problem.task, seed=seed)
        middle, measure = time.process_time(), "R2" if result.task == "regression" else "accuracy"
        ours, theirs = result.scores[measure], peer_score(table, result, seed)
        runs.append((ours, theirs, ours - theirs, middle - start, time.process_time() - middle))
    ours, theirs, gap, *times = map(estimate, zip(*runs, strict=True))
    seconds = " / ".join(f"{each.mean:.1f}" for each in times)
    return [problem.name, measure, f"{ours.mean:.3f}", f"{theirs.mean:.3f}", f"{gap:.3f}", seconds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--only", default="", help="only the tables whose name holds this")
    options, rows = parser.parse_args(), []
    for problem in (each for each in PROBLEMS if options.only in each.name):
        if (path := options.folder / problem.file).exists():
            rows.append(compare(problem, path, options.seeds))
        else:
            print(f"skipped {problem.name}: there is no {path}")
    print(markdown_table(["Table", "Score", "neuralsim", "MLP", "Difference", "CPU seconds"], rows))


if __name__ == "__main__":
    main()
