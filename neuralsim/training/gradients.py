"""What the trainers that descend a gradient have in common."""

import copy
import math
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from neuralsim import checks
from neuralsim.engine.program import LEARNING, Program
from neuralsim.errors import NotANumberError, ReadOnlyError
from neuralsim.markers import NO_TARGET
from neuralsim.networks.arrays import is_sparse
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.samples import Samples, many_samples, one_sample, transformed
from neuralsim.neurons.tables import Floats
from neuralsim.training.descent import Descent
from neuralsim.training.drill import Drill
from neuralsim.training.examining import new_job
from neuralsim.training.explanation import Explanation, Watcher
from neuralsim.training.flatness import require_gradients
from neuralsim.training.learning import Job
from neuralsim.training.lesson import Lesson
from neuralsim.training.losses import Loss
from neuralsim.training.memory import Memory
from neuralsim.training.optimizers import Optimizer, RProp
from neuralsim.training.session import Learner, Session
from neuralsim.training.stopping import Stopping
from neuralsim.training.trainer import Trainer
from neuralsim.training.units import BackPropagationUnit, new_units


class GradientTrainer(Trainer):
    _purpose: ClassVar[int] = LEARNING
    _usual_batch: ClassVar[int] = 1
    #: The most frames that an error travels back through, or None for all.
    truncation: int | None = None
    _drill: Drill | None = None

    def __init__(
        self,
        net: NeuralNetwork,
        optimizer: Optimizer,
        loss: Loss | None,
        batch_size: int | None,
        clip: float | None,
        **order: Any,
    ) -> None:
        super().__init__(net, **order)
        self.optimizer, self.loss, self.batch_size, self.clip = optimizer, loss, batch_size, clip
        self._memory = Memory()

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "optimizer" or (name == "loss" and value is not None):
            checks.instance(name, value, Optimizer if name == "optimizer" else Loss)
        elif name in ("batch_size", "truncation", "clip") and value is not None:
            value = checks.positive(name, value) if name == "clip" else checks.whole(name, value)
        elif name in Optimizer._checks and checks.is_built_in(type(self)):
            raise ReadOnlyError(f"{name} is the optimizer's; assign trainer.optimizer.{name}")
        super().__setattr__(name, value)
        if not name.startswith("_"):
            self._drill = None

    def sample(self, x: Any, desired: Any) -> float:
        """Make one update from one sample, and return its loss before the update."""
        net, drill, outer = self.net, self._drill, self._sessions[-1] if self._sessions else None
        settings = (outer and outer.lesson.loss, net.labels)
        is_counted = outer is not None and outer.delegated is not None
        if (
            drill
            and drill.settings == settings
            and self._can_keep(drill.descent)
            and not is_counted
        ):
            try:
                loss = drill.learn(transformed(net, x), desired)
            except BaseException:
                self._drill = None
                raise
            if loss is not None:
                return loss
        lesson = self._lesson_of_one(x, desired)
        self._require_trainable()
        session = Session(self, lesson, Stopping(epochs=1), is_epoch=False)
        loss = self._run(session).loss[0]
        is_vector = len(lesson.samples.offsets) == 0 and not is_sparse(lesson.samples.matrix)
        if is_vector and isinstance(session.learner, Descent):
            self._drill = Drill(session.learner, lesson, settings)
        return loss

    def loss_and_gradient(self, inputs: Any, targets: Any) -> tuple[float, Floats]:
        """The mean loss, and its gradient in the order of `parameters()`. Nothing changes."""
        lesson = self._lesson(inputs, targets, self.net.labels)
        self._require_trainable()
        job = new_job(self._program(), lesson, len(lesson), self.truncation)
        loss, gradient = self._descent(job, len(lesson), is_learning=False).gradient()
        if not math.isfinite(loss):
            self.net.forward(inputs)  # If an output is NaN, this names where it began.
            raise NotANumberError(f"the loss is {loss}, so it has no gradient")
        return loss, gradient

    def explain(self, x: Any, desired: Any) -> Explanation:
        """The update that `sample(x, desired)` would make, as a table. Nothing changes."""
        lesson = self._lesson_of_one(x, desired)
        self._require_trainable()
        return self._explain(lesson)

    def _explain(self, lesson: Lesson) -> Explanation:
        return self._watch(lesson, None)

    def _watch(self, lesson: Lesson, emphases: Floats | None) -> Explanation:
        job = new_job(self._program(), lesson, 1, self.truncation, emphases)
        descent = self._new_descent(job, 1)
        watcher = Watcher(descent, lesson, self._spare_units())
        return watcher.explanation(self._rehearse(descent), self._method(lesson))

    def _rehearse(self, descent: Descent) -> float:
        """Make one update that is never written back, and return the loss before it."""
        descent.use(copy.deepcopy(self.optimizer), self._paces(), self.clip, self._memory)
        return descent.learn(0, 1, 1, 0.0)[1]

    def _spare_units(self) -> Sequence[BackPropagationUnit]:
        return new_units(BackPropagationUnit, self.net._wiring, self._program().layout)

    def _method(self, lesson: Lesson) -> str:
        clipped = "" if self.clip is None else f", clip={self.clip}"
        return f"{type(lesson.loss).__name__}, {self.optimizer!r}{clipped}"

    def _lesson(self, inputs: Any, targets: Any, labels: Any) -> Lesson:
        samples = many_samples(self.net, inputs, self._program().layout.has_delays)
        return self._lesson_of(samples, targets, labels)

    def _lesson_of_one(self, x: Any, desired: Any) -> Lesson:
        if self._sessions and isinstance(desired, np.ndarray) and desired.dtype.kind == "f":
            # An overriding `sample` was handed NaN for the gaps.
            is_gap = np.isnan(desired)
            desired = np.where(is_gap, np.array(NO_TARGET), desired) if is_gap.any() else desired
        samples = one_sample(self.net, transformed(self.net, x), self._program().layout.has_delays)
        return self._lesson_of(samples, [desired], self.net.labels)

    def _lesson_of(self, samples: Samples, targets: Any, labels: Any) -> Lesson:
        # Inside an epoch the labels have become numbers, but the loss was chosen for labels.
        loss = self.loss or (self._sessions[-1].lesson.loss if self._sessions else None)
        return Lesson(self.net, samples, targets, loss, labels)

    def _has_own_sample(self) -> bool:
        return getattr(self.sample, "__func__", None) is not GradientTrainer.sample

    def _batch_size(self, samples: int) -> int:
        if self._has_own_sample():
            return 1
        usual = samples if isinstance(self.optimizer, RProp) else self._usual_batch
        return min(self.batch_size or usual, samples)

    def _begin(self, session: Session) -> None:
        self._require_trainable()

    def _learner(self, session: Session) -> Learner:
        if self._has_own_sample() and session.is_epoch:
            return super()._learner(session)
        assert isinstance(session.lesson, Lesson)
        job = new_job(
            self._program(), session.lesson, session.batch, self.truncation, self._emphases()
        )
        return self._descent(
            job.replace(order=session.order.samples, hits=session.hits), session.batch
        )

    def _descent(self, job: Job, batch: int, is_learning: bool = True) -> Descent:
        descent = self._new_descent(job, batch)
        if is_learning:
            descent.use(self.optimizer, self._paces(), self.clip, self._memory)
        return descent

    def _can_keep(self, learner: Learner) -> bool:
        if isinstance(learner, Descent):
            return learner.holds(self.optimizer, self.clip)
        return super()._can_keep(learner)

    def _program(self) -> Program:
        return self.net._engine.program(self._purpose)

    def _require_trainable(self) -> None:
        require_gradients(self._program())

    def _new_descent(self, job: Job, batch: int) -> Descent:
        return Descent(self._program(), job, batch)

    def _paces(self) -> Floats:
        return (~self.net._wiring.frozen_parameters()).astype(self.net.dtype)

    def _emphases(self) -> Floats | None:
        return None

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_drill": None}
