"""Keeps plans in step with a wiring. A plan is a cache, rebuilt as far as an edit requires."""

import threading
import warnings
from collections import defaultdict
from functools import cached_property
from typing import Any

import numpy as np

from neuralsim.engine.activations import Routine
from neuralsim.engine.holes import HOLE
from neuralsim.engine.lanes import buffer
from neuralsim.engine.layout import Layout
from neuralsim.engine.noise import noise_key
from neuralsim.engine.plan import NO_LONGS, Plan, Rows, Work
from neuralsim.errors import SlowActivationWarning
from neuralsim.neurons.activation import count_edits_to, edits
from neuralsim.neurons.functions import is_stochastic
from neuralsim.neurons.wiring import Wiring

NANOSECONDS_BETWEEN_INTERRUPTS = 30_000_000


class Program:
    """A plan, with what Python needs to run it. Only its parameters are ever updated."""

    def __init__(self, wiring: Wiring, layout: Layout, seed: int, has_slopes: bool) -> None:
        self.wiring, self.layout, self.dtype = wiring, layout, layout.dtype
        self.version, self.edits, self.clamps = -1, edits.count, wiring.clamps
        #: Work areas by width, and prepared calls. Whoever pops one has it to itself.
        self.idle: defaultdict[int, list[Work]] = defaultdict(list)
        self.idle_ports: list[Any] = []
        self.stepping_port: Any = None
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
        if layout.has_holes:
            self.plan.parameters[:] = HOLE
        self.calls_python = any(routine.obstacle for routine in self.routines)
        self.takes_plain_vectors = not (layout.has_delays or self.calls_python)
        self.readings = [routine.reading for routine in self.routines if routine.reading]
        #: Roughly the nanoseconds that one frame of one sample takes alone.
        self.cost: int = (
            50 + 20 * len(layout.groups) + len(layout.sources) + layout.cell_count // 16
        )
        self.cost += (layout.size - layout.inputs) * (1000 if self.calls_python else 2)
        #: The same for a bundle of samples side by side.
        self.bundle_cost: int = 200 + self.cost + layout.cell_count // 2 + 12 * layout.size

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

    def takes_directly(self, rows: Rows) -> bool:
        """Whether these are sparse rows that need never be spread out over the inputs."""
        return len(rows.starts) > 0 and self._inputs_feed_only_blocks

    @cached_property
    def _inputs_feed_only_blocks(self) -> bool:
        layout = self.layout
        is_read = (layout.sources < layout.size + layout.inputs).any()
        return not (layout.has_delays or is_read or self.plan.clamp_starts[1])

    def cost_of(self, rows: Rows, width: int) -> int:
        """Roughly the nanoseconds that an average sample takes."""
        if self.takes_directly(rows):
            return self._cost_past_inputs + 20 * len(rows.values) // max(rows.count, 1)
        return 1 + self.cost * rows.count // max(rows.samples, 1) // (8 if width > 1 else 1)

    @cached_property
    def _cost_past_inputs(self) -> int:
        blocks = self.layout.blocks
        unread = blocks[blocks[:, 0] < self.plan.size + self.plan.inputs]
        return int(self.cost - (unread[:, 1] * unread[:, 5]).sum() // 16)

    def exception(self, work: Work) -> BaseException:
        """What an activation raised."""
        position = work.trouble[1]
        routine = self.routines[int(self.layout.kinds[position])]
        error = routine.exception(self.activations[position], float(work.troubled_sum[0]))
        error.add_note(f"in the activation of {self.name_at(position)!r}")
        return error

    def name_at(self, position: int) -> str:
        return self.wiring.name_of(self.layout.slots[position])


STEPS, FRAMES, LEARNING = range(3)


class Engine:
    """The programs of one wiring: for steps, for frames, and for frames with slopes."""

    def __init__(self, wiring: Wiring, seed: int, dtype: np.dtype[Any]) -> None:
        self._wiring, self._seed, self._dtype = wiring, seed, dtype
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

    def layout(self, is_stepped: bool) -> Layout:
        layout = self._layouts.get(is_stepped)
        if layout is None or layout.structure != self._wiring.structure:
            layout = self._layouts[is_stepped] = Layout(self._wiring, is_stepped, self._dtype)
        return layout

    def _refresh(self, purpose: int) -> Program:
        wiring, program = self._wiring, self._programs[purpose]
        if program is None or not program.holds():
            layout = self.layout(purpose == STEPS)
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
