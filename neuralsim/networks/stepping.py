"""The calls of NeuralNetwork that keep signals: steps, runs and frames."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from neuralsim import checks
from neuralsim.engine.plan import NO_ROWS, Rows
from neuralsim.engine.ports import Port
from neuralsim.engine.program import FRAMES, STEPS, Engine, Program
from neuralsim.engine.streams import Stream, flow, new_stream
from neuralsim.errors import ArgumentTypeError, LimitError, SettingError, ShapeError
from neuralsim.networks import samples
from neuralsim.networks.editing import EditableNetwork
from neuralsim.neurons.tables import Floats
from neuralsim.neurons.wiring import Nodes

MOST_RECORDED_SIGNALS = 2**31
DEFAULT_TOLERANCES = {"float64": 1e-9, "float32": 1e-6}


@dataclass(frozen=True)
class Settlement:
    """How `settle` ended. It is true only if the network settled."""

    status: Literal["settled", "oscillated", "ran out"]
    steps: int
    #: The steps in one turn of an oscillation, or None.
    period: int | None
    outputs: Floats

    @property
    def settled(self) -> bool:
        return self.status == "settled"

    @property
    def oscillated(self) -> bool:
        return self.status == "oscillated"

    def __bool__(self) -> bool:
        return self.settled


class SteppingNetwork(EditableNetwork):
    @cached_property
    def _engine(self) -> Engine:
        return Engine(self._wiring, self._seed, self.dtype)

    @cached_property
    def _clock(self) -> NDArray[np.int64]:
        """The steps since the last reset, and the slot where a NaN began or -1."""
        return np.array([0, -1], np.int64)

    @property
    def signals(self) -> Floats:
        """Every signal, in the order of `neurons`. Assign the whole array to change them."""
        signals: Floats = self._wiring.neurons.signal[self._wiring.neurons.slots()]
        signals.flags.writeable = False
        return signals

    @signals.setter
    def signals(self, values: ArrayLike) -> None:
        wiring = self._wiring
        slots, signals = wiring.neurons.slots(), wiring.numbers("the signals", values)
        if signals.shape != slots.shape:
            raise ShapeError(
                f"got signals of shape {signals.shape}, but the network has "
                f"{checks.counted(len(slots), 'neuron')}, inputs included"
            )
        wiring.neurons.signal[slots] = signals
        wiring.neurons.signal[list(wiring.clamps)] = list(wiring.clamps.values())

    def reset(self) -> None:
        """Put every signal that is not clamped back to 0, and start the noise again."""
        self.signals = np.zeros(len(self._wiring.by_name))
        self._clock[:] = 0, -1

    @contextmanager
    def clamped(self, signals: Mapping[Any, float]) -> Iterator[None]:
        """Hold some signals fixed, in every call, inside a `with` block."""
        wiring = self._wiring
        checks.instance("the clamped signals", signals, Mapping)
        added = {
            wiring.find(neuron)._slot: checks.number(f"the signal of {neuron!r}", value)
            for neuron, value in signals.items()
        }
        earlier = wiring.clamps
        wiring.set_clamps(earlier | added)
        try:
            yield
        finally:
            wiring.set_clamps(earlier)

    def step(self, x: Any = None) -> Floats:
        """Update every neuron at once from the signals as they stood, and return the outputs.

        `x` sets the inputs, which hold until they are set again.
        """
        if x is not None and self._transformer is not None:
            x = self._transformer.transform(x)
        outputs = self._step_quickly(STEPS, x)
        if outputs is None:
            program = self._engine.program(STEPS)
            outputs = self._flow(program, self._held_or(x), 1, None)[0]
        return outputs

    def run(
        self, inputs: Any = None, steps: int | None = None, record: Nodes | None = None
    ) -> Floats:
        """Take a step for each row of `inputs`, and return `[steps, recorded neurons]`.

        If `steps` asks for more, the last row holds. By default the outputs are recorded.
        """
        if inputs is None and steps is None:
            raise ArgumentTypeError("run needs inputs, a number of steps, or both")
        program = self._engine.program(STEPS)
        rows = (
            self._held_or(None) if inputs is None else samples.frames(self, inputs, False)[0].rows
        )
        steps = rows.count if steps is None else checks.whole("steps", steps, least=0)
        if steps < rows.count:
            raise SettingError(f"steps is {steps}, but there are {rows.count} rows of inputs")
        return self._flow(program, rows, steps, record)

    def settle(
        self, x: Any = None, max_steps: int = 1000, tolerance: float | None = None
    ) -> Settlement:
        """Step until no signal changes by more than `tolerance`, or the signals start to repeat."""
        if tolerance is None:
            tolerance = DEFAULT_TOLERANCES[self.dtype.name]
        program, outputs = self._engine.program(STEPS), np.zeros(len(self.outputs), self.dtype)
        with self._stream(
            program, None, outputs, checks.within("tolerance", tolerance, 0)
        ) as stream:
            rows = self._held_or(None if x is None else samples.transformed(self, x))
            steps = flow(program, stream, rows, checks.whole("max_steps", max_steps))
        period = int(stream.outcome[1])
        if period > 1:
            return Settlement("oscillated", steps, period, outputs)
        return Settlement("settled" if period else "ran out", steps, None, outputs)

    def propagate(self, x: Any, record: Nodes | None = None) -> Floats:
        """Pass one frame all the way through, except over delayed connections.

        Given several frames, it returns a row for each.
        """
        is_plain = record is None and x is not None and self._transformer is None
        outputs = self._step_quickly(FRAMES, x) if is_plain else None
        if outputs is None:
            program = self._engine.program(FRAMES)
            frames, is_one = samples.frames(self, x, True)
            outputs = self._flow(program, frames.rows, len(frames), record)[0 if is_one else ...]
        return outputs

    def _step_quickly(self, purpose: int, x: Any) -> Floats | None:
        """The outputs for a plain vector. For anything else None, and nothing has changed."""
        program = self._engine.program(purpose)
        port: Port | None = program.stepping_port
        if port is None:
            port = program.stepping_port = Port(program, (self._wiring.neurons.signal, self._clock))
        if x is None:
            done = port.run_held()
        elif port.accepts(x):
            done = port.run()
        else:
            return None
        if done:
            return port.outputs.copy()
        program.stepping_port = None
        if port.has_raised():  # A second try might not raise again.
            raise program.exception(port.work)
        return None

    def _held_or(self, x: Any) -> Rows:
        if x is None:
            return NO_ROWS[self.dtype]
        return samples.one_vector(self, x).checked().rows

    def _flow(self, program: Program, rows: Rows, steps: int, record: Nodes | None) -> Floats:
        slots = None if record is None else self._wiring.slots_of(record)
        shape = (steps, len(self.outputs if slots is None else slots))
        if shape[0] * shape[1] > MOST_RECORDED_SIGNALS:
            raise LimitError(
                f"a run records at most {MOST_RECORDED_SIGNALS:,} signals, not {shape}"
            )
        answers = np.empty(shape, self.dtype)
        with self._stream(program, slots, answers) as stream:
            flow(program, stream, rows, steps)
        return answers

    @contextmanager
    def _stream(
        self, program: Program, slots: Any, answers: Floats, tolerance: float = -1.0
    ) -> Iterator[Stream]:
        """A stream over a copy of the signals, which replaces them unless something is raised."""
        state, clock = self._wiring.neurons.signal.copy(), self._clock.copy()
        recorded = program.layout.outputs if slots is None else program.layout.position[slots]
        yield new_stream(program, state, clock, recorded, answers, tolerance)
        self._wiring.neurons.signal[:], self._clock[:] = state, clock

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "_engine"}
        return state | {"_clock": self._clock.tolist()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _clock=np.array(state["_clock"], np.int64))
