"""Named groups of neurons."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, TypeVar, overload

from neuralsim import checks
from neuralsim.neurons.neuron import Node

N = TypeVar("N", bound=Node, covariant=True)


class Layer(Sequence[N], Generic[N]):
    """A named sequence of neurons. It serves wiring and drawing only."""

    def __init__(self, name: str, neurons: Iterable[N]) -> None:
        self.name = name
        self._neurons = list(neurons)

    def __len__(self) -> int:
        return len(self._neurons)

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
