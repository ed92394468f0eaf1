"""The uploaded table of the Train view: how it is read, what is predicted and what is drawn."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from neuralsim.drawing.text import readable
from neuralsim.errors import FormatError, NeuralSimError
from neuralsim.experiments.tables.targets import TASKS
from neuralsim.formats.tables import read_table
from neuralsim.formats.tables.table import Table
from neuralsim.transformers import moments
from neuralsim.workbench import datasets, fields
from neuralsim.workbench.benches import read_upload
from neuralsim.workbench.datasets import Dataset
from neuralsim.workbench.fields import Field

#: The options that `read_table` names in its messages. The first choice of each is its default.
READING: dict[str, dict[str, Any]] = {
    "separator": {"auto": None} | {name: name for name in ("comma", "semicolon", "tab", "space")},
    "decimal": {"auto": None, "point": ".", "comma": ","},
    "header": {"auto": None, "yes": True, "no": False},
    "skip": {"auto": None} | {str(lines): lines for lines in range(21)},
    "encoding": {name: name for name in ("utf-8", "cp1252", "utf-16")},
}
#: Those that are typed, with semicolons between several.
LISTS = {"missing": "missing, such as n.a.; -", "text": "text, such as zip; year"}


class TableSource:
    """`loaded()` is called when `data` is new. Until then, the earlier table stays."""

    def __init__(self, loaded: Callable[[], None]) -> None:
        self._loaded = loaded
        self.data: Dataset | None = None
        self.dimensions = (0, 1)
        self._table: Table | None = None
        #: A file that could not be read, kept so that other options can be tried on it.
        self._unread: tuple[str, bytes, dict[str, str]] | None = None

    def open_file(self, name: str, content: bytes) -> None:
        defaults = {option: next(iter(choices)) for option, choices in READING.items()}
        self._read(name, content, defaults | dict.fromkeys(LISTS, ""))

    def fields(self) -> Iterator[Field]:
        table, data = self._table, self.data
        if table is None or data is None:
            return
        target, task = data.record["target"], "classification" if data.labels else "regression"
        yield fields.choice("Column to predict", target, table.columns, partial(self._use, table))
        if table.dtypes[target] == "number":
            yield fields.choice("Task", task, TASKS, partial(self._use, table, target))
        names = [axis.name for axis in data.axes]
        for side, label in enumerate(("Across", "Up") if len(names) > 1 else ()):
            turn = partial(self._turn, names, side)
            yield fields.choice(label, names[self.dimensions[side]], names, turn)

    def reading_fields(self) -> Iterator[Field]:
        if self._unread is None:
            return
        name, content, chosen = self._unread

        def retry(option: str, choice: str) -> None:
            self._read(name, content, chosen | {option: choice})

        yield fields.heading(f"Options for {readable(name, 30)}")
        for option, choices in READING.items():
            apply = partial(retry, option)
            yield fields.choice(option, chosen[option], list(choices), apply, option != "encoding")
        for option, label in LISTS.items():
            yield Field("text", label, chosen[option], partial(retry, option))
        yield fields.button("Dismiss", "", partial(setattr, self, "_unread", None))

    def _read(self, name: str, content: bytes, chosen: dict[str, str]) -> None:
        options = {option: choices[chosen[option]] for option, choices in READING.items()}
        for option in LISTS:
            options[option] = [each.strip() for each in chosen[option].split(";") if each.strip()]
        self._unread = None
        try:
            table = read_upload(partial(read_table, **options), name, content)
        except FormatError:
            self._unread = name, content, chosen
            raise
        datasets.require_room(table)
        problems = []
        for target in _likely_targets(table):
            try:
                return self._use(table, target)
            except NeuralSimError as problem:
                problems.append(problem)
        self._unread = name, content, chosen
        raise problems[0]

    def _use(self, table: Table, target: str, task: str | None = None) -> None:
        data = datasets.from_table(table, target, task)
        # Measurements make a better first picture than categories, which are only 0 or 1.
        order = sorted(range(len(data.axes)), key=lambda at: data.axes[at][3:] == (0, 1))
        self._table, self.data, self.dimensions = table, data, (order[0], order[1 % len(order)])
        self._loaded()

    def _turn(self, names: list[str], side: int, name: str) -> None:
        pair, place = list(self.dimensions), names.index(name)
        if place in pair:
            pair[pair.index(place)] = pair[side]
        pair[side] = place
        self.dimensions = pair[0], pair[1]


def _likely_targets(table: Table) -> list[str]:
    """A first guess, which the user sees and can change: text at either end, or else the last."""
    ends = [table.columns[-1], table.columns[0]]
    texts = [name for name in ends if table.dtypes[name] == "text" and not _is_time(table[name])]
    return list(dict.fromkeys([*texts, *table.columns[:-5:-1]]))


def _is_time(cells: Iterable[str | None]) -> bool:
    first = next(filter(None, cells), "")
    return any(moments.seconds_in(first, kind) is not None for kind in moments.KINDS)
