"""The built-in activation functions, written just as a user's own would be."""

import math
import random
from functools import partial
from typing import Any, ClassVar

from neuralsim import checks
from neuralsim.errors import SettingError
from neuralsim.neurons.activation import ActivationFunction

_positive_or_infinite = partial(checks.positive, infinite=True)


def logistic(x: float) -> float:
    """1 / (1 + exp(-x)), arranged so that exp cannot overflow."""
    small = math.exp(-abs(x))
    return (1 if x >= 0 else small) / (1 + small)


class LinearFunction(ActivationFunction):
    """x itself."""

    def __call__(self, x: float) -> float:
        return x

    def derivative(self, x: float) -> float:
        return 1.0


class ReLUFunction(ActivationFunction):
    """max(x, 0)."""

    bounds = (0.0, math.inf)

    def __call__(self, x: float) -> float:
        return 0.0 if x < 0 else x

    def derivative(self, x: float) -> float:
        return 1.0 if x > 0 else 0.0


class TanhFunction(ActivationFunction):
    """tanh(x)."""

    bounds = (-1.0, 1.0)

    def __call__(self, x: float) -> float:
        return math.tanh(x)

    def derivative(self, x: float) -> float:
        y = math.tanh(x)
        return 1 - y * y


class SigmoidFunction(ActivationFunction):
    """1 / (1 + exp(-steepness * x))."""

    bounds = (0.0, 1.0)
    _checks: ClassVar = {"steepness": checks.number}

    def __init__(self, steepness: float = 1.0) -> None:
        self.steepness = steepness

    def __call__(self, x: float) -> float:
        return logistic(self.steepness * x)

    def derivative(self, x: float) -> float:
        y = logistic(self.steepness * x)
        return self.steepness * y * (1 - y)


class ThresholdFunction(ActivationFunction):
    """1 when x >= threshold, else 0."""

    bounds = (0.0, 1.0)
    _checks: ClassVar = {"threshold": checks.number}

    def __init__(self, threshold: float = 0.0) -> None:
        self.threshold = threshold

    def __call__(self, x: float) -> float:
        return 1.0 if x >= self.threshold else 0.0


class SignFunction(ActivationFunction):
    """-1, 0 or 1."""

    bounds = (-1.0, 1.0)

    def __call__(self, x: float) -> float:
        return 1.0 if x > 0 else -1.0 if x < 0 else 0.0


class PiecewiseLinearFunction(ActivationFunction):
    """0 up to `low`, 1 from `high`, and a straight line between."""

    bounds = (0.0, 1.0)
    _checks: ClassVar = {"low": checks.number, "high": checks.number}

    def __init__(self, low: float = 0.0, high: float = 1.0) -> None:
        self.low = low
        self.high = high

    def __call__(self, x: float) -> float:
        if x <= self.low:
            return 0.0
        if x >= self.high:
            return 1.0
        return (x - self.low) / (self.high - self.low)

    def derivative(self, x: float) -> float:
        return 1 / (self.high - self.low) if self.low < x < self.high else 0.0

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("low", "high"):
            ends = {"low": -math.inf, "high": math.inf, **vars(self)}
            ends[name] = checks.number(name, value)
            if ends["low"] >= ends["high"]:
                raise SettingError(f"low ({ends['low']}) must be below high ({ends['high']})")
        super().__setattr__(name, value)


class StochasticFunction(ActivationFunction):
    """1 with probability sigmoid(x / temperature), else 0.

    A network calls `probability` and draws the noise itself, so that its seed governs it.
    """

    bounds = (0.0, 1.0)
    _checks: ClassVar = {"temperature": checks.positive}

    def __init__(self, temperature: float = 1.0) -> None:
        self.temperature = temperature

    def probability(self, x: float) -> float:
        return logistic(x / self.temperature)

    def __call__(self, x: float) -> float:
        return 1.0 if random.SystemRandom().random() < self.probability(x) else 0.0


class DiscreteRBFFunction(ActivationFunction):
    """1 when x < radius, else 0."""

    bounds = (0.0, 1.0)
    _checks: ClassVar = {"radius": _positive_or_infinite}

    def __init__(self, radius: float) -> None:
        self.radius = radius

    def __call__(self, x: float) -> float:
        return 1.0 if x < self.radius else 0.0


class DifferentialRBFFunction(ActivationFunction):
    """exp(-(x / radius)**2)."""

    bounds = (0.0, 1.0)
    _checks: ClassVar = {"radius": _positive_or_infinite}

    def __init__(self, radius: float) -> None:
        self.radius = radius

    def __call__(self, x: float) -> float:
        z = x / self.radius
        return math.exp(-z * z)

    def derivative(self, x: float) -> float:
        z = x / self.radius
        return -2 * z * math.exp(-z * z) / self.radius


def is_stochastic(activation: ActivationFunction) -> bool:
    return type(activation).__call__ is StochasticFunction.__call__


def is_linear(activation: ActivationFunction) -> bool:
    return type(activation).__call__ is LinearFunction.__call__


def is_sigmoid(activation: ActivationFunction) -> bool:
    return type(activation).__call__ is SigmoidFunction.__call__
