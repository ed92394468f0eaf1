"""Keeps plans in step with a wiring. A plan is a cache, rebuilt as far as an edit requires."""

import threading
import warnings
from collections import defaultdict
from functools import cached_property
from typing import Any

import numpy as np

from neuralsim.engine.activations import Routine
from neuralsim.engine.lanes import buffer, lane_count, padded
from neuralsim.engine.layout import Layout
from neuralsim.engine.noise import noise_key
from neuralsim.engine.plan import NO_LONGS, Plan, Rows, Work
from neuralsim.errors import SlowActivationWarning
from neuralsim.neurons.activation import count_edits_to, edits
from neuralsim.neurons.bases import WeightedSum
from neuralsim.neurons.functions import is_stochastic
from neuralsim.neurons.wiring import Wiring

MOST_WORK_BYTES = 2**28
SMALLEST_WIDE_MATRICES = 2**16


class Program:
    """A plan, with what Python needs to run it. Only its parameters are ever updated."""

    def __init__(self, wiring: Wiring, layout: Layout, seed: int, has_slopes: bool) -> None:
        self.wiring, self.layout, self.dtype = wiring, layout, wiring.dtype
        self.version, self.edits, self.clamps = -1, edits.count, wiring.clamps
        #: Idle work areas and prepared calls, by purpose. Whoever pops one has it to itself.
        self.idle: defaultdict[object, list[Any]] = defaultdict(list)
        self.activations = wiring.neurons.activation[layout.slots]
        clamps = sorted((layout.position[slot], value) for slot, value in wiring.clamps.items())
        clamped = np.array([position for position, _ in clamps], np.int64)
        self.plan = Plan(
            self.dtype,
            **{name: getattr(layout, name) for name in Plan._fields if hasattr(layout, name)},
            **self._activation_tables(seed, has_slopes),
            parameters=buffer(layout.cell_count, self.dtype),
            clamp_starts=np.searchsorted(clamped, [0, *layout.stages[:, 1].tolist()]),
            clamped=clamped,
            clamp_values=np.array([value for _, value in clamps], self.dtype),
        )
        self.calls_python = any(routine.obstacle for routine in self.routines)
        self.readings = [routine.reading for routine in self.routines if routine.reading]
        #: Roughly the nanoseconds that one frame of one sample takes alone.
        self.cost = 50 + layout.size * (1000 if self.calls_python else 2) + len(layout.sources)
        self.cost += layout.first_sparse_cell // 16 + 20 * len(layout.groups)

    def _activation_tables(self, seed: int, has_slopes: bool) -> dict[str, Any]:
        layout = self.layout
        kinds = layout.kinds[layout.inputs :]
        members = [
            layout.inputs + (kinds == kind).nonzero()[0] for kind in range(layout.kind_count)
        ]
        for activation in self.activations[layout.inputs :]:
            count_edits_to(activation)
        precision = self.dtype.name
        self.routines = [Routine(self.activations[at], precision, has_slopes) for at in members]
        height = max((len(routine.attributes) for routine in self.routines), default=0)
        attributes = np.zeros((height, layout.size))
        is_noisy = np.array([is_stochastic(self.activations[at[0]]) for at in members], np.uint8)
        keys = np.zeros(layout.size, np.int64) if is_noisy.any() else NO_LONGS
        for routine, positions, needs_keys in zip(self.routines, members, is_noisy, strict=True):
            attributes[: len(routine.attributes), positions] = routine.attributes
            if needs_keys:
                names = map(self.wiring.name_of, layout.slots[positions])
                keys[positions] = [noise_key(seed, name) for name in names]
        changes = np.zeros(layout.size, np.int64)
        (attributes[:, 1:] != attributes[:, :-1]).any(axis=0).cumsum(out=changes[1:])
        varies = changes[layout.groups[:, 0]] != changes[layout.groups[:, 1] - 1]
        return {
            "routines": np.array([routine.address for routine in self.routines], np.int64),
            "is_noisy": is_noisy,
            "varies": varies.view(np.uint8),
            "attributes": attributes,
            "noise_keys": keys,
        }

    def holds(self) -> bool:
        """Whether nothing but parameters can have changed since it was made."""
        return (
            self.layout.structure == self.wiring.structure
            and self.edits == edits.count
            and self.clamps is self.wiring.clamps
            and all(reading.is_current() for reading in self.readings)
        )

    def width_for(self, rows: Rows, samples: int, frames: int = 1) -> int:
        """How many lanes serve best when `samples` are at hand and `frames` are kept."""
        layout, least = self.layout, 2 * lane_count(self.dtype)
        if self.calls_python or 4 * samples <= least or self.takes_directly(rows):
            return 1
        most = 2 * least if layout.first_sparse_cell > 8 * len(layout.sources) else least
        if layout.first_sparse_cell >= SMALLEST_WIDE_MATRICES:
            most *= 2  # Matrices that outgrow the cache should be read seldom.
        room = MOST_WORK_BYTES // (2 * (frames + 2) * layout.size * self.dtype.itemsize + 1)
        return int(min(padded(samples, least), most, room // least * least)) or 1

    def takes_directly(self, rows: Rows) -> bool:
        """Whether these are sparse rows that need never be spread out over the inputs."""
        return len(rows.starts) > 0 and self._inputs_feed_only_blocks

    @cached_property
    def _inputs_feed_only_blocks(self) -> bool:
        layout = self.layout
        is_read = (layout.sources < layout.size + layout.inputs).any()
        return not (layout.has_delays or is_read or self.plan.clamp_starts[1])

    def take_work(self, width: int) -> Work:
        """Scratch to evaluate in. Append it to `idle[width]` if all went well."""
        try:
            work: Work = self.idle[width].pop()
        except IndexError:
            return self.new_work(width)
        return work

    def new_work(self, width: int, rows: Rows | None = None, frames_to_learn: int = 0) -> Work:
        """Scratch to evaluate in or, given a number of frames to keep, to learn in."""
        layout, dtype = self.layout, self.dtype
        area = layout.size * width
        signals = buffer((max(frames_to_learn, 1) + 1) * area, dtype)
        if frames_to_learn:
            slopes, sums = buffer(len(signals), dtype), buffer(area, dtype)
            errors, spare = buffer(2 * area, dtype), buffer(self._spare_rows * width, dtype)
        else:  # Each signal overwrites its own sum, and the rest is never touched.
            slopes, sums, errors, spare = signals, signals[area:], signals, signals
        longs = np.zeros((3, max(width + 1, 3)), np.int64)
        is_direct = rows is not None and self.takes_directly(rows)
        return Work(
            dtype,
            width=width,
            signals=signals,
            slopes=slopes,
            sums=sums,
            errors=errors,
            spare=spare,
            samples=longs[0],
            rows=longs[1],
            steps=longs[2],
            is_live=np.zeros(width, np.uint8),
            sparse=rows if is_direct else _NO_ROWS[dtype],
            trouble=np.zeros(3, np.int64),
            troubled_sum=np.zeros(1),
        )

    @cached_property
    def _spare_rows(self) -> int:
        """Enough for the deltas of any block, or the factors of any product."""
        layout = self.layout
        is_summed = self.wiring.neurons.basis[layout.slots] == WeightedSum.code
        widest = padded(layout.blocks[:, 3].max(initial=0), lane_count(self.dtype))
        return int(
            max(widest + lane_count(self.dtype), np.diff(layout.starts)[~is_summed].max(initial=0))
        )

    def exception(self, work: Work) -> BaseException:
        """What an activation raised."""
        position = work.trouble[1]
        routine = self.routines[self.layout.kinds[position]]
        error = routine.exception(self.activations[position], float(work.troubled_sum[0]))
        error.add_note(f"in the activation of {self.name_at(position)!r}")
        return error

    def name_at(self, position: int) -> str:
        return self.wiring.name_of(self.layout.slots[position])


_NO_ROWS = {np.dtype(real): Rows.of(np.zeros((0, 0), real)) for real in ("float32", "float64")}

STEPS, FRAMES, LEARNING = range(3)


class Engine:
    """The programs of one wiring: for steps, for frames, and for frames with slopes."""

    def __init__(self, wiring: Wiring, seed: int) -> None:
        self._wiring, self._seed = wiring, seed
        self._programs: list[Program | None] = [None, None, None]
        self._layouts: dict[bool, Layout] = {}
        self._slow_classes: set[type] = set()
        self._lock = threading.Lock()

    def program(self, purpose: int) -> Program:
        program = self._programs[purpose]
        if (
            program is None
            or program.version != self._wiring.version
            or program.edits != edits.count
            or (program.readings and not program.holds())
        ):
            with self._lock:
                return self._refresh(purpose)
        return program

    def _refresh(self, purpose: int) -> Program:
        wiring, program = self._wiring, self._programs[purpose]
        if program is None or not program.holds():
            layout = self._layouts.get(purpose == STEPS)
            if layout is None or layout.structure != wiring.structure:
                layout = self._layouts[purpose == STEPS] = Layout(wiring, purpose == STEPS)
            program = Program(wiring, layout, self._seed, purpose == LEARNING)
            self._warn_of_python(program)
        program.plan.parameters[program.layout.cells] = wiring.parameters()
        program.version = wiring.version
        self._programs[purpose] = program
        return program

    def _warn_of_python(self, program: Program) -> None:
        for routine in program.routines:
            if routine.obstacle and routine.cls not in self._slow_classes:
                self._slow_classes.add(routine.cls)
                message = f"{routine.cls.__name__} is called as Python, which is slow, because "
                warnings.warn(message + routine.obstacle, SlowActivationWarning, stacklevel=5)
