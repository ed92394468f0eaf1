"""The base class of activation functions."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

from neuralsim import checks


class _EditCounter:
    """Counts assignments to activations that a network has copied attributes from."""

    count = 0


edits = _EditCounter()


class ActivationFunction(ABC):
    """Turns a neuron's sum into its signal.

    A subclass writes `__call__` for one number, with `math` or NumPy, and may add `derivative`.

    >>> class Swish(ActivationFunction):
    ...     def __call__(self, x):
    ...         return x / (1 + math.exp(-x))
    >>> round(Swish().derivative(0.0), 6)
    0.5
    """

    __slots__ = ("_copied",)

    #: The lowest and highest signal. Trainers refuse targets outside them.
    bounds: ClassVar[tuple[float, float]] = (-math.inf, math.inf)
    #: For some attributes, a function of the name and value that checks an assignment.
    _checks: ClassVar[dict[str, Callable[[str, Any], float]]] = {}

    def __init_subclass__(cls) -> None:
        # What held for an ancestor's formula need not hold for a newer one.
        for name in ("derivative", "bounds"):
            if _place_in_ancestry(cls, "__call__") < _place_in_ancestry(cls, name):
                setattr(cls, name, vars(ActivationFunction)[name])

    @abstractmethod
    def __call__(self, x: float) -> float:
        """The signal for the sum `x`."""

    def derivative(self, x: float) -> float:
        """The slope at `x`: a central difference, unless a subclass knows better."""
        h = 1e-6 * max(1.0, abs(x))
        return (self(x + h) - self(x - h)) / (2 * h)

    def _rough_derivative(self, x: float) -> float:
        """A forward difference. It reuses the signal, and is still finer than float32."""
        h = 1e-8 * max(1.0, abs(x))
        return (self(x + h) - self(x)) / h

    def __setattr__(self, name: str, value: Any) -> None:
        if check := self._checks.get(name):
            value = check(f"{type(self).__name__}.{name}", value)
        else:
            checks.assignable(type(self), name)
        object.__setattr__(self, name, value)
        edits.count += hasattr(self, "_copied")

    def __delattr__(self, name: str) -> None:
        object.__delattr__(self, name)
        edits.count += hasattr(self, "_copied")

    def __getstate__(self) -> object:
        # Being in use is no part of the value, and a frozen dataclass could not restore it.
        state = super().__getstate__()
        if not isinstance(state, tuple):
            return state
        slots = {name: value for name, value in state[1].items() if name != "_copied"}
        return (state[0], slots) if slots else state[0]

    def __repr__(self) -> str:
        attributes = getattr(self, "__dict__", {})
        shown = (f"{name}={value!r}" for name, value in attributes.items() if name[0] != "_")
        return f"{type(self).__name__}({', '.join(shown)})"


def _place_in_ancestry(cls: type, name: str) -> int:
    return next(place for place, ancestor in enumerate(cls.__mro__) if name in vars(ancestor))


def count_edits_to(activation: ActivationFunction) -> None:
    object.__setattr__(activation, "_copied", True)
