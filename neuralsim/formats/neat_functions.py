"""neat-python's activation functions that the library has no equal of, with its scales and caps."""

import math

from neuralsim.neurons.activation import ActivationFunction
from neuralsim.neurons.functions import logistic

_SELU_SCALE = 1.0507009873554805
_SELU_ALPHA = 1.6732632423543772


def capped(x: float, limit: float) -> float:
    return -limit if x < -limit else limit if x > limit else x


class NeatSigmoid(ActivationFunction):
    bounds = (0.0, 1.0)

    def __call__(self, x: float) -> float:
        return logistic(capped(5 * x, 60.0))


class NeatTanh(ActivationFunction):
    bounds = (-1.0, 1.0)

    def __call__(self, x: float) -> float:
        return math.tanh(2.5 * x)

    def derivative(self, x: float) -> float:
        y = self(x)
        return 2.5 * (1 - y * y)


class NeatSin(ActivationFunction):
    bounds = (-1.0, 1.0)

    def __call__(self, x: float) -> float:
        return math.sin(capped(5 * x, 60.0))


class NeatGauss(ActivationFunction):
    bounds = (0.0, 1.0)

    def __call__(self, x: float) -> float:
        return math.exp(-5 * capped(x, 3.4) ** 2)


class NeatElu(ActivationFunction):
    bounds = (-1.0, math.inf)

    def __call__(self, x: float) -> float:
        return x if x > 0 else math.exp(x) - 1


class NeatLelu(ActivationFunction):
    def __call__(self, x: float) -> float:
        return x if x > 0 else 0.005 * x


class NeatSelu(ActivationFunction):
    bounds = (-_SELU_SCALE * _SELU_ALPHA, math.inf)

    def __call__(self, x: float) -> float:
        return _SELU_SCALE * (x if x > 0 else _SELU_ALPHA * (math.exp(x) - 1))


class NeatSoftplus(ActivationFunction):
    def __call__(self, x: float) -> float:
        return 0.2 * math.log(1 + math.exp(capped(5 * x, 60.0)))


class NeatClamped(ActivationFunction):
    bounds = (-1.0, 1.0)

    def __call__(self, x: float) -> float:
        return capped(x, 1.0)


class NeatInv(ActivationFunction):
    def __call__(self, x: float) -> float:
        return 0.0 if x == 0 else 1 / x


class NeatLog(ActivationFunction):
    def __call__(self, x: float) -> float:
        return math.log(1e-7 if x < 1e-7 else x)


class NeatExp(ActivationFunction):
    def __call__(self, x: float) -> float:
        return math.exp(capped(x, 60.0))


class NeatAbs(ActivationFunction):
    bounds = (0.0, math.inf)

    def __call__(self, x: float) -> float:
        return abs(x)


class NeatHat(ActivationFunction):
    bounds = (0.0, 1.0)

    def __call__(self, x: float) -> float:
        return 1 - abs(capped(x, 1.0))


class NeatSquare(ActivationFunction):
    bounds = (0.0, math.inf)

    def __call__(self, x: float) -> float:
        return x * x


class NeatCube(ActivationFunction):
    def __call__(self, x: float) -> float:
        return x * x * x
