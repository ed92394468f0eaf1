"""A network's answers for the rows of a table file."""

import os
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from neuralsim import checks
from neuralsim.errors import FormatError, SettingError
from neuralsim.formats.tables.reading import read_table
from neuralsim.formats.tables.table import Table
from neuralsim.markers import Marker
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.rce.network import RCENetwork
from neuralsim.transformers.cells import default_names, places_of
from neuralsim.transformers.columns import TextColumn
from neuralsim.transformers.table import TableTransformer

#: A long table is answered in parts, because its inputs can be far larger than its file.
INPUT_VALUES_AT_ONCE, FEWEST_ROWS_AT_ONCE = 20_000_000, 1000
_RECORD = {
    "target": str,
    "columns": list,
    "separator": str,
    "decimal": str | None,
    "missing": list,
    "training_rows": int,
    "held_out_rows": int,
    "scores": dict,
}


class Answers(NamedTuple):
    """`write_table` takes the first two as they are."""

    columns: list[str]
    rows: list[tuple[Any, ...]]
    notes: list[str]


def training_record(net: NeuralNetwork) -> dict[str, Any]:
    """What `train_table` left in `net.table`, or nothing if another way trained the network."""
    record = vars(net).get("table")
    if not isinstance(record, dict) or set(record) != set(_RECORD):
        return {}
    is_sound = (
        all(isinstance(record[key], kind) for key, kind in _RECORD.items())
        and all(isinstance(name, str) for name in [*record["columns"], *record["scores"]])
        and all(isinstance(score, float) for score in record["scores"].values())
    )
    if not is_sound:
        raise FormatError("the network's record of its training table is damaged")
    return record


def read_like_training(
    net: NeuralNetwork, path: str | os.PathLike[str], *, missing: Iterable[str] = (), **options: Any
) -> Table:
    """Read the columns that the network needs. The options are `read_table`'s."""
    record = training_record(net)
    options["missing"] = [*record.get("missing", ()), *missing]
    if not isinstance(net.transformer, TableTransformer):
        return _read_for_inputs(net, path, options)
    kinds = net.transformer.kinds
    is_lone = sum(kind != "ignored" for kind in kinds.values()) == 1
    if is_lone and record.get("decimal") == "," and not options.get("separator"):
        options["separator"] = record["separator"]  # A column of 1,5 and 2,5 looks like two.
    return read_table(
        path,
        expect=dict.fromkeys(record.get("columns", ()), "ignored") | kinds,
        optional=record.get("target", ()),
        expect_decimal=record.get("decimal"),
        **options,
    )


def _read_for_inputs(net: NeuralNetwork, path: str | os.PathLike[str], options: Any) -> Table:
    if net.transformer is not None:
        # Nothing tells a word from the name of a column, so the first line is data by default.
        options |= {"header": bool(options.get("header"))}
        return read_table(path, expect={"column 1": "text"}, **options)
    names, table = [neuron.name for neuron in net.inputs], None
    if not names:
        raise SettingError("the network has no inputs, so it cannot answer for rows")
    try:
        table = read_table(path, expect=dict.fromkeys(names, "number"), **options)
    except FormatError:
        # Inputs that were never named are matched by place, whatever the header says.
        if names != [f"input_{place}" for place in range(len(names))]:
            raise
        table = read_table(
            path, expect=dict.fromkeys(default_names(len(names)), "number"), **options
        )
    return table


def predict_table(
    net: NeuralNetwork,
    table: Table,
    *,
    probabilities: bool = False,
    force: bool = False,
    keep: Iterable[str] = (),
) -> Answers:
    """A row of answers for each row of what `read_like_training` returned.

    `probabilities` adds a column for each class, `force` makes an RCE network choose a class for
    every row, and `keep` names columns to copy, such as an identifier.
    """
    names = [table.name_of(name) for name in keep]
    step = max(INPUT_VALUES_AT_ONCE // max(len(net.inputs), 1), FEWEST_ROWS_AT_ONCE)
    rows: list[tuple[Any, ...]] = []
    for first in range(0, len(table) or 1, step):
        part = table[first : first + step]
        with part.naming_lines():
            answered, answers = _answers(net, _samples(net, part), probabilities, force)
        rows += zip(*map(part.copy_of, names), *answers, strict=True)
    names += [f"predicted {name}" if name in names else name for name in answered]
    return Answers(names, rows, table.notes + _unseen_notes(net, table))


def _answers(
    net: NeuralNetwork, samples: Any, probabilities: bool, force: bool
) -> tuple[list[str], list[list[Any]]]:
    """The names of the answers' columns, and the cells of each."""
    target, cells = training_record(net).get("target"), []
    if net.labels is None and not isinstance(net, RCENetwork):
        if probabilities:
            raise SettingError(
                "this network gives numbers, not classes, so it has no probabilities"
            )
        answered = [target] if target and len(net.outputs) == 1 else [o.name for o in net.outputs]
        cells += net.forward(samples).T.tolist()
    else:
        answered = [target or "class"]
        answers = (
            net.classify(samples, force) if isinstance(net, RCENetwork) else net.classify(samples)
        )
        cells.append(_in_words(answers, net.labels or ()))
    if probabilities:
        answered += [f"probability of {label}" for label in net.labels or ()]
        cells += net.probabilities(samples).T.tolist()
    return answered, cells


def _samples(net: NeuralNetwork, table: Table) -> Any:
    transformer = net.transformer
    if isinstance(transformer, TableTransformer):
        # Also a transformer that goes by place gets its own columns, in its own order.
        blank = np.full(len(table), None)
        return {name: table.cells.get(name, blank) for name in transformer.kinds}
    if transformer is not None:
        return [text or "" for text in table["column 1"]]
    names = [neuron.name for neuron in net.inputs]
    if len(places_of(names, table.columns)) < len(names):
        names = default_names(len(names))
    return np.column_stack([table[name] for name in names])


def _in_words(answers: list[Any], labels: Iterable[Any]) -> list[Any]:
    """UNKNOWN and AMBIGUOUS as text that no class is spelled like."""
    taken, words = {str(label).upper() for label in labels}, {}
    for marker in Marker:
        words[marker] = str(marker)
        while words[marker] in taken:
            words[marker] = f"({words[marker]})"
    return [words[answer] if isinstance(answer, Marker) else answer for answer in answers]


def _unseen_notes(net: NeuralNetwork, table: Table) -> list[str]:
    notes = []
    for column in net.transformer.columns if isinstance(net.transformer, TableTransformer) else ():
        if isinstance(column, TextColumn) and (unseen := column.unseen(table[column.name])):
            notes.append(
                f"column {column.name!r} has values that the network did not learn, and they "
                f"count as none of the others: {checks.listing(f'{text!r:.40}' for text in unseen)}"
            )
    return notes
