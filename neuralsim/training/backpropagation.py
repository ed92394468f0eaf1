"""Back-propagation, on any graph and through time."""

import copy
import math
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from neuralsim import checks
from neuralsim.errors import ArgumentTypeError
from neuralsim.networks.network import NeuralNetwork
from neuralsim.neurons.tables import Floats
from neuralsim.training.descent import Descent
from neuralsim.training.explanation import Explanation
from neuralsim.training.gradients import GradientTrainer
from neuralsim.training.learning import Job
from neuralsim.training.lesson import Lesson
from neuralsim.training.losses import Loss
from neuralsim.training.memory import Memory
from neuralsim.training.optimizers import Adam, Optimizer
from neuralsim.training.scaling import choose_scales, is_far_from, size_of_targets
from neuralsim.training.session import Session
from neuralsim.training.units import BackPropagationUnit, new_units

DEFAULT_RATES = (0.001, 0.03)


class BackPropagationTrainer(GradientTrainer):
    """Follows the exact gradient, through time where there are delays.

    By default it uses Adam on batches of 32, at a rate that falls with the network's size.
    `clip` limits the gradient's length, and `truncation` the frames that an error crosses.
    """

    _usual_batch: ClassVar[int] = 32

    def __init__(
        self,
        net: NeuralNetwork,
        optimizer: Optimizer | None = None,
        loss: Loss | None = None,
        batch_size: int | None = None,
        shuffle: bool = True,
        balanced: bool = False,
        seed: int | None = None,
        unit: type[BackPropagationUnit] = BackPropagationUnit,
        *,
        clip: float | None = None,
        truncation: int | None = None,
    ) -> None:
        checks.instance("net", net, NeuralNetwork)
        if not (isinstance(unit, type) and issubclass(unit, BackPropagationUnit)):
            raise ArgumentTypeError(f"unit must be a subclass of BackPropagationUnit, not {unit!r}")
        self._default_optimizer = None
        if optimizer is None:
            rate = 0.1 / math.sqrt(1 + len(net.connections))
            optimizer = self._default_optimizer = Adam(
                float(f"{np.clip(rate, *DEFAULT_RATES):.2g}")
            )
        order = {"shuffle": shuffle, "balanced": balanced, "seed": seed}
        super().__init__(net, optimizer, loss, batch_size, clip, **order)
        self.truncation = truncation
        self._unit = unit
        self._units: tuple[int, tuple[BackPropagationUnit, ...]] = (-1, ())
        self._scales: dict[int, float] | None = None
        self._scaled_for = 0.0

    @property
    def units(self) -> tuple[BackPropagationUnit, ...]:
        """One for each stage of the graph without its delayed connections, from input to output."""
        wiring = self.net._wiring
        if self._units[0] != wiring.structure:
            layout = self.net._engine.layout(is_stepped=False)
            self._units = wiring.structure, new_units(self._unit, wiring, layout)
        return self._units[1]

    def _explain(self, lesson: Lesson) -> Explanation:
        plain = super()._explain(lesson)
        if not self._scales or self.optimizer is not self._default_optimizer:
            return plain
        # The update follows a rescaled loss, whose slopes would match no calculation on paper.
        scaled = self._watch(lesson, self._emphases())
        new = [row.new for row in (*scaled.connections, *scaled.biases)]
        return plain.revised(f"{plain.method}, in units of the targets' spread", new=new)

    def _spare_units(self) -> Sequence[BackPropagationUnit]:
        """Copies, because a subclass may keep state of its own in them."""
        shared = (self, self.net, self.net._wiring, *self.net.neurons)
        return copy.deepcopy(self.units, {id(each): each for each in shared})

    def _begin(self, session: Session) -> None:
        super()._begin(session)
        if self.optimizer is not self._default_optimizer or not session.budget:
            return
        lesson = session.lesson
        assert isinstance(lesson, Lesson)
        if self._scales is not None:
            if session.stopping.is_one_pass or not is_far_from(self._scaled_for, lesson):
                return
            self._memory = Memory()  # It is in the old units.
        self._scales, self._scaled_for = choose_scales(lesson), size_of_targets(lesson)

    def _new_descent(self, job: Job, batch: int) -> Descent:
        descent = super()._new_descent(job, batch)
        if self._unit is not BackPropagationUnit:
            units = self.units
            descent.hook(backward_stage=lambda *call: units[call[3] - 1]._run(*call))
        return descent

    def _units_by_slot(self) -> Floats:
        scales = np.ones(self.net._wiring.neurons.used)
        if self._scales and self.optimizer is self._default_optimizer:
            scales[list(self._scales)] = list(self._scales.values())
        return scales

    def _paces(self) -> Floats:
        if not self._scales:
            return super()._paces()
        return super()._paces() * self._units_by_slot()[self.net._wiring.parameter_owners()]

    def _emphases(self) -> Floats | None:
        return self._units_by_slot()[self.net._wiring.output_slots] ** -2 if self._scales else None
