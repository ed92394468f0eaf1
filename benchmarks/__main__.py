"""Time neuralsim against its peers, and print a Markdown table."""

import argparse
import importlib
import os
import sys
from pathlib import Path

#: The module of each row. Its `ROWS` maps the row to a function that yields outcomes.
MODULES = {
    **dict.fromkeys(["1", "2", "3", "4", "5"], "layered"),
    **dict.fromkeys(["6", "7"], "irregular"),
    **dict.fromkeys(["8", "9"], "inference"),
    **dict.fromkeys(["10", "11"], "cycles"),
    "12": "sequences",
    **dict.fromkeys(["13", "14"], "rce"),
    "15": "startup",
    "custom": "custom",
    **dict.fromkeys(["compile", "import"], "startup"),
    **dict.fromkeys(["million", "small", "growth"], "building"),
}


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"default: {' '.join(MODULES)}")
    parser.add_argument("--letters", type=Path, help="the UCI file letter-recognition.data")
    parser.add_argument("--rounds", type=int, default=5, help="turns for each side (default: 5)")
    parser.add_argument("--details", action="store_true", help="also list every peer's time")
    arguments = parser.parse_args()
    if unknown := [row for row in arguments.rows if row not in MODULES]:
        parser.error(f"there is no row {unknown[0]!r}; the rows are {', '.join(MODULES)}")
    if arguments.letters and not arguments.letters.is_file():
        parser.error(f"there is no file {arguments.letters}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return arguments


def main() -> int:
    arguments = _arguments()
    # These would tie OpenBLAS to another processor's code. It reads them when NumPy is imported.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    from benchmarks.harness import DisagreementError, Options
    from benchmarks.report import report

    options, outcomes, failures = Options(arguments.rounds, arguments.letters), [], []
    for row in arguments.rows or MODULES:
        module = importlib.import_module(f"benchmarks.{MODULES[row]}")
        try:
            for outcome in module.ROWS[row](options):
                print(f"row {row}: {outcome.ours} {outcome.ratio}", file=sys.stderr)
                outcomes.append((row, outcome))
        except DisagreementError as error:
            failures.append(f"Row {row} has no figure. {error}.")
    print(report(outcomes, arguments.details), *failures, sep="\n\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
