"""Keeps the simplest machine that fits, of all the tables of states that it is offered."""

import math
from collections.abc import Iterator
from itertools import permutations

import numpy as np

from neuralsim.experiments.languages.recognizer import completion
from neuralsim.experiments.languages.recognizer.examples import Examples, Integers
from neuralsim.experiments.languages.recognizer.machine import Machine, trimmed
from neuralsim.experiments.languages.recognizer.simplicity import Witnesses, machine_bits
from neuralsim.experiments.languages.regular import DEAD

MOST_STATES_WITH_COUNTERS = 10
#: A table is tried on about this many symbols first, and on all only if it fits those.
SCREENED_SYMBOLS = 6_000
#: The bits of the smallest counter of any use.
COUNTER_BITS = 10
#: A fit that is this far behind the best may still overtake it by losing states.
PROMISING = 40


class Judge:
    def __init__(self, examples: Examples) -> None:
        self.examples, self.witnesses = examples, Witnesses(examples)
        self.best: Machine | None = None
        self.bits = math.inf
        self._screen = examples.thinned(SCREENED_SYMBOLS)
        self._tried: set[tuple[bytes, bool, bool]] = set()

    def offer(self, table: Integers) -> None:
        """Complete the table, and simplify it for as long as a neighbour is simpler."""
        machine, bits = self._fitted(table, may_count=True)
        while machine is not None:
            if bits < self.bits:
                self.best, self.bits = machine, bits
            if machine.counters and bits > self.bits + PROMISING:
                return
            may_count, limit = bool(machine.counters), bits - 1e-6
            neighbours = _neighbours(machine.table, rewires=machine is self.best)
            fits = (self._fitted(each, may_count) for each in neighbours)
            machine, bits = next((fit for fit in fits if fit[1] < limit), (None, math.inf))

    def _fitted(self, table: Integers, may_count: bool) -> tuple[Machine | None, float]:
        """The machine with these states and its bits, if it fits and was not tried before."""
        for examples in dict.fromkeys([self._screen, self.examples]):
            plain = trimmed(table, examples.members)
            key = (plain.table.tobytes(), may_count, examples is self.examples)
            if key in self._tried:
                return None, math.inf
            machine = self._with_counters(plain, examples) if may_count else plain
            if not (is_fit := machine.fits(examples)) or examples is self.examples:
                self._tried.add(key)
            if not is_fit:
                return None, math.inf
        witness_bits = self.witnesses.bits(machine)
        if machine.counters:
            if machine_bits(plain) + witness_bits > self.bits + PROMISING:
                return None, math.inf
            machine = completion.loosened(machine, self.examples, self.witnesses)
            witness_bits = self.witnesses.bits(machine)
        return machine, machine_bits(machine) + witness_bits

    def _with_counters(self, plain: Machine, examples: Examples) -> Machine:
        if plain.states > MOST_STATES_WITH_COUNTERS:
            return plain
        machine = completion.with_equalities(plain, examples)
        if machine.fits(examples) or not self._has_room_for_counter(plain):
            return machine
        return completion.with_comparisons(machine, examples)

    def _has_room_for_counter(self, plain: Machine) -> bool:
        bits = machine_bits(plain) + COUNTER_BITS
        if self.best is None or bits < machine_bits(self.best):
            return True
        return bits + self.witnesses.bits(plain) < self.bits


def _neighbours(table: Integers, rewires: bool) -> Iterator[Integers]:
    """Tables in which one state takes over from another, or one transition leads elsewhere."""
    for gone, heir in permutations(range(len(table) - 1, -1, -1), 2):
        if gone:
            merged = table.copy()
            merged[heir] = np.where(table[heir] == DEAD, table[gone], table[heir])
            yield np.where(merged == gone, heir, merged)
    if rewires and len(table) <= MOST_STATES_WITH_COUNTERS:
        for state, symbol in np.argwhere(table[:, :-1] != DEAD):
            for target in range(len(table)):
                rewired = table.copy()
                rewired[state, symbol] = target
                yield rewired
