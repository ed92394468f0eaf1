"""Rosenblatt's perceptron rule."""

from typing import Any

import numpy as np

from neuralsim.engine.backward import AT_SUMS
from neuralsim.errors import TrainingError
from neuralsim.networks.network import NeuralNetwork
from neuralsim.neurons.bases import WeightedSum
from neuralsim.neurons.tables import Floats
from neuralsim.training.descent import Descent
from neuralsim.training.gradients import GradientTrainer
from neuralsim.training.learning import Job
from neuralsim.training.lesson import Lesson
from neuralsim.training.losses import SquaredError
from neuralsim.training.optimizers import SGD
from neuralsim.training.session import Session


class PerceptronTrainer(GradientTrainer):
    """weight += learning_rate * (target - signal) * input, for the outputs alone.

    This is descent on squared error that takes the activation's slope to be 1. Unless it is given
    another goal, training ends with the first epoch that makes no mistake.
    """

    def __init__(
        self,
        net: NeuralNetwork,
        learning_rate: float = 0.1,
        *,
        shuffle: bool = True,
        balanced: bool = False,
        seed: int | None = None,
    ) -> None:
        order: dict[str, Any] = {"shuffle": shuffle, "balanced": balanced, "seed": seed}
        super().__init__(net, SGD(learning_rate), SquaredError(), 1, None, **order)

    def _method(self, lesson: Lesson) -> str:
        return f"the perceptron rule, learning_rate={self.optimizer.learning_rate}"

    def _begin(self, session: Session) -> None:
        super()._begin(session)
        if session.stopping.until_loss is None:
            session.stopping.until_loss = 0.0

    def _require_trainable(self) -> None:
        for output in self.net.outputs:
            if output.basis != WeightedSum() or self.net._wiring.neurons.fan_out[output._slot]:
                raise TrainingError(
                    "the perceptron rule needs outputs that are weighted sums and feed no other "
                    f"neuron, and {output.name!r} is not one"
                )

    def _new_descent(self, job: Job, batch: int) -> Descent:
        return super()._new_descent(job.replace(pull=AT_SUMS), batch)

    def _paces(self) -> Floats:
        wiring = self.net._wiring
        return super()._paces() * np.isin(wiring.parameter_owners(), wiring.output_slots)
