"""Neurons. Each holds its own values until it is added, then is a handle onto the wiring."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Self

from neuralsim import checks
from neuralsim.errors import ArgumentTypeError, SettingError, WiringError
from neuralsim.neurons.activation import ActivationFunction
from neuralsim.neurons.bases import BASES, Basis, Product, WeightedSum
from neuralsim.neurons.functions import LinearFunction

if TYPE_CHECKING:
    from neuralsim.neurons.connection import Connection
    from neuralsim.neurons.wiring import Wiring


class Node:
    """What an input and a neuron share: a name and a signal."""

    __slots__ = ("__weakref__", "_name", "_own", "_slot", "_wiring")
    _columns: ClassVar[tuple[str, ...]] = ("signal",)

    def __init__(self, name: str | None = None) -> None:
        self._name = "" if name is None else checked_name(name)
        self._own: dict[str, Any] | None = {"signal": 0.0}
        self._wiring: Wiring | None = None
        self._slot = -1

    @property
    def name(self) -> str:
        """Unique in its network, which chooses one if none was given."""
        return self._name

    @name.setter
    def name(self, name: str) -> None:
        checked_name(name)
        if self._own is None:
            self._home().rename(self, name)
        self._name = name

    @property
    def signal(self) -> float:
        return float(self._get("signal"))

    @signal.setter
    def signal(self, value: float) -> None:
        self._set("signal", checks.number(f"the signal of {self.name!r}", value))

    def _home(self) -> Wiring:
        if self._wiring is None:
            raise WiringError(f"{self.name!r} was removed from its network")
        return self._wiring

    def _get(self, column: str) -> Any:
        if self._own is not None:
            return self._own[column]
        return getattr(self._home().neurons, column)[self._slot]

    def _set(self, column: str, value: Any) -> None:
        if self._own is not None:
            self._own[column] = value
        else:
            self._home().set_neuron(column, self._slot, value)

    def __copy__(self) -> Self:
        """The same name and values, in no network."""
        twin = object.__new__(type(self))
        Node.__init__(twin, self.name or None)
        twin._own = {column: self._get(column) for column in self._columns}
        getattr(twin, "__dict__", {}).update(getattr(self, "__dict__", {}))
        return twin

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"


class NeuronInput(Node):
    """Holds a signal from outside. It has no bias, and nothing connects into it."""

    __slots__ = ()


class Neuron(Node):
    """signal = activation(basis(inputs, weights) + bias)"""

    __slots__ = ()
    _columns = ("signal", "activation", "bias", "basis", "bias_frozen")

    def __init__(
        self,
        name: str | None = None,
        activation: ActivationFunction = LinearFunction(),
        bias: float = 0.0,
        basis: Basis = WeightedSum(),
    ) -> None:
        super().__init__(name)
        self.activation = activation
        self.bias = bias
        self.basis = basis
        self.bias_frozen = isinstance(basis, Product)

    @property
    def activation(self) -> ActivationFunction:
        activation: ActivationFunction = self._get("activation")
        return activation

    @activation.setter
    def activation(self, activation: ActivationFunction) -> None:
        self._set("activation", checks.instance("activation", activation, ActivationFunction))

    @property
    def basis(self) -> Basis:
        return BASES[int(self._get("basis"))]

    @basis.setter
    def basis(self, basis: Basis) -> None:
        checks.instance("basis", basis, Basis)
        self._set("basis", checks.one_of("basis", basis, BASES).code)

    @property
    def bias(self) -> float:
        return float(self._get("bias"))

    @bias.setter
    def bias(self, value: float) -> None:
        self._set("bias", checks.number(f"the bias of {self.name!r}", value))

    @property
    def bias_frozen(self) -> bool:
        """Whether trainers leave the bias alone."""
        return bool(self._get("bias_frozen"))

    @bias_frozen.setter
    def bias_frozen(self, frozen: bool) -> None:
        self._set("bias_frozen", checks.flag("bias_frozen", frozen))

    @property
    def inputs(self) -> tuple[Connection, ...]:
        """The incoming connections, in the order they were made."""
        return () if self._own is not None else self._home().incoming(self)


def checked_name(name: object) -> str:
    if not isinstance(name, str):
        hint = "; write Neuron(activation=...)" if isinstance(name, ActivationFunction) else ""
        raise ArgumentTypeError(f"a name must be a string, not {name!r}{hint}")
    if not name:
        raise SettingError("a name cannot be empty; leave it out to have one chosen")
    return str(name)
