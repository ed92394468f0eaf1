"""Regular languages, tested and sampled through a deterministic automaton."""

import math
from collections.abc import Collection, Iterable, Sequence
from random import Random

import numpy as np

from neuralsim.experiments.languages.language import Language

#: In a table of transitions: the string is rejected, whatever follows.
DEAD = -1


class RegularLanguage(Language):
    """`table[state][symbol]` is the next state, or `DEAD`. Strings begin in state 0.

    The members of one length are equally likely.
    """

    def __init__(
        self,
        name: str,
        alphabet: Iterable[str],
        table: Sequence[Sequence[int]],
        accepting: Collection[int],
        description: str = "",
    ) -> None:
        super().__init__(name, alphabet, description)
        # The extra last row is the one that DEAD indexes.
        self._table = [*map(list, table), [DEAD] * len(self.alphabet)]
        self._accepting = frozenset(accepting)
        # [symbols left][state]: the logarithm of the number of ways to end in an accepting state.
        self._ways = [
            np.array([0 if state in accepting else -math.inf for state in range(len(self._table))])
        ]

    def _holds(self, string: str) -> bool:
        state = 0
        for symbol in map(self.alphabet.index, string):
            state = self._table[state][symbol]
        return state in self._accepting

    def _lengths(self, most: int) -> list[int]:
        ways, table = list(self._ways), np.array(self._table)
        while len(ways) <= most:
            ways.append(np.logaddexp.reduce(ways[-1][table], axis=1))
        self._ways = max(ways, self._ways, key=len)
        return [length for length in range(most + 1) if ways[length][0] > -math.inf]

    def _member(self, length: int, random: Random) -> str:
        state, symbols = 0, []
        for left in range(length, 0, -1):
            total, ways, targets = self._ways[left][state], self._ways[left - 1], self._table[state]
            chances = [math.exp(ways[target] - total) for target in targets]
            (symbol,) = random.choices(range(len(targets)), chances)
            symbols.append(self.alphabet[symbol])
            state = targets[symbol]
        return "".join(symbols)
