"""Training a network on some rows of a table, and scoring it on the rest."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from neuralsim import checks
from neuralsim.errors import DataError, LimitError, SettingError
from neuralsim.experiments.tables.scores import Scores, class_scores, number_scores
from neuralsim.experiments.tables.targets import TASKS, Target, column_named, read_target
from neuralsim.formats.tables.splitting import on_lines
from neuralsim.formats.tables.table import Table
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.rce.network import RCENetwork
from neuralsim.neurons.tables import Indices
from neuralsim.training.automatic import Recipe, new_network, spread_order
from neuralsim.training.history import History
from neuralsim.training.rce.trainer import RCENetworkTrainer
from neuralsim.transformers.table import TableTransformer

METHODS = ("backprop", "rce")
FEWEST_ROWS_TO_SPLIT = 10
#: Rows times inputs. Each category is an input, so a small file can make very many.
MOST_INPUT_VALUES = 300_000_000


@dataclass(frozen=True, repr=False)
class TableResult:
    """A network that takes the table's rows as they are, and how well it did. It prints well."""

    network: NeuralNetwork
    target: str
    task: str
    #: Row numbers of the table, from 0. Rows without a target are in neither.
    training_rows: Indices
    held_out_rows: Indices
    #: On the held-out rows, or None if there are none.
    scores: Scores | None
    history: History
    #: A sentence for each decision that a user may not expect.
    notes: list[str]

    def __repr__(self) -> str:
        net = self.network
        shape = "-".join(str(len(layer)) for layer in net.layers) + " network"
        if isinstance(net, RCENetwork):
            shape = f"RCE network of {checks.counted(len(net.prototypes), 'prototype')}"
        rows = checks.counted(len(self.training_rows), "row")
        lines = [f"{self.task.capitalize()} of {self.target!r}: {shape}, trained on {rows}"]
        if self.scores is None:
            return f"{lines[0]}\nNo rows were held out, so there are no scores."
        held = checks.counted(len(self.held_out_rows), "held-out row")
        return "\n".join([*lines, f"On {held}:", str(self.scores)])


def train_table(
    table: Table,
    target: str | int,
    *,
    method: str = "backprop",
    task: str | None = None,
    holdout: float = 0.2,
    seed: int = 0,
    ignore: Iterable[str | int] = (),
    kinds: Mapping[str, str] | None = None,
    keep_codes: bool = False,
    recipe: Recipe = Recipe(),
) -> TableResult:
    """Train a network to give one column of what `read_table` returned from the others.

    A column is given by name, or by place from 1. `task` is "classification" or "regression", and
    by default is found from the target. The share `holdout` of the rows is used only for scores.
    `kinds` is the `TableTransformer`'s. `keep_codes` keeps rows whose target is like -200 or 9999.
    """
    checks.instance("table", table, Table)
    checks.one_of("method", method, METHODS)
    checks.one_of("task", task, (*TASKS, None))
    checks.whole("seed", seed, least=0)
    if checks.within("holdout", holdout, 0, 1) == 1:
        raise SettingError("holdout is a share such as 0.2, and must leave rows to train on")
    if method == "rce" and (recipe.hidden is not None or recipe.epochs is not None):
        raise SettingError("hidden and epochs are for back-propagation; RCE grows as it needs")
    goal = read_target(table, target, task, keep_codes)
    if method == "rce" and goal.labels is None:
        raise SettingError(
            f"RCE only classifies, and the target {goal.name!r} holds quantities; use "
            "back-propagation, or if the numbers are classes, set the option task"
        )
    kept, held = _split(goal, holdout, seed)
    rows, notes = table.without(goal.name)[goal.rows], [*table.notes, *goal.notes]
    kinds = _kinds(table, goal, ignore, kinds or {}, notes)
    transformer, training = TableTransformer(kinds, scaling="long-tails"), rows[kept]
    with training.naming_lines():
        transformer.fit(training)
    _require_room(transformer, len(rows))
    with rows[held].naming_lines():
        transformer.transform_many(rows[held])  # A bad cell there should not cost the training.
    net, history = _learn(transformer, training, goal, kept, method, recipe, seed)

    scores = None
    if len(held) and goal.labels:
        scores = class_scores(net, rows[held], goal.values[held], goal.values[kept])
    elif len(held):
        scores = number_scores(net, rows[held], goal.values[held], goal.values[kept])
    vars(net)["table"] = _reading(table, goal.name) | {
        "training_rows": len(kept),
        "held_out_rows": len(held),
        "scores": {} if scores is None else scores.values,
    }
    task = "classification" if goal.labels else "regression"
    notes += transformer.notes
    if holdout and len(goal.rows) < FEWEST_ROWS_TO_SPLIT:
        notes.append(f"a table of under {FEWEST_ROWS_TO_SPLIT} rows has none to spare for scores")
    if conflicts := getattr(history, "conflicts", None):
        lines = on_lines(sorted(rows.lines[kept][[each.row for each in conflicts]].tolist()))
        notes.append(f"some rows cannot be told from a row of another class ({lines})")
    return TableResult(
        net, goal.name, task, goal.rows[kept], goal.rows[held], scores, history, notes
    )


def _split(goal: Target, share: float, seed: int) -> tuple[Indices, Indices]:
    """Each class, or each stretch of the numbers, gives its share. A class keeps a row to learn."""
    order = spread_order(goal.values, seed)
    count = len(order)
    wanted = min(math.ceil(share * count - 1e-9), count - 2) * (count >= FEWEST_ROWS_TO_SPLIT)
    is_held = np.zeros(count, bool)
    if wanted > 0:
        offset = np.random.default_rng(seed).random()
        is_held[order[((np.arange(wanted) + offset) * count / wanted).astype(int)]] = True
    if goal.labels:
        firsts = np.unique(goal.values, return_index=True)[1]
        learned = np.bincount(goal.values[~is_held], minlength=len(goal.labels))
        is_held[firsts[learned == 0]] = False
    return np.flatnonzero(~is_held), np.flatnonzero(is_held)


def _kinds(
    table: Table,
    goal: Target,
    ignore: Iterable[str | int],
    given: Mapping[str, str],
    notes: list[str],
) -> dict[str, str]:
    ignored = [ignore] if isinstance(ignore, str | int) else ignore
    kinds = {column_named(table, name): kind for name, kind in given.items()}
    kinds |= {column_named(table, name): "ignored" for name in ignored}
    if goal.name in kinds:
        raise SettingError(f"{goal.name!r} is the target, so it cannot be ignored or given a kind")
    others = [name for name in table.columns if name != goal.name and name not in kinds]
    if not others and set(kinds.values()) <= {"ignored"}:
        raise DataError(
            f"the table has no column to learn {goal.name!r} from; "
            "if its cells were not told apart, set the option separator"
        )
    # A table is often sorted by class, and then a row's number would give its class away.
    for name in others if goal.labels and len(others) > 1 else ():
        cells = table[name]
        if (
            cells.dtype != object
            and len(cells) > 12
            and cells[0] in (0, 1)
            and (np.diff(cells) == 1).all()
        ):
            kinds[name] = "ignored"
            notes.append(f"column {name!r} is ignored: it only numbers the rows")
    return kinds


def _require_room(transformer: TableTransformer, rows: int) -> None:
    if rows * transformer.size > MOST_INPUT_VALUES:
        widest = max(transformer.columns, key=lambda column: len(column.inputs))
        raise LimitError(
            f"{rows:,} rows of {transformer.size:,} inputs are over the limit of "
            f"{MOST_INPUT_VALUES:,} values; use fewer rows, or give the option ignore for columns "
            f"such as {widest.name!r}, which has {checks.counted(len(widest.inputs), 'input')}"
        )


def _learn(
    transformer: TableTransformer,
    rows: Table,
    goal: Target,
    kept: Indices,
    method: str,
    recipe: Recipe,
    seed: int,
) -> tuple[NeuralNetwork, History]:
    values = goal.values[kept]
    if method == "rce":
        assert goal.labels
        grown = RCENetwork(transformer.names, transformer=transformer, seed=seed)
        labels = [goal.labels[place] for place in values]
        return grown, RCENetworkTrainer(grown).train(rows, labels, progress=recipe.progress)
    targets = values if goal.labels else values[:, None]
    inputs = transformer.transform_many(rows)
    net, history, _ = new_network(inputs, targets, goal.labels, recipe, seed, transformer)
    if not goal.labels and goal.name not in net:
        net.outputs[0].name = goal.name
    return net, history


def _reading(table: Table, target: str) -> dict[str, Any]:
    """What it takes to read a later file as this one was read."""
    return {
        "target": target,
        "columns": table.columns,
        "separator": table.separator,
        "decimal": table.decimal,
        "missing": list(table.missing),
    }
