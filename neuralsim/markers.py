"""Values that stand where a label or a target would, and are neither."""

from enum import Enum

from neuralsim.errors import ArgumentTypeError


class Marker(Enum):
    UNKNOWN = "no prototype fired"
    AMBIGUOUS = "prototypes of several classes fired"
    COUNTEREXAMPLE = "belongs to no class"
    NO_TARGET = "nothing is asked of the output here"

    def __bool__(self) -> bool:
        raise ArgumentTypeError(f"{self} is neither yes nor no; test for it with `is ns.{self}`")

    def __repr__(self) -> str:
        return self.name

    __str__ = __repr__


UNKNOWN = Marker.UNKNOWN
AMBIGUOUS = Marker.AMBIGUOUS
COUNTEREXAMPLE = Marker.COUNTEREXAMPLE
NO_TARGET = Marker.NO_TARGET
