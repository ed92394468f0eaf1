"""Connections: handles onto rows of the wiring's table."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, overload

from neuralsim import checks
from neuralsim.errors import ReadOnlyError, WiringError

if TYPE_CHECKING:
    from neuralsim.neurons.neuron import Neuron, Node
    from neuralsim.neurons.tables import Indices
    from neuralsim.neurons.wiring import Wiring


class Connection:
    """Carries the signal of `source` to `target`. Made by `NeuralNetwork.connect`."""

    __slots__ = ("_slot", "_wiring")

    def __init__(self, wiring: Wiring, slot: int) -> None:
        self._wiring = wiring
        self._slot = slot

    @property
    def source(self) -> Node:
        source: Node = self._wiring.neurons.handle[self._get("source")]
        return source

    @property
    def target(self) -> Neuron:
        target: Neuron = self._wiring.neurons.handle[self._get("target")]
        return target

    @property
    def weight(self) -> float:
        return float(self._get("weight"))

    @weight.setter
    def weight(self, value: float) -> None:
        self._set("weight", checks.number("a weight", value))

    @property
    def frozen(self) -> bool:
        """Whether trainers leave the weight alone."""
        return bool(self._get("frozen"))

    @frozen.setter
    def frozen(self, frozen: bool) -> None:
        self._set("frozen", checks.flag("frozen", frozen))

    @property
    def delayed(self) -> bool:
        """Whether it carries the previous frame's signal."""
        return bool(self._get("delayed"))

    @delayed.setter
    def delayed(self, delayed: bool) -> None:
        self._set("delayed", checks.flag("delayed", delayed))

    def _live_slot(self) -> int:
        if not self._wiring.connections.alive[self._slot]:
            raise WiringError("this connection was removed from its network")
        return self._slot

    def _get(self, column: str) -> Any:
        return getattr(self._wiring.connections, column)[self._live_slot()]

    def _set(self, column: str, value: Any) -> None:
        self._wiring.set_connection(column, self._live_slot(), value)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Connection):
            return NotImplemented
        return self._wiring is other._wiring and self._slot == other._slot

    def __hash__(self) -> int:
        return hash(self._slot)

    def __repr__(self) -> str:
        if not self._wiring.connections.alive[self._slot]:
            return "Connection(removed)"
        marks = "".join(f", {mark}" for mark in ("frozen", "delayed") if self._get(mark))
        ends = f"{self.source.name!r} -> {self.target.name!r}"
        return f"Connection({ends}, weight={self.weight:.6g}{marks})"


class Connections(Sequence[Connection]):
    """Many connections. A handle is made only when asked for, since there may be millions."""

    def __init__(self, wiring: Wiring, slots: range | Indices) -> None:
        self._wiring = wiring
        self._slots = slots

    def __setattr__(self, name: str, value: object) -> None:
        if name[0] != "_":
            raise ReadOnlyError(f"these are many connections; assign the {name} of each of them")
        super().__setattr__(name, value)

    def __len__(self) -> int:
        return len(self._slots)

    @overload
    def __getitem__(self, index: int) -> Connection: ...
    @overload
    def __getitem__(self, index: slice) -> Connections: ...
    def __getitem__(self, index: int | slice) -> Connection | Connections:
        if isinstance(index, slice):
            return Connections(self._wiring, self._slots[index])
        return Connection(self._wiring, int(self._slots[index]))

    def __repr__(self) -> str:
        return f"[{checks.listing(self)}]"
