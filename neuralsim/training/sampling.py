"""The epoch as a Python loop over a trainer's own `sample`."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from neuralsim.engine.program import FRAMES
from neuralsim.errors import CycleError, DivergenceError, SettingError, ShapeError
from neuralsim.networks.arrays import is_number, is_sparse
from neuralsim.networks.network import NeuralNetwork
from neuralsim.training.examining import Examiner
from neuralsim.training.lesson import Lesson
from neuralsim.training.scoring import NO_JUDGE


class Patterns:
    """Stands in for a lesson that frames cannot mark, for want of targets or of inputs."""

    judge, labels, loss = NO_JUDGE, None, None

    def __init__(self, samples: Any, targets: Any) -> None:
        self.samples, self._targets = samples, targets
        if len(samples) == 0 or (targets is not None and len(targets) != len(samples)):
            raise ShapeError("there must be some samples and, if any targets, one for each")

    def __len__(self) -> int:
        return len(self.samples)

    def desired(self, sample: int) -> Any:
        return None if self._targets is None else self._targets[sample]

    @property
    def classes(self) -> Any:
        raise SettingError("balancing needs one class for each sample")


def rows_of(data: Any) -> Any:
    return data.toarray() if is_sparse(data) else [np.array(each, float) for each in data]


def examiner_for(lesson: Lesson | Patterns, batch: int) -> Examiner | None:
    is_marked = isinstance(lesson, Lesson) and has_delays(lesson.net) is not None
    return Examiner(cast(Lesson, lesson), batch) if is_marked else None


def has_delays(net: NeuralNetwork) -> bool | None:
    """None if an unmarked cycle leaves the network without frames."""
    try:
        return net._engine.layout(is_stepped=False).has_delays
    except CycleError:
        return None


class SampleLoop:
    def __init__(
        self,
        net: NeuralNetwork,
        sample: Callable[[Any, Any], object],
        lesson: Lesson | Patterns,
        order: Any,
        hits: Any,
    ) -> None:
        self._net, self._sample, self._lesson = net, sample, lesson
        self._order, self._hits = order, hits
        self._examiner = examiner_for(lesson, 1)

    def learn(self, first: int, stop: int, end: int, loss: float) -> tuple[int, float]:
        net, index, own = self._net, int(self._order[first]), np.nan
        if self._examiner is not None:
            own = self._examiner.loss(net._engine.program(FRAMES), index, index + 1)
            self._hits[first] = self._examiner.job.hits[index]
            if not np.isfinite(own):
                raise DivergenceError("the loss stopped being finite")
        # `sample` is given vectors, so calls that it makes must not transform them again.
        transformer, net.transformer = net.transformer, None
        try:
            returned: Any = self._sample(self._lesson.samples[index], self._lesson.desired(index))
        finally:
            net.transformer = transformer
        if self._examiner is None and is_number(returned):
            own = float(returned)
        return first + 1, loss + own

    def write_back(self) -> None:
        """`sample` works on the network itself."""
