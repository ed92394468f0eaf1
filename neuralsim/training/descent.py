"""Gradient descent on a private copy of the parameters, a moment at a time."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from neuralsim.engine.backward import help_both_ways
from neuralsim.engine.compiler import kernel, rebound
from neuralsim.engine.copying import are_finite
from neuralsim.engine.program import Program
from neuralsim.errors import DivergenceError
from neuralsim.neurons.bases import WeightedSum
from neuralsim.neurons.tables import Floats
from neuralsim.training import learning
from neuralsim.training.examining import places_between_interrupts
from neuralsim.training.learning import GRADIENT, IN_PLACE, UPDATE, Job
from neuralsim.training.memory import Memory
from neuralsim.training.optimizers import Optimizer
from neuralsim.training.updates import DESCENT, Rule, clipping_factor

PASSES_FOR_A_GRADIENT = 3
SAMPLES_WORTH_A_KERNEL = 1000


class Descent:
    """Without an optimizer it only adds up the gradient."""

    def __init__(self, program: Program, job: Job, batch: int) -> None:
        self.program, self.batch, self.mode = program, batch, GRADIENT
        self.rule = Rule.of(DESCENT, program.layout.cell_count, program.dtype)
        parameters = self.rule.parameters
        parameters[: len(program.plan.parameters)] = program.plan.parameters
        work = job.work.replace(gradient=self.rule.gradient)
        self.job = job.replace(plan=program.plan.replace(parameters=parameters), work=work)
        self._chunk = places_between_interrupts(program, job, PASSES_FOR_A_GRADIENT)
        self._learn: Callable[..., int] = learning.learn
        self._hooks: dict[str, Callable[..., Any]] = {}
        self._version, self._is_unchecked = program.wiring.version, False

    def hook(self, **replacements: Callable[..., Any]) -> None:
        """Run the epoch as Python, with these in place of some of its kernels."""
        self._hooks |= replacements
        scope = dict(self._hooks)
        if scope.keys() != {"update"}:
            scope["learn_samples"] = rebound(learning.learn_samples.py_func, **scope)  # type: ignore[attr-defined]
        self._learn = rebound(learning.learn.py_func, **scope)  # type: ignore[attr-defined]
        self._chunk = 1  # Users' code is never replayed.

    def use(self, optimizer: Optimizer, paces: Floats, clip: float | None, memory: Memory) -> None:
        """Update after each batch. `paces` has the order of `parameters()`."""
        self.mode, self._optimizer, self._memory = UPDATE, optimizer, memory
        self.rule = rule = self.rule.replace(kind=optimizer._kind)
        rule.settings[:] = *optimizer._settings(), clip or 0
        self._remembers = rule.kind != DESCENT or rule.settings[2] > 0
        if self._remembers:
            memory.recall(self.program.wiring, self.program.layout, rule)
        if type(optimizer).update is not Optimizer.update:
            self.hook(update=self._update_in_python)
        elif self._can_learn_in_place(paces):
            self.mode = IN_PLACE
            self.job = self.job.replace(work=self.job.work.replace(gradient=rule.parameters))
        if self.batch == 1 and len(self.job.order) >= SAMPLES_WORTH_A_KERNEL and not self._hooks:
            self.job = self.job.assuming(width=1, parts=1)
        if self.mode == UPDATE:
            rule.paces[self.program.layout.cells] = paces
            # An update of many parameters can take far longer than a batch of sparse rows.
            self._chunk = min(self._chunk, self.batch * (1 + 30_000_000 // rule.count))
        self._state = (
            rule.values if self.mode == UPDATE else rule.parameters,
            rule.powers,
            self.job.loss,
        )
        self._saved = [np.empty_like(values) for values in self._state]

    def _can_learn_in_place(self, paces: Floats) -> bool:
        """Whether the rule is plain descent, and no weight is read again once it has changed."""
        layout = self.program.layout
        is_plain = self.rule.kind == DESCENT and not self.rule.settings[1:].any()
        is_read_once = self.batch <= self.job.work.width and not layout.has_delays
        is_summed = (layout.groups[:, 2] == WeightedSum.code).all()
        is_free = (paces == 1).all() and not layout.has_holes
        return bool(is_plain and is_read_once and is_summed and is_free and not self._hooks)

    def _update_in_python(self, rule: Rule) -> None:
        cells = self.program.layout.cells
        old, is_free = rule.parameters[cells], rule.paces[cells] > 0
        gradient = np.where(is_free, rule.gradient[cells] * clipping_factor(rule), 0)
        with np.errstate(over="ignore", invalid="ignore"):
            rule.parameters[cells] = np.where(
                is_free, self._optimizer.update(old.copy(), gradient), old
            )
        rule.gradient[:] = 0

    def holds(self, optimizer: Optimizer, clip: float | None) -> bool:
        """Whether nobody else has changed the network or the settings."""
        settings = [*optimizer._settings(), clip or 0]
        is_same = optimizer is self._optimizer and self.rule.settings.tolist() == settings
        return is_same and self._version == self.program.wiring.version and self.program.holds()

    def gradient(self) -> tuple[float, Floats]:
        """The mean loss of all the samples, and its gradient in the order of `parameters()`."""
        place, end = 0, len(self.job.order)
        while place < end and math.isfinite(self.job.loss[0]):
            place = self._advance(place, min(place + self._chunk, end), end)
            if self.job.work.trouble[0]:
                raise self.program.exception(self.job.work)
        return float(self.job.loss[0]) / end, self.rule.gradient[self.program.layout.cells]

    def learn(self, first: int, stop: int, end: int, loss: float) -> tuple[int, float]:
        rule, job = self.rule, self.job
        job.loss[0] = loss
        for saved, values in zip(self._saved, self._state, strict=True):
            saved[:] = values
        stop, self._is_unchecked = min(stop, first + self._chunk), True
        reached = self._advance(first, stop, end)
        if job.work.trouble[0]:
            raise self.program.exception(job.work)
        if reached < stop or not _is_finite(rule):
            self._keep_last_finite(first, reached, end)
            rule.first[:] = rule.second[:] = 0  # They would spoil a later training too.
            self._is_unchecked = False
            raise DivergenceError("the loss or a weight stopped being finite")
        self._is_unchecked = False
        return reached, float(job.loss[0])

    def _advance(self, first: int, stop: int, end: int) -> int:
        job = self.job
        with job.work.crew.at_work(help_both_ways, job.plan, job.work):
            return self._learn(job, self.rule, self.mode, self.batch, end, first, stop)

    def _restore(self) -> None:
        for saved, values in zip(self._saved, self._state, strict=True):
            values[:] = saved

    def _keep_last_finite(self, first: int, bad: int, end: int) -> None:
        """Replay from the saved state, halving the distance to the update that went wrong."""
        if _is_finite(self.rule):
            return
        good, bad = first, first if self._hooks else bad + 1
        while bad - good > 1:
            middle = (good + bad) // 2
            self._restore()
            self._advance(first, middle, end)
            good, bad = (middle, bad) if _is_finite(self.rule) else (good, middle)
        self._restore()
        self._advance(first, good, end)

    def write_back(self) -> None:
        program, wiring = self.program, self.program.wiring
        if self._version != wiring.version:  # An edit in a callback came after the last update.
            return
        if self._is_unchecked:  # Something was raised in the middle of the last updates.
            self._restore()
        parameters = self.rule.parameters
        if program.dtype == wiring.dtype:
            wiring.set_parameters(parameters[program.layout.cells])
            program.plan.parameters[:] = parameters[: len(program.plan.parameters)]
            program.version = wiring.version
        else:
            wiring.assign(parameters[program.layout.cells])
        self._version = wiring.version
        if self._remembers:
            self._memory.store(wiring, program.layout, self.rule)


@kernel
def _is_finite(rule: Rule) -> bool:
    return are_finite(rule.parameters, rule.count)
