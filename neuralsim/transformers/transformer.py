"""The base class of transformers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike


class Transformer(ABC):
    """Turns one raw item, such as a word or a table row, into a vector or a sequence of them.

    A subclass writes `transform` and gives its `size`, as an attribute or a property.
    """

    #: Whether `fit` has run. The first training calls `fit` unless this is true.
    fitted: bool = False
    #: How many numbers each vector holds.
    size: int

    @abstractmethod
    def transform(self, item: Any) -> ArrayLike:
        """The vector, or the sequence `[frames, size]`, for one item."""

    def transform_many(self, items: Sequence[Any]) -> Any:
        """The same for many: a list, an array, or SciPy sparse rows. Override it for speed."""
        return [self.transform(item) for item in items]

    def fit(self, items: Sequence[Any]) -> object:
        """Learn what `transform` needs from the training items. By default, nothing."""
        return self
