"""How a neuron combines its inputs and weights into one number. The set is closed."""

from dataclasses import dataclass
from typing import ClassVar

from neuralsim.errors import ArgumentTypeError


@dataclass(frozen=True)
class Basis:
    code: ClassVar[int]

    def __init_subclass__(cls) -> None:
        if cls.__module__ != __name__:
            raise ArgumentTypeError("the bases are a closed set; subclass ActivationFunction")


class WeightedSum(Basis):
    """The sum of weight x signal."""

    code = 0


class Product(Basis):
    """The product of weight x signal. By default a plain gate, with frozen weights of 1."""

    code = 1


class EuclideanDistance(Basis):
    """The root of the summed squared differences between signals and weights."""

    code = 2


class ManhattanDistance(Basis):
    """The sum of the absolute differences between signals and weights."""

    code = 3


class ChebyshevDistance(Basis):
    """The largest absolute difference between a signal and its weight."""

    code = 4


DISTANCES = (EuclideanDistance(), ManhattanDistance(), ChebyshevDistance())
BASES = (WeightedSum(), Product(), *DISTANCES)  # in the order of their codes
