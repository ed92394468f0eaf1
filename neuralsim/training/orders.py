"""The order in which an epoch shows its samples: a function of the seed and the epoch alone."""

import numpy as np
from numpy.typing import NDArray

from neuralsim.engine.compiler import kernel
from neuralsim.engine.noise import mix, noise_key, uniform
from neuralsim.engine.plan import NO_LONGS
from neuralsim.engine.spans import Longs
from neuralsim.engine.structs import Struct


class _Deck(Struct):
    key: int
    order: Longs
    members: Longs  # the samples, sorted by class; empty unless classes are balanced
    starts: Longs


class Order:
    def __init__(
        self, count: int, shuffle: bool, classes: NDArray[np.int64] | None, seed: int
    ) -> None:
        """Given `classes`, each draw takes a class with equal chance, then one of its samples."""
        self.samples = np.arange(count)
        self._is_random = shuffle or classes is not None
        members = starts = NO_LONGS
        if classes is not None:
            members, starts = (
                classes.argsort(kind="stable"),
                np.unique([0, *np.bincount(classes).cumsum()]),
            )
        key = noise_key(seed, "order")
        self._deck = _Deck(
            np.dtype(float), key=key, order=self.samples, members=members, starts=starts
        )

    def draw(self, epoch: int) -> None:
        """Rewrite `samples`."""
        if self._is_random:
            _deal(self._deck, epoch)


@kernel
def _deal(deck: _Deck, epoch: int) -> None:
    """NumPy's shuffle would take a fifth of a small network's training time."""
    key, order = mix(deck.key, epoch), deck.order
    for place in range(len(order)):
        if len(deck.members):
            chosen = int(uniform(key, 2 * place) * (len(deck.starts) - 1))
            first, size = deck.starts[chosen], deck.starts[chosen + 1] - deck.starts[chosen]
            order[place] = deck.members[first + int(uniform(key, 2 * place + 1) * size)]
        else:
            other = int(uniform(key, place) * (place + 1))
            order[place] = order[other]
            order[other] = place
