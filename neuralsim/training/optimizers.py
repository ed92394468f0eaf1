"""Optimizers: the rules by which a gradient changes the parameters."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from neuralsim import checks
from neuralsim.errors import DataError, SettingError, ShapeError
from neuralsim.neurons.tables import Floats
from neuralsim.training import updates


def _memory_rate(name: str, value: Any) -> float:
    if checks.within(name, value, 0, 1) == 1:
        raise SettingError(f"{name} must be below 1, or nothing is ever forgotten")
    return float(value)


class Optimizer:
    """The base of the optimizers. A subclass may write its own `update`."""

    _kind: ClassVar[int] = updates.DESCENT
    _checks: ClassVar[dict[str, Callable[[str, Any], float]]] = {
        "learning_rate": partial(checks.within, low=0),
        "weight_decay": partial(checks.within, low=0),
        **dict.fromkeys(("momentum", "beta1", "beta2"), _memory_rate),
    }
    learning_rate = weight_decay = 0.0
    _memory: tuple[Floats, Floats, Floats] | None = None

    def update(self, parameters: ArrayLike, gradient: ArrayLike) -> Floats:
        """The parameters after one update, for a loop of your own. The arguments are not changed.

        Momentum and the like carry over from call to call. A trainer keeps its own.
        """
        old, slopes = np.asarray(parameters), np.asarray(gradient)
        if old.ndim != 1 or old.shape != slopes.shape:
            raise ShapeError(
                f"got parameters {old.shape} and a gradient {slopes.shape}, not two equal vectors"
            )
        for name, values in {"parameters": old, "gradient": slopes}.items():
            if values.dtype.kind not in "biuf" or not np.isfinite(values).all():
                raise DataError(f"the {name} must be finite numbers, not {checks.listing(values)}")
        count = len(old)
        rule = updates.Rule.of(self._kind, count, np.dtype("f4" if old.dtype == "f4" else "f8"))
        memory = rule.first[:count], rule.second[:count], rule.powers
        if self._memory is not None:
            if len(self._memory[0]) != count:
                raise ShapeError(
                    f"got {count} parameters after {len(self._memory[0])}; use a new optimizer"
                )
            memory[0][:], memory[1][:], memory[2][:] = self._memory
        rule.parameters[:count], rule.gradient[:count], rule.paces[:count] = old, slopes, 1
        rule.settings[:4] = self._settings()
        updates.update(rule)
        self._memory = memory
        new: Floats = rule.parameters[:count].copy()
        return new

    def _settings(self) -> tuple[float, float, float, float]:
        return self.learning_rate, self.weight_decay, 0.0, 0.0

    def __setattr__(self, name: str, value: Any) -> None:
        checks.assignable(type(self), name)
        check = self._checks.get(name)
        super().__setattr__(name, check(name, value) if check else value)

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}" for name, value in vars(self).items() if name[0] != "_")
        return f"{type(self).__name__}({', '.join(shown)})"


class SGD(Optimizer):
    """velocity = momentum * velocity + gradient; parameter -= learning_rate * velocity

    Weight decay, here and in the others, first multiplies by 1 - learning_rate * weight_decay.
    """

    def __init__(
        self, learning_rate: float = 0.1, momentum: float = 0.0, weight_decay: float = 0.0
    ) -> None:
        self.learning_rate = learning_rate
        self.momentum = momentum
        self.weight_decay = weight_decay

    def _settings(self) -> tuple[float, float, float, float]:
        return self.learning_rate, self.weight_decay, self.momentum, 0.0


class Adam(Optimizer):
    """Steps by the mean gradient over its root mean square (Kingma and Ba, 2015)."""

    _kind = updates.ADAM

    def __init__(
        self,
        learning_rate: float = 0.001,
        beta1: float = 0.9,
        beta2: float = 0.999,
        weight_decay: float = 0.0,
    ) -> None:
        self.learning_rate = learning_rate
        self.beta1 = beta1
        self.beta2 = beta2
        self.weight_decay = weight_decay

    def _settings(self) -> tuple[float, float, float, float]:
        return self.learning_rate, self.weight_decay, self.beta1, self.beta2


class RProp(Optimizer):
    """Steps by the gradient's sign alone, with a size for each parameter that adapts.

    `learning_rate` is the first size. Trainers give it all the samples in one batch by default.
    """

    _kind = updates.RPROP

    def __init__(self, learning_rate: float = 0.01, weight_decay: float = 0.0) -> None:
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
