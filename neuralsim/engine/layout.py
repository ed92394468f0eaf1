"""Where each neuron and parameter goes in a plan's flat arrays. It depends on structure alone.

A neuron's *position* is its place in the order of evaluation, inputs first. A *source* is a
position in the previous frame or, with `size` added, in the current one. A *cell* is a place in
the parameter vector, which holds the biases by position, then the dense blocks, then the rest.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuralsim.engine.holes import rectangles_to_fill
from neuralsim.engine.lanes import CACHE_LINE_BYTES, lane_count, padded
from neuralsim.engine.staging import stage_numbers
from neuralsim.neurons.bases import WeightedSum
from neuralsim.neurons.tables import Flags, Indices
from neuralsim.neurons.wiring import Wiring

SMALLEST_BLOCK = 16
SHORTEST_LONE_COLUMN = 256
TALLEST_PADDED_BLOCK = 2048


class Stage(NamedTuple):
    """Neurons that do not depend on one another within a frame. Stage 0 holds the inputs."""

    first: int
    stop: int
    first_group: int
    stop_group: int
    first_block: int
    stop_block: int


class Group(NamedTuple):
    """Neurons of one stage with the same basis and the same class of activation."""

    first: int
    stop: int
    basis: int
    kind: int


class Block(NamedTuple):
    """A run of sources fully connected to a run of targets, as a matrix [source, target]."""

    source: int
    sources: int
    target: int
    targets: int
    cell: int
    row_step: int


class Layout:
    def __init__(self, wiring: Wiring, is_stepped: bool, dtype: np.dtype[Any]) -> None:
        """In a step every neuron reads the signals as they stood, so all are in one stage."""
        neurons, table = wiring.neurons, wiring.connections
        self.structure, self.dtype = wiring.structure, dtype
        self.inputs = len(wiring.input_slots)
        stage_of = self._place_neurons(wiring, is_stepped)

        edges, biased = wiring.parameter_rows
        source_slots = table.source[edges]
        is_delayed = ~neurons.is_input[source_slots] if is_stepped else table.delayed[edges]
        self.has_delays = bool(is_delayed.any())
        sources = self.position[source_slots] + self.size * ~is_delayed
        targets = self.position[table.target[edges]]
        places = targets * (2 * self.size) + sources
        order = places.argsort()
        cells = np.empty(len(order), np.intp)
        self.has_holes = False
        cells[order] = self._place_weights(wiring, stage_of, places[order])
        #: The cell of each of the network's `parameters()`.
        self.cells = np.concatenate([cells, self.position[biased]])

        bounds = np.searchsorted(stage_of, np.arange(stage_of.max(initial=0) + 2))
        groups = np.searchsorted(self.groups[:, 0], bounds)
        self.output_order = self.outputs.argsort()
        self.output_starts = np.searchsorted(self.outputs[self.output_order], bounds)
        blocks = np.searchsorted(self.blocks[:, 2], bounds)
        self.stages = _rows(
            *(ends for at in (bounds, groups, blocks) for ends in (at[:-1], at[1:]))
        )

    def _place_neurons(self, wiring: Wiring, is_stepped: bool) -> Indices:
        neurons = wiring.neurons
        slots = neurons.slots()
        is_neuron = ~neurons.is_input[slots]
        stages = is_neuron.astype(np.int64) if is_stepped else stage_numbers(wiring)[slots]
        numbers: dict[type, int] = {type(None): -1}
        classes = map(type, neurons.activation[slots])
        kinds = np.zeros(len(slots), np.int64)
        kinds[is_neuron] = [
            numbers.setdefault(cls, len(numbers) - 1)
            for cls, counts in zip(classes, is_neuron.tolist(), strict=True)
            if counts
        ]
        bases = neurons.basis[slots]
        # Neighbours with equal fan-in make the sparse loops predictable.
        order = np.lexsort((neurons.fan_in[slots], kinds, bases, stages))
        self.slots, self.size = slots[order], len(slots)
        self.position = np.zeros(neurons.used, np.int64)
        self.position[self.slots] = np.arange(self.size)
        self.outputs = self.position[wiring.output_slots]
        self.kinds, bases, stages = kinds[order], bases[order], stages[order]
        self.kind_count = len(numbers) - 1

        firsts, counts = _runs(_changes(stages) | _changes(bases) | _changes(self.kinds))
        groups = _rows(firsts, firsts + counts, bases[firsts], self.kinds[firsts])
        self.groups = groups[firsts >= self.inputs]
        return stages

    def _place_weights(self, wiring: Wiring, stage_of: Indices, places: Indices) -> Indices:
        """The cells of connections, given their sorted places in a matrix [target, source]."""
        lanes, line = lane_count(self.dtype), CACHE_LINE_BYTES // self.dtype.itemsize
        targets, sources = np.divmod(places, 2 * self.size)
        is_summed = wiring.neurons.basis[self.slots] == WeightedSum.code
        segment = np.concatenate([stage_of, self.size + stage_of])
        is_break = _changes(targets) | _changes(sources, by=1) | _changes(segment[sources])
        firsts, heights = _runs(is_break)
        columns = np.lexsort((targets[firsts], heights, sources[firsts]))
        columns = columns[is_summed[targets[firsts[columns]]]]
        source, height, target = (
            sources[firsts[columns]],
            heights[columns],
            targets[firsts[columns]],
        )

        patches = stage_of[target] * (2 * self.size + 1) + segment[source]
        if rectangles := rectangles_to_fill(patches, source, height, target):
            self.has_holes = True
            added = [
                np.add.outer(np.multiply(tos, 2 * self.size), froms).ravel()
                for froms, tos in rectangles
            ]
            filled = np.sort(np.concatenate([places, *added]))
            filled = filled[_changes(filled)]
            return self._place_weights(wiring, stage_of, filled)[filled.searchsorted(places)]

        # Neighbouring targets whose runs of sources are equal make a rectangle.
        is_break = _changes(source) | _changes(height) | _changes(target, by=1)
        lefts, widths = _runs(is_break | _changes(stage_of[target]))
        tall = height[lefts]
        is_block = (tall * widths >= SMALLEST_BLOCK) & (
            (widths > 1) | (tall >= SHORTEST_LONE_COLUMN)
        )
        is_tight = (tall > TALLEST_PADDED_BLOCK) & (widths < lanes // 2)
        steps = np.where(is_tight, widths, padded(widths, lanes))
        steps += line * (steps % (8 * line) == 0)  # Such rows would crowd a few cache sets.
        areas = padded(tall * steps, line) * is_block
        corners = padded(self.size, line) + areas.cumsum() - areas
        blocks = _rows(source[lefts], tall, target[lefts], widths, corners, steps)[is_block]
        self.blocks = blocks[blocks[:, 2].argsort(kind="stable")]

        top, step = np.zeros((2, len(firsts)), np.int64)
        top[columns] = (corners - lefts).repeat(widths) + np.arange(len(columns))
        step[columns] = (steps * is_block).repeat(widths)
        cells: Indices = (top - step * firsts).repeat(heights)
        step = step.repeat(heights)
        cells += step * np.arange(len(sources))

        is_sparse = step == 0
        self.first_sparse_cell = padded(self.size, line) + int(areas.sum())
        self.sources = sources[is_sparse].astype(np.int32)
        self.starts = np.searchsorted(targets[is_sparse], np.arange(self.size + 1))
        self.cell_count = self.first_sparse_cell + len(self.sources)
        cells[is_sparse] = np.arange(self.first_sparse_cell, self.cell_count)
        return cells


def _changes(values: Indices, by: int = 0) -> Flags:
    """Where an item is not the one before it plus `by`. The first always counts."""
    changes = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1] + by if by else values[:-1], out=changes[1:])
    return changes


def _runs(is_first: Flags) -> tuple[Indices, Indices]:
    """The start and the length of each run."""
    bounds = np.concatenate([is_first, [True]]).nonzero()[0]
    return bounds[:-1], bounds[1:] - bounds[:-1]


def _rows(*columns: Any) -> NDArray[np.int64]:
    return np.array(columns, np.int64).T.copy()
