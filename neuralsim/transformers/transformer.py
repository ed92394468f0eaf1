"""The base class of transformers."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike

from neuralsim import checks
from neuralsim.errors import FormatError, NeuralSimError


class Transformer(ABC):
    """Turns one raw item, such as a word or a table row, into a vector or a sequence of them.

    A subclass writes `transform` and gives its `size`, as an attribute or a property.
    """

    #: Whether `fit` has run. The first training calls `fit` unless this is true.
    fitted: bool = False
    #: How many numbers each vector holds.
    size: int
    #: A distinct, readable name for each of those numbers, where they have one.
    names: Sequence[str] | None = None

    @abstractmethod
    def transform(self, item: Any) -> ArrayLike:
        """The vector, or the sequence `[frames, size]`, for one item."""

    def transform_many(self, items: Sequence[Any]) -> Any:
        """The same for many: a list, an array, or SciPy sparse rows. Override it for speed."""
        return [self.transform(item) for item in items]

    def fit(self, items: Sequence[Any]) -> object:
        """Learn what `transform` needs from the training items. By default, nothing."""
        self.fitted = True
        return self

    def state(self) -> dict[str, Any]:
        """All that `from_state` needs to rebuild this transformer. By default, its attributes."""
        return copy.deepcopy(vars(self))

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """The transformer that gave this `state()`. The constructor is not called."""
        if not isinstance(state, dict):
            raise FormatError(f"the state of a {cls.__name__} must be a dict, not {state!r:.60}")
        transformer = cls.__new__(cls)
        vars(transformer).update(copy.deepcopy(state))
        return transformer


class CheckedTransformer(Transformer):
    """The base of the built-in transformers, which trust no state that they are given."""

    #: The attributes that, with `fitted`, are the whole state.
    _attributes: ClassVar[tuple[str, ...]]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # The parent's fast path would go past a subclass's own `transform`.
        if "transform" in vars(cls) and "transform_many" not in vars(cls):
            cls.transform_many = Transformer.transform_many  # type: ignore[method-assign]

    @abstractmethod
    def _check(self) -> None:
        """Bring each attribute to its plain form, or raise."""

    def fit(self, items: Sequence[Any]) -> Self:
        super().fit(items)
        return self

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        transformer = super().from_state(state)
        damaged = f"the state of a {cls.__name__} is damaged"
        if missing := [name for name in cls._attributes if name not in state]:
            raise FormatError(f"{damaged}: it lacks {checks.listing(missing)}")
        unknown = [name for name in state if name not in (*cls._attributes, "fitted")]
        # A user's subclass inherits the list, and may have attributes of its own.
        if unknown and "_attributes" in vars(cls):
            raise FormatError(f"{damaged}: it should not hold {checks.listing(unknown)}")
        try:
            checks.flag("fitted", transformer.fitted)
            transformer._check()
        except NeuralSimError as error:
            raise FormatError(f"{damaged}: {error}") from error
        return transformer
