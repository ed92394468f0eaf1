"""Gradients by finite differences: slow, but they need nothing except the loss."""

import math
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from neuralsim import checks
from neuralsim.engine.compiler import kernel
from neuralsim.engine.program import FRAMES, NANOSECONDS_BETWEEN_INTERRUPTS, Engine, Program
from neuralsim.engine.spans import Longs
from neuralsim.engine.structs import Struct
from neuralsim.networks.network import NeuralNetwork
from neuralsim.neurons.tables import Floats
from neuralsim.training.backpropagation import BackPropagationTrainer
from neuralsim.training.descent import Descent
from neuralsim.training.examining import new_job
from neuralsim.training.explanation import Explanation
from neuralsim.training.gradients import GradientTrainer
from neuralsim.training.learning import UPDATE, Job, measure
from neuralsim.training.lesson import Lesson
from neuralsim.training.losses import Loss
from neuralsim.training.optimizers import SGD, Optimizer
from neuralsim.training.updates import Rule, update


class NumericalGradientTrainer(GradientTrainer):
    """Nudges each parameter by `h` and sees how the loss changes.

    The slope is (loss(p + h) - loss(p)) / h or, if `central`, (loss(p + h) - loss(p - h)) / 2h.
    By default it uses SGD(0.1) on one sample at a time.
    """

    _purpose: ClassVar[int] = FRAMES

    def __init__(
        self,
        net: NeuralNetwork,
        optimizer: Optimizer | None = None,
        loss: Loss | None = None,
        batch_size: int | None = None,
        shuffle: bool = True,
        balanced: bool = False,
        seed: int | None = None,
        *,
        h: float = 1e-6,
        central: bool = False,
        clip: float | None = None,
    ) -> None:
        order = {"shuffle": shuffle, "balanced": balanced, "seed": seed}
        super().__init__(
            net, SGD() if optimizer is None else optimizer, loss, batch_size, clip, **order
        )
        self.h, self.central = h, central
        self.truncation = 1  # Nothing goes backwards, so no frames need to be kept.

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("h", "central"):
            value = checks.positive(name, value) if name == "h" else checks.flag(name, value)
        super().__setattr__(name, value)

    def _explain(self, lesson: Lesson) -> Explanation:
        """Nudging finds no deltas, so the neurons' rows are back-propagation's."""
        program = self._program()
        _, gradient = self._new_descent(new_job(program, lesson, 1), 1).gradient()
        descent = self._new_descent(new_job(program, lesson, 1), 1)
        self._rehearse(descent)
        return (
            BackPropagationTrainer(self.net)
            ._explain(lesson)
            .revised(
                f"{self._method(lesson)}, h={self.h}",
                gradient=gradient.tolist(),
                new=descent.rule.parameters[program.layout.cells].tolist(),
            )
        )

    @cached_property
    def _engine(self) -> Engine:
        """Always float64, because such a nudge would drown in float32's rounding."""
        if self.net.dtype == np.float64:
            return self.net._engine
        return Engine(self.net._wiring, self.net.seed, np.dtype(np.float64))

    def _program(self) -> Program:
        return self._engine.program(FRAMES)

    def _new_descent(self, job: Job, batch: int) -> Descent:
        return _NumericalDescent(self._program(), job, batch, self.h, self.central)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_engine"}


class _Nudges(Struct):
    h: float
    is_central: int
    cells: Longs


class _NumericalDescent(Descent):
    def __init__(self, program: Program, job: Job, batch: int, h: float, central: bool) -> None:
        super().__init__(program, job, batch)
        cells, hits = program.layout.cells, self.job.hits
        self._nudges = _Nudges(job.real, h=h, is_central=central, cells=cells)
        self._unjudged = self.job.replace(hits=hits.copy())  # A nudged answer is no prediction.
        cost = (
            (1 + central) * max(batch, job.work.width) * program.cost_of(job.rows, job.work.width)
        )
        self._cells_at_once = max(1, NANOSECONDS_BETWEEN_INTERRUPTS // cost)
        self._chunk = batch * max(1, self._cells_at_once // len(cells))

    def _can_learn_in_place(self, paces: Floats) -> bool:
        return False

    def _advance(self, first: int, stop: int, end: int) -> int:
        job, rule, cells = self.job, self.rule, len(self._nudges.cells)
        while first < stop:
            last = min(first + self.batch, end)
            loss = measure(job, first, last)
            job.loss[0] += loss
            for cell in range(0, cells, self._cells_at_once):
                part = (cell, min(cell + self._cells_at_once, cells))
                _differentiate(self._unjudged, rule, self._nudges, loss, first, last, *part)
            if job.work.trouble[0] or not math.isfinite(job.loss[0]):
                break
            if self.mode == UPDATE:
                self._hooks.get("update", update)(rule)
                self._round()
            first = last
        return first

    def _round(self) -> None:
        """To what the network can hold, or the result would depend on where a call ends."""
        dtype = self.program.wiring.dtype
        if dtype != self.program.dtype:
            with np.errstate(over="ignore"):
                self.rule.parameters[:] = self.rule.parameters.astype(dtype)


@kernel
def _differentiate(
    job: Job, rule: Rule, nudges: _Nudges, loss: float, first: int, last: int, start: int, stop: int
) -> None:
    """For some cells, the gradient of the batch at places `first` to `last`, given its loss."""
    parameters, h = rule.parameters, nudges.h
    for index in range(start, stop):
        cell = nudges.cells[index]
        value, lower, width = parameters[cell], loss, h
        if nudges.is_central:
            parameters[cell] = value - h
            lower, width = measure(job, first, last), 2 * h
        parameters[cell] = value + h
        rule.gradient[cell] = (measure(job, first, last) - lower) / width / (last - first)
        parameters[cell] = value
