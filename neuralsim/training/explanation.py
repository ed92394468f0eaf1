"""One update, laid out so that it can be checked on paper."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from neuralsim.drawing.text import readable
from neuralsim.engine.forward import compute_frame
from neuralsim.engine.plan import Plan, Work
from neuralsim.training.descent import Descent
from neuralsim.training.lesson import Lesson
from neuralsim.training.units import BackPropagationUnit

MOST_ROWS_SHOWN, MOST_CHARACTERS = 60, 200


class NeuronRow(NamedTuple):
    """`sum` includes the bias. Inputs have no sum and no delta."""

    frame: int
    neuron: str
    sum: float | None
    signal: float
    delta: float | None


class ParameterRow(NamedTuple):
    """A connection's weight or, where `source` is None, the bias of `target`."""

    source: str | None
    target: str
    gradient: float
    old: float
    new: float


@dataclass(frozen=True, repr=False)
class Explanation:
    """The numbers of one update. It prints as tables, in a terminal and in a notebook."""

    loss: float
    method: str
    neurons: tuple[NeuronRow, ...]
    connections: tuple[ParameterRow, ...]
    biases: tuple[ParameterRow, ...]

    @property
    def deltas(self) -> dict[str, float]:
        """Each neuron's delta in the last frame, as `net.draw(deltas=...)` takes them."""
        return {row.neuron: row.delta for row in self.neurons if row.delta is not None}

    def revised(self, method: str, **columns: Sequence[float]) -> "Explanation":
        """With other values in some columns, each in the order of `parameters()`."""
        rows = tuple(
            row._replace(**dict[str, Any](zip(columns, values, strict=True)))
            for row, *values in zip(self.connections + self.biases, *columns.values(), strict=True)
        )
        count = len(self.connections)
        return replace(self, method=method, connections=rows[:count], biases=rows[count:])

    def _tables(self) -> list[list[list[str]]]:
        skip = 0 if self.neurons[-1].frame else 1
        neurons = [NeuronRow._fields[skip:], *(row[skip:] for row in self.neurons)]
        weights = [(f"{row.source} -> {row.target}", *row[2:]) for row in self.connections]
        tables: list[list[Any]] = [
            neurons,
            [("connection", "gradient", "old weight", "new weight"), *weights],
            [("bias of", "gradient", "old bias", "new bias"), *(row[1:] for row in self.biases)],
        ]
        return [[[_cell(value) for value in row] for row in _abridged(rows)] for rows in tables]

    def __repr__(self) -> str:
        parts = [f"loss {self.loss:.6f} ({self.method})"]
        for rows in self._tables():
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            aligned = [
                [
                    cell.ljust(w) if i < len(row) - 3 else cell.rjust(w)
                    for i, (cell, w) in enumerate(zip(row, widths, strict=True))
                ]
                for row in rows
            ]
            parts.append("\n".join("  ".join(row).rstrip() for row in aligned))
        return "\n\n".join(parts)

    def _repr_html_(self) -> str:
        def markup(row: Sequence[str], tag: str) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row) + "</tr>"

        tables = "".join(
            f"<table><thead>{markup(head, 'th')}</thead>"
            f"<tbody>{''.join(markup(row, 'td') for row in rows)}</tbody></table>"
            for head, *rows in self._tables()
        )
        title = f"<p>loss {self.loss:.6f} ({html.escape(self.method)})</p>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{title}{tables}</div>'


def _abridged(rows: list[Any]) -> list[Any]:
    left_out = len(rows) - 1 - MOST_ROWS_SHOWN
    if left_out <= 1:
        return rows
    gap = [f"({left_out:,} more)", *[None] * (len(rows[0]) - 1)]
    return [*rows[: 1 + MOST_ROWS_SHOWN // 2], gap, *rows[-MOST_ROWS_SHOWN // 2 :]]


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value + 0:.6f}" if value == 0 or 1e-4 <= abs(value) < 1e6 else f"{value:.3e}"
    return "" if value is None else readable(value, MOST_CHARACTERS)


class Watcher:
    """Notes the numbers while a descent makes one update to its own copy of the parameters."""

    def __init__(
        self, descent: Descent, lesson: Lesson, units: Sequence[BackPropagationUnit]
    ) -> None:
        self._descent, self._lesson, self._units = descent, lesson, units
        self._rows: list[NeuronRow] = []
        self._deltas: dict[tuple[int, str], float] = {}
        self._gradient: list[float] = []
        descent.hook(compute_frame=self._forwards, backward_stage=self._backwards)

    def _forwards(self, plan: Plan, work: Work, frame: int) -> None:
        compute_frame(plan, work, frame)
        sums = [None] * plan.inputs + work.sums[plan.inputs : plan.size].tolist()
        signals = work.signals[(frame + 1) * plan.size :][: plan.size].tolist()
        if work.sparse.count:
            signals[: plan.inputs] = self._lesson.samples[0].tolist()
        for position, (total, signal) in enumerate(zip(sums, signals, strict=True)):
            name = self._descent.program.name_at(position)
            self._rows.append(NeuronRow(int(work.steps[0]), name, total, signal, None))

    def _backwards(self, plan: Plan, work: Work, frame: int, number: int, pull: int) -> None:
        unit = self._units[number - 1]
        unit._run(plan, work, frame, number, pull)
        for neuron, delta in zip(unit.neurons, unit.deltas[0].tolist(), strict=True):
            self._deltas[int(work.steps[0]), neuron.name] = delta
        if number == 1:
            self._gradient = work.gradient[self._descent.program.layout.cells].tolist()

    def explanation(self, loss: float, method: str) -> Explanation:
        wiring, cells = self._descent.program.wiring, self._descent.program.layout.cells
        neurons = tuple(row._replace(delta=self._deltas.get(row[:2])) for row in self._rows)
        sources = [connection.source.name for connection in self._lesson.net.connections]
        columns = (
            sources + [None] * (len(cells) - len(sources)),
            map(wiring.name_of, wiring.parameter_owners()),
            self._gradient,
            wiring.parameters().tolist(),
            self._descent.rule.parameters[cells].tolist(),
        )
        rows = tuple(map(ParameterRow, *columns))
        return Explanation(loss, method, neurons, rows[: len(sources)], rows[len(sources) :])
