"""The commands `train` and `predict`."""

import io
import logging
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import BadParameter, Option

from neuralsim.cli import options
from neuralsim.errors import SettingError

_TABLE_SUFFIXES = (".csv", ".tsv", ".data", ".xlsx")


def _columns(help: str) -> object:
    return Option(metavar="COLUMN", help=f"{help} May be repeated.")


def train(
    table: options.TableFile,
    target: Annotated[
        str, Option(metavar="COLUMN", help="What to predict: a name, or a place from 1.")
    ],
    out: Annotated[
        Path, Option(metavar="MODEL", help="Where to save the network.", readable=False)
    ],
    method: Annotated[Literal["backprop", "rce"], Option(help="How to learn.")] = "backprop",
    task: Annotated[
        Literal["classification", "regression"] | None,
        Option(help="By default, found from the target."),
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Governs the split and the weights.")] = 0,
    holdout: Annotated[
        float, Option(metavar="SHARE", help="The share of rows that is only scored.")
    ] = 0.2,
    hidden: Annotated[
        str | None, Option(metavar="SIZES", help="Hidden layers, such as 8 or 32,16.")
    ] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="Passes through the rows.")] = None,
    ignore: Annotated[list[str] | None, _columns("A column not to learn from.")] = None,
    text: Annotated[list[str] | None, _columns("A column whose numbers are categories.")] = None,
    kind: Annotated[
        list[str] | None,
        Option(metavar="COLUMN=KIND", help="Such as id=number or sold=day-first. May be repeated."),
    ] = None,
    keep_codes: Annotated[
        bool, Option("--keep-codes", help="Take a target such as -200 or 9999 as a real value.")
    ] = False,
    separator: options.Separator = None,
    decimal: options.Decimal = None,
    header: options.Header = None,
    skip: options.Skip = None,
    missing: options.Missing = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Train a network on a table, and score it on rows that it has not seen."""
    out, kinds, sizes = options.writable(out, table), _kinds(kind or []), _sizes(hidden)
    if out.suffix.lower() in _TABLE_SUFFIXES:
        raise SettingError(f"--out {out} is named like a table, but a model is JSON; use .json")

    from neuralsim.experiments.tables import train_table
    from neuralsim.formats.saved import save
    from neuralsim.formats.tables import read_table
    from neuralsim.training.automatic import Recipe

    logging.getLogger("neuralsim.rce").setLevel(logging.ERROR)  # The notes say it, by line.
    recipe = Recipe(sizes, epochs=epochs, progress=None)
    texts = [*(text or ()), *(ignore or ()), *(n for n, k in kinds.items() if k != "number")]
    data = read_table(
        table,
        separator=separator,
        decimal=decimal,
        header=header,
        skip=skip,
        missing=missing or (),
        text=texts,
        encoding=encoding,
    )
    result = train_table(
        data,
        target,
        method=method,
        task=task,
        holdout=holdout,
        seed=seed,
        ignore=ignore or (),
        kinds=kinds,
        keep_codes=keep_codes,
        recipe=recipe,
    )
    save(result.network, out)  # Before printing, which a closed pipe would cut short.
    options.print_notes(result.notes)
    print(result, f"Saved {out}", sep="\n")


def predict(
    model: options.Model,
    table: options.TableFile,
    probabilities: Annotated[
        bool, Option("--probabilities", help="Add a column for each class.")
    ] = False,
    force: Annotated[
        bool, Option("--force", help="Make an RCE network choose a class for every row.")
    ] = False,
    keep: Annotated[list[str] | None, _columns("A column to copy, such as an identifier.")] = None,
    separator: options.Separator = None,
    decimal: options.Decimal = None,
    header: options.Header = None,
    skip: options.Skip = None,
    missing: options.Missing = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Print a network's answers as CSV, a row for each row of a table."""
    from neuralsim.experiments.tables import predict_table, read_like_training
    from neuralsim.formats.saved import load
    from neuralsim.formats.tables import write_table

    net = load(model)
    data = read_like_training(
        net,
        table,
        separator=separator,
        decimal=decimal,
        header=header,
        skip=skip,
        missing=missing or (),
        encoding=encoding,
    )
    answers = predict_table(net, data, probabilities=probabilities, force=force, keep=keep or ())
    options.print_notes(answers.notes)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Whatever the locale, as tables are read.
    write_table(sys.stdout, answers.columns, answers.rows)


def _sizes(hidden: str | None) -> list[int] | None:
    try:
        return None if hidden is None else [int(size) for size in hidden.split(",")]
    except ValueError:
        raise BadParameter(f"{hidden!r} is not like 8 or 32,16", param_hint="--hidden") from None


def _kinds(pairs: list[str]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise BadParameter(f"{pair!r} is not like sold=day-first", param_hint="--kind")
    return {name: kind for name, _, kind in (pair.rpartition("=") for pair in pairs)}
