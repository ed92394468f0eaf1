"""Named groups of neurons."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar, overload

from neuralsim import checks
from neuralsim.errors import ReadOnlyError
from neuralsim.neurons.neuron import Node

N = TypeVar("N", bound=Node, covariant=True)


class Layer(Sequence[N], Generic[N]):
    """A named sequence of neurons. It serves wiring and drawing only."""

    def __init__(self, name: str, neurons: Iterable[N]) -> None:
        self._name = name
        self._members = dict.fromkeys(neurons)

    @property
    def name(self) -> str:
        return self._name

    def __setattr__(self, name: str, value: object) -> None:
        if name[0] != "_":
            raise ReadOnlyError(f"a layer only lists neurons; assign the {name} of each of them")
        super().__setattr__(name, value)

    def __add__(self, other: Iterable[Node]) -> list[Node]:
        return [*self, *other]

    def __radd__(self, other: Iterable[Node]) -> list[Node]:
        return [*other, *self]

    @cached_property
    def _neurons(self) -> list[N]:
        return list(self._members)

    def _discard(self, neuron: Any) -> None:
        if neuron in self:
            del self._members[neuron]
            vars(self).pop("_neurons", None)

    def __contains__(self, neuron: object) -> bool:
        return isinstance(neuron, Node) and neuron in self._members

    def __len__(self) -> int:
        return len(self._members)

    def __iter__(self) -> Iterator[N]:
        return iter(self._neurons)

    @overload
    def __getitem__(self, index: int) -> N: ...
    @overload
    def __getitem__(self, index: slice) -> list[N]: ...
    def __getitem__(self, index: int | slice) -> N | list[N]:
        return self._neurons[index]

    def __repr__(self) -> str:
        return f"Layer({self.name!r}, {checks.counted(len(self), 'neuron')})"
